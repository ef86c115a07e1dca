"""Choosing the number of inference threads from the CPU load of other processes."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil

_MEASUREMENT_WINDOW_SECONDS = 0.4
_MIN_CORE_COUNT = 2


def get_allowed_processors() -> list[int]:
    """Return the indices of the logical processors in this process's CPU affinity."""
    process = psutil.Process()
    if hasattr(process, "cpu_affinity"):
        return process.cpu_affinity()
    return list(range(psutil.cpu_count() or 1))


def count_physical_cores() -> int:
    """Return the number of physical cores that this process may use. More threads than that slow llama.cpp down."""
    allowed_count = len(get_allowed_processors())
    physical_count = psutil.cpu_count(logical=False) or allowed_count
    return min(allowed_count, max(physical_count, _MIN_CORE_COUNT))


def measure_external_cpu_seconds() -> float:
    """Return the cumulative CPU time of all other processes on the allowed processors."""
    allowed_processors = get_allowed_processors()
    busy_seconds = 0.0
    for index, cpu_times in enumerate(psutil.cpu_times(percpu=True)):
        if index in allowed_processors:
            busy_seconds += cpu_times.user + cpu_times.system + getattr(cpu_times, "nice", 0)
    return busy_seconds - time.process_time()


class ThreadAllocator:
    """Limits the thread count to the processors that other processes leave idle.

    llama.cpp's threads synchronize many times per token, so one descheduled thread stalls all of them.
    """

    def __init__(
        self,
        max_thread_count: int,
        processor_count: int,
        measure_external_seconds: Callable[[], float] = measure_external_cpu_seconds,
        read_clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._max_thread_count = max_thread_count
        self._processor_count = processor_count
        self._measure_external_seconds = measure_external_seconds
        self._read_clock = read_clock
        self._thread_count = max_thread_count
        self._elapsed_seconds = 0.0
        self._external_seconds = 0.0

    @contextmanager
    def allocate_threads(self) -> Iterator[int]:
        """Yield the thread count to use in the block. Only the external load during such blocks is measured."""
        started_at = self._read_clock()
        external_seconds_at_start = self._measure_external_seconds()
        yield self._thread_count
        self._elapsed_seconds += self._read_clock() - started_at
        self._external_seconds += self._measure_external_seconds() - external_seconds_at_start
        if self._elapsed_seconds >= _MEASUREMENT_WINDOW_SECONDS:
            self._update_thread_count()

    def _update_thread_count(self) -> None:
        idle_processors = self._processor_count - self._external_seconds / self._elapsed_seconds
        # A thread is worth keeping while it stalls the others for less time than its own share of the work.
        thread_count = int(idle_processors + 1 / self._max_thread_count)
        self._thread_count = max(min(thread_count, self._max_thread_count), 1)
        self._elapsed_seconds = 0.0
        self._external_seconds = 0.0
