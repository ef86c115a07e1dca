"""Running a peer in its own interpreter."""

import json
import subprocess
from pathlib import Path

_WORKER_PATH = Path(__file__).with_name("peer_worker.py")


def run_peer(python, settings, train_examples, validation_examples, test_examples):
    """Return the result of `peer_worker.py` for the peer that `settings` describes."""
    splits = {"train": train_examples, "validation": validation_examples, "test": test_examples}
    request = dict(settings)
    for name, examples in splits.items():
        request[name] = {
            "inputs": [example.input for example in examples],
            "labels": [example.expected for example in examples],
        }
    return run_peer_script(python, _WORKER_PATH, request)


def run_peer_script(python, script_path, request):
    """Run `script_path` with `request` as JSON on its standard input, and return the JSON of its last output line."""
    process = subprocess.run(
        [python, "-P", script_path], input=json.dumps(request), capture_output=True, text=True, check=False
    )
    if process.returncode:
        raise RuntimeError(f"The peer script {script_path.name} failed:\n{process.stderr[-3000:]}")
    return json.loads(process.stdout.splitlines()[-1])
