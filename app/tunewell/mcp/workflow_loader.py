"""Resolving a workflow name to a stored workflow, a JSON definition file or a Python definition."""

import runpy
import threading
from pathlib import Path

from tunewell.api import Workflow
from tunewell.api.conversion import build_workflow_request
from tunewell.application.client_workflows import (
    DEFINITIONS_DIRECTORY_NAME,
    ClientWorkflowDefinition,
    ClientWorkflowImporter,
)
from tunewell.application.use_cases.clients import get_configuration_path
from tunewell.application.use_cases.workflows import CreatedWorkflow
from tunewell.application.workspace import Workspace
from tunewell.core.errors import InvalidInputError, InvalidStateError
from tunewell.core.text import normalize_text
from tunewell.core.validation import build_unknown_name_error
from tunewell.versioning.client_access import PROJECT_DIRECTORY_NAME, ClientAccessPolicy
from tunewell.versioning.definition import WorkflowRecord


class WorkflowLoader:
    """Finds workflows for the tools. It is thread-safe.

    The only code that it runs is the file that TUNEWELL_METAHARNESS names, when a workflow is first requested.
    """

    def __init__(self, workspace: Workspace, project_directory: Path, access: ClientAccessPolicy) -> None:
        self.project_directory = project_directory
        self.configuration_path = get_configuration_path(project_directory)
        self._workspace = workspace
        self._access = access
        self._importer = ClientWorkflowImporter(workspace, project_directory, access)
        self._lock = threading.Lock()
        self._python_workflows: dict[str, Workflow] | None = None
        self._stored_python_names: set[str] = set()

    def list_definition_files(self) -> dict[str, Path]:
        """Map normalized names to definition files, without opening any. The project overrides the data directory."""
        if self.configuration_path:
            return {}
        paths = {}
        for directory in (self._workspace.data_directory, self.project_directory / PROJECT_DIRECTORY_NAME):
            for path in sorted((directory / DEFINITIONS_DIRECTORY_NAME).glob("*.json")):
                paths[normalize_text(path.stem)] = path
        return paths

    def get_workflow(self, name: str) -> WorkflowRecord:
        """Return the stored workflow. One that so far only has a definition is stored first, unconfirmed."""
        with self._lock:
            record = self._workspace.workflow_service.find_workflow(name)
            python_workflow = self._load_python_workflows().get(normalize_text(record.name if record else name))
            if python_workflow is not None:
                return self._store_python_workflow(python_workflow)
            return record or self._import_definition_file(name).record

    def start_workflow(self, name: str, definition: ClientWorkflowDefinition | None) -> CreatedWorkflow:
        """Store `definition` as `name`. Without a definition, the definition file of that name is read again."""
        with self._lock:
            if definition:
                valid_name = self._workspace.workflow_repository.validate_name(name)
                if normalize_text(valid_name) in self._load_python_workflows():
                    raise InvalidStateError(
                        f"TUNEWELL_METAHARNESS defines “{name}” already. Pass only its name.",
                        code="workflow_defined_by_configuration",
                        name=name,
                    )
                return self._importer.import_definition(name, definition)
            if normalize_text(name) in self.list_definition_files():
                return self._import_definition_file(name)
        return CreatedWorkflow(self.get_workflow(name), [])

    def _import_definition_file(self, name: str) -> CreatedWorkflow:
        definition_files = self.list_definition_files()
        path = definition_files.get(normalize_text(name))
        if path is None:
            stored_names = [summary.name for summary in self._workspace.workflow_service.list_summaries()]
            known_names = [*stored_names, *definition_files, *self._load_python_workflows()]
            raise build_unknown_name_error("workflow", name, known_names)
        return self._importer.import_file(path)

    def _store_python_workflow(self, workflow: Workflow) -> WorkflowRecord:
        """Store `workflow` and register its functions, once per server."""
        assert self.configuration_path
        if workflow.name not in self._stored_python_names:
            created_workflow = self._workspace.workflows.create_workflow(
                workflow.name, build_workflow_request(workflow)
            )
            self._access.record_train_set(created_workflow.record, [self.configuration_path])
            self._stored_python_names.add(workflow.name)
        return self._workspace.workflow_service.get_workflow(workflow.name)

    def _load_python_workflows(self) -> dict[str, Workflow]:
        if self._python_workflows is None:
            self._python_workflows = _run_configuration(self.configuration_path) if self.configuration_path else {}
        return self._python_workflows


def _run_configuration(path: Path) -> dict[str, Workflow]:
    """Run the Python file at `path`, and return its top-level workflows by normalized name."""
    try:
        namespace = runpy.run_path(str(path), run_name="tunewell_configuration")
    except (Exception, SystemExit) as error:
        # The exception's message could quote a held-out example.
        raise InvalidInputError(
            f"TUNEWELL_METAHARNESS names {path}, which raised {type(error).__name__}. Run it to see why.",
            code="configuration_failed",
            path=str(path),
        ) from error
    workflows = {normalize_text(value.name): value for value in namespace.values() if isinstance(value, Workflow)}
    if not workflows:
        raise InvalidInputError(
            f"TUNEWELL_METAHARNESS names {path}, which has no Workflow at its top level.",
            code="configuration_has_no_workflow",
            path=str(path),
        )
    return workflows
