from types import SimpleNamespace

import pytest

from tunewell.core.jobs import Job
from tunewell.safety.resource_limits import LimitExceededError, ResourceLimits, ResourceUsage, UsageTracker

PRICES = {"paid": 2.0, "free": 0}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(seconds=1000.0)
    fake_time_module = SimpleNamespace(time=lambda: clock.seconds, monotonic=lambda: clock.seconds)
    monkeypatch.setattr("tunewell.core.jobs.time", fake_time_module)
    monkeypatch.setattr("tunewell.safety.resource_limits.time", fake_time_module)
    return clock


def create_tracker(job=None, previous_usage=None, **limits):
    return UsageTracker(ResourceLimits(**limits), job or Job(), PRICES.get, previous_usage or ResourceUsage())


def capture_limit_error(tracker):
    with pytest.raises(LimitExceededError) as error:
        tracker.check_limits()
    return error.value


def test_tokens_are_counted_over_a_sliding_hour(clock):
    tracker = create_tracker(max_tokens_per_hour=100)
    for delay_seconds, token_count in [(0, 60), (1800, 40), (1900, 60)]:
        clock.seconds += delay_seconds
        tracker.record_tokens("free", token_count)
        tracker.check_limits()
    tracker.record_tokens("free", 1)
    error = capture_limit_error(tracker)
    assert error.code == "token_limit_exceeded"
    assert error.details["token_count"] == 101


def test_resuming_does_not_reset_the_token_window():
    first_tracker = create_tracker(max_tokens_per_hour=100)
    first_tracker.record_tokens("free", 90)
    resumed_tracker = create_tracker(previous_usage=first_tracker.get_usage(), max_tokens_per_hour=100)
    resumed_tracker.record_tokens("free", 20)
    assert capture_limit_error(resumed_tracker).details["token_count"] == 110


def test_only_a_priced_model_adds_to_the_cost():
    tracker = create_tracker(max_cost=0)
    tracker.record_tokens("free", 10**9)
    tracker.check_limits()
    tracker.record_tokens("paid", 500_000)
    error = capture_limit_error(tracker)
    assert error.code == "cost_limit_exceeded"
    assert error.details["cost"] == 1


def test_paused_time_does_not_count_towards_the_time_limit(clock, job):
    tracker = create_tracker(job, max_execution_seconds=3)
    with job.pause_clock():
        clock.seconds += 250
        tracker.check_limits()
    clock.seconds += 3
    tracker.check_limits()
    clock.seconds += 0.1
    assert capture_limit_error(tracker).code == "time_limit_exceeded"
