import pytest

from tests.batch_runs import predict_texts
from tests.catalogs import COLUMNS, PRODUCTS, generate_lines, write_rows
from tests.fake_model import MODEL, generate_tickets
from tests.mcp_server.conftest import TICKETS, serialize_examples

pytestmark = pytest.mark.anyio


async def test_suspects_are_listed_only_for_examples_that_the_agent_supplied(connect_client, tuned_workflow):
    examples = generate_tickets(30, seed=4)
    examples[0] = examples[0].copy_with(expected="Delivery")
    definition = {"workflow": "Own", "task": "Which team?", "examples": serialize_examples(examples), "models": [MODEL]}
    async with connect_client() as agent:
        assert await agent.get_error_code("list_suspects", **TICKETS) == "train_set_not_disclosed"
        assert len((await agent.call_tool("list_labels", **TICKETS))["labels"]) == 3
        await agent.call_tool("metaharness_start", **definition)
        (suspect,) = (await agent.call_tool("list_suspects", workflow="Own"))["suspects"]
        selection = await agent.call_tool("select_next", workflow="Own", inputs=[examples[1].input, "lawyer"], count=1)
    assert (suspect["input"], suspect["suggested"]) == (examples[0].input, "Billing")
    assert selection == {"rows": [1]}


async def test_counts_are_given_only_for_granted_files(
    connect_client, tuned_workflow, workspace, job, project_directory
):
    texts = [example.input for example in generate_tickets(30, seed=5)]
    private_run = predict_texts(workspace, job, texts[:20], project_directory.parent / "private.csv")
    run = predict_texts(workspace, job, texts, project_directory / "week.csv")
    async with connect_client() as agent:
        result = await agent.call_tool("count_labels", **TICKETS)
        assert await agent.get_error_code("count_labels", run=private_run.id, **TICKETS) == "counted_run_not_found"
    assert [totals["run"] for totals in result["trend"]] == [run.id]
    assert sum(count["count"] for count in result["labels"]) == 28


async def test_agent_redacts_its_own_inputs(connect_client, fake_recognizer):
    async with connect_client() as agent:
        result = await agent.call_tool("redact", inputs=["Hi Bo Lind"])
    assert (result["texts"], result["key"]) == (["Hi [PERSON_1]"], None)


async def test_catalog_needs_a_granted_directory(connect_client, workspace, tmp_path):
    directory = tmp_path / "granted"
    directory.mkdir()
    path = write_rows(directory / "products.csv", COLUMNS, PRODUCTS)
    examples = serialize_examples(generate_lines(8))
    definition = {"workflow": "Own", "task": "Match", "examples": examples, "catalogue": str(path), "models": [MODEL]}
    async with connect_client() as agent:
        assert await agent.get_error_code("metaharness_start", **definition) == "path_not_granted"
        workspace.directory_grants.grant_directory(directory, "Ana")
        await agent.call_tool("metaharness_start", **definition)
    assert len(workspace.catalogs.get_catalog(workspace.workflow_service.get_workflow("Own"))) == len(PRODUCTS)
