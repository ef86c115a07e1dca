"""The `one-of` task type, whose time per row is the reference for the other types."""

from tests.benchmarks.task_sets import get_set_settings
from tests.benchmarks.task_types.base import SetBenchmark

BENCHMARKS = [
    SetBenchmark(
        name="banking77",
        task_type_name="one-of",
        task_prompt=get_set_settings("banking77")["task_prompt"],
        train_count=1000,
    )
]
