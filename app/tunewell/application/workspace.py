"""The composition root: the use cases of one data directory, over its services."""

from pathlib import Path
from typing import Self

from tunewell.application.services import Services
from tunewell.core.files import save_guards
from tunewell.core.lazy_property import lazy_property
from tunewell.core.logging_setup import LogFile
from tunewell.core.paths import get_data_directory, get_models_directory
from tunewell.serving.format_1_runs import list_runs_without_threshold
from tunewell.serving.saved_files import SavedFiles
from tunewell.storage import SettingRepository
lazy from tunewell.application.use_cases.approvals import ApprovalUseCases
lazy from tunewell.application.use_cases.catalogs import CatalogUseCases
lazy from tunewell.application.use_cases.clients import ClientUseCases
lazy from tunewell.application.use_cases.examples import ExampleUseCases
lazy from tunewell.application.use_cases.goals import GoalUseCases
lazy from tunewell.application.use_cases.labeling import LabelingUseCases
lazy from tunewell.application.use_cases.labels import LabelUseCases
lazy from tunewell.application.use_cases.learning import LearningUseCases
lazy from tunewell.application.use_cases.models import ModelUseCases
lazy from tunewell.application.use_cases.predictions import PredictionUseCases
lazy from tunewell.application.use_cases.redaction import RedactionUseCases
lazy from tunewell.application.use_cases.reports import ReportUseCases
lazy from tunewell.application.use_cases.results import ResultUseCases
lazy from tunewell.application.use_cases.reviews import ReviewUseCases
lazy from tunewell.application.use_cases.safety import SafetyUseCases
lazy from tunewell.application.use_cases.system import SystemUseCases
lazy from tunewell.application.use_cases.tuning import TuningUseCases
lazy from tunewell.application.use_cases.versions import VersionUseCases
lazy from tunewell.application.use_cases.workflows import WorkflowUseCases
lazy from tunewell.learning.curve import CurveEstimator
lazy from tunewell.learning.label_renaming import LabelRenamer
lazy from tunewell.learning.topics import TopicFinder
lazy from tunewell.redaction.plan import Corrections
lazy from tunewell.serving.counts import CountService
lazy from tunewell.versioning.task_type_change import TaskTypeChangeService


