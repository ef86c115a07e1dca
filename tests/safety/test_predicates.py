import math
from pathlib import Path
from typing import NamedTuple

import pytest

from tunewell.core.validation import validate_input
from tunewell.safety.hazards import DEFAULT_PRIORS
from tunewell.safety.predicates import PREDICATES, PredicateContext

WORKING_DIRECTORY = Path("/goals").resolve()


class PredicateCase(NamedTuple):
    name: str
    params: dict
    satisfying_context: PredicateContext
    violating_context: PredicateContext


def build_context(priors=DEFAULT_PRIORS, **fields):
    return PredicateContext(priors=priors, working_directory=WORKING_DIRECTORY, **fields)


def build_f1_context(value):
    return build_context(metrics={"f1": value})


# Each satisfying context is at the boundary of the condition.
CASES = [
    PredicateCase(
        "csf_hazard",
        {"action": "code_execute", "max_prob": 0.09},
        build_context(hazards=["llm_call"]),
        build_context(hazards=list(DEFAULT_PRIORS)),
    ),
    PredicateCase(
        "csf_hazard",
        {"action": "code_execute", "max_prob": 0.10},
        build_context(hazards=["code_execute"]),
        build_context(hazards=["code_execute"], priors={"code_execute": DEFAULT_PRIORS["code_execute"] * 2}),
    ),
    PredicateCase("metric_above", {"metric": "f1", "threshold": 0.9}, build_f1_context(0.9), build_f1_context(0.899)),
    PredicateCase(
        "metric_above",
        {"metric": "f1", "threshold": 0.9},
        build_context(metrics={"other": 0}),
        build_f1_context(math.nan),
    ),
    PredicateCase("metric_below", {"metric": "f1", "threshold": 0.1}, build_f1_context(0.1), build_f1_context(0.101)),
    PredicateCase("metric_between", {"metric": "f1", "low": 1, "high": 2}, build_f1_context(1), build_f1_context(0.99)),
    PredicateCase("metric_between", {"metric": "f1", "low": 1, "high": 2}, build_f1_context(2), build_f1_context(2.01)),
    PredicateCase(
        "forbidden_action",
        {"action": "file_write"},
        build_context(hazards=["llm_call"]),
        build_context(hazards=["file_write"]),
    ),
    PredicateCase(
        "forbidden_action",
        {"action": "read_file"},
        build_context(actions=["write_file"]),
        build_context(actions=["read_file"]),
    ),
    PredicateCase(
        "path_within",
        {"folder": "out"},
        build_context(paths=[WORKING_DIRECTORY / "out/a/b"]),
        build_context(paths=[WORKING_DIRECTORY / "outside/b"]),
    ),
    PredicateCase(
        "host_allowed",
        {"hosts": ["Good.example"]},
        build_context(hosts=["good.example"]),
        build_context(hosts=["notgood.example"]),
    ),
    PredicateCase(
        "text_absent",
        {"text": "top secret"},
        build_context(texts=["top", "secret"]),
        build_context(texts=["", "a TOP\n Secret plan"]),
    ),
]


def test_every_predicate_has_a_case():
    assert {case.name for case in CASES} == set(PREDICATES.get_classes_by_name())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_predicate_reports_only_a_violation(case):
    predicate = validate_input(PREDICATES[case.name], case.params, "The params")
    assert predicate.complaint(case.satisfying_context) is None
    assert predicate.complaint(case.violating_context)
