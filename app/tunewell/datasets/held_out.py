"""The held-out set. Only the held-out evaluator, and the code that stores examples, may import this module."""

from collections.abc import Callable, Collection, Sequence

from tunewell.core.model import FrozenModel
from tunewell.datasets.example import Example
from tunewell.metrics.classification import compute_macro_f1
from tunewell.metrics.recall import RecallComparison
lazy from tunewell.metrics.judges import PairwiseJudge, Preference


class HeldOutSet(FrozenModel):
    """The stored held-out examples, oldest first."""

    examples: tuple[Example, ...] = ()


class HeldOutScorer:
    """Exposes the held-out inputs and scores predictions, without exposing the targets.

    In each method, `cases` are indices into `inputs`, and the other sequences have one item for each case.
    """

    def __init__(self, held_out_set: HeldOutSet) -> None:
        self.inputs = [example.input for example in held_out_set.examples]
        self.__targets = [example.expected for example in held_out_set.examples]

    def score_answers(
        self, cases: Sequence[int], answers: Sequence[str | None], scorer: Callable[[str | None, str], float]
    ) -> list[float]:
        """Return `scorer(answer, target)` for each case."""
        return [scorer(answer, self.__targets[case]) for case, answer in zip(cases, answers, strict=True)]

    def judge_answers(
        self,
        cases: Sequence[int],
        first_answers: Sequence[str | None],
        second_answers: Sequence[str | None],
        judge: PairwiseJudge[str],
    ) -> list[Preference]:
        """Return the preference of `judge` between the two answers for each case."""
        return [
            judge.compare_predictions(first, second, target=self.__targets[case], input_text=self.inputs[case])
            for case, first, second in zip(cases, first_answers, second_answers, strict=True)
        ]

    def compare_recall(
        self,
        cases: Sequence[int],
        candidate_scores: Sequence[float],
        baseline_scores: Sequence[float],
        marked_labels: Collection[str],
    ) -> RecallComparison:
        """Compare the per-label recall of both sides. `marked_labels` must be normalized."""
        labels = [self.__targets[case] for case in cases]
        return RecallComparison.from_scores(labels, candidate_scores, baseline_scores, marked_labels)

    def compute_macro_f1(self, cases: Sequence[int], answers: Sequence[str | None]) -> float:
        return compute_macro_f1([(answer, self.__targets[case]) for case, answer in zip(cases, answers, strict=True)])
