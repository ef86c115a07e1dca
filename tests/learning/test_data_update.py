import csv
import random

import pytest

from tests.fake_model import TOPICS, classify_ticket, generate_tickets
from tests.learning.conftest import LEGAL_TOPIC, NAME
from tests.table_files import write_examples
from tunewell.core.errors import TunewellError
from tunewell.core.jobs import ApprovalPendingEvent, Job
from tunewell.datasets.example import Example
from tunewell.datasets.hashing import compute_input_hash
from tunewell.evaluation.held_out_measurement import HeldOutChange
from tunewell.learning.update_advice import format_held_out_change, format_update_advice
from tunewell.safety.approvals import ApprovalRejectedError
from tunewell.serving.batch_run import RowFilter

pytestmark = pytest.mark.usefixtures("tuned_workflow")


def assert_error_code(code, function, *arguments, **options):
    with pytest.raises(TunewellError) as error:
        function(*arguments, **options)
    assert error.value.code == code
    return str(error.value)


def shuffle_half(examples):
    """Give every other example one of the other labels."""
    rng = random.Random(0)
    return [
        example.copy_with(expected=rng.choice([label for label in TOPICS if label != example.expected]))
        if index % 2
        else example
        for index, example in enumerate(examples)
    ]


def test_an_update_teaches_a_new_label_spends_no_alpha_and_can_be_rolled_back(workspace, driver):
    tests_before = workspace.alpha_spending_log.list_tests()
    unseen_examples = generate_tickets(10, seed=3, topics=LEGAL_TOPIC)

    result = driver.apply_update(examples=generate_tickets(5, seed=2, topics=LEGAL_TOPIC))

    assert (result.added_count, result.new_labels, result.active_version) == (5, ["Legal"], 2)
    assert result.held_out.to_dict() == {"cases": 45, "before": 45, "after": 45}
    assert driver.predict_labels(unseen_examples) == ["Legal"] * 10
    assert driver.get_record().is_confirmed
    assert workspace.alpha_spending_log.list_tests() == tests_before
    assert workspace.predictions.predict_one(NAME, generate_tickets(1, seed=9)[0].input, Job()).status != "needs-review"
    assert workspace.versions.get_round_status(NAME, Job()).approved_as_version == 1

    workspace.versions.roll_back_version(NAME, "Ana")
    assert "Legal" not in driver.predict_labels(unseen_examples)
    assert workspace.learning.get_pending_changes(NAME).has_example_changes


def test_blind_spot_checks_are_held_out_and_other_reviews_are_not_calibration_rows(workspace, driver):
    run = driver.run_batch(generate_tickets(40, seed=7))
    blind_rows = driver.list_rows(run, RowFilter.SPOT_CHECKS)
    other_rows = driver.list_rows(run, RowFilter.NOT_SPOT_CHECKS)[:8]
    driver.review_rows([*blind_rows, *other_rows])
    assert workspace.learning.get_pending_changes(NAME) == (10, False)

    driver.apply_update()

    record = driver.get_record()
    assert {row.input for row in blind_rows} <= driver.get_held_out_labels().keys()
    assert {row.input for row in other_rows} <= driver.get_train_labels().keys()
    assert set(record.non_random_hashes) == {compute_input_hash(row.input) for row in other_rows}
    config = workspace.version_service.get_version(record).config
    assert workspace.calibration_repository.get_calibration(record, config).measured == 90 + 45 + 2
    assert workspace.learning.get_pending_changes(NAME).is_empty
    workspace.labeling.clear_labels(other_rows)
    assert all(
        row.human_label for row in workspace.batch_repository.get_rows(run, [row.position for row in other_rows])
    )


def test_a_correction_from_a_file_answers_its_input_although_the_predictor_disagrees(driver, tmp_path):
    (example,) = [example.copy_with(expected="delivery") for example in generate_tickets(1)]
    write_examples(tmp_path / "fix.csv", [example])

    result = driver.apply_update(path=tmp_path / "fix.csv")

    assert (result.added_count, result.corrected_count, result.new_labels) == (0, 1, [])
    (row,) = driver.list_rows(driver.run_batch([example.copy_with(input=example.input.upper())]))
    assert (row.answer, row.status) == ("Delivery", "reviewed")


