"""Obtaining the user's consent through MCP elicitation."""

import shlex
from collections.abc import Sequence
from typing import Any

from mcp.server.mcpserver import AcceptedElicitation, Context, Elicit, ElicitationResult
from pydantic import BaseModel, Field

from tunewell.core.errors import AccessDeniedError


# The two forms have no docstring, because it would be shown to the user as the form's description.
class Consent(BaseModel):
    name: str = Field(title="Your name", description="It is recorded in the history.")
    agree: bool = Field(title="I agree")


class RiskyConsent(Consent):
    accept_risky: bool = Field(False, title="I accept the high-stakes wording, so that each run need not ask me")


def build_elicitation[C: Consent](
    call_context: Context[Any, Any], message: str, form_class: type[C], command: Sequence[str]
) -> Elicit[C]:
    """Return the elicitation of a form.

    If the client cannot show forms, raise `AccessDeniedError` with the `tunewell` arguments `command`, which do the
    same at the user's terminal.
    """
    capabilities = call_context.client_capabilities
    modes = capabilities.elicitation if capabilities else None
    # A client that declares elicitation without a mode supports forms.
    if modes is None or (modes.form is None and modes.url is not None):
        command_line = shlex.join(["tunewell", *command])
        raise AccessDeniedError(
            "This needs the user's consent, and this client cannot ask for it. "
            f"Ask the user to run this in their own terminal: {command_line}",
            code="elicitation_unsupported",
            command=command_line,
        )
    return Elicit(message, form_class)


def require_consent[C: Consent](response: ElicitationResult[C]) -> C:
    """Return the submitted form. Raise `AccessDeniedError` unless the user agreed."""
    if isinstance(response, AcceptedElicitation) and response.data.agree:
        return response.data
    raise AccessDeniedError("The user did not agree, so nothing was changed.", code="consent_declined")
