"""Scoring labeled spot checks with the workflow's metric."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from tunewell.core.errors import TunewellError
from tunewell.serving.spot_checks import SpotCheck, SpotCheckRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.pipeline_factory import PipelineFactory

_logger = logging.getLogger(__name__)


class ScoredSpotCheck(NamedTuple):
    check: SpotCheck
    score: float


class SpotCheckScorer:
    """Scores are computed on first read, because a Python oracle exists only in the process that defines it."""

    def __init__(self, repository: SpotCheckRepository, pipeline_factory: PipelineFactory) -> None:
        self.repository = repository
        self._pipeline_factory = pipeline_factory

    def list_checks(self, record: WorkflowRecord, version_numbers: Sequence[int] = ()) -> list[SpotCheck]:
        """Return all checks of these versions, by default the active one, after storing each missing score."""
        checks = self.repository.list_checks(record, version_numbers)
        new_scores = {}
        for check in checks:
            if check.score is not None or check.human_label is None:
                continue
            try:
                pipeline = self._pipeline_factory.get_pipeline(record)
                new_scores[check.id] = pipeline.score_answer(check.answer, check.human_label)
            except TunewellError as error:
                _logger.debug("Spot check %d stays unscored: %s.", check.id, error.code)
        if not new_scores:
            return checks
        self.repository.save_scores(new_scores)
        return self.repository.list_checks(record, version_numbers)

    def list_scored_checks(self, record: WorkflowRecord, version_numbers: Sequence[int] = ()) -> list[ScoredSpotCheck]:
        """Return the checks that have a score, in sequence order."""
        checks = self.list_checks(record, version_numbers)
        return [ScoredSpotCheck(check, check.score) for check in checks if check.score is not None]
