"""Candidates that are code: the user submits `main.py`, or an LLM writes and repairs it."""

from collections.abc import Sequence

from tunewell.core.errors import InvalidInputError, InvalidStateError, ModelError
from tunewell.core.formatting import format_list, truncate_text
from tunewell.core.jobs import Job, MessageEvent, ProgressEvent
from tunewell.evaluation.train_evaluator import ScoredPrediction, TrainEvaluator
from tunewell.llm.protocol import GenerateRequest, Message
from tunewell.parsing.completions import extract_code
from tunewell.safety.authorization import Authorizer
from tunewell.safety.sandbox import ALLOWED_MODULES
from tunewell.tuning.instruction_generation import call_reflection_model
from tunewell.tuning.service import TuningService
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.versioning.run_authorization import authorize_run
from tunewell.versioning.service import WorkflowService
from tunewell.workflows.config import Candidate

_MAX_CODE_LENGTH = 100_000
_ENTRY_POINT = "def solve("
_MAX_ATTEMPTS = 4
_MAX_TOKENS = 400
_PREFILL = "```python\nimport re\n"
_PROMPT_EXAMPLE_COUNT = 8
_PROMPT_FAILURE_COUNT = 4
_PROMPT_MODULE_COUNT = 4
_MAX_EXAMPLE_INPUT_LENGTH = 300
_MAX_FAILURE_INPUT_LENGTH = 200


class CodeGenerationService:
    """Adds code to the proposals of a workflow that allows code."""

    def __init__(
        self,
        workflow_service: WorkflowService,
        pipeline_factory: PipelineFactory,
        tuning_service: TuningService,
        authorizer: Authorizer,
    ) -> None:
        self._workflow_service = workflow_service
        self._pipeline_factory = pipeline_factory
        self._tuning_service = tuning_service
        self._authorizer = authorizer

    def submit_code(self, name: str, code: str, hypothesis: str) -> Candidate:
        """Store `code` as a proposal for a later test or round, without running it."""
        workflow = self._get_code_workflow(name)
        if _ENTRY_POINT not in code or len(code) > _MAX_CODE_LENGTH:
            raise InvalidInputError(
                f"code must define solve(task) in at most {_MAX_CODE_LENGTH:,} characters, "
                f"got {len(code):,} characters.",
                code="code_invalid",
                max_length=_MAX_CODE_LENGTH,
            )
        if not hypothesis.strip():
            raise InvalidInputError(
                "hypothesis must not be empty. State why this code should do better.", code="hypothesis_missing"
            )
        config = workflow.draft.build_baseline_config().copy_with(code=code)
        candidate = Candidate(config=config, hypothesis=hypothesis.strip())
        self._workflow_service.propose_candidate(workflow.id, candidate)
        return candidate

    def generate_code(self, name: str, job: Job) -> Candidate:
        """Have the reflection model write code and repair it from its train errors. Submit the most accurate attempt.

        Each attempt is authorized before it runs. Raise `ModelError` if no attempt defines `solve`.
        """
        workflow = self._get_code_workflow(name)
        definition = workflow.get_confirmed_definition(require_current=True)
        summary = f"Have the model write code for “{workflow.name}”."
        authorize_run(self._authorizer, workflow, summary, job, operations=("write_code",))
        evaluator = TrainEvaluator(self._pipeline_factory.get_pipeline(workflow), definition.train.digest, job)

        accuracy_by_code: dict[str, float] = {}
        repair_messages: Sequence[Message] = ()
        for attempt in range(_MAX_ATTEMPTS):
            code = _request_code(evaluator, repair_messages, attempt)
            if code is None or code in accuracy_by_code:
                continue
            accuracy, failures = self._evaluate_code(workflow, code, job)
            accuracy_by_code[code] = accuracy
            job.report_event(MessageEvent(text=f"Try {attempt + 1} got {accuracy:.0%} of the practice examples right."))
            if not failures:
                break
            repair_messages = _build_repair_messages(code, failures)

        if not accuracy_by_code:
            raise ModelError(
                "The model wrote no usable code. Add a larger model to the workflow, or submit code.",
                code="code_generation_failed",
            )
        best_code = max(accuracy_by_code, key=accuracy_by_code.__getitem__)
        hypothesis = (
            f"The job is a rule. This code got {accuracy_by_code[best_code]:.0%} of the practice examples right."
        )
        return self.submit_code(workflow.id, best_code, hypothesis)

    def _evaluate_code(self, workflow: WorkflowRecord, code: str, job: Job) -> tuple[float, list[ScoredPrediction]]:
        """Return the train accuracy of `code`, and its errors."""
        config = workflow.draft.build_baseline_config().copy_with(code=code)
        evaluator = self._tuning_service.create_train_evaluator(workflow.id, job, [config])
        failures = [result for result in evaluator.evaluate_config(config) if not result.is_correct]
        return evaluator.compute_accuracy(config), failures

    def _get_code_workflow(self, name: str) -> WorkflowRecord:
        workflow = self._workflow_service.get_workflow(name)
        if not workflow.draft.task.allow_code:
            raise InvalidStateError(
                f"“{workflow.name}” does not allow code. Allow it in the workflow, and confirm again.",
                code="code_not_allowed",
                name=workflow.name,
            )
        return workflow


def _request_code(evaluator: TrainEvaluator, repair_messages: Sequence[Message], attempt: int) -> str | None:
    """Return the code in the model's completion, or None if it does not define `solve`."""
    message = "The model is repairing its code" if repair_messages else "The model is writing code"
    evaluator.job.report_event(ProgressEvent(message=message))
    request = GenerateRequest(
        prompt=(_build_task_message(evaluator), *repair_messages),
        max_tokens=_MAX_TOKENS,
        seed=attempt or None,
        prefill=_PREFILL,
    )
    completion = call_reflection_model(evaluator, request)
    # A function model cannot be prefilled, so the completion may not start with `_PREFILL`.
    code = extract_code(completion.text, is_truncated=completion.truncated)
    return code if code and _ENTRY_POINT in code else None


def _build_task_message(evaluator: TrainEvaluator) -> Message:
    assertions = "\n".join(
        f"solve({truncate_text(example.input, _MAX_EXAMPLE_INPUT_LENGTH)!r}) == {example.expected!r}"
        for example in evaluator.examples[:_PROMPT_EXAMPLE_COUNT]
    )
    modules = format_list(ALLOWED_MODULES[:_PROMPT_MODULE_COUNT], "or")
    text = (
        f"Write a Python function solve(task) that takes a string and returns a string.\n\n{evaluator.task.prompt}\n\n"
        f"{assertions}\n\nIt must work for any such input. Import nothing but {modules}. "
        "Give only the function, with no tests."
    )
    return Message(role="user", text=text)


def _build_repair_messages(code: str, failures: Sequence[ScoredPrediction]) -> list[Message]:
    lines = []
    for failure in failures[:_PROMPT_FAILURE_COUNT]:
        input_text = truncate_text(failure.example.input, _MAX_FAILURE_INPUT_LENGTH)
        actual = failure.prediction.error or repr(failure.prediction.text)
        lines.append(f"solve({input_text!r}) gave {actual}, not {failure.example.expected!r}")
    feedback = "\n".join(lines)
    return [
        Message(role="assistant", text=f"```python\n{code}\n```"),
        Message(role="user", text=f"That is wrong:\n{feedback}\n\nWrite the corrected function."),
    ]
