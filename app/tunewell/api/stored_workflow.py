"""The Python interface to any stored workflow, and to grouping texts that belong to none."""

import weakref
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

from tunewell.api.conversion import convert_cases
from tunewell.api.definitions import SuiteCase
from tunewell.application.results.learning import LabelListResult, LearningCurveResult, SuspectListResult, TopicResult
from tunewell.application.results.predictions import PredictionResult
from tunewell.application.results.workflows import ActiveVersionResult
from tunewell.application.workspace import Workspace
from tunewell.core.errors import InvalidInputError
from tunewell.core.jobs import Job, JobEvent

type Listener = Callable[[JobEvent], None]


def open_workspace(home: Path | str | None) -> Workspace:
    return Workspace(None if home is None else Path(home), has_log_file=False)


def open_workflow(name: str, *, home: Path | str | None = None, listener: Listener | None = None) -> StoredWorkflow:
    """Open a workflow that was made in the window or on the command line. The options are those of `adapt`."""
    workspace = open_workspace(home)
    try:
        return StoredWorkflow(workspace, workspace.workflow_service.get_workflow(name).id, listener)
    except BaseException:
        workspace.close()
        raise


def discover(texts: Sequence[str], *, home: Path | str | None = None, keywords_only: bool = False) -> dict[str, Any]:
    """Put each of `texts` in one named group. With `keywords_only`, no chat model is asked for names."""
    with open_workspace(home) as workspace:
        return workspace.labeling.discover_groups(
            _validate_inputs(texts), Job(), uses_chat_model=not keywords_only
        ).to_dict()


def redact(texts: Sequence[str], *, home: Path | str | None = None, include_key: bool = False) -> dict[str, Any]:
    """Replace the personal data in `texts` with placeholders that are consistent among them."""
    with open_workspace(home) as workspace:
        return workspace.redaction.redact_texts(_validate_inputs(texts), Job(), include_key=include_key).to_dict()


class StoredWorkflow:
    """Runs a workflow, and teaches it. Its methods return plain dictionaries and lists.

    Attributes:
        close: Releases the models and the database. It also runs when the object is garbage collected.
    """

    def __init__(self, workspace: Workspace, workflow_id: str, listener: Listener | None) -> None:
        self._workspace = workspace
        self._workflow_id = workflow_id
        self._listener = listener or (lambda event: None)
        self.close = weakref.finalize(self, workspace.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, input: str) -> dict[str, Any]:
        """Predict one input with the active version."""
        return self.run_many([input])[0]

    def run_many(self, inputs: Sequence[str]) -> list[dict[str, Any]]:
        """Predict `inputs` as one batch, which is much faster than calling `run` for each."""
        if isinstance(inputs, str):
            raise InvalidInputError(
                "inputs must be a list of strings, got a string. For one input, use run.", code="inputs_not_list"
            )
        predictions = self._workspace.predictions.predict_many(self._workflow_id, inputs, self._create_job())
        return [PredictionResult.from_prediction(prediction).to_dict() for prediction in predictions]

    def count_labels(self, run: str | None = None) -> dict[str, Any]:
        """Return each label's count, share and interval in the run with the id `run`: by default, the newest."""
        return self._workspace.results.summarize_counts(self._workflow_id, run).to_dict()

    def rollback(self, to: int | None = None, *, accepted_by: str) -> dict[str, Any]:
        """Activate the approved version `to`: by default, the one that the active version replaced."""
        version = self._workspace.versions.roll_back_version(self._workflow_id, accepted_by, to)
        return ActiveVersionResult(active_version=version.number).to_dict()

    def learn(
        self,
        cases: Sequence[SuiteCase] | Path | str = (),
        *,
        accepted_by: str,
        accept_harmful: bool = False,
        catalogue: Path | str | None = None,
    ) -> dict[str, Any]:
        """Apply a data update with all pending changes, and with `cases`, which may be the path of a table.

        `catalogue` is the path of a table that replaces the workflow's catalog.
        """
        learning = self._workspace.learning
        catalog_path = None if catalogue is None else Path(catalogue)
        prepare_update = partial(
            learning.prepare_update, self._workflow_id, self._create_job(), catalog_path=catalog_path
        )
        if isinstance(cases, Path | str):
            update = prepare_update(path=Path(cases))
        else:
            update = prepare_update(examples=convert_cases(cases))
        return learning.approve_update(update, accepted_by, accept_harmful=accept_harmful).to_dict()

    def list_labels(self) -> list[dict[str, Any]]:
        """Return each label with its count, precision, recall and description."""
        analysis = self._workspace.labels.analyze_labels(self._workflow_id, self._create_job())
        return [label.to_dict() for label in LabelListResult.from_analysis(analysis).labels]

    def rename_label(self, old: str, new: str, *, accepted_by: str) -> None:
        """Rename a label everywhere. If `new` exists, the two are merged."""
        self._workspace.labels.rename_label(self._workflow_id, old, new, accepted_by)

    def describe_label(self, label: str, description: str = "") -> None:
        """Describe a label, and add it if it is new. It takes effect with `learn`."""
        self._workspace.labels.describe_label(self._workflow_id, label, description)

    def retire_label(self, label: str, *, accepted_by: str) -> None:
        """Remove a label with its examples. It takes effect with `learn`."""
        self._workspace.labels.retire_label(self._workflow_id, label, accepted_by)

    def propose_split(self, label: str) -> list[dict[str, Any]]:
        """Return two groups of the examples of `label`. Its held-out examples move to the dev split first."""
        groups = self._workspace.labels.propose_split(self._workflow_id, label, self._create_job())
        return [TopicResult.from_attributes(group).to_dict() for group in groups]

    def list_suspects(self) -> list[dict[str, Any]]:
        """Return the dev cases whose label is probably wrong, the likeliest first."""
        analysis = self._workspace.labels.analyze_labels(self._workflow_id, self._create_job())
        return [suspect.to_dict() for suspect in SuspectListResult.from_analysis(analysis).suspects]

    def suggest_topics(self) -> list[dict[str, Any]]:
        """Return groups of rows of recent sheets that no example covers."""
        topics = self._workspace.labels.suggest_topics(self._workflow_id, self._create_job())
        return [TopicResult.from_attributes(topic).to_dict() for topic in topics]

    def select_inputs(self, inputs: Sequence[str], count: int) -> list[int]:
        """Return the indices of the `count` of `inputs` that are most worth labelling."""
        return self._workspace.labeling.select_inputs(
            self._workflow_id, _validate_inputs(inputs), count, self._create_job()
        )

    def measure_learning_curve(self) -> dict[str, Any]:
        """Return accuracy against the number of examples, and the gain that twice as many would bring."""
        curve = self._workspace.learning.compute_learning_curve(self._workflow_id, self._create_job())
        return LearningCurveResult.from_curve(curve).to_dict()

    def _create_job(self) -> Job:
        return Job(self._listener)


def _validate_inputs(inputs: Sequence[str]) -> list[str]:
    if isinstance(inputs, str) or not all(isinstance(text, str) for text in inputs):
        raise InvalidInputError("The texts must be a list of strings.", code="inputs_not_list")
    return list(inputs)
