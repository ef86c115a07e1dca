"""The dialog in which the user approves or rejects one request."""

from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Static

from tunewell.safety.approvals import ApprovalRequest
from tunewell.tui.text import render_text


class ApprovalResponse(NamedTuple):
    request_id: str
    is_approval: bool
    actor: str
    reason: str


class ApprovalScreen(ModalScreen[ApprovalResponse | None]):
    """Asks for the actor and, for a rejection, the reason. Its result is None if it is closed without a decision.

    It is bound to `request`, however the list behind it changes.
    """

    BINDINGS = [("escape", "dismiss", "Decide later")]
    AUTO_FOCUS = "#actor"
    DEFAULT_CSS = """
    ApprovalScreen { align: center middle; }
    ApprovalScreen > Vertical { width: 76; max-width: 100%; height: auto; max-height: 100%; overflow-y: auto;
                                padding: 0 1; border: round $primary; background: $surface; }
    ApprovalScreen Input { margin-top: 1; }
    ApprovalScreen Horizontal { height: auto; align-horizontal: right; }
    """

    def __init__(self, request: ApprovalRequest, default_actor: str, *, is_approval: bool) -> None:
        super().__init__()
        self.request = request
        self._default_actor = default_actor
        self._is_approval = is_approval

    def compose(self) -> ComposeResult:
        verb = "Approve" if self._is_approval else "Reject"
        with Vertical():
            yield Static(render_text(f"{verb} this?\n{self.request.summary}"))
            actor_input = Input(self._default_actor, id="actor")
            actor_input.border_title = "Recorded as"
            yield actor_input
            if not self._is_approval:
                yield Input(placeholder="Say why", id="reason")
            with Horizontal():
                yield Button("Decide later", id="cancel")
                yield Button(verb, "primary" if self._is_approval else "error", id="submit")

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "submit":
            self.on_input_submitted()
        else:
            self.close_dialog(None)

    def on_input_submitted(self) -> None:
        values = {field.id: field.value for field in self.query(Input)}
        response = ApprovalResponse(self.request.id, self._is_approval, values["actor"], values.get("reason", ""))
        self.close_dialog(response)

    def close_dialog(self, response: ApprovalResponse | None) -> None:
        """Dismiss the dialog, unless it has been dismissed already."""
        if self.is_active:
            self.dismiss(response)
