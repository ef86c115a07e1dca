"""The rules that flag a prediction for review, whatever the confidence threshold."""

from collections.abc import Mapping, Sequence

from tunewell.core.formatting import format_list
from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.datasets.label_balance import LabelBalance
from tunewell.evaluation.calibration import Calibration
from tunewell.features.chunking import MAX_READ_CHARACTERS
from tunewell.predictors.base import FittedClassifier
from tunewell.serving.assessment import ReviewAssessment
from tunewell.stats.conformal import compute_label_thresholds
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.pipeline import Pipeline
from tunewell.workflows.prediction import Prediction, ReviewStatus

_OUTLIER_REASON = "It is unlike your examples."
_UNREAD_REASON = f"Only its first {MAX_READ_CHARACTERS:,} characters were read."
_UNCALIBRATED_REASON = "This version has not been measured on such answers. Run a round."
_STALE_REASON = "The model has changed since this version was measured. Run a round."
_MAX_NAMED_LABELS = 3


class ReviewRules:
    """Outliers and protected labels are judged from the train set of `config`, whichever step predicts.

    A config that uses no encoder is judged by n-grams alone, so that it needs no further model.
    """

    def __init__(
        self, pipeline: Pipeline, config: PipelineConfig, calibration: Calibration, marked_labels: Sequence[str]
    ) -> None:
        self._pipeline = pipeline
        self._config = config
        self._calibration = calibration
        self._training_context = pipeline.get_training_context(config.train_set_digest)
        self._label_balance = LabelBalance()
        if self._training_context.task_type.has_closed_label_set:
            targets = (example.expected for example in self._training_context.examples)
            self._label_balance = LabelBalance.from_labels(targets, marked_labels)
        train_labels = self._training_context.output_schema.labels
        self._train_labels = {normalize_text(label) for label in train_labels}
        self._label_spellings = {normalize_text(label): label for label in (*marked_labels, *train_labels)}
        self._label_thresholds: dict[str, float] | None = None

    def assess_predictions(
        self, texts: Sequence[str], predictions: Sequence[Prediction], job: Job
    ) -> list[ReviewAssessment]:
        """Return one assessment for each of `texts`, which must not be empty strings."""
        if not texts:
            return []
        with job.suppress_progress():
            outlier_flags = self._detect_outliers(texts, job)
            label_sets = self._predict_label_sets(texts, job)
        return list(map(self._assess_prediction, texts, predictions, outlier_flags, label_sets, strict=True))

    def _assess_prediction(
        self, text: str, prediction: Prediction, is_outlier: bool, label_set: set[str]
    ) -> ReviewAssessment:
        confidence = self._calibration.compute_confidence(prediction)
        reasons = prediction.describe_problems()
        if prediction.text is not None and confidence is None:
            reasons.append(_STALE_REASON if self._calibration.is_stale else _UNCALIBRATED_REASON)
        if prediction.source == "vote" and len(text) > MAX_READ_CHARACTERS and not self._reads_whole_input():
            reasons.append(_UNREAD_REASON)
        if is_outlier:
            reasons.append(_OUTLIER_REASON)
        possible_labels = label_set | {normalize_text(prediction.text or "")}
        if protected_labels := possible_labels & self._label_balance.protected_labels:
            reasons.append(self._describe_labels(protected_labels))
        status: ReviewStatus = "qualified-draft" if prediction.passed_checks else "draft"
        if reasons:
            status = "needs-review"
        if field_names := prediction.list_doubtful_fields():
            reasons.append(f"Check {format_list([f'“{name}”' for name in field_names])}.")
        return ReviewAssessment(status, " ".join(reasons), confidence, is_outlier)

    def _reads_whole_input(self) -> bool:
        cascade = self._config.cascade
        return cascade is not None and cascade.resolve_predictor(self._training_context.task_type).reads_whole_input

    def _describe_labels(self, labels: set[str]) -> str:
        names = [f"“{self._label_spellings[label]}”" for label in sorted(labels)]
        if len(names) > _MAX_NAMED_LABELS:
            names = [*names[:_MAX_NAMED_LABELS], "another such answer"]
        qualifier = "must not be missed" if labels & self._label_balance.marked_labels else "is rare"
        return f"It might be {format_list(names, 'or')}, which {qualifier}."

    def _detect_outliers(self, texts: Sequence[str], job: Job) -> list[bool]:
        if not self._training_context.examples:
            return [False] * len(texts)
        neighbor_index = self._pipeline.get_review_index(self._config, job)
        return neighbor_index.detect_outliers(texts, job)

    def _predict_label_sets(self, texts: Sequence[str], job: Job) -> list[set[str]]:
        """Return, for each text, the protected labels that are in its class-conditional conformal set."""
        protected_labels = self._label_balance.protected_labels
        # A marked label with no train example cannot be ruled out for any row.
        label_sets = [set(protected_labels - self._train_labels) for _ in texts]
        if protected_labels.isdisjoint(self._train_labels):
            return label_sets
        classifier = self._pipeline.fit_classifier(self._config, job)
        all_columns = {normalize_text(label): column for column, label in enumerate(classifier.labels)}
        columns = {label: column for label, column in all_columns.items() if label in protected_labels}
        thresholds = self._get_label_thresholds(classifier, columns)
        probabilities = classifier.predict_proba(texts, job)
        for label, column in columns.items():
            (row_indices,) = (probabilities[:, column] >= thresholds[label]).nonzero()
            for row_index in row_indices:
                label_sets[row_index].add(label)
        return label_sets

    def _get_label_thresholds(self, classifier: FittedClassifier, columns: Mapping[str, int]) -> dict[str, float]:
        """Return the conformal threshold of each label in `columns`, computed once from out-of-fold probabilities."""
        if self._label_thresholds is None:
            probabilities = classifier.out_of_fold_probabilities
            scores = {label: probabilities[:, column].tolist() for label, column in columns.items()}
            true_labels = [normalize_text(example.expected) for example in self._training_context.examples]
            self._label_thresholds = compute_label_thresholds(scores, true_labels, self._label_balance.marked_labels)
        return self._label_thresholds
