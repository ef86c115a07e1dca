"""The services of one data directory. Each is imported and created on first use, so that start-up is quick."""

from pathlib import Path

from tunewell.application.preferences import Preferences
from tunewell.core.lazy_property import lazy_property
from tunewell.safety.approvals import ApprovalQueue
from tunewell.storage import AuditLog, Database, SettingRepository
lazy from tunewell.core.jobs import Job
lazy from tunewell.evaluation.alpha_spending import AlphaSpendingLog
lazy from tunewell.goals.actions import ActionServices
lazy from tunewell.goals.executor import GoalExecutor
lazy from tunewell.goals.planner import GoalPlanner
lazy from tunewell.goals.repository import GoalRepository
lazy from tunewell.learning.classifier_provider import ClassifierProvider
lazy from tunewell.learning.label_service import LabelService
lazy from tunewell.learning.pool_service import PoolService
lazy from tunewell.learning.update_service import DataUpdateService
lazy from tunewell.learning.update_sources import AdditionLoader
lazy from tunewell.llm.model_manager import ModelManager
lazy from tunewell.llm.providers.http_config import ServerConfig
lazy from tunewell.safety.authorization import Authorizer
lazy from tunewell.safety.grants import DirectoryGrants
lazy from tunewell.serving.batch_repository import BatchRepository
lazy from tunewell.serving.batch_service import BatchService
lazy from tunewell.serving.calibration_service import CalibrationService
lazy from tunewell.serving.label_repository import HumanLabelRepository
lazy from tunewell.serving.monitoring import MonitoringService
lazy from tunewell.serving.prediction_service import PredictionService
lazy from tunewell.serving.review_policy_service import ReviewPolicyService
lazy from tunewell.serving.review_service import ReviewService
lazy from tunewell.serving.spot_check_scoring import SpotCheckScorer
lazy from tunewell.serving.spot_checks import SpotCheckRepository
lazy from tunewell.serving.version_predictor import VersionPredictorFactory
lazy from tunewell.tuning.code_generation import CodeGenerationService
lazy from tunewell.tuning.evolution.service import EvolutionService
lazy from tunewell.tuning.pareto_front import ProgramRepository
lazy from tunewell.tuning.promotion import PromotionService
lazy from tunewell.tuning.round_repository import RoundRepository
lazy from tunewell.tuning.service import TuningService
lazy from tunewell.versioning.calibration_repository import CalibrationRepository
lazy from tunewell.versioning.example_erasure import ExampleEraser
lazy from tunewell.versioning.example_service import ExampleService
lazy from tunewell.versioning.import_export import WorkflowImportExport
lazy from tunewell.versioning.pipeline_factory import PipelineFactory
lazy from tunewell.versioning.remote_consent import RemoteModelConsent
lazy from tunewell.versioning.repository import WorkflowRepository
lazy from tunewell.versioning.service import WorkflowService
lazy from tunewell.versioning.version_service import VersionService

DATABASE_FILE_NAME = "tunewell.db"


