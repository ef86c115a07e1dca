"""Hidden state extraction, on llama.cpp."""

from contextlib import closing

import numpy as np
import pytest

from tests.fake_model import MODEL, WordStateModel
from tests.llm.prompts import build_prompt
from tests.random_gemma3 import write_random_gemma3
from tunewell.llm.cache import CachedStateModel
from tunewell.llm.native.engine import CompletionEngine
from tunewell.llm.protocol import ChoiceRequest, generate_completion

OPTIONS = ("yes", "no")


def build_request(text):
    return ChoiceRequest(prompt=build_prompt(text), options=OPTIONS)


def test_states_agree_with_choices_and_do_not_depend_on_the_batch(real_workspace, job):
    model = real_workspace.model_manager.open_state_model(MODEL, job)
    requests = [build_request(f"Say yes or no. Is {number} an even number?") for number in range(40)]
    too_long_request = build_request("word " * 9000)
    states = model.extract_states([*requests, too_long_request], job)
    (single_state,) = model.extract_states(requests[35:36], job)
    completion = generate_completion(real_workspace.model_manager.open_chat_model(MODEL, job), requests[35], job)
    assert np.corrcoef(single_state, states[35])[0, 1] > 0.995
    assert np.exp(states[35, -2:]) == pytest.approx(completion.probabilities, abs=0.08)
    assert not states[-1].any()


@pytest.mark.parametrize("window_size", [32, 512])
def test_prefix_sharing_gives_each_prompt_its_own_state(tmp_path, window_size):
    path = write_random_gemma3(tmp_path / "random.gguf", window_size)
    requests = [build_request(f"{'A long shared prefix. ' * 3}Row {number * 7919}") for number in range(40)]

    def extract_states(batch):
        engine = CompletionEngine(path)
        with closing(engine.model):
            content = b"".join(message.vectors for message in engine.extract_states(batch))
        return np.frombuffer(content, np.float32).reshape(len(batch), -1)

    states = extract_states(requests)
    for index in (1, 20, 39):
        distances = np.linalg.norm(states - extract_states([requests[index]]), axis=1)
        assert distances.argmin() == index
        assert distances[index] < 0.02 * np.linalg.norm(states[index])


def test_cached_states_are_not_computed_again(workspace, job, monkeypatch):
    model = CachedStateModel(WordStateModel(), workspace.database, "owner")
    requests = [build_request("one"), build_request("two")]
    states = model.extract_states(requests, job)
    monkeypatch.setattr(WordStateModel, "extract_states", lambda *_: pytest.fail("The model was run again."))
    assert (model.extract_states(requests[::-1], job) == states[::-1]).all()
