"""The classifier with which a workflow's labels are analyzed."""

from dataclasses import dataclass

from tunewell.core.errors import InvalidInputError
from tunewell.core.jobs import Job
from tunewell.evaluation.held_out_measurement import BoundConfig
from tunewell.learning.label_noise import LabelEvidence
from tunewell.llm.protocol import Encoder
from tunewell.predictors.stacking.classifier import StackedClassifier
from tunewell.safety.authorization import Authorizer
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.versioning.run_authorization import authorize_run
from tunewell.versioning.version_service import VersionService
from tunewell.workflows.components import PredictorCascade
lazy from tunewell.features.embeddings import select_contextual_encoder


def require_closed_label_set(record: WorkflowRecord) -> None:
    """Raise `InvalidInputError` unless each answer of the workflow is one of a list of labels."""
    if not record.draft.task.task_type.has_closed_label_set:
        raise InvalidInputError(
            f"The answers of “{record.name}” are not labels from a list, so it has no labels to work with.",
            code="workflow_has_no_labels",
            workflow_name=record.name,
        )


def compute_train_evidence(bound_config: BoundConfig, job: Job) -> LabelEvidence:
    """Return the out-of-fold probabilities of the train set of `bound_config`."""
    pipeline, config = bound_config
    classifier = pipeline.fit_classifier(config, job)
    examples = pipeline.get_training_context(config.train_set_digest).examples
    return LabelEvidence(examples, classifier.labels, classifier.out_of_fold_probabilities)


@dataclass(frozen=True)
class ClassifierProvider:
    """Binds a predictor to the draft's train set, which need not be confirmed or approved."""

    version_service: VersionService
    pipeline_factory: PipelineFactory
    authorizer: Authorizer

    def select_config(self, record: WorkflowRecord, job: Job) -> BoundConfig:
        """Return the active version's predictor, or else the stack. It defers no row to a language model."""
        require_closed_label_set(record)
        config = record.draft.build_baseline_config().copy_with(train_set_digest=record.draft.train.digest)
        cascade = PredictorCascade(predictor=StackedClassifier())
        if record.active_version is not None:
            active_config = self.version_service.get_version(record).config
            if active_config.cascade is not None:
                config = active_config.copy_with(train_set_digest=config.train_set_digest, steps=(), code=None)
                cascade = active_config.cascade.copy_with(deferral_rate=0)
        config = config.add_steps(cascade)
        if config.models:
            authorize_run(self.authorizer, record, f"Analyse the examples of “{record.name}”.", job, [config])
        return BoundConfig(self.pipeline_factory.get_pipeline(record, record.draft), config)

    def load_encoder(self, record: WorkflowRecord, job: Job) -> Encoder:
        """Return the workflow's encoder for clustering and selection. Its embeddings are cached."""
        dependencies = self.pipeline_factory.get_pipeline(record, record.draft).dependencies
        return select_contextual_encoder(record.draft.task.encoders, dependencies.get_encoder, job)
