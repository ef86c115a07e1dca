"""Storage of confidence calibrations, and their invalidation when a model changes."""

from tunewell.core.digest import compute_digest
from tunewell.core.jobs import Job
from tunewell.evaluation.calibration import Calibration
from tunewell.storage import Database, Repository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.workflows.config import PipelineConfig


class CalibrationRepository:
    """Stores the confidence calibration of each config.

    A calibration is keyed by its config and, if that calls a language model, by the confirmed task prompt.
    """

    def __init__(self, database: Database, pipeline_factory: PipelineFactory) -> None:
        self._pipeline_factory = pipeline_factory
        self._calibrations = Repository(database, "calibrations", Calibration)

    def get_calibration(self, record: WorkflowRecord, config: PipelineConfig) -> Calibration:
        """Return the calibration of `config`. It is empty if none is stored, or if the stored one is stale."""
        stored_calibration = self._calibrations.get_record(_compute_key(record, config), record.id)
        if stored_calibration is None:
            return Calibration()
        if stored_calibration.is_stale:
            return Calibration(is_stale=True)
        return stored_calibration

    def verify_calibration(self, record: WorkflowRecord, config: PipelineConfig, job: Job) -> Calibration:
        """Update `is_stale` from the models' current digests, then return the result of `get_calibration`."""
        key = _compute_key(record, config)
        stored_calibration = self._calibrations.get_record(key, record.id)
        if stored_calibration is not None:
            current_digests = self._pipeline_factory.get_model_digests(record, [config], job)
            # A model that has no recorded digest is assumed to be unchanged.
            recorded_digests = current_digests | stored_calibration.model_digests
            is_stale = any(recorded_digests[name] != digest for name, digest in current_digests.items())
            updated_calibration = stored_calibration.copy_with(model_digests=recorded_digests, is_stale=is_stale)
            if updated_calibration != stored_calibration:
                self._calibrations.save_record(key, updated_calibration, record.id)
        return self.get_calibration(record, config)

    def save_calibration(
        self, record: WorkflowRecord, config: PipelineConfig, calibration: Calibration, job: Job
    ) -> None:
        """Store `calibration` unless `config` has a valid one, so that a rollback gives the same statuses."""
        if not self.verify_calibration(record, config, job).points:
            self.replace_calibration(record, config, calibration, job)

    def replace_calibration(
        self, record: WorkflowRecord, config: PipelineConfig, calibration: Calibration, job: Job
    ) -> None:
        """Store `calibration`, with the current digests of the models."""
        model_digests = self._pipeline_factory.get_model_digests(record, [config], job)
        self._calibrations.save_record(
            _compute_key(record, config), calibration.copy_with(model_digests=model_digests), record.id
        )

    def copy_calibration(self, record: WorkflowRecord, source: PipelineConfig, target: PipelineConfig) -> None:
        """Give `target` the stored calibration of `source`, if there is one."""
        if calibration := self._calibrations.get_record(_compute_key(record, source), record.id):
            self._calibrations.save_record(_compute_key(record, target), calibration, record.id)

    def delete_calibrations(self, workflow_id: str) -> None:
        self._calibrations.delete_by_owner(workflow_id)


def _compute_key(record: WorkflowRecord, config: PipelineConfig) -> str:
    task_prompt = record.get_confirmed_definition().task.prompt if config.uses_llm else ""
    return compute_digest(config, task_prompt)
