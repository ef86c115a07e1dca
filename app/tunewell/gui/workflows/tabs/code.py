"""The Code tab under Versions, for a task that a fixed rule can solve."""

from functools import partial

from tunewell.core.formatting import format_list, truncate_text
from tunewell.evaluation.train_evaluator import ScoredPrediction
from tunewell.gui.context import AppContext
from tunewell.gui.job_keys import build_tuning_key, build_workflow_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    create_button,
    create_label,
    create_line_edit,
    create_text_edit,
    set_optional_text,
)
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_form, create_row
from tunewell.gui.workflows.commands import start_held_out_test
from tunewell.gui.workflows.tabs.base import WorkflowTab
from tunewell.safety.sandbox import ALLOWED_MODULES
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.sample_workflows import list_sample_workflows
from tunewell.workflows.config import Candidate

_CODE_TEMPLATE = "def solve(task):\n    return task.strip()\n"
_MAX_DISPLAYED_FAILURES = 3
_MAX_INPUT_CHARACTERS = 60


class CodeTab(WorkflowTab):
    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__(context, workflow_id)
        self._warning_label = create_label(role="warning")
        self._code_edit = create_text_edit("main.py", line_count=None, role="monospace")
        self._results_label = create_label()
        self._results_label.hide()
        self._hypothesis_edit = create_line_edit(
            translate_text("Reason"), placeholder=translate_text("Why should this do better?")
        )

        hint = translate_text(
            "For a job that a fixed rule can do. Code runs cut off from your files and the internet, and asks you "
            "first. It may import {modules}."
        ).format(modules=format_list(ALLOWED_MODULES, "or"))
        buttons = create_row(
            create_button(translate_text("Have the model write it"), self._generate_code),
            create_button(translate_text("Try it on practice examples"), self._evaluate_on_train_set),
            STRETCH,
            create_button(translate_text("Test it on held-out examples"), self._test_on_held_out_set, "primary"),
        )
        layout = create_column(
            create_label(hint, "muted"),
            self._warning_label,
            self._code_edit,
            self._results_label,
            create_form((translate_text("Reason"), self._hypothesis_edit)),
            buttons,
        )
        self.setLayout(layout)

    def show_record(self, record: WorkflowRecord) -> None:
        has_evaluator = bool(self.workspace.authorizer.policy.code_evaluator)
        warning = translate_text("Code cannot be put to use until you choose a safety check under Settings, Advanced.")
        set_optional_text(self._warning_label, "" if has_evaluator else warning)
        if not self._code_edit.toPlainText():
            self._show_initial_code(record)

    def _show_initial_code(self, record: WorkflowRecord) -> None:
        """Show the last proposed code, or else that of the active version, of a matching sample, or the template."""
        code_proposals = [candidate for candidate in record.proposals if candidate.config.code]
        if code_proposals:
            self._show_candidate(code_proposals[-1])
            return
        active_code = self.workspace.version_service.get_version(record).config.code if record.active_version else None
        sample_code = _find_sample_code(record.draft.task.prompt)
        self._code_edit.setPlainText(active_code or sample_code or _CODE_TEMPLATE)
        self._hypothesis_edit.setText(translate_text("The job is a fixed rule.") if sample_code else "")

    def _show_candidate(self, candidate: Candidate) -> None:
        self._code_edit.setPlainText(candidate.config.code or "")
        self._hypothesis_edit.setText(candidate.hypothesis)

    def _generate_code(self) -> None:
        generate_code = partial(self.workspace.tuning.generate_code, self.workflow_id)
        self.context.start_job(
            build_tuning_key(self.workflow_id), translate_text("Writing code"), generate_code, self._show_candidate
        )

    def _evaluate_on_train_set(self) -> None:
        evaluate_code = partial(self.workspace.tuning.evaluate_code, self.workflow_id, self._code_edit.toPlainText())
        job_key = build_workflow_key(self.workflow_id)
        self.context.start_job(job_key, translate_text("Trying the code"), evaluate_code, self._show_results)

    def _show_results(self, results: list[ScoredPrediction]) -> None:
        failures = [result for result in results if not result.is_correct]
        correct_count = len(results) - len(failures)
        summary = translate_text("{correct_count:,} of {row_count:,} practice examples right.")
        lines = [summary.format(correct_count=correct_count, row_count=len(results))]
        lines += [_format_failure(failure) for failure in failures[:_MAX_DISPLAYED_FAILURES]]
        set_optional_text(self._results_label, "\n".join(lines))

    def _test_on_held_out_set(self) -> None:
        def submit_code() -> None:
            candidate = self.workspace.tuning.submit_code(
                self.workflow_id, self._code_edit.toPlainText(), self._hypothesis_edit.text()
            )
            start_held_out_test(self.context, self.workflow_id, candidate)

        self.context.try_action(submit_code)


def _find_sample_code(task_prompt: str) -> str | None:
    for sample in list_sample_workflows():
        if sample.task_prompt == task_prompt:
            return sample.code
    return None


def _format_failure(failure: ScoredPrediction) -> str:
    outcome = failure.prediction.error or translate_text("It gave “{answer}”.").format(answer=failure.prediction.text)
    expectation = translate_text("“{row}” should be “{expected}”.").format(
        row=truncate_text(failure.example.input, _MAX_INPUT_CHARACTERS), expected=failure.example.expected
    )
    return f"{expectation} {outcome}"
