"""Measure speed, each part against its peer in the same run. It needs a display and the `peers` dependency group.

python -m tests.benchmarks.speed DATA_DIRECTORY [PART ...] [--sets SET ...]
"""

import argparse
from pathlib import Path

from tests.benchmarks import engine, large_model, peers, startup, surfaces, window
from tests.benchmarks.task_sets import SETTINGS

# Each function yields lines of output. If its settings have `sets`, its first argument is a task set's directory.
PARTS = {
    "choose": engine.measure_label_choice,
    "write": engine.measure_generation,
    "busy": engine.measure_cpu_contention,
    "dspy": peers.compare_with_dspy,
    "start": startup.measure_startup,
    "window": window.measure_window,
    "surfaces": surfaces.measure_surfaces,
    "large": large_model.measure_large_model,
}


def run_part(part_name, settings, set_directory=None):
    positional_arguments = [set_directory] if set_directory else []
    print(part_name, *(directory.name for directory in positional_arguments), settings, flush=True)
    for line in PARTS[part_name](*positional_arguments, **settings):
        print(f"  {line}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--sets", nargs="+", help="task sets that replace each part's default ones")
    arguments = parser.parse_args()
    for part_name in arguments.parts or PARTS:
        settings = dict(SETTINGS["speed"][part_name])
        default_set_names = settings.pop("sets", None)
        if default_set_names is None:
            run_part(part_name, settings)
            continue
        for set_name in arguments.sets or default_set_names:
            run_part(part_name, settings, arguments.data_directory / set_name)


if __name__ == "__main__":
    main()
