"""The conversion of a public `Workflow` into the request of the creation use case."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tunewell.api.definitions import Model, Step, SuiteCase, Workflow
from tunewell.api.fingerprint import compute_fingerprint
from tunewell.core.digest import compute_digest
from tunewell.core.errors import InvalidInputError
from tunewell.core.text import normalize_text
from tunewell.core.validation import build_unknown_name_error
from tunewell.datasets.example import Example
from tunewell.llm.providers.function import FunctionModel
from tunewell.versioning.creation import PythonDefinition, WorkflowRequest
from tunewell.workflows.callables import PythonCallables

_PROVENANCE_KEYS = ("dev", "held_out")
_DEFAULT_SOURCE = "the program"


def build_workflow_request(workflow: Workflow) -> WorkflowRequest:
    """Validate `workflow`, and convert its cases and functions."""
    _validate_workflow(workflow)
    suite = workflow.suite
    component_names = None
    if workflow.pipeline_steps is not None:
        component_names = tuple(step for step in workflow.pipeline_steps if isinstance(step, str))
    return WorkflowRequest(
        task_prompt=workflow.task,
        examples=convert_cases(suite.dev),
        held_out=None if suite.held_out is None else convert_cases(suite.held_out),
        catalog_path=None if workflow.catalogue is None else Path(workflow.catalogue),
        source=suite.provenance.get("dev", _DEFAULT_SOURCE),
        held_out_source=suite.provenance.get("held_out"),
        task_type_name=workflow.kind,
        model_names=list(get_model_names(workflow).values()),
        allow_code=workflow.allow_code,
        optional_steps=component_names,
        prompt_examples=None if workflow.examples is None else convert_cases(workflow.examples),
        python=_build_python_definition(workflow),
    )


def get_model_names(workflow: Workflow) -> dict[str, str]:
    """Map each key of `workflow.models` to the name under which the model is stored."""
    return {key: source if isinstance(source, str) else key for key, source in _get_model_sources(workflow).items()}


def _get_model_sources(workflow: Workflow) -> dict[str, Callable[[str], str] | str]:
    return {key: model.ask if isinstance(model, Model) else model for key, model in workflow.models.items()}


def _validate_workflow(workflow: Workflow) -> None:
    if not workflow.models:
        raise InvalidInputError("models must contain at least one model.", code="models_empty")
    if not workflow.suite.dev:
        raise InvalidInputError("suite.dev must contain at least one case.", code="dev_split_empty")
    check_names = [check.name for check in workflow.checks]
    for name in check_names:
        if check_names.count(name) > 1:
            raise InvalidInputError(
                f"The names of checks must be unique, but “{name}” is repeated.", code="duplicate_check_name", name=name
            )
    for key in workflow.suite.provenance:
        if key not in _PROVENANCE_KEYS:
            raise build_unknown_name_error("provenance key", key, _PROVENANCE_KEYS)


def _build_python_definition(workflow: Workflow) -> PythonDefinition:
    function_models = {
        key: FunctionModel(key, source, compute_fingerprint(source, include_data=False))
        for key, source in _get_model_sources(workflow).items()
        if callable(source)
    }
    callables = PythonCallables(
        scorer=workflow.oracle,
        checks={check.name: check.test for check in workflow.checks},
        steps={step.name: step.rewrite for step in workflow.pipeline_steps or () if isinstance(step, Step)},
        models=function_models,
    )
    # Stored confirmations depend on the structure of this digest.
    functions = (callables.scorer, tuple(callables.checks.items()), tuple(callables.steps.items()))
    model_digests = {key: model.digest for key, model in function_models.items()}
    return PythonDefinition(callables=callables, digest=compute_digest(compute_fingerprint(functions), model_digests))


def convert_cases(cases: Sequence[SuiteCase]) -> list[Example]:
    examples = []
    for index, case in enumerate(cases):
        if not isinstance(case.input, str) or not normalize_text(case.input) or case.expected is None:
            raise InvalidInputError(
                f"The case at index {index} must have a non-blank string as input, and an expected value.",
                code="suite_case_invalid",
                index=index,
            )
        examples.append(Example(input=case.input, expected=_encode_expected(case.expected)))
    return examples


def _encode_expected(expected: object) -> str:
    """Encode a mapping as a JSON object of fields, in which None is an empty field, and any other value as text."""
    if isinstance(expected, set | frozenset):
        return str(sorted(map(str, expected)))  # The order of a set varies between processes, and would change digests.
    if not isinstance(expected, Mapping):
        return str(expected)
    fields = {str(name): "" if value is None else str(value) for name, value in expected.items()}
    return json.dumps(fields, ensure_ascii=False)