class Workspace(Services):
    """The services and use cases of one data directory. All of them may be used from any thread.

    A surface changes state only through the use cases, which are this class's own properties. It may call the query
    methods of a service.

    Args:
        data_directory: Defaults to TUNEWELL_HOME, or else the platform's data directory.
        models_directory: Defaults to TUNEWELL_MODELS, or else the platform's cache directory.
        has_log_file: Whether the `tunewell` logger writes to the data directory until `close`. A library caller
            configures logging itself.
    """

    def __init__(
        self, data_directory: Path | None = None, models_directory: Path | None = None, *, has_log_file: bool = True
    ) -> None:
        super().__init__(
            (data_directory or get_data_directory()).absolute(), (models_directory or get_models_directory()).absolute()
        )
        if list_runs_without_threshold(self.database):
            self.review_policy_service.apply_default_thresholds()
        self.saved_files = SavedFiles(
            self.database, self.audit_log, lambda: self.workflow_repository, lambda: self.batch_repository
        )
        save_guards.add(self.saved_files)
        self._log_file = LogFile(self.data_directory) if has_log_file else None

    @lazy_property
    def workflows(self) -> WorkflowUseCases:
        return WorkflowUseCases(
            database=self.database,
            model_manager=self.model_manager,
            workflow_service=self.workflow_service,
            example_service=self.example_service,
            import_export=self.workflow_import_export,
            pipeline_factory=self.pipeline_factory,
            pool_service=self.pool_service,
            task_type_change_service=TaskTypeChangeService(
                self.database, self.workflow_service, self.version_service, self.calibration_repository
            ),
        )

    @lazy_property
    def examples(self) -> ExampleUseCases:
        return ExampleUseCases(workflow_service=self.workflow_service, example_service=self.example_service)

    @lazy_property
    def tuning(self) -> TuningUseCases:
        return TuningUseCases(
            workflow_service=self.workflow_service,
            version_service=self.version_service,
            tuning_service=self.tuning_service,
            promotion_service=self.promotion_service,
            code_generation_service=self.code_generation_service,
            evolution_service=self.evolution_service,
        )

    @lazy_property
    def versions(self) -> VersionUseCases:
        return VersionUseCases(
            database=self.database,
            workflow_service=self.workflow_service,
            version_service=self.version_service,
            round_repository=self.round_repository,
            promotion_service=self.promotion_service,
        )

    @lazy_property
    def predictions(self) -> PredictionUseCases:
        return PredictionUseCases(
            authorizer=self.authorizer,
            workflow_service=self.workflow_service,
            prediction_service=self.prediction_service,
            batch_service=self.batch_service,
            batch_repository=self.batch_repository,
        )

    @lazy_property
    def results(self) -> ResultUseCases:
        return ResultUseCases(
            database=self.database,
            authorizer=self.authorizer,
            round_repository=self.round_repository,
            workflow_service=self.workflow_service,
            batch_repository=self.batch_repository,
            count_service=CountService(self.database, self.batch_repository, self.calibration_repository),
            review_service=self.review_service,
        )

    @lazy_property
    def catalogs(self) -> CatalogUseCases:
        return CatalogUseCases(workflow_repository=self.workflow_repository, pipeline_factory=self.pipeline_factory)

    @lazy_property
    def reviews(self) -> ReviewUseCases:
        return ReviewUseCases(
            workflow_service=self.workflow_service,
            version_service=self.version_service,
            review_service=self.review_service,
            review_policy_service=self.review_policy_service,
            calibration_service=self.calibration_service,
            monitoring_service=self.monitoring_service,
        )

    @lazy_property
    def learning(self) -> LearningUseCases:
        return LearningUseCases(
            workflow_service=self.workflow_service,
            update_service=self.data_update_service,
            curve_estimator=CurveEstimator(self.pipeline_factory, self.classifier_provider),
            system=self.system,
        )

    @lazy_property
    def labels(self) -> LabelUseCases:
        renamer = LabelRenamer(
            database=self.database,
            workflow_repository=self.workflow_repository,
            label_service=self.label_service,
            calibration_repository=self.calibration_repository,
            spot_check_repository=self.spot_check_repository,
            approval_queue=self.approval_queue,
        )
        return LabelUseCases(
            workflow_service=self.workflow_service,
            example_service=self.example_service,
            label_service=self.label_service,
            renamer=renamer,
            topic_finder=TopicFinder(self.example_service, self.batch_repository, self.classifier_provider),
        )

    @lazy_property
    def labeling(self) -> LabelingUseCases:
        return LabelingUseCases(
            workflow_service=self.workflow_service,
            pool_service=self.pool_service,
            review_service=self.review_service,
            model_manager=self.model_manager,
            authorizer=self.authorizer,
        )

    @lazy_property
    def redaction(self) -> RedactionUseCases:
        return RedactionUseCases(
            model_manager=self.model_manager,
            authorizer=self.authorizer,
            corrections=SettingRepository(self.database, "redaction_corrections", Corrections),
        )

    @lazy_property
    def reports(self) -> ReportUseCases:
        return ReportUseCases(
            audit_log=self.audit_log,
            authorizer=self.authorizer,
            workflow_service=self.workflow_service,
            version_service=self.version_service,
            round_repository=self.round_repository,
            calibration_service=self.calibration_service,
            monitoring_service=self.monitoring_service,
        )

    @lazy_property
    def approvals(self) -> ApprovalUseCases:
        return ApprovalUseCases(approval_queue=self.approval_queue, audit_log=self.audit_log)

    @lazy_property
    def safety(self) -> SafetyUseCases:
        return SafetyUseCases(authorizer=self.authorizer, directory_grants=self.directory_grants)

    @lazy_property
    def goals(self) -> GoalUseCases:
        return GoalUseCases(
            authorizer=self.authorizer,
            goal_repository=self.goal_repository,
            goal_planner=self.goal_planner,
            goal_executor=self.goal_executor,
        )

    @lazy_property
    def models(self) -> ModelUseCases:
        return ModelUseCases(model_manager=self.model_manager)

    @lazy_property
    def system(self) -> SystemUseCases:
        return SystemUseCases(
            data_directory=self.data_directory,
            database=self.database,
            authorizer=self.authorizer,
            approval_queue=self.approval_queue,
            model_manager=self.model_manager,
            alpha_spending_log=self.alpha_spending_log,
            preferences=self.preferences,
        )

    @lazy_property
    def clients(self) -> ClientUseCases:
        return ClientUseCases(
            data_directory=self.data_directory,
            database=self.database,
            audit_log=self.audit_log,
            authorizer=self.authorizer,
            approval_queue=self.approval_queue,
            workflow_service=self.workflow_service,
            round_repository=self.round_repository,
            batch_repository=self.batch_repository,
            goal_repository=self.goal_repository,
            tuning=self.tuning,
            predictions=self.predictions,
            results=self.results,
            labels=self.labels,
            labeling=self.labeling,
        )

    def close(self) -> None:
        """Stop the model processes, and close the database and the log file."""
        save_guards.discard(self.saved_files)
        self.model_manager.close()
        self.database.close()
        if self._log_file:
            self._log_file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
