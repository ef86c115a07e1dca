"""Measure learning on the job, with real models and default settings.

python -m tests.benchmarks.learning DATA_DIRECTORY [PART ...] [--sets SET ...]
"""

import argparse
import json
from pathlib import Path

from tests.benchmarks.learning import few_labels, updates
from tests.benchmarks.learning.simulation import TaskSet, share_embeddings
from tests.benchmarks.task_sets import SETTINGS

PARTS = {
    "weeks": updates.simulate_weeks,
    "update-time": updates.measure_update_time,
    "new-label": updates.measure_new_labels,
    "harm": updates.measure_harm_detection,
    "suspects": updates.measure_suspects,
    "chosen": few_labels.measure_chosen_labels,
    "discover": few_labels.measure_discovery,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--sets", nargs="+", default=SETTINGS["learning"]["sets"])
    arguments = parser.parse_args()
    for set_name in arguments.sets:
        task_set = TaskSet.load_directory(arguments.data_directory / set_name)
        for part_name in arguments.parts or PARTS:
            with share_embeddings():
                for result in PARTS[part_name](task_set):
                    print(json.dumps({"part": part_name, "set": set_name} | result), flush=True)


if __name__ == "__main__":
    main()
