import pytest

from tests.fake_model import generate_tickets
from tests.storage.format_1_fixture import edit_format_1_database
from tunewell.application.workspace import Workspace

TIER_LOWERED = "Moved “Tickets” down to “Check every answer”."
TIER_RAISED = "Moved “Tickets” up to “Check the unsure ones”."


def test_spot_checks_are_migrated_unless_they_are_examples(data_directory, model):
    with edit_format_1_database(data_directory) as connection:
        connection.execute("UPDATE sheet_rows SET spot = position < 5")
        connection.execute("UPDATE sheet_rows SET input = ? WHERE position = 3", [generate_tickets(1)[0].input])
    with Workspace() as workspace:
        record = workspace.workflow_service.get_workflow("Tickets")
        scored_checks = workspace.monitoring_service.list_scored_spot_checks(record)
        assert [(row.position, score) for row, score in scored_checks] == [(0, 0), (1, 0), (2, 1)]
        all_checks = workspace.spot_check_repository.list_checks(record)
        assert [check.position for check in all_checks if check.sequence is None] == [4]


@pytest.mark.parametrize(
    ("summaries", "expected_tier"),
    [([], "check-unsure"), ([TIER_RAISED, TIER_LOWERED], "check-all"), ([TIER_LOWERED, TIER_RAISED], "check-unsure")],
)
def test_check_all_is_kept_only_if_the_tier_was_lowered_to_it(data_directory, model, summaries, expected_tier):
    statement = """
        INSERT INTO ledger (at, kind, subject, summary, by, details, hash)
        SELECT '', 'workflow', owner, ?, '', '{}', '' FROM workflows WHERE body ->> 'name' = 'Tickets'
    """
    with edit_format_1_database(data_directory) as connection:
        connection.executemany(statement, [(summary,) for summary in summaries])
    with Workspace() as workspace:
        assert workspace.workflow_service.get_workflow("Tickets").review_policy.tier == expected_tier
