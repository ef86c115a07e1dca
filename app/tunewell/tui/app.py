"""The terminal application, whose three tabs poll the workspace for changes by any process."""

import asyncio

from textual.app import App, ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button, Footer, OptionList, Static, TabbedContent, TabPane
from textual.widgets.option_list import Option

from tunewell.application.workspace import Workspace
from tunewell.core.errors import format_error
from tunewell.core.formatting import truncate_text
from tunewell.safety.approvals import ApprovalRequest
from tunewell.tui import formatting
from tunewell.tui.approval_dialog import ApprovalResponse, ApprovalScreen
from tunewell.tui.text import TextSection, render_sections, render_text

POLL_SECONDS = 0.25

_NO_PENDING_REQUEST = TextSection(
    "Nothing is waiting", "A request from any goal, workflow or program will appear here."
)


class TerminalApp(App[None]):
    """Shows approval requests, goal runs and tuning results, and lets the user resolve the requests."""

    TITLE = "Tunewell"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "#pending"
    BINDINGS = [
        ("a", "approve_request", "Approve"),
        ("r", "reject_request", "Reject"),
        ("1", "show_tab('safety')", "Safety"),
        ("2", "show_tab('goals')", "Goals"),
        ("3", "show_tab('scoreboard')", "Scoreboard"),
        ("q", "quit", "Quit"),
    ]
    CSS = """
    TabbedContent, TabPane, VerticalScroll { height: 1fr; }
    VerticalScroll { padding: 0 1; }
    #pending { height: auto; max-height: 6; }
    #actions { height: 1; padding: 0 1; }
    #remaining-time { width: 1fr; }
    #actions Button { margin-left: 1; }
    #resolved { padding: 0 1; color: $text-muted; text-wrap: nowrap; text-overflow: ellipsis; }
    #error { display: none; color: $text-error; }
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._pending_ids: list[str] = []
        # Only the request whose evidence is on the screen can be resolved.
        self._displayed_request: ApprovalRequest | None = None
        self._displayed_sections: dict[str, list[TextSection]] = {}
        self._refresh_event = asyncio.Event()

    def compose(self) -> ComposeResult:
        yield Static(id="error")
        with TabbedContent():
            with TabPane("Safety", id="safety"):
                yield OptionList(id="pending", markup=False)
                yield VerticalScroll(Static(id="evidence"), id="evidence-scroll")
                with Horizontal(id="actions"):
                    yield Static(id="remaining-time")
                    yield Button("Reject", "error", id="reject", action="app.reject_request", compact=True)
                    yield Button("Approve", "primary", id="approve", action="app.approve_request", compact=True)
                yield Static(id="resolved")
            with TabPane("Goals", id="goals"):
                yield VerticalScroll(Static(id="runs"))
            with TabPane("Scoreboard", id="scoreboard"):
                yield VerticalScroll(Static(id="scores"))
        yield Footer()

    def on_mount(self) -> None:
        self.run_worker(self._poll_workspace())

    def on_option_list_option_highlighted(self) -> None:
        self._refresh_event.set()

    def on_tabbed_content_tab_activated(self) -> None:
        self._refresh_event.set()

    def action_show_tab(self, tab_id: str) -> None:
        self.query_one(TabbedContent).active = tab_id
        self.query_one(f"#{tab_id}").query("OptionList, VerticalScroll").first().focus()

    def action_approve_request(self) -> None:
        self._open_dialog(is_approval=True)

    def action_reject_request(self) -> None:
        self._open_dialog(is_approval=False)

    def _open_dialog(self, *, is_approval: bool) -> None:
        if self._displayed_request is None or self.query_one(TabbedContent).active != "safety":
            return
        default_actor = self._workspace.system.get_default_actor()
        dialog = ApprovalScreen(self._displayed_request, default_actor, is_approval=is_approval)
        self.push_screen(dialog, self._submit_response)

    async def _submit_response(self, response: ApprovalResponse | None) -> None:
        if response is None:
            return
        approvals = self._workspace.approvals
        try:
            if response.is_approval:
                await asyncio.to_thread(approvals.approve_request, response.request_id, response.actor)
            else:
                await asyncio.to_thread(approvals.reject_request, response.request_id, response.actor, response.reason)
        except Exception as error:  # noqa: BLE001 - the user sees a message, never a traceback
            self.notify(render_text(format_error(error)).plain, severity="error", markup=False)
        self._refresh_event.set()

    async def _poll_workspace(self) -> None:
        while self.is_running:
            self._refresh_event.clear()
            error_message = ""
            try:
                await self._refresh_safety_tab()
                await self._refresh_active_tab()
            except Exception as error:  # noqa: BLE001 - it is displayed, and the next poll may succeed
                error_message = format_error(error)
            # Unlike `query_one`, this does not raise if the widget was removed during shutdown.
            for error_widget in self.query("#error").results(Static):
                error_widget.update(render_text(error_message))
                error_widget.display = bool(error_message)
            timer = asyncio.get_running_loop().call_later(POLL_SECONDS, self._refresh_event.set)
            await self._refresh_event.wait()
            timer.cancel()

    async def _refresh_safety_tab(self) -> None:
        requests = await asyncio.to_thread(self._workspace.approval_queue.list_pending)
        selected_request = self._update_request_list(requests)
        if isinstance(self.screen, ApprovalScreen) and self.screen.request.id not in self._pending_ids:
            self.screen.close_dialog(None)
            self.notify("That request is no longer waiting.")
        await self._show_request(selected_request)
        self._update_sections("resolved", await asyncio.to_thread(formatting.format_resolved_requests, self._workspace))

    def _update_request_list(self, requests: list[ApprovalRequest]) -> ApprovalRequest | None:
        """List `requests`, and return the selected one. The highlighted request stays selected while it is pending."""
        option_list = self.query_one("#pending", OptionList)
        highlighted_id = option_list.highlighted_option.id if option_list.highlighted_option else None
        request_ids = [request.id for request in requests]
        selected_index = request_ids.index(highlighted_id) if highlighted_id in request_ids else 0
        if request_ids != self._pending_ids:
            self._pending_ids = request_ids
            option_list.set_options(
                Option(render_text(truncate_text(request.summary, formatting.MAX_SUMMARY_LENGTH)), request.id)
                for request in requests
            )
            if requests:
                option_list.highlighted = selected_index
            tab = self.query_one(TabbedContent).get_tab("safety")
            tab.label = f"Safety ({len(requests)})" if requests else "Safety"
        return requests[selected_index] if requests else None

    async def _show_request(self, request: ApprovalRequest | None) -> None:
        sections = [_NO_PENDING_REQUEST]
        remaining_time = ""
        if request:
            sections = await asyncio.to_thread(formatting.format_request_details, self._workspace, request)
            remaining_time = formatting.format_remaining_time(request)
        self._update_sections("evidence", sections)
        if request != self._displayed_request:
            self.query_one("#evidence-scroll").scroll_home(animate=False)
        self._displayed_request = request
        self.query_one("#actions").display = request is not None
        self.query_one("#remaining-time", Static).update(render_text(remaining_time))

    async def _refresh_active_tab(self) -> None:
        match self.query_one(TabbedContent).active:
            case "goals":
                self._update_sections("runs", await asyncio.to_thread(formatting.format_goal_runs, self._workspace))
            case "scoreboard":
                self._update_sections("scores", await asyncio.to_thread(formatting.format_scoreboard, self._workspace))

    def _update_sections(self, widget_id: str, sections: list[TextSection]) -> None:
        if self._displayed_sections.get(widget_id) != sections:
            self._displayed_sections[widget_id] = sections
            self.query_one(f"#{widget_id}", Static).update(render_sections(sections))
