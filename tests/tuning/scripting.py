"""Synthetic examples and model scripts for the tuning tests."""

import random
import re

from tests.fake_model import generate_tickets, get_prompt_text
from tunewell.datasets.example import Example

INSTRUCTION = "Try."
UNPARSABLE_REPLY = "Hmm."
SMALL_SPLIT = {"examples": generate_tickets(24), "held_out": generate_tickets(30, seed=1)}
CONSONANTS = "bcdfghjklmnpqrstvwxz"


def generate_word(seed):
    return "".join(random.Random(seed).choices(CONSONANTS, k=12))


def generate_noise(seed, word_count=3):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices(CONSONANTS, k=7)) for _ in range(word_count))


def generate_uninformative_examples(labels, seed):
    """Return one example for each of `labels`, with an input that is independent of the label."""
    return [Example(input=generate_noise(f"{seed} {index}"), expected=label) for index, label in enumerate(labels)]


def has_instruction(request):
    return INSTRUCTION in get_prompt_text(request)


def has_few_shot_examples(request):
    return len(request.prompt) > 3


def find_target(examples, request):
    """Return the target of the first of `examples` whose input is in the prompt, or else `UNPARSABLE_REPLY`."""
    prompt = get_prompt_text(request)
    return next((example.expected for example in examples if example.input in prompt), UNPARSABLE_REPLY)


def script_replies(model, examples, generate_reply):
    """Make `model` answer each request about one of `examples` with `generate_reply(example, request)`."""
    examples_by_input = {example.input: example for example in examples}

    def dispatch_request(request):
        inputs = re.findall(r"Input: (.*)", request.prompt[-1].text)
        if inputs and inputs[-1] in examples_by_input:
            return generate_reply(examples_by_input[inputs[-1]], request)
        return UNPARSABLE_REPLY

    model.script = dispatch_request
