"""The tool that redacts the client's own texts."""

from functools import partial

from tunewell.mcp.context import JsonObject, ToolContext


def register_redaction_tools(context: ToolContext) -> None:
    @context.register_tool("redact")
    async def redact_texts(inputs: list[str], include_key: bool = False) -> JsonObject:
        """Replace personal data with placeholders that are consistent among `inputs`. It needs no workflow."""
        return await context.run_job(partial(context.workspace.redaction.redact_texts, inputs, include_key=include_key))
