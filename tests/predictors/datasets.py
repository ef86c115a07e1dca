"""Synthetic train sets for predictor tests."""

import random

from tests.catalogs import CATALOG
from tests.fake_model import TOPICS, WordEncoder
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.datasets.train_set import TrainSet
from tunewell.features.base import ModelLoader
from tunewell.tasks.entity_extraction import EntityExtraction
from tunewell.workflows.training_context import TrainingContext


def generate_word(rng):
    return "".join(rng.choices("bcdfghjklmnpqrstvwxz", k=6))


def generate_tagged_tickets(count, seed=0, topics=TOPICS):
    """Return examples that cycle through every subset of `topics`, with three keywords for each of their tags."""
    rng = random.Random(seed)
    examples = []
    for index in range(count):
        tags = [tag for bit, tag in enumerate(sorted(topics)) if (index + 1) >> bit & 1]
        words = [keyword for tag in tags for keyword in rng.sample(topics[tag], 3)]
        words += [generate_word(rng) for _ in range(3)]
        examples.append(Example(input=" ".join(rng.sample(words, len(words))), expected="; ".join(tags) or "none"))
    return examples


def generate_orders(count, seed=0, absent_label="none"):
    """Return examples whose answer is the code after "order". The code after "invoice" has the same shape."""
    rng = random.Random(seed)
    examples = []
    for index in range(count):
        order, invoice = (f"{generate_word(rng)[:2].upper()}-{rng.randrange(1000, 9999)}" for _ in range(2))
        parts = [generate_word(rng), generate_word(rng), f"invoice {invoice}"]
        has_order = index % 3 != 0 or not absent_label
        if has_order:
            parts.append(f"order {order}")
        text = ", ".join(rng.sample(parts, len(parts)))
        examples.append(Example(input=text, expected=order if has_order else absent_label))
    return examples


def generate_meetings(count, seed=0):
    """Return examples of `entities`, with up to two people and one place each."""
    rng = random.Random(seed)
    task_type = EntityExtraction(labels=("person", "place"))
    examples = []
    for index in range(count):
        first, second, place = (generate_word(rng).title() for _ in range(3))
        text, mentions = [
            (f"Today we met {first} and also {second} to talk about", [("person", first), ("person", second)]),
            (f"Today we met {first} in {place} to talk about", [("person", first), ("place", place)]),
            ("Today we met nobody to talk about", []),
        ][index % 3]
        text += f" {generate_word(rng)} {generate_word(rng)} {generate_word(rng)}"
        spans = [(text.index(name), text.index(name) + len(name), label) for label, name in mentions]
        examples.append(Example(input=text, expected=task_type.encode_spans(text, spans)))
    return examples


def fit_predictor(predictor, task_type, examples, groups=None, array_cache=None, encoder=None, catalog=CATALOG):
    train_set = TrainSet(examples=tuple(examples), groups=tuple(groups or range(len(examples))))
    train_set = train_set.attach_catalog(catalog if task_type.uses_catalog else None)
    context = TrainingContext(
        train_set, task_type, ModelLoader(lambda name, job: encoder or WordEncoder()), array_cache
    )
    return context.fit_predictor(predictor, ["words"], [], Job())


def compute_accuracy(predictions, examples):
    pairs = zip(predictions, examples, strict=True)
    return sum(max(scores, key=scores.get) == example.expected for scores, example in pairs) / len(examples)