def test_approval_explains_a_score_that_a_merge_changed(workspace, driver):
    run = driver.run_batch(generate_tickets(40, seed=7))
    blind_row = driver.list_rows(run, RowFilter.SPOT_CHECKS)[0]
    other_label = next(label for label in TOPICS if label != blind_row.answer)
    driver.review_rows([blind_row], lambda _: other_label)
    update = driver.prepare_update(examples=generate_tickets(3, seed=2))
    texts = {evidence.title: evidence.text for evidence in update.list_evidence()}
    assert texts["Scores"].startswith("Gets 98% right (88 to 100).\n")
    assert texts["Why the earlier score moved"] == (
        "Version 1 showed 100%. Tested again on 46 held-out examples instead of 45, it gets 98%."
    )
    assert "Already in effect" not in texts
    workspace.learning.approve_update(update, "Ana")

    workspace.labels.rename_label(NAME, other_label, blind_row.answer, "Ana")
    update = driver.prepare_update(examples=generate_tickets(1, seed=3, topics=LEGAL_TOPIC))
    texts = {evidence.title: evidence.text for evidence in update.list_evidence()}
    assert "showed 98%. Tested again on today's held-out examples, it gets 100%" in texts["Why the earlier score moved"]
    assert texts["Already in effect"].startswith(f"Merged “{other_label}” into")


@pytest.mark.parametrize(
    ("correct_after", "p_value", "expected_advice", "is_within_chance"),
    [(110, 0.25, "Approve.", True), (100, 0.001, "Reject", False), (112, 1, "Approve.", False)],
)
def test_advice_attributes_only_an_insignificant_drop_to_chance(
    correct_after, p_value, expected_advice, is_within_chance
):
    change = HeldOutChange(case_count=114, correct_before=112, correct_after=correct_after, p_value=p_value)
    advice = format_update_advice(change, 2, is_harmful=change.is_regression)
    assert advice.startswith(expected_advice)
    assert ("Chance alone" in advice) == is_within_chance
    assert ("down from 98%" in format_held_out_change(change)) == change.is_regression


def test_learning_the_same_file_again_makes_no_version(driver, tmp_path):
    write_examples(tmp_path / "more.csv", generate_tickets(9, seed=5))
    assert driver.apply_update(path=tmp_path / "more.csv").active_version == 2
    result = driver.apply_update(path=tmp_path / "more.csv")
    assert (result.added_count, result.active_version) == (0, 2)


def test_a_batch_with_half_its_labels_wrong_is_refused_and_its_culprits_are_named(workspace, driver):
    examples = shuffle_half(generate_tickets(20, seed=5))
    record = driver.get_record()

    update = driver.prepare_update(examples=examples)

    assert {suspect.input for suspect in update.suspects} == {example.input for example in examples[1::2]}
    assert all(suspect.suggested == classify_ticket(suspect.input) for suspect in update.suspects)
    assert_error_code("data_update_harmful", workspace.learning.approve_update, update, "Ana")
    assert driver.get_record() == record
    assert workspace.learning.approve_update(update, "Ana", accept_harmful=True).active_version == 2


def test_a_batch_that_lowers_held_out_accuracy_is_not_routine(driver):
    relabeled_examples = [
        example.copy_with(expected="Invoices") for example in generate_tickets(90) if example.expected == "Billing"
    ]
    update = driver.prepare_update(examples=relabeled_examples)
    assert (update.held_out.correct_before, update.held_out.correct_after) == (45, 30)
    assert "held-out" in update.harm_reason


def test_a_column_of_ids_is_not_learned_as_labels(driver):
    examples = [example.copy_with(expected=f"T-{index}") for index, example in enumerate(generate_tickets(20, seed=5))]
    assert "20 new labels" in driver.prepare_update(examples=examples).harm_reason


def test_an_excluded_review_stays_pending(workspace, driver):
    rows = driver.list_rows(driver.run_batch(generate_tickets(10, seed=7)), RowFilter.NOT_SPOT_CHECKS)[:3]
    driver.review_rows(rows)
    assert driver.apply_update(excluded_inputs=[rows[0].input]).added_count == 2
    assert workspace.learning.get_pending_changes(NAME).label_count == 1


@pytest.mark.parametrize("is_approved", [True, False])
def test_an_update_waits_for_its_approval(workspace, driver, is_approved):
    def answer_request(event):
        if isinstance(event, ApprovalPendingEvent):
            assert driver.get_record().active_version == 1
            resolve = workspace.approvals.approve_request if is_approved else workspace.approvals.reject_request
            resolve(event.request_id, "Bo")

    update = driver.prepare_update(examples=generate_tickets(3, seed=5))
    if is_approved:
        workspace.learning.request_update(update, Job(answer_request))
        assert workspace.version_service.get_version(driver.get_record()).approved_by == "Bo"
    else:
        with pytest.raises(ApprovalRejectedError):
            workspace.learning.request_update(update, Job(answer_request))
        assert driver.get_record() == update.record


