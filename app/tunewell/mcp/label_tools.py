"""Tools that inspect labels, and that group or select the client's own texts."""

from functools import partial

from tunewell.mcp.context import JsonObject, ToolContext


def register_label_tools(context: ToolContext) -> None:
    workspace = context.workspace

    @context.register_tool("discover")
    async def discover_groups(inputs: list[str]) -> JsonObject:
        """Put each input in one named group. `rows` are indices into `inputs`. It needs no workflow."""
        return await context.run_job(partial(workspace.labeling.discover_groups, inputs))

    @context.register_tool("list_labels")
    async def list_labels(workflow: str) -> JsonObject:
        """List the workflow's labels, with their count, precision and recall on train examples."""
        workflow_id = context.loader.get_workflow(workflow).id
        return await context.run_job(partial(workspace.clients.list_labels, workflow_id, context.access))

    @context.register_tool("count_labels")
    async def count_labels(workflow: str, run: str | None = None) -> JsonObject:
        """Give each label's count, share and 95% interval in a run of a sheet: by default, the newest finished one."""
        workflow_id = context.loader.get_workflow(workflow).id
        return await context.run_job(lambda _: workspace.clients.summarize_counts(workflow_id, run, context.access))

    @context.register_tool("list_suspects")
    async def list_suspects(workflow: str) -> JsonObject:
        """List the train examples whose label is probably wrong, the likeliest first. You must have supplied them."""
        workflow_id = context.loader.get_workflow(workflow).id
        return await context.run_job(partial(workspace.clients.list_suspects, workflow_id, context.access))

    @context.register_tool("select_next")
    async def select_inputs(workflow: str, inputs: list[str], count: int = 25) -> JsonObject:
        """Select the inputs whose labels would teach the workflow most. `rows` are indices into `inputs`."""
        workflow_id = context.loader.get_workflow(workflow).id
        return await context.run_job(partial(workspace.clients.select_inputs, workflow_id, inputs, count))
