"""The division of a round's time between the race and the held-out test. The test's time is reserved first.

In this module, `seconds_per_case` is the time of one held-out case for the finalist and the baseline together.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tunewell.core.errors import InvalidInputError
from tunewell.core.jobs import Job, JobObserver
from tunewell.stats.paired_tests import MIN_CASE_COUNT

MAX_MINUTES = 7 * 24 * 60
_SAFETY_FACTOR = 1.3
_OVERHEAD_SECONDS = 10
"""For reloading the model, prefilling the shared prompt prefix and saving the round."""
_MAX_OVERHEAD_FRACTION = 0.1
_TEST_FRACTION = 0.6
"""The fraction of a round that a full held-out test may take."""
_SPARE_CASE_COUNT = 2
"""Reserved in addition to the test's cases, so that the test still fits if the race ends at its deadline."""
_EPSILON_SECONDS = 1e-9


def estimate_round_minutes(seconds_per_case: float, case_count: int = MIN_CASE_COUNT) -> int:
    """Return the length of the shortest round whose held-out test has time for `case_count` cases."""
    test_seconds = _OVERHEAD_SECONDS + _SAFETY_FACTOR * seconds_per_case * case_count
    return math.ceil(test_seconds / _TEST_FRACTION / 60)


class _DeadlineExceededError(Exception):
    """Unwinds the work inside `TimeBudget.limit_duration`, which suppresses it."""


class _DeadlineObserver(JobObserver):
    def __init__(self, job: Job, seconds: float) -> None:
        self._job = job
        self._deadline = job.read_clock() + seconds

    def check_limits(self) -> None:
        if self._job.read_clock() > self._deadline:
            raise _DeadlineExceededError


class TimeBudget:
    """Tracks the time of one round on the job's clock, starting at construction."""

    def __init__(self, job: Job, minutes: float, held_out_count: int) -> None:
        """Raise `InvalidInputError` if `minutes` is out of range."""
        if not 0 < minutes <= MAX_MINUTES:
            raise InvalidInputError(
                f"minutes must be greater than 0 and at most {MAX_MINUTES}, got {minutes:g}.",
                code="minutes_out_of_range",
                minutes=minutes,
            )
        self.total_minutes = minutes
        self.total_seconds = minutes * 60
        self._job = job
        self.held_out_count = held_out_count
        self._overhead_seconds = min(_OVERHEAD_SECONDS, self.total_seconds * _MAX_OVERHEAD_FRACTION)
        self._start_time = job.read_clock()

    def get_elapsed_seconds(self) -> float:
        return self._job.read_clock() - self._start_time

    def get_remaining_seconds(self) -> float:
        return self.total_seconds - self.get_elapsed_seconds()

    def get_usable_seconds(self) -> float:
        """Return the remaining time less the fixed overhead of ending the round."""
        return self.get_remaining_seconds() - self._overhead_seconds

    def estimate_test_seconds(self, seconds_per_case: float, case_count: int = MIN_CASE_COUNT) -> float:
        """Estimate the duration of a held-out test, including overhead and a safety margin."""
        return self._overhead_seconds + _SAFETY_FACTOR * seconds_per_case * case_count

    def count_affordable_cases(self, seconds: float, seconds_per_case: float) -> int:
        """Count the held-out cases that a test can cover in `seconds`."""
        case_count = int((seconds - self._overhead_seconds) / (_SAFETY_FACTOR * seconds_per_case + _EPSILON_SECONDS))
        return min(max(case_count, 0), self.held_out_count)

    def count_test_cases(self, seconds_per_case: float) -> int:
        """Count the cases of a test that starts now.

        There is no safety margin, because the test stops at the deadline. Its first `MIN_CASE_COUNT` cases run even
        after the deadline.
        """
        case_count = int(self.get_usable_seconds() / (seconds_per_case + _EPSILON_SECONDS))
        return min(max(case_count, MIN_CASE_COUNT), self.held_out_count)

    def count_full_test_cases(self, seconds_per_case: float) -> int:
        """Count the cases that fit in the test's fraction of the round, but at least `MIN_CASE_COUNT`."""
        return max(self.count_affordable_cases(self.total_seconds * _TEST_FRACTION, seconds_per_case), MIN_CASE_COUNT)

    def get_race_seconds(self, seconds_per_case: float, *, is_minimal_test: bool = False) -> float:
        """Return the remaining time after reserving a full test, or one of `MIN_CASE_COUNT` cases.

        If no test is possible in this round, the race gets all of the time, since its results are kept.
        """
        if self.held_out_count < MIN_CASE_COUNT or self.estimate_test_seconds(seconds_per_case) > self.total_seconds:
            return self.get_usable_seconds()
        case_count = MIN_CASE_COUNT if is_minimal_test else self.count_full_test_cases(seconds_per_case)
        reserved_seconds = self.estimate_test_seconds(seconds_per_case, case_count + _SPARE_CASE_COUNT)
        return self.get_remaining_seconds() - reserved_seconds

    @contextmanager
    def limit_duration(self, seconds: float) -> Iterator[None]:
        """Abort the block silently after `seconds`, during a model call too. Completed calls stay in the cache."""
        with suppress(_DeadlineExceededError), self._job.attach_observer(_DeadlineObserver(self._job, seconds)):
            yield
