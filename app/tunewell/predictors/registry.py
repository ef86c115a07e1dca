"""The registry of predictors. An installed package adds more through `tunewell.predictors`."""

from typing import Annotated

from pydantic import BeforeValidator, SerializeAsAny

from tunewell.core.registry import Registry
from tunewell.predictors.base import Predictor
from tunewell.predictors.entity_tagger import EntityTagger
from tunewell.predictors.fields.extractor import FieldExtractor
from tunewell.predictors.label_classifier import LabelClassifier
from tunewell.predictors.matching.catalog_ranker import CatalogRanker
from tunewell.predictors.span_extractor import SpanExtractor
from tunewell.predictors.stacking.classifier import StackedClassifier
from tunewell.predictors.stacking.multi_label import MultiLabelClassifier
from tunewell.tasks.base import TaskType

PREDICTORS = Registry[Predictor]("predictor", "tunewell.predictors")
PREDICTORS.register_classes(
    StackedClassifier, MultiLabelClassifier, LabelClassifier, SpanExtractor, EntityTagger, CatalogRanker, FieldExtractor
)

AnyPredictor = Annotated[SerializeAsAny[Predictor], BeforeValidator(PREDICTORS.validate_instance)]

_DEFAULT_PREDICTORS = (LabelClassifier(), MultiLabelClassifier(), SpanExtractor(), CatalogRanker())


def get_supported_predictors(task_type: TaskType) -> list[Predictor]:
    """Return the default configuration of each predictor that supports `task_type`, the built-in ones first."""
    return [
        predictor_class.model_validate({})
        for predictor_class in PREDICTORS
        if predictor_class.supports_task_type(task_type)
    ]


def get_default_predictor(task_type: TaskType) -> Predictor | None:
    """Return the predictor of a cascade that names none. Installing an extension never changes it."""
    return next((predictor for predictor in _DEFAULT_PREDICTORS if predictor.supports_task_type(task_type)), None)
