"""The workspace of a command, and the reporting of its job on the terminal."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
lazy import logging

import typer

from tunewell.cli.output import print_message
lazy from tunewell.application.formatting import format_approval_request
lazy from tunewell.application.workspace import Workspace
lazy from tunewell.core.errors import TunewellError
lazy from tunewell.core.formatting import format_duration
lazy from tunewell.core.jobs import ApprovalPendingEvent, Job, JobEvent, MessageEvent, ProgressEvent

_PROGRESS_INTERVAL_SECONDS = 10


@contextmanager
def open_workspace() -> Iterator[Workspace]:
    """Open the default workspace, which reports each replaced file on standard error."""
    with Workspace() as workspace:
        workspace.saved_files.listener = print_message
        try:
            yield workspace
        except typer.Exit, typer.Abort, typer.BadParameter:
            raise
        except Exception:
            # The log file closes with the workspace, so the failure is logged here and not in `main`.
            logging.getLogger(__name__).exception("The command failed.")
            raise


def create_job(workspace: Workspace) -> Job:
    """Return a job that prints its progress, and whose approval requests can be resolved at the terminal."""
    return Job(_TerminalReporter(workspace).handle_event)


class _TerminalReporter:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._last_message = ""
        self._last_print_time = 0.0
        self._request_id = ""
        self._reader_thread: threading.Thread | None = None

    def handle_event(self, event: JobEvent) -> None:
        if isinstance(event, MessageEvent):
            print_message(event.text)
        elif isinstance(event, ApprovalPendingEvent):
            self._show_request(event.request_id)
        else:
            self._show_progress(event)

    def _show_progress(self, event: ProgressEvent) -> None:
        now = time.monotonic()
        if event.message == self._last_message and now - self._last_print_time <= _PROGRESS_INTERVAL_SECONDS:
            return
        self._last_message = event.message
        self._last_print_time = now
        parts = [event.message]
        if event.fraction:
            parts.append(f"{event.fraction:.0%}")
        if event.remaining_seconds:
            parts.append(f"{format_duration(event.remaining_seconds)} left")
        print_message(", ".join(parts))

    def _show_request(self, request_id: str) -> None:
        self._request_id = request_id
        request = self._workspace.approval_queue.get_request(request_id)
        print_message(f"\n{format_approval_request(request)}\n")
        print_message(f"Waiting for a person. Answer in the window, or with: tunewell approvals approve {request_id}")
        if not sys.stdin.isatty():
            return
        print_message("Or type yes, or no and a reason, here:")
        if self._reader_thread is None:
            # Input is read on a thread, so that a decision on another surface, or the timeout, still ends the wait.
            self._reader_thread = threading.Thread(target=self._read_decisions, daemon=True)
            self._reader_thread.start()

    def _read_decisions(self) -> None:
        actor = self._workspace.system.get_default_actor()
        # Unbuffered, because a daemon thread that holds the lock of `sys.stdin` aborts the interpreter at exit.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stream:
            for line in stream:
                try:
                    self._apply_decision(line.decode(errors="replace"), actor)
                except TunewellError as error:
                    print_message(str(error))

    def _apply_decision(self, line: str, actor: str) -> None:
        decision, _, reason = line.strip().partition(" ")
        match decision.lower():
            case "y" | "yes":
                self._workspace.approvals.approve_request(self._request_id, actor)
            case "n" | "no":
                self._workspace.approvals.reject_request(self._request_id, actor, reason)
