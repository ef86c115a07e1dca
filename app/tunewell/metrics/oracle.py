"""The metric of a workflow whose program supplies an oracle."""

from collections.abc import Callable

from tunewell.core.errors import InvalidInputError
from tunewell.metrics.base import Metric


class OracleMetric(Metric[str]):
    """Scores 1 if `oracle(prediction, target)` is truthy. Both arguments are stored strings."""

    name = "oracle"
    oracle: Callable[[str, str], object]

    def compute_score(self, prediction: str, target: str) -> float:
        """Call the oracle. Raise `InvalidInputError` if it raises."""
        try:
            return bool(self.oracle(prediction, target))
        except Exception as error:  # noqa: BLE001 - the oracle is user code
            # Only the type is reported: the message and the traceback could quote a held-out target.
            error_type = type(error).__name__
            raise InvalidInputError(
                f"The workflow's oracle raised {error_type} on an answer.", code="oracle_failed", error_type=error_type
            ) from None
