"""Architectures, reasoning templates, grammars and cache keys, on llama.cpp with tiny random models."""

import json
import random
import string
from contextlib import ExitStack

import pytest

from tests.llm.prompts import build_prompt, build_text_request
from tests.random_gemma3 import write_random_gemma3
from tests.random_qwen3 import write_random_qwen3
from tunewell.application.workspace import Workspace
from tunewell.core.digest import compute_digest
from tunewell.llm.cache import CachedModel
from tunewell.llm.native.chat_template import ChatTemplate
from tunewell.llm.native.engine import CompletionEngine
from tunewell.llm.protocol import ChoiceRequest, Completion, GenerateRequest, Message, generate_completion
from tunewell.storage import Repository

CHATML = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
PLAIN_TEMPLATE = CHATML + "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
OPEN_THINK_TEMPLATE = CHATML + "{% if add_generation_prompt %}<|im_start|>assistant\n<think>\n{% endif %}"
CHANNEL_TEMPLATE = (
    "{% for m in messages %}<|start|>{{ m.role }}{{ '<|channel|>final' if m.role == 'assistant' }}<|message|>"
    "{{ m.content }}<|end|>{% endfor %}{% if add_generation_prompt %}<|start|>assistant{% endif %}"
)
NEWLINE_TOKEN = "Ċ"
ONE_TOKEN_REQUEST = build_text_request("row", max_tokens=1)


@pytest.fixture
def load_engine(tmp_path):
    """A function that loads a random Gemma 3 model. It takes the options of `write_random_gemma3`."""
    with ExitStack() as stack:

        def load_engine(window_size=32, **options):
            engine = CompletionEngine(write_random_gemma3(tmp_path / "random.gguf", window_size, **options))
            stack.callback(engine.model.close)
            return engine

        yield load_engine


def run_requests(engine, requests):
    completions = {}
    for message in engine.generate_completions(requests):
        completions |= message.completions
    return [completions[index] for index in range(len(requests))]


def build_choice_requests(instruction_length, row_lengths):
    """Return requests that share a random system message. Lengths are in characters, each of which is one token."""
    rng = random.Random(1)

    def sample_text(length):
        return "".join(rng.choices(string.ascii_uppercase, k=length))

    instruction = sample_text(instruction_length)
    prompts = [build_prompt(sample_text(length), instruction) for length in row_lengths]
    return [ChoiceRequest(prompt=prompt, options=("x", "y", "z")) for prompt in prompts]


def test_qwen3_loads_with_thinking_disabled_and_shares_a_prefix(model_manager, tmp_path, job):
    path = tmp_path / "tiny.gguf"
    write_random_qwen3(path)
    model_manager.add_model(str(path), "tiny", job)
    turns = [("system", "Sort."), ("user", "one"), ("assistant", "yes"), ("user", "naïve <think>")]
    prompt = tuple(Message(role=role, text=text) for role, text in turns)
    requests = [ChoiceRequest(prompt=prompt, options=("yes", "no")), GenerateRequest(prompt=prompt, max_tokens=3)]

    completions = dict(model_manager.open_chat_model("tiny", job).generate_completions(requests, job))

    assert completions[0].text in ("yes", "no")
    assert 0 < min(completions[0].probabilities) < 0.5
    assert completions[1].error is None
    assert completions[0].tokens + completions[1].tokens < 90


def test_rows_longer_than_sliding_window_match_unbatched_results(load_engine):
    engine = load_engine(window_size=256)
    requests = build_choice_requests(150, [700, 5, 600, 20, 900, 8, 650, 12])
    expected_completions = []
    for request in requests:
        run_requests(engine, [ONE_TOKEN_REQUEST])  # Evicts the cached prefix.
        expected_completions += run_requests(engine, [request])

    batched = run_requests(engine, requests)
    consecutive = [run_requests(engine, [request])[0] for request in requests]

    for completions in (batched, consecutive):
        for actual, expected in zip(completions, expected_completions, strict=True):
            assert actual.probabilities == pytest.approx(expected.probabilities, abs=0.005)


def test_prefix_longer_than_sliding_window_is_shared_by_short_rows(load_engine):
    prefix_length = 600
    completions = run_requests(load_engine(window_size=128), build_choice_requests(prefix_length, [10] * 8))
    assert sum(completion.tokens for completion in completions) < 2 * prefix_length


@pytest.mark.parametrize(
    ("template", "expected_ending"),
    [
        (OPEN_THINK_TEMPLATE, "assistant\n<think>\n\n</think>\n\n"),
        (OPEN_THINK_TEMPLATE.replace("<think>\n", "<think></think>"), "assistant\n<think></think>"),
        (CHANNEL_TEMPLATE, "<|end|><|start|>assistant<|channel|>final<|message|>"),
        (PLAIN_TEMPLATE, "row\nassistant\n"),
    ],
    ids=["open reasoning", "closed reasoning", "channels", "plain"],
)
def test_prompt_ends_where_answer_starts(load_engine, template, expected_ending):
    model = load_engine().model
    tokens = ChatTemplate(model, template).tokenize_prompt(build_prompt("row"))
    assert model.detokenize_tokens(tokens).endswith(expected_ending)


@pytest.mark.parametrize(("first_token", "expected_prefix"), [("<think>", "<think>\n\n</think>\n\n"), ("a", "")])
def test_model_that_reasons_unprompted_gets_empty_reasoning_block(load_engine, first_token, expected_prefix):
    engine = load_engine(template=PLAIN_TEMPLATE, top_tokens=[first_token])
    assert engine.get_traits().answer_prefix == expected_prefix


def test_reasoning_control_token_is_kept_in_completion(load_engine):
    (completion,) = run_requests(load_engine(top_tokens=["[THINK]"]), [ONE_TOKEN_REQUEST])
    assert completion.text == "[THINK]"


def test_grammar_yields_valid_json_for_any_field_name_and_forbids_raw_newlines(load_engine):
    engine = load_engine(top_tokens=["<|im_end|>", NEWLINE_TOKEN, '"'])
    names = ['Size (")', "a\\b", "two\nlines", "名前", "住所", "price 💶", "root", "char", "$ref"]
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in names}, "required": names}
    (completion,) = run_requests(engine, [build_text_request("row", max_tokens=250, json_schema=json.dumps(schema))])
    assert json.loads(completion.text) == dict.fromkeys(names, "")


def test_format_1_cache_entries_are_used_only_without_traits_or_schema(tmp_path, job):
    write_random_qwen3(tmp_path / "plain.gguf")
    write_random_qwen3(tmp_path / "thinking.gguf", template=OPEN_THINK_TEMPLATE)
    write_random_gemma3(tmp_path / "windowed.gguf", window_size=32)
    schema_request = ONE_TOKEN_REQUEST.copy_with(json_schema='{"type": "string"}')
    cache_hits = []
    with Workspace() as workspace:
        model_manager = workspace.model_manager
        repository = Repository(workspace.database, "replies", Completion)
        for name in ("plain", "thinking", "windowed"):
            model_manager.add_model(str(tmp_path / f"{name}.gguf"), name, job)
            model = CachedModel(model_manager.open_chat_model(name, job), workspace.database, "owner")
            for request in (ONE_TOKEN_REQUEST, schema_request):
                format_1_key = compute_digest(model_manager.compute_model_digest(name, job), request)
                repository.save_record(format_1_key, Completion(text="stored text"), "owner")
                if generate_completion(model, request, job).text == "stored text":
                    cache_hits.append((name, request))
    assert cache_hits == [("plain", ONE_TOKEN_REQUEST)]
