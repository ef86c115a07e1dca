"""Importing in the background after the first paint, so that neither start-up nor a first click waits for imports."""

import gc
import importlib
import pkgutil
from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QObject, QTimer

from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
lazy from tunewell.goals.planner import load_goal_templates

_PRELOADED_PACKAGES = (
    "tunewell.gui",
    "tunewell.application",
    "tunewell.learning",
    "tunewell.versioning",
    "tunewell.workflows",
    "tunewell.tasks",
    "tunewell.datasets",
    "tunewell.metrics",
    "tunewell.parsing",
)
_PRELOADED_MODULES = ("scipy.special",)
_IDLE_POLL_MILLISECONDS = 100


class Preloader(QObject):
    """Imports `first_modules`, calls `on_ready` on the GUI thread, and then imports the rest of the window."""

    def __init__(self, context: AppContext, first_modules: Iterable[str], on_ready: Callable[[], object]) -> None:
        super().__init__(context)
        self._context = context
        self._first_modules = first_modules
        self._on_ready = on_ready
        context.window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            watched.removeEventFilter(self)
            QTimer.singleShot(0, self, self._load_first_modules)
        return False

    def _load_first_modules(self) -> None:
        def load_modules(job: Job) -> None:
            _import_modules(self._first_modules, job)
            self._context.workspace.workflow_service.list_summaries()  # This builds the validators of the records.

        # After an error, `on_ready` meets the same one and reports it.
        self._context.start_query(self, "first", load_modules, self._finish_first_stage, self._finish_first_stage)

    def _finish_first_stage(self, _outcome: object) -> None:
        _freeze_objects()
        self._on_ready()
        self._start_second_stage()

    def _start_second_stage(self) -> None:
        """Wait until the first page has loaded its data, because an import would compete with it for the GIL."""
        job_bridge = self._context.job_bridge
        if job_bridge.is_idle() or job_bridge.list_titles():
            self._context.start_query(self, "rest", self._load_remaining_modules, lambda _: _freeze_objects())
        else:
            QTimer.singleShot(_IDLE_POLL_MILLISECONDS, self, self._start_second_stage)

    def _load_remaining_modules(self, job: Job) -> None:
        for model in self._context.workspace.model_manager.list_models():
            _ = model.is_installed  # This parses the header of the model's file, and caches the result.
        _import_remaining_modules(job)
        load_goal_templates()  # This builds the validators of goals, and caches the templates.
        _ = self._context.workspace.goal_executor  # The goal editor needs its services.


def _import_remaining_modules(job: Job) -> None:
    for package_name in _PRELOADED_PACKAGES:
        modules = pkgutil.walk_packages(importlib.import_module(package_name).__path__, f"{package_name}.")
        _import_modules((module.name for module in modules), job)
    _import_modules(_PRELOADED_MODULES, job)


def _import_modules(module_names: Iterable[str], job: Job) -> None:
    for module_name in module_names:
        job.raise_if_cancelled()
        importlib.import_module(module_name)


def _freeze_objects() -> None:
    """Exclude what exists now, which is mostly modules, from garbage collection. Scanning it would stall the window."""
    gc.freeze()
