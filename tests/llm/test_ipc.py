"""The JSON keys of the worker's commands and messages."""

import pytest
from pydantic import TypeAdapter

from tunewell.llm.protocol import Completion
from tunewell.llm.worker.ipc import WorkerCommand, WorkerMessage


@pytest.mark.parametrize(
    "document",
    [
        {"order": "answer", "model": "m.gguf", "calls": []},
        {"order": "inspect", "model": "m.gguf"},
        {"order": "encode", "model": "m.gguf", "texts": ["a"]},
        {"order": "convert", "folder": "source", "target": "m.gguf", "file_type": "Q8_0"},
    ],
    ids=lambda document: document["order"],
)
def test_command_round_trips_with_unchanged_keys(document):
    assert TypeAdapter(WorkerCommand).validate_python(document).model_dump(mode="json") == document


def test_successful_message_has_no_error_code_keys():
    document = WorkerMessage(completions={0: Completion(text="a")}).model_dump(mode="json")
    assert list(document) == ["replies", "tokens", "vectors", "traits", "done", "error"]
    assert "error_code" not in document["replies"]["0"]