def test_an_update_is_void_once_a_review_has_changed(workspace, driver):
    (row, *_) = driver.list_rows(driver.run_batch(generate_tickets(10, seed=7)), RowFilter.NOT_SPOT_CHECKS)
    driver.review_rows([row])
    update = driver.prepare_update()
    workspace.reviews.record_human_label(row, "Legal")
    assert_error_code("data_update_outdated", workspace.learning.approve_update, update, "Ana")


def test_an_update_is_refused_during_a_round(workspace, driver):
    update = driver.prepare_update(examples=generate_tickets(3, seed=5))
    with workspace.workflow_repository.locks.lock_workflow(driver.get_record(), "tune"):
        assert_error_code("workflow_being_tuned", driver.prepare_update)
        assert_error_code("workflow_being_tuned", workspace.learning.approve_update, update, "Ana")


def test_an_update_does_not_confirm_a_changed_task(workspace, driver):
    workspace.workflows.change_workflow(NAME, task_prompt="Sort these.")
    assert_error_code("workflow_changed_since_confirmation", driver.prepare_update)


def test_a_failure_at_the_last_step_leaves_everything_as_it_was(workspace, driver, monkeypatch):
    driver.review_rows(driver.list_rows(driver.run_batch(generate_tickets(10, seed=7))))
    update = driver.prepare_update()
    entry_count = workspace.audit_log.count_entries()

    def interrupt_process(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(workspace.version_service, "activate_version", interrupt_process)
        with pytest.raises(KeyboardInterrupt):
            workspace.learning.approve_update(update, "Ana")

    assert (driver.get_record(), workspace.audit_log.count_entries()) == (update.record, entry_count)
    assert driver.apply_update().added_count == 10


def test_the_monitor_counts_spot_checks_across_updates(workspace, driver):
    for week in range(12):
        run = driver.run_batch(generate_tickets(40, seed=10 + week))
        driver.review_rows(driver.list_rows(run, RowFilter.SPOT_CHECKS), lambda text: "Legal")
        if driver.get_record().review_policy.tier == "check-all":
            break
        driver.apply_update(examples=generate_tickets(1, seed=50 + week))
    record = driver.get_record()
    assert record.review_policy.tier == "check-all"
    assert record.active_version > 1
    assert len(workspace.spot_check_repository.list_checks(record)) == 2


class TestEditedExport:
    @pytest.fixture
    def export(self, workspace, driver, tmp_path):
        run = driver.run_batch(generate_tickets(40, seed=7))
        path = tmp_path / "answered.csv"
        workspace.predictions.save_batch_run(run.id, path)
        with path.open(encoding="utf-8-sig", newline="") as file:
            return run, list(csv.DictReader(file))

    @staticmethod
    def write_rows(path, rows):
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return path

    def test_only_changed_rows_are_learned_whatever_their_order(self, workspace, driver, export, tmp_path):
        run, rows = export
        spot_position = driver.list_rows(run, RowFilter.SPOT_CHECKS)[0].position
        accepted_row, recased_row, *_ = (row for row in rows if row["id"] != str(spot_position))
        rows[spot_position]["answer"] = "Legal"
        accepted_row["status"] = "Reviewed"
        recased_row["answer"] = recased_row["answer"].upper()

        result = driver.apply_update(path=self.write_rows(tmp_path / "edited.csv", rows[::-1]))

        assert result.added_count == 2
        assert driver.get_train_labels()[rows[spot_position]["text"]] == "Legal"
        assert workspace.batch_repository.count_answers(run)["Legal"] == 1
        assert driver.list_rows(run, RowFilter.HIDDEN_SPOT_CHECKS) == []
        assert workspace.monitoring_service.list_scored_spot_checks(driver.get_record()) == []
        assert workspace.learning.get_pending_changes(NAME).is_empty

    def test_an_export_of_a_deleted_run_is_not_taken_for_labels(self, workspace, driver, export, tmp_path):
        run, rows = export
        workspace.predictions.delete_batch_run(run)
        path = self.write_rows(tmp_path / "edited.csv", rows)
        assert_error_code("export_run_not_found", driver.prepare_update, path=path)


def test_a_description_is_learned_with_the_next_update(workspace, driver):
    workspace.labels.describe_label(NAME, "legal", "lawyer contract lawsuit clause court liability")
    driver.apply_update(examples=[Example(input="see you before the judge", expected="Legal")])
    assert driver.predict_labels(generate_tickets(5, topics=LEGAL_TOPIC)) == ["legal"] * 5
