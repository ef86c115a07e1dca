"""Workflows that an external client defines, inline or in a JSON file."""

import json
import re
from pathlib import Path

from pydantic import Field

from tunewell.application.use_cases.workflows import CreatedWorkflow
from tunewell.application.workspace import Workspace
from tunewell.core.errors import InvalidInputError, InvalidStateError, NotFoundError, TunewellError
from tunewell.core.model import FrozenModel
from tunewell.core.validation import validate_input
from tunewell.datasets.example import Example
from tunewell.formats.documents.reader import read_document
from tunewell.versioning.client_access import PROJECT_DIRECTORY_NAME, ClientAccessPolicy
from tunewell.versioning.creation import ExampleSource, WorkflowRequest, resolve_model_names
from tunewell.versioning.definition import WorkflowRecord

ClientExamples = str | list[Example]
"""The path of a table, or the examples themselves."""

DEFINITIONS_DIRECTORY_NAME = "workflows"

_CLIENT_SOURCE = "an agent"
_EXPORT_MARKER_KEY = "tunewell_workflow"
_CONFIRMATION_KEY_PREFIXES = ("confirm", "approv", "accept")
_QUOTATION = re.compile(r"[“\"].*[”\"]", re.DOTALL)


class ClientWorkflowDefinition(FrozenModel):
    """A workflow definition that contains no code."""

    task_prompt: str = Field(alias="task", pattern=r"\S")
    examples: ClientExamples
    held_out: ClientExamples | None = None
    catalog: str | None = Field(alias="catalogue", default=None)
    """The path of the table of entries, for the task type `match`."""
    models: tuple[str, ...] = ()
    task_type_name: str | None = Field(alias="kind", default=None)
    allow_code: bool = False


class ClientWorkflowImporter:
    """Stores a client's definitions as unconfirmed workflows, under the client's access policy.

    A definition replaces only a workflow that came from the same source.
    """

    def __init__(self, workspace: Workspace, project_directory: Path, access: ClientAccessPolicy) -> None:
        self._workspace = workspace
        self._project_directory = project_directory
        self._access = access

    def import_file(self, path: Path) -> CreatedWorkflow:
        """Store the definition or the exported workflow at `path`, under the stem of its file name."""
        self._check_location(path, definition_path=path)
        try:
            content = json.loads(read_document(path))
        except ValueError, RecursionError:
            raise InvalidInputError(
                f"{path} is not valid JSON.", code="definition_json_invalid", path=str(path)
            ) from None
        notes = []
        if isinstance(content, dict):
            if _EXPORT_MARKER_KEY in content:
                existing_record = self._workspace.workflow_service.find_workflow(path.stem)
                return CreatedWorkflow(
                    existing_record or self._workspace.workflows.import_workflow(path, path.stem), []
                )
            fields = {key: value for key, value in content.items() if not key.startswith(_CONFIRMATION_KEY_PREFIXES)}
            if len(fields) < len(content):
                notes.append("A confirmation in a file does not count. The user must confirm the workflow here.")
            content = fields
        created_workflow = self.import_definition(
            path.stem, validate_input(ClientWorkflowDefinition, content, path.name), path
        )
        return CreatedWorkflow(created_workflow.record, notes + created_workflow.notes)

    def import_definition(
        self, name: str, definition: ClientWorkflowDefinition, definition_path: Path | None = None
    ) -> CreatedWorkflow:
        """Store `definition`. `definition_path` is the file that it came from, or None if the client sent it.

        The tables of a definition file can have held-out rows, or be outside every grant. Its notes and errors
        therefore quote no row.
        """
        request = self._build_request(definition, definition_path)
        existing_record = self._workspace.workflow_service.find_workflow(name)
        if existing_record and existing_record.draft.train.source != request.source:
            raise InvalidStateError(
                f"There is already a workflow “{existing_record.name}” that is not from {request.source}. Rename one.",
                code="workflow_source_mismatch",
                name=existing_record.name,
            )
        sources = (request.examples, request.held_out, request.catalog_path)
        table_paths = [source for source in sources if isinstance(source, Path)]
        for path in table_paths:
            self._check_table(path, definition_path, existing_record)

        try:
            prepared_workflow = self._workspace.workflows.prepare_workflow(request, existing_record)
        except TunewellError as error:
            if definition_path is None:
                raise
            raise InvalidInputError(
                "No workflow can be made from these examples and this kind. The reason can quote rows, so it is "
                "withheld. The user can see it by passing the same examples to: tunewell workflow create",
                code="definition_error_withheld",
            ) from error
        record = self._workspace.workflows.store_workflow(
            name, prepared_workflow.resolved, replace=existing_record is not None
        )

        if definition_path is None:
            self._access.record_train_set(record, table_paths)
            return CreatedWorkflow(record, prepared_workflow.notes)
        self._access.record_train_set(record, [*table_paths, definition_path])
        redacted_notes = [_QUOTATION.sub("(rows withheld)", note) for note in prepared_workflow.resolved.split.notes]
        return CreatedWorkflow(record, redacted_notes)

    def _build_request(self, definition: ClientWorkflowDefinition, definition_path: Path | None) -> WorkflowRequest:
        base_directory = definition_path.parent if definition_path else self._project_directory

        def resolve_source(examples: ClientExamples) -> ExampleSource:
            return base_directory / Path(examples).expanduser() if isinstance(examples, str) else examples

        return WorkflowRequest(
            task_prompt=definition.task_prompt,
            examples=resolve_source(definition.examples),
            held_out=None if definition.held_out is None else resolve_source(definition.held_out),
            catalog_path=base_directory / Path(definition.catalog).expanduser() if definition.catalog else None,
            source=str(definition_path) if definition_path else _CLIENT_SOURCE,
            task_type_name=definition.task_type_name,
            # Resolved here, so that the error for an unknown model is not withheld.
            model_names=resolve_model_names(definition.models, self._workspace.model_manager),
            allow_code=definition.allow_code,
        )

    def _check_table(self, path: Path, definition_path: Path | None, existing_record: WorkflowRecord | None) -> None:
        self._check_location(path, definition_path)
        if not path.is_file():
            raise NotFoundError(f"There is no file {path}.", code="examples_file_not_found", path=str(path))
        self._access.check_content(path, ignored_workflow_id=existing_record.id if existing_record else None)

    def _check_location(self, path: Path, definition_path: Path | None) -> None:
        """Raise unless the definition at `definition_path`, or the client if that is None, may refer to `path`.

        Only the user can write to the data directory. A client may be able to write a definition in the project, so
        that needs a grant for any file outside its own directory.
        """
        if definition_path:
            if definition_path.parent == self._workspace.data_directory / DEFINITIONS_DIRECTORY_NAME:
                return
            project_definitions = (
                self._project_directory.resolve() / PROJECT_DIRECTORY_NAME / DEFINITIONS_DIRECTORY_NAME
            )
            if path.resolve().is_relative_to(project_definitions):
                return
        self._access.check_path(path, is_content_disclosed=False)
