"""Use cases for data updates."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from tunewell.application.results.learning import DataUpdateResult
from tunewell.application.use_cases.system import SystemUseCases
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.datasets.loading import TableReadOptions
from tunewell.learning.curve import CurveEstimator, LearningCurve
from tunewell.learning.data_update import DataUpdate
from tunewell.learning.update_service import DataUpdateService, PendingChanges
from tunewell.versioning.service import WorkflowService


@dataclass(frozen=True, kw_only=True)
class LearningUseCases:
    """Refits the active version on the user's new and corrected examples."""

    workflow_service: WorkflowService
    update_service: DataUpdateService
    curve_estimator: CurveEstimator
    system: SystemUseCases

    def get_pending_changes(self, name: str) -> PendingChanges:
        return self.update_service.get_pending_changes(self.workflow_service.get_workflow(name))

    def prepare_update(
        self,
        name: str,
        job: Job,
        *,
        path: Path | None = None,
        read_options: TableReadOptions | None = None,
        examples: Sequence[Example] = (),
        excluded_inputs: Collection[str] = (),
        catalog_path: Path | None = None,
    ) -> DataUpdate:
        """Compute the update that takes in all pending changes. Nothing is stored but caches.

        Args:
            path: A table of examples, or an export of a batch run that the user has edited.
            examples: Further examples, which override any other label of the same input.
            excluded_inputs: Inputs whose new labels are left out. A pending label stays pending.
            catalog_path: A table that replaces the workflow's catalog.
        """
        options = read_options or TableReadOptions()
        return self.update_service.prepare_update(name, job, path, options, examples, excluded_inputs, catalog_path)

    def request_update(self, update: DataUpdate, job: Job, *, accept_harmful: bool = False) -> DataUpdateResult:
        """Apply `update`. If it creates a version, block until its approval request is answered."""
        actor = self.system.get_default_actor()
        active_version = self.update_service.request_update(update, job, actor, accept_harmful=accept_harmful)
        return DataUpdateResult.from_update(update, active_version)

    def approve_update(self, update: DataUpdate, actor: str, *, accept_harmful: bool = False) -> DataUpdateResult:
        """Approve and apply `update` on behalf of `actor`."""
        active_version = self.update_service.approve_update(update, actor, accept_harmful=accept_harmful)
        return DataUpdateResult.from_update(update, active_version)

    def compute_learning_curve(self, name: str, job: Job) -> LearningCurve:
        """Measure accuracy against the number of examples, pending human labels included."""
        revision = self.update_service.preview_revision(self.workflow_service.get_workflow(name))
        return self.curve_estimator.compute_curve(revision, job)