class Services:
    """Connects the services. A callback that leads to another service is a lambda, which creates it only if called."""

    def __init__(self, data_directory: Path, models_directory: Path) -> None:
        self.data_directory = data_directory
        self._models_directory = models_directory
        self.database = Database(data_directory / DATABASE_FILE_NAME)
        self.audit_log = AuditLog(self.database)
        self.preferences = SettingRepository(self.database, "preferences", Preferences)
        self.approval_queue = ApprovalQueue(self.database, self.audit_log)
        self.approval_queue.register_effect(
            "activation", lambda request: self.promotion_service.activate_finalist(request)
        )
        self.approval_queue.register_effect("tier", lambda request: self.monitoring_service.advance_tier(request))

    @lazy_property
    def authorizer(self) -> Authorizer:
        return Authorizer(self.database, self.audit_log, self.approval_queue)

    @lazy_property
    def directory_grants(self) -> DirectoryGrants:
        return DirectoryGrants(self.database, self.audit_log)

    @lazy_property
    def model_manager(self) -> ModelManager:
        def request_consent(server_name: str, server: ServerConfig, workflow_id: str, job: Job) -> None:
            # It is built on use, so that listing the models imports no workflow class.
            consent = RemoteModelConsent(self.database, self.authorizer, self.workflow_repository)
            consent.request_consent(server_name, server, workflow_id, job)

        return ModelManager(self._models_directory, self.database, self.audit_log, request_consent)

    @lazy_property
    def workflow_repository(self) -> WorkflowRepository:
        repository = WorkflowRepository(self.database, self.audit_log)
        # These records keep a dataset from being deleted as unreferenced.
        repository.datasets.add_reference_source(lambda record: self.round_repository.list_rounds(record))
        repository.datasets.add_reference_source(lambda record: ProgramRepository(self.database).list_programs(record))
        repository.datasets.add_reference_source(lambda record: self.batch_repository.list_runs(record))
        return repository

    @lazy_property
    def version_service(self) -> VersionService:
        return VersionService(self.database, self.workflow_repository, self.approval_queue)

    @lazy_property
    def workflow_service(self) -> WorkflowService:
        return WorkflowService(self.database, self.workflow_repository, self.version_service, self.approval_queue)

    @lazy_property
    def pipeline_factory(self) -> PipelineFactory:
        return PipelineFactory(self.database, self.model_manager, self.workflow_repository.datasets)

    @lazy_property
    def calibration_repository(self) -> CalibrationRepository:
        return CalibrationRepository(self.database, self.pipeline_factory)

    @lazy_property
    def example_service(self) -> ExampleService:
        eraser = ExampleEraser(
            self.workflow_repository,
            self.version_service,
            self.calibration_repository,
            self.workflow_service.erasure,
            self.batch_repository.list_titles_containing,
        )
        return ExampleService(self.database, self.workflow_service, eraser)

    @lazy_property
    def alpha_spending_log(self) -> AlphaSpendingLog:
        return AlphaSpendingLog(self.database)

    @lazy_property
    def workflow_import_export(self) -> WorkflowImportExport:
        return WorkflowImportExport(self.database, self.workflow_service, self.version_service, self.alpha_spending_log)

    @lazy_property
    def round_repository(self) -> RoundRepository:
        return RoundRepository(self.database)

    @lazy_property
    def tuning_service(self) -> TuningService:
        return TuningService(
            self.database,
            self.workflow_service,
            self.version_service,
            self.pipeline_factory,
            self.calibration_repository,
            self.authorizer,
        )

    @lazy_property
    def evolution_service(self) -> EvolutionService:
        return EvolutionService(
            self.workflow_service, self.version_service, self.pipeline_factory, self.tuning_service, self.authorizer
        )

    @lazy_property
    def code_generation_service(self) -> CodeGenerationService:
        return CodeGenerationService(self.workflow_service, self.pipeline_factory, self.tuning_service, self.authorizer)

    @lazy_property
    def promotion_service(self) -> PromotionService:
        return PromotionService(
            self.workflow_service,
            self.version_service,
            self.round_repository,
            self.model_manager,
            self.authorizer,
            self.approval_queue,
        )

    @lazy_property
    def batch_repository(self) -> BatchRepository:
        return BatchRepository(self.database, self.workflow_repository)

    @lazy_property
    def label_repository(self) -> HumanLabelRepository:
        return HumanLabelRepository(self.database)

    @lazy_property
    def spot_check_repository(self) -> SpotCheckRepository:
        return SpotCheckRepository(self.database, self.workflow_repository)

    @lazy_property
    def spot_check_scorer(self) -> SpotCheckScorer:
        return SpotCheckScorer(self.spot_check_repository, self.pipeline_factory)

    @lazy_property
    def predictor_factory(self) -> VersionPredictorFactory:
        return VersionPredictorFactory(
            self.database, self.workflow_repository.datasets, self.pipeline_factory, self.calibration_repository
        )

    @lazy_property
    def calibration_service(self) -> CalibrationService:
        return CalibrationService(self.version_service, self.calibration_repository, self.spot_check_scorer)

    @lazy_property
    def review_service(self) -> ReviewService:
        service = ReviewService(
            self.database,
            self.workflow_repository,
            self.example_service,
            self.batch_repository,
            self.spot_check_repository,
        )
        service.add_listener(lambda *arguments: self.monitoring_service.handle_human_label(*arguments))
        return service

    @lazy_property
    def review_policy_service(self) -> ReviewPolicyService:
        return ReviewPolicyService(
            self.database,
            self.workflow_service,
            self.predictor_factory,
            self.calibration_repository,
            self.calibration_service,
            self.batch_repository,
        )

    @lazy_property
    def monitoring_service(self) -> MonitoringService:
        return MonitoringService(
            self.database,
            self.workflow_service,
            self.version_service,
            self.pipeline_factory,
            self.batch_repository,
            self.round_repository,
            self.review_service,
            self.spot_check_scorer,
            self.authorizer,
            self.approval_queue,
        )

    @lazy_property
    def prediction_service(self) -> PredictionService:
        return PredictionService(
            self.workflow_repository,
            self.version_service,
            self.pipeline_factory,
            self.predictor_factory,
            self.calibration_service,
            self.batch_repository,
            self.authorizer,
        )

    @lazy_property
    def batch_service(self) -> BatchService:
        return BatchService(
            self.database,
            self.workflow_service,
            self.version_service,
            self.pipeline_factory,
            self.predictor_factory,
            self.calibration_service,
            self.batch_repository,
            self.spot_check_repository,
            self.round_repository,
            self.monitoring_service,
            self.authorizer,
        )

    @lazy_property
    def classifier_provider(self) -> ClassifierProvider:
        return ClassifierProvider(self.version_service, self.pipeline_factory, self.authorizer)

    @lazy_property
    def pool_service(self) -> PoolService:
        return PoolService(
            workflow_repository=self.workflow_repository,
            batch_repository=self.batch_repository,
            label_repository=self.label_repository,
            spot_check_repository=self.spot_check_repository,
            classifier_provider=self.classifier_provider,
        )

    @lazy_property
    def label_service(self) -> LabelService:
        return LabelService(
            database=self.database,
            workflow_repository=self.workflow_repository,
            example_service=self.example_service,
            label_repository=self.label_repository,
            classifier_provider=self.classifier_provider,
        )

    @lazy_property
    def data_update_service(self) -> DataUpdateService:
        return DataUpdateService(
            database=self.database,
            workflow_service=self.workflow_service,
            version_service=self.version_service,
            example_service=self.example_service,
            pipeline_factory=self.pipeline_factory,
            calibration_repository=self.calibration_repository,
            spot_check_repository=self.spot_check_repository,
            review_service=self.review_service,
            round_repository=self.round_repository,
            audit_log=self.audit_log,
            addition_loader=AdditionLoader(self.batch_repository, self.label_repository),
            pool_service=self.pool_service,
            authorizer=self.authorizer,
            approval_queue=self.approval_queue,
        )

    @lazy_property
    def goal_repository(self) -> GoalRepository:
        return GoalRepository(self.database, self.audit_log)

    @lazy_property
    def goal_planner(self) -> GoalPlanner:
        return GoalPlanner(self.model_manager, self.authorizer)

    @lazy_property
    def goal_executor(self) -> GoalExecutor:
        action_services = ActionServices(
            self.data_directory,
            self.model_manager,
            self.workflow_service,
            self.version_service,
            self.tuning_service,
            self.promotion_service,
            self.batch_service,
            self.batch_repository,
        )
        return GoalExecutor(
            self.database, self.audit_log, self.goal_repository, self.authorizer, self.approval_queue, action_services
        )
