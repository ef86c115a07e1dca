"""The Python interface to one workflow. It calls the same use cases as the other surfaces."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tunewell.api.conversion import build_workflow_request, get_model_names
from tunewell.api.definitions import Workflow
from tunewell.api.stored_workflow import Listener, StoredWorkflow, open_workspace
from tunewell.api.strategies import Strategy
from tunewell.application.results.configs import ProposalListResult, ProposalResult
from tunewell.application.results.diagnosis import DiagnosisResult
from tunewell.application.results.rounds import DecisionResult, EvaluationResult, RoundResult
from tunewell.application.results.workflows import ActiveVersionResult, SuiteConfirmationResult
from tunewell.application.workspace import Workspace
from tunewell.core.errors import InvalidInputError
from tunewell.core.validation import validate_input
from tunewell.workflows.config import Candidate


def adapt(workflow: Workflow, *, home: Path | str | None = None, listener: Listener | None = None) -> Tuner:
    """Store `workflow`, or update the stored workflow of the same name, and return its tuner.

    Args:
        home: Replaces the default data directory.
        listener: Receives the progress events.
    """
    return Tuner(workflow, open_workspace(home), listener)


class Tuner(StoredWorkflow):
    """Tunes and runs one workflow. Create it with `adapt`. Its methods return plain dictionaries.

    Attributes:
        notes: Messages about the detected task type and the cases that the split dropped.
    """

    def __init__(self, workflow: Workflow, workspace: Workspace, listener: Listener | None) -> None:
        super().__init__(workspace, workflow.name, listener)
        self._workflow = workflow
        created_workflow = workspace.workflows.create_workflow(workflow.name, build_workflow_request(workflow))
        self.notes = created_workflow.notes
        self._workflow_id = created_workflow.record.id
        self._draft_digest = created_workflow.record.draft.digest

    def confirm(self, *, accepted_by: str) -> dict[str, Any]:
        """Confirm the workflow as this tuner defined it, which approves the baseline version."""
        record = self._workspace.workflows.confirm_workflow(
            self._workflow_id,
            accepted_by,
            accept_risky=self._workflow.accept_risky or False,
            expected_digest=self._draft_digest,
        )
        draft = record.draft
        self._draft_digest = draft.digest
        return SuiteConfirmationResult(
            digest=draft.digest, train_count=draft.train.count, held_out_count=draft.held_out.count
        ).to_dict()

    def baseline(self) -> dict[str, Any]:
        """Score the active version on dev cases, and give the smallest gain that the held-out cases could prove."""
        # Unlike `to_dict`, this keeps `interval` a tuple.
        return self._workspace.tuning.measure_baseline(self._workflow_id, self._create_job()).model_dump()

    def diagnose(self) -> dict[str, Any]:
        """Group the dev failures of the active version by cause."""
        diagnosis = self._workspace.tuning.diagnose_active_version(self._workflow_id, self._create_job())
        return DiagnosisResult.from_diagnosis(diagnosis).to_dict()

    def propose(self, strategy: Strategy) -> dict[str, Any]:
        """List the distinct candidates of `strategy`, except one that equals the active version."""
        context = self._workspace.tuning.create_proposal_context(self._workflow_id, self._create_job())
        candidates = strategy.generate_candidates(context, get_model_names(self._workflow))
        candidates_by_config = {candidate.config: candidate for candidate in candidates}
        candidates_by_config.pop(context.active_config, None)
        proposals = [
            ProposalResult.from_candidate(candidate, context.active_config)
            for candidate in candidates_by_config.values()
        ]
        return ProposalListResult(proposals=proposals).to_dict()

    def evaluate(self, proposal: Mapping[str, Any]) -> dict[str, Any]:
        """Test `proposal` on the held-out cases, which spends part of their error budget."""
        candidate = _parse_proposal(proposal)
        round_record = self._workspace.tuning.evaluate_candidate(self._workflow_id, candidate, self._create_job())
        return EvaluationResult(report=RoundResult.from_round(round_record)).to_dict()

    def decide(self, report: Mapping[str, Any], proposal: Mapping[str, Any]) -> dict[str, Any]:
        """Return the stored outcome of the round that `report` names. The other keys of `report` are ignored."""
        config = _parse_proposal(proposal).config
        versions = self._workspace.versions
        return versions.decide_candidate(self._workflow_id, report.get("round"), config, self._create_job()).to_dict()

    def tune(self, minutes: float | None = None, *, search_further: bool = False) -> dict[str, Any]:
        """Run a whole round, and return its outcome in the format of `decide`.

        With `search_further`, the full search runs even if a predictor is a clear winner.
        """
        round_record = self._workspace.tuning.run_round(
            self._workflow_id, self._create_job(), minutes, search_further=search_further
        )
        return DecisionResult.from_round(round_record).to_dict()

    def activate(self, decision: int | None, *, accepted_by: str) -> dict[str, Any]:
        """Approve a recommendation. `decision` is the value of that key in the result of `decide` or `tune`."""
        if decision is None:
            raise InvalidInputError(
                "decision is None. Only a decision whose outcome is “recommend” can be activated.",
                code="decision_missing",
            )
        versions = self._workspace.versions
        version = versions.approve_recommendation(self._workflow_id, accepted_by, self._create_job(), decision)
        return ActiveVersionResult(active_version=version.number).to_dict()


def _parse_proposal(proposal: Mapping[str, Any]) -> Candidate:
    fields = {key: value for key, value in proposal.items() if key != "changes"}
    return validate_input(Candidate, fields, "The proposal")
