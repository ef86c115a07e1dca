from types import SimpleNamespace

import pytest

from tunewell.core.errors import JobCancelledError
from tunewell.core.jobs import Job, MessageEvent, ProgressEvent, ProgressTracker


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(seconds=100.0)
    monkeypatch.setattr("tunewell.core.jobs.time", SimpleNamespace(monotonic=lambda: clock.seconds))
    return clock


def test_nested_pause_is_subtracted_from_the_clock_once(clock, job):
    with job.pause_clock():
        with job.pause_clock():
            clock.seconds += 5
        clock.seconds += 2
        assert job.read_clock() == 100
    assert job.read_clock() == 100


def test_suppress_progress_forwards_other_events():
    events = []
    job = Job(events.append)
    with job.suppress_progress():
        job.report_event(ProgressEvent(message="inner"))
        job.report_event(MessageEvent(text="note"))
    job.report_event(ProgressEvent(message="outer"))
    assert events == [MessageEvent(text="note"), ProgressEvent(message="outer")]


def test_remaining_time_ignores_units_completed_before_resuming(clock):
    events = []
    tracker = ProgressTracker(Job(events.append), "Predicting", total=100, completed=50)
    clock.seconds += 20
    tracker.advance_progress(10)
    assert events[-1] == ProgressEvent(message="Predicting", fraction=0.6, remaining_seconds=80)


def test_progress_is_throttled_except_for_the_last_unit(clock):
    events = []
    tracker = ProgressTracker(Job(events.append), "Predicting", total=50)
    for _ in range(50):
        tracker.advance_progress()
    assert [event.fraction for event in events] == [0, 1]


def test_advancing_progress_raises_after_cancellation(job):
    tracker = ProgressTracker(job, "Predicting", total=2)
    job.request_cancellation()
    with pytest.raises(JobCancelledError):
        tracker.advance_progress()
