"""Selecting, downloading and adding model files."""

import hashlib
import random
from types import SimpleNamespace

import pytest

from tests.fake_model import MODEL
from tests.random_gemma3 import write_random_gemma3
from tunewell.core.errors import InvalidInputError, ModelError, TunewellError
from tunewell.llm.installer import ModelUnavailableError

WEIGHTS = b"GGUF" + bytes(range(256)) * 2000
CATALOG_MODEL = "qwen3-8b"


class MockHub:
    """Serves `WEIGHTS` for any file, or `error_status` if that is set. `transform_content` corrupts a download."""

    def __init__(self):
        self.transform_content = lambda content: content
        self.error_status = None
        self.requested_offsets = []

    def __call__(self, request, body):
        if self.error_status or request.command == "HEAD":
            headers = {"ETag": hashlib.sha256(WEIGHTS).hexdigest(), "X-Repo-Commit": "0" * 40}
            return self.error_status or 200, headers, WEIGHTS
        offset = int(request.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        self.requested_offsets.append(offset)
        return 206, {"Content-Length": len(WEIGHTS) - offset}, self.transform_content(WEIGHTS[offset:])


@pytest.fixture
def hub(start_server, monkeypatch):
    hub = MockHub()
    url = start_server(hub).url
    monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda repo, file: f"{url}/{repo}/resolve/main/{file}")
    return hub


def set_total_memory(monkeypatch, gigabytes):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=gigabytes * 2**30))


@pytest.mark.parametrize(("gigabytes", "expected_name"), [(16, "qwen3-8b"), (8, "qwen3-4b"), (4, "smollm2-360m")])
def test_default_is_largest_model_that_fits_in_memory(model_manager, monkeypatch, gigabytes, expected_name):
    set_total_memory(monkeypatch, gigabytes)
    assert model_manager.get_default_model().name == expected_name


def test_partial_download_is_not_installed_and_is_resumed(model_manager, hub, job):
    hub.transform_content = lambda content: content[:200_000]
    with pytest.raises(ModelUnavailableError) as error:
        model_manager.ensure_installed(CATALOG_MODEL, job)
    assert error.value.__cause__.code == "download_connection_failed"
    assert not model_manager.get_model(CATALOG_MODEL).is_installed

    hub.transform_content = lambda content: content
    assert model_manager.ensure_installed(CATALOG_MODEL, job).path.read_bytes() == WEIGHTS
    assert hub.requested_offsets == [0, 200_000]


def test_download_with_wrong_checksum_is_deleted(model_manager, hub, job):
    hub.transform_content = lambda content: content[::-1]
    with pytest.raises(ModelUnavailableError) as error:
        model_manager.ensure_installed(CATALOG_MODEL, job)
    assert error.value.__cause__.code == "download_checksum_mismatch"
    assert not list(model_manager.directory.rglob("*.part"))
    assert not model_manager.get_model(CATALOG_MODEL).is_installed


def test_refused_download_names_status_and_fallback_model(model_manager, hub, job, monkeypatch):
    set_total_memory(monkeypatch, 16)
    hub.error_status = 403
    with pytest.raises(ModelUnavailableError, match=r"403.*qwen3-4b") as error:
        model_manager.ensure_installed(CATALOG_MODEL, job)
    assert error.value.fallback.name == "qwen3-4b"


@pytest.mark.parametrize(
    ("content", "expected_code"), [(None, "model_source_missing"), (b"PK zip", "model_file_not_gguf")]
)
def test_missing_or_non_gguf_file_is_not_added(model_manager, job, tmp_path, content, expected_code):
    path = tmp_path / "m.gguf"
    if content:
        path.write_bytes(content)
    with pytest.raises(TunewellError) as error:
        model_manager.add_model(str(path), "mine", job)
    assert error.value.code == expected_code
    assert "mine" not in [model.name for model in model_manager.list_models()]


@pytest.mark.parametrize(
    ("name", "expected_code"),
    [
        ("", "model_name_invalid"),
        ("../mine", "model_name_invalid"),
        ("m" * 81, "model_name_invalid"),
        (MODEL.upper(), "model_name_taken"),
    ],
)
def test_invalid_or_taken_name_is_rejected(model_manager, job, tmp_path, name, expected_code):
    with pytest.raises(InvalidInputError) as error:
        model_manager.add_model(str(tmp_path / "m.gguf"), name, job)
    assert error.value.code == expected_code


def test_digest_follows_file_content_and_requires_the_file(workspace, job):
    model_manager = workspace.model_manager
    path = model_manager.get_model(MODEL).path
    original_digest = model_manager.compute_model_digest(MODEL, job)
    path.write_text("other weights")
    assert model_manager.compute_model_digest(MODEL, job) != original_digest

    path.unlink()
    with pytest.raises(ModelError) as error:
        model_manager.compute_model_digest(MODEL, job)
    assert error.value.code == "model_file_missing"
    assert error.value.details["path"] == path


def test_file_truncated_at_any_length_is_not_installed_and_is_downloaded_again(model_manager, hub, job, tmp_path):
    content = write_random_gemma3(tmp_path / "whole.gguf", window_size=32).read_bytes()
    model = model_manager.get_model(CATALOG_MODEL)
    model_manager.directory.mkdir(exist_ok=True)
    model.path.write_bytes(content)
    assert model.is_installed

    header_lengths = random.Random(0).sample(range(8000), 30)
    for length in (0, 3, 8, *header_lengths, len(content) // 2, len(content) - 1):
        model.path.write_bytes(content[:length])
        assert not model.is_installed, length
    assert model_manager.ensure_installed(CATALOG_MODEL, job).path.read_bytes() == WEIGHTS


def test_added_file_that_becomes_truncated_or_corrupt_is_reported(model_manager, job, tmp_path):
    path = write_random_gemma3(tmp_path / "mine.gguf", window_size=32)
    model_manager.add_model(str(path), "mine", job)

    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ModelError) as error:
        model_manager.ensure_installed("mine", job)
    assert error.value.code == "model_file_truncated"

    path.write_bytes(bytes(1000))
    with pytest.raises(ModelError) as error:
        model_manager.open_chat_model("mine", job)
    assert error.value.code == "model_load_failed"
