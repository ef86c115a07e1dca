"""Fake models for tests of logic, and a small synthetic classification task of support tickets."""

import random
import re
import zlib

import numpy as np

from tunewell.datasets.example import Example
from tunewell.llm.protocol import Completion
from tunewell.redaction.detection import Category, Detection

MODEL = "smollm2-135m"
LARGER_MODEL = "smollm2-360m"
ENCODER = "minilm-l6"

TOPICS = {
    "Billing": ["invoice", "charge", "receipt", "overcharged", "statement", "price"],
    "Delivery": ["parcel", "courier", "tracking", "doorstep", "shipment", "postman"],
    "Technical": ["password", "crash", "login", "browser", "update", "screen"],
}

_CONFIDENCE = 0.9
_REMAINING_PROBABILITY = 0.1
_EMBEDDING_DIMENSION = 256


def generate_tickets(count, seed=0, topics=TOPICS):
    """Return `count` examples that cycle through the labels of `topics`.

    Each has three keywords of its label, and two random words that keep it from being a near duplicate of another.
    """
    rng = random.Random(seed)
    labels = list(topics)
    tickets = []
    for index in range(count):
        label = labels[index % len(labels)]
        noise_words = ["".join(rng.choices("bcdfghjklmnpqrstvwxz", k=7)) for _ in range(2)]
        keywords = rng.sample(topics[label], 3)
        tickets.append(Example(input=" ".join(keywords + noise_words), expected=label))
    return tickets


def classify_ticket(text):
    """Return the label of `TOPICS` that has the most keywords in `text`."""
    return max(TOPICS, key=lambda label: sum(keyword in text for keyword in TOPICS[label]))


def get_prompt_text(request):
    """Return the texts of all messages of `request`, one per line."""
    return "\n".join(message.text for message in request.prompt)


class ScriptedModel:
    """A fake language model.

    Attributes:
        script: Returns a text or a `Completion` for a request. A text that is not an option selects the first option.
        requests: Every request received so far.
        seconds: The duration that each completion reports.
    """

    def __init__(self):
        self.script = lambda request: "I am not sure."
        self.requests = []
        self.seconds = 0.001

    def generate_completions(self, model_name, requests, job):
        """Implement `LanguageModel.generate_completions`, and charge the tokens to `model_name`."""
        for index, request in enumerate(requests):
            job.raise_if_cancelled()
            self.requests.append(request)
            completion = self.script(request)
            if isinstance(completion, str):
                completion = self._build_completion(request, completion)
            job.record_tokens(model_name, completion.tokens)
            yield index, completion

    def _build_completion(self, request, text):
        probabilities = ()
        if request.kind == "choose":
            if text not in request.options:
                text = request.options[0]
            other_probability = _REMAINING_PROBABILITY / max(len(request.options) - 1, 1)
            probabilities = tuple(_CONFIDENCE if option == text else other_probability for option in request.options)
        token_count = len(get_prompt_text(request).split())
        return Completion(
            text=text, confidence=_CONFIDENCE, probabilities=probabilities, tokens=token_count, seconds=self.seconds
        )


class WordEncoder:
    """A fake encoder whose embedding is a hashed bag of words."""

    digest = "words"
    is_static = False

    def embed_texts(self, texts, job):
        # The small constant gives a text without words a nonzero norm.
        vectors = np.full((len(texts), _EMBEDDING_DIMENSION), 1e-3, np.float32)
        for text_index, text in enumerate(texts):
            for word in re.findall(r"\w+", text.casefold()):
                vectors[text_index, zlib.crc32(word.encode()) % _EMBEDDING_DIMENSION] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def embed_words(self, word_lists, job, *, is_cached=True):
        return self.embed_texts([word for words in word_lists for word in words], job)


class WordStateModel:
    """A fake `HiddenStateModel`: the state is the prompt's bag of words, and all options are equally likely."""

    digest = "word states"

    def extract_states(self, requests, job):
        states = WordEncoder().embed_texts([get_prompt_text(request) for request in requests], job)
        return np.hstack([states, np.zeros((len(requests), len(requests[0].options)), np.float32)])


class FakeNameDetector:
    """A fake `NameDetector` that finds the exact spellings in `NAMES`, with their category and score."""

    NAMES = {
        "Ada Byron": (Category.PERSON, 0.99),
        "Bo Lind": (Category.PERSON, 0.99),
        "Leeds": (Category.LOCATION, 0.99),
        "Jasmine": (Category.PERSON, 0.5),
        "Basil": (Category.PERSON, 0.15),
    }

    def __init__(self, model_manager, job):
        pass

    def detect_names(self, texts, job):
        pattern = re.compile("|".join(self.NAMES))
        return [[Detection(*match.span(), *self.NAMES[match[0]]) for match in pattern.finditer(text)] for text in texts]
