"""The conversion of exceptions to tool results."""

import logging
from typing import Any, override

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent

from tunewell.application.results.base import ErrorResult
from tunewell.core.errors import TunewellError

_logger = logging.getLogger(__name__)


class ErrorReportingServer(MCPServer[None]):
    """Reports the message and the code of every failure. The SDK hides the message of all but a `ToolError`."""

    @override
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError as error:
            cause = error.__cause__ or error
            if not isinstance(cause, TunewellError):
                _logger.exception("The tool %s failed.", name)
            result = ErrorResult.from_error(cause)
            return _build_tool_result(f"Error executing tool {name}: {result.message}", result)
        except ToolError as error:
            # The SDK raises this for an unknown tool, and for arguments that do not match the schema.
            return _build_tool_result(str(error), ErrorResult(message=str(error), code="invalid_tool_call"))


def _build_tool_result(text: str, result: ErrorResult) -> CallToolResult:
    return CallToolResult(
        content=[TextContent(type="text", text=text)], structured_content=result.to_dict(), is_error=True
    )
