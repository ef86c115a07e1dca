"""The metric for targets that are sets of entity mentions."""

from collections.abc import Sequence

from tunewell.metrics.base import Metric
from tunewell.parsing.entity_mentions import Mention

type Mentions = tuple[Mention, ...]


class MentionF1Metric(Metric[Mentions]):
    """Scores F1 over distinct `Mention.key` values, because a sheet lists an entity once and has no offsets."""

    name = "mention-f1"

    def compute_score(self, prediction: Mentions, target: Mentions) -> float:
        return self.aggregate_predictions([prediction], [target])

    def aggregate_predictions(self, predictions: Sequence[Mentions | None], targets: Sequence[Mentions]) -> float:
        """Return the micro F1."""
        match_count = total_count = 0
        for prediction, target in zip(predictions, targets, strict=True):
            predicted_keys = {mention.key for mention in prediction or ()}
            target_keys = {mention.key for mention in target}
            match_count += len(predicted_keys & target_keys)
            total_count += len(predicted_keys) + len(target_keys)
        return 2 * match_count / total_count if total_count else float(bool(targets))
