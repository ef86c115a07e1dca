"""Limits on time, tokens and cost that halt a goal run, also during a model call."""

import time
from collections import deque
from collections.abc import Callable

from pydantic import Field

from tunewell.core.errors import TunewellError
from tunewell.core.formatting import format_duration
from tunewell.core.jobs import Job, JobObserver
from tunewell.core.model import FrozenModel

_WINDOW_SECONDS = 3600
_BUCKET_SECONDS = 1
_TOKENS_PER_PRICE_UNIT = 1e6


class LimitExceededError(TunewellError):
    """A resource limit or a guardrail was violated. No approval can override it."""


class ResourceLimits(FrozenModel):
    """The limits of a goal. None means no limit."""

    max_execution_seconds: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    max_tokens_per_hour: int | None = Field(default=None, gt=0)
    max_cost: float | None = Field(default=None, ge=0, allow_inf_nan=False)


class ResourceUsage(FrozenModel):
    """The cumulative usage of a goal run."""

    seconds: float = 0
    tokens: int = 0
    cost: float = 0
    last_hour: tuple[tuple[float, int], ...] = ()
    """(Unix time, token count) for each second with usage. It is stored so that resuming does not reset the window."""

    @property
    def tokens_in_last_hour(self) -> int:
        return sum(token_count for _, token_count in self.last_hour)


class UsageTracker(JobObserver):
    """Adds the usage of `job` to `previous_usage`, and raises `LimitExceededError` when it exceeds `limits`.

    `get_price` returns a model's price per million tokens, or None if it is unknown.
    """

    def __init__(
        self,
        limits: ResourceLimits,
        job: Job,
        get_price: Callable[[str], float | None],
        previous_usage: ResourceUsage,
    ) -> None:
        self._limits = limits
        self._job = job
        self._get_price = get_price
        self._started_at = job.read_clock() - previous_usage.seconds
        self._token_count = previous_usage.tokens
        self._cost = previous_usage.cost
        self._buckets = deque(previous_usage.last_hour)
        self._window_token_count = previous_usage.tokens_in_last_hour

    def record_tokens(self, model_name: str, token_count: int) -> None:
        self._token_count += token_count
        self._window_token_count += token_count
        # Under `max_cost`, a model with an unknown price is rejected before it is called.
        price = self._get_price(model_name) or 0
        self._cost += token_count * price / _TOKENS_PER_PRICE_UNIT
        self._add_to_current_bucket(token_count)

    def get_usage(self) -> ResourceUsage:
        """Return the usage so far, including `previous_usage`."""
        self._drop_expired_buckets()
        return ResourceUsage(
            seconds=self._get_elapsed_seconds(),
            tokens=self._token_count,
            cost=self._cost,
            last_hour=tuple(self._buckets),
        )

    def check_limits(self) -> None:
        self._check_time_limit()
        self._check_token_limit()
        self._check_cost_limit()

    def _check_time_limit(self) -> None:
        limit = self._limits.max_execution_seconds
        if limit is not None and self._get_elapsed_seconds() > limit:
            raise LimitExceededError(
                f"The time bound of {format_duration(limit)} was reached.", code="time_limit_exceeded", limit=limit
            )

    def _check_token_limit(self) -> None:
        self._drop_expired_buckets()
        limit = self._limits.max_tokens_per_hour
        if limit is not None and self._window_token_count > limit:
            raise LimitExceededError(
                f"The bound of {limit:,} tokens an hour was passed: {self._window_token_count:,} were used.",
                code="token_limit_exceeded",
                limit=limit,
                token_count=self._window_token_count,
            )

    def _check_cost_limit(self) -> None:
        limit = self._limits.max_cost
        if limit is not None and self._cost > limit:
            raise LimitExceededError(
                f"The cost bound of {limit:g} was passed: {self._cost:.4g} was spent.",
                code="cost_limit_exceeded",
                limit=limit,
                cost=self._cost,
            )

    def _get_elapsed_seconds(self) -> float:
        return self._job.read_clock() - self._started_at

    def _add_to_current_bucket(self, token_count: int) -> None:
        bucket_start = float(int(time.time()))
        if self._buckets and self._buckets[-1][0] == bucket_start:
            _, earlier_token_count = self._buckets.pop()
            token_count += earlier_token_count
        self._buckets.append((bucket_start, token_count))

    def _drop_expired_buckets(self) -> None:
        window_start = time.time() - _WINDOW_SECONDS
        while self._buckets and self._buckets[0][0] + _BUCKET_SECONDS < window_start:
            _, token_count = self._buckets.popleft()
            self._window_token_count -= token_count
