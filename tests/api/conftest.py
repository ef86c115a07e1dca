import re
from contextlib import ExitStack

import pytest

from tunewell import Model, Suite, SuiteCase, Workflow, adapt

CASES = [SuiteCase(f"{number} litres", f"{number} kg") for number in range(1, 43)]
SUITE = Suite(CASES[:12], CASES[12:])


def complete_prompt(prompt):
    """Return the number of litres, with the unit only if the prompt mentions it."""
    number = re.findall(r"(\d+) litres", prompt)[-1]
    return f"{number} kg" if "kg" in prompt else number


@pytest.fixture
def create_tuner(model):
    """A function that creates a tuner, by default confirmed. Its keyword arguments are fields of `Workflow`."""
    with ExitStack() as stack:

        def create_tuner(*, confirm=True, listener=None, **overrides):
            defaults = {
                "name": "weights",
                "task": "Weigh {input}",
                "suite": SUITE,
                "models": {"own": Model(complete_prompt)},
                "kind": "exact",
            }
            tuner = stack.enter_context(adapt(Workflow(**defaults | overrides), listener=listener))
            if confirm:
                tuner.confirm(accepted_by="Ann")
            return tuner

        yield create_tuner
