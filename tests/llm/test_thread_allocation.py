"""Choosing the thread count from the CPU load of other processes."""

import subprocess
import sys

import pytest

from tunewell.llm.worker.thread_allocation import ThreadAllocator, measure_external_cpu_seconds


class SimulatedMachine:
    """An allocator with a simulated clock. `external_load` is the number of processors that other processes use."""

    def __init__(self, core_count, processor_count):
        self._clock_seconds = 0
        self._external_seconds = 0
        self._allocator = ThreadAllocator(
            core_count, processor_count, lambda: self._external_seconds, lambda: self._clock_seconds
        )

    def advance_clock(self, seconds, external_load):
        self._clock_seconds += seconds
        self._external_seconds += external_load * seconds

    def run_inference(self, seconds, external_load):
        """Simulate one batch, and return the thread count of the next."""
        with self._allocator.allocate_threads():
            self.advance_clock(seconds, external_load)
        with self._allocator.allocate_threads() as thread_count:
            return thread_count


@pytest.mark.parametrize(
    ("core_count", "processor_count", "external_load", "expected_thread_count"),
    [(2, 2, 0.3, 2), (2, 2, 1, 1), (2, 2, 2, 1), (8, 8, 0.05, 8), (8, 8, 2.5, 5), (4, 8, 3, 4), (2, 2, -2, 2)],
)
def test_thread_count_follows_idle_processors(core_count, processor_count, external_load, expected_thread_count):
    machine = SimulatedMachine(core_count, processor_count)
    assert machine.run_inference(1, external_load) == expected_thread_count
    assert machine.run_inference(1, external_load=0) == core_count


def test_short_burst_and_load_between_batches_are_ignored():
    machine = SimulatedMachine(core_count=2, processor_count=2)
    machine.advance_clock(60, external_load=2)
    assert machine.run_inference(0.05, external_load=1) == 2
    assert machine.run_inference(0.5, external_load=0) == 2


def test_cpu_time_of_another_process_is_measured():
    initial_seconds = measure_external_cpu_seconds()
    subprocess.run([sys.executable, "-c", "import time\nwhile time.process_time() < 0.3: sum(range(9999))"], check=True)
    assert measure_external_cpu_seconds() - initial_seconds > 0.1
