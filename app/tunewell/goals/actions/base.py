"""The base class of actions, and the context in which an action runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import urlsplit

from pydantic import Field

from tunewell.core.errors import InvalidInputError
from tunewell.core.formatting import truncate_text
from tunewell.core.jobs import Job
from tunewell.core.model import FrozenModel
from tunewell.llm.model_manager import ModelManager
from tunewell.safety.approvals import Evidence
from tunewell.safety.policy import Operation
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_service import BatchService
from tunewell.tuning.promotion import PromotionService
from tunewell.tuning.service import TuningService
from tunewell.versioning.client_access import ClientAccessPolicy
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.version_service import VersionService

_PATH_PICKERS = ("file", "sheet", "new-file", "folder")


@dataclass(frozen=True)
class ActionServices:
    """The workspace's services that actions use."""

    data_directory: Path
    model_manager: ModelManager
    workflow_service: WorkflowService
    version_service: VersionService
    tuning_service: TuningService
    promotion_service: PromotionService
    batch_service: BatchService
    batch_repository: BatchRepository


@dataclass(frozen=True)
class ActionContext:
    """The environment of one step."""

    services: ActionServices
    base_directory: Path
    """The directory against which relative paths are resolved."""
    job: Job
    approved_by: str = ""
    """The user who approved this step, or "" if it needed no approval."""
    access: ClientAccessPolicy | None = None
    """The restrictions of a run that an external client submitted."""
    batch_run_ids: tuple[str, ...] = ()
    """This run's batch runs: first those of the steps that this step refers to, and then all, newest first."""

    def path(self, text: str, *, is_content_disclosed: bool = True) -> Path:
        """Resolve `text` to an absolute path. In a client's run, raise unless the client may access that path now.

        Pass `is_content_disclosed=False` only if none of the file's text can reach the step's result.
        """
        try:
            path = self.base_directory / Path(text.strip()).expanduser()
            resolved_path = path.resolve()
        except ValueError, RuntimeError:
            raise InvalidInputError(
                f"“{truncate_text(text)}” cannot be the name of a file or folder.", code="step_path_invalid"
            ) from None
        if self.access:
            self.access.check_path(path, is_content_disclosed=is_content_disclosed)
        return resolved_path


class Preview(FrozenModel):
    """Exactly what a step will do. The fields become those of its `AuthorizationRequest`."""

    summary: str
    evidence: tuple[Evidence, ...] = ()
    approval_reasons: tuple[str, ...] = ()
    kind: str = "operation"
    effect: dict[str, str] = {}


class Result(FrozenModel):
    """The output of a finished step."""

    text: str = ""
    """The value that replaces a reference to this step in a later step's params."""
    note: str = ""
    metrics: dict[str, float] = {}
    warning: str = ""
    batch_run_id: str | None = Field(alias="sheet_run_id", default=None, exclude_if=lambda value: value is None)
    """The batch run that the step executed."""


def given(title: str, pick: str = "line", default: str | None = None) -> Any:
    """Declare a text field of an action. Without a `default`, it is required and must not be empty.

    `pick` selects the form's input widget: line, text, address, model or workflow, or, for a path that guardrails
    must see, file, sheet, new-file or folder.
    """
    if default is None:
        return Field(title=title, min_length=1, json_schema_extra={"pick": pick})
    return Field(default, title=title, json_schema_extra={"pick": pick})


class Action(FrozenModel):
    """Base class of actions. The fields of a subclass are its `params` in JSON, and its form in the window.

    The class methods take raw `params`, which may be incomplete or contain step references, so that a plan can be
    checked before it runs.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    operation: ClassVar[Operation]
    metrics: ClassVar[tuple[str, ...]] = ()
    """The metrics that it can report. A class that does not set this is assumed to be able to report any."""
    is_prompt_previewed: ClassVar[bool] = False
    """Whether `preview` shows the prompt and its destination, so that one request also covers a remote model."""
    prompt_field: ClassVar[str | None] = None
    """The field that receives the generated text of a drafted plan."""
    input_field: ClassVar[str | None] = None
    """The field that a drafted plan fills with the previous step's result."""

    @classmethod
    def get_reportable_metrics(cls, params: Mapping[str, object]) -> tuple[str, ...] | None:
        """Return the metrics that a step with `params` can report, or None if the class does not declare them."""
        return cls.metrics if "metrics" in vars(cls) else None

    @classmethod
    def get_conditionally_required_fields(
        cls, params: Mapping[str, object], services: ActionServices
    ) -> tuple[str, ...]:
        """Return the optional fields that a step with `params` requires."""
        return ()

    @classmethod
    def get_model_names(cls, params: Mapping[str, object], services: ActionServices) -> list[str]:
        """Return the models that `params` select. The default model is omitted, because it is always local."""
        name = params.get("model")
        return [name] if isinstance(name, str) else []

    @classmethod
    def get_remote_addresses(cls, params: Mapping[str, object], services: ActionServices) -> list[str]:
        """Return the URLs outside this computer that the selected models send text to."""
        model_names = cls.get_model_names(params, services)
        models = [model for model in services.model_manager.list_models() if model.name in model_names]
        return [address for model in models for address in model.remote_addresses]

    @classmethod
    def get_remote_hosts(cls, params: Mapping[str, object], services: ActionServices) -> list[str]:
        """Return the host names of `get_remote_addresses`."""
        return [urlsplit(address).hostname or "" for address in cls.get_remote_addresses(params, services)]

    @classmethod
    def get_operations(cls, params: Mapping[str, object], services: ActionServices) -> tuple[Operation, ...]:
        """Return `operation` and the operations nested in it, for guardrails and the hazard of the whole plan."""
        if cls.get_remote_hosts(params, services):
            return (cls.operation, "call_outside")
        return (cls.operation,)

    @classmethod
    def get_path_fields(cls) -> list[str]:
        """Return the names of the fields that hold a path."""
        field_schemas = cls.model_json_schema()["properties"]
        return [key for key, schema in field_schemas.items() if schema.get("pick") in _PATH_PICKERS]

    def resolve_paths(self, context: ActionContext) -> list[Path]:
        """Return the files and directories that the action accesses."""
        path_texts = [getattr(self, key) for key in self.get_path_fields()]
        return [context.path(text, is_content_disclosed=False) for text in path_texts if text]

    def hosts(self) -> list[str]:
        """Return the network hosts that the action contacts itself, for guardrails."""
        return []

    def get_existing_result(self, context: ActionContext) -> Result | None:
        """Return the action's result if its effect is already in place, so that `perform` is skipped."""
        return None

    def preview(self, context: ActionContext) -> Preview:
        """Describe what `perform` will do, without side effects. By default, every non-empty field is shown."""
        fields = type(self).model_fields
        evidence = [
            Evidence(title=fields[key].title or key, text=str(value), exact=True)
            for key, value in self
            if value not in ("", None)
        ]
        return Preview(summary=f"{self.title}.", evidence=tuple(evidence))

    def perform(self, context: ActionContext) -> Result:
        """Perform the action. Called only after the guardrails have passed and the step is authorized."""
        raise NotImplementedError
