from PySide6.QtCore import Qt

from tests.batch_runs import predict_texts
from tests.catalogs import CATALOG, COLUMNS, PRODUCTS, generate_lines, write_lines, write_rows
from tests.gui.scenarios import open_creation_page
from tunewell.tasks.catalog_match import CatalogMatch


def test_catalog_makes_a_matching_workflow_and_a_duplicate_id_names_its_row(driver, workspace, tmp_path):
    open_creation_page(driver, write_lines(tmp_path / "lines.csv", generate_lines(24)))
    driver.stub_file_dialog(write_rows(tmp_path / "products.csv", COLUMNS, [*PRODUCTS, PRODUCTS[3]]))
    driver.click_button("Choose a catalogue")
    driver.wait_for_text("Row 202 of products.csv has the id “P3”, and so does row 5")
    write_rows(tmp_path / "products.csv", COLUMNS, PRODUCTS)
    driver.click_button("Choose a catalogue")
    driver.wait_for_text("products.csv: 200 entries")
    driver.set_text("Your name", "Ana")
    driver.click_button("Confirm and start")
    driver.wait_until_idle()
    (record,) = workspace.workflow_service.list_workflows()
    assert (record.draft.task.task_type, record.draft.train.count) == (CatalogMatch(), 24)


def test_candidates_are_selected_by_number_or_found_by_search(workspace, create_workflow, job, open_window):
    create_workflow(examples=generate_lines(12), catalog=CATALOG)
    run = predict_texts(workspace, job, [example.input for example in generate_lines(4, seed=1)[1:]])
    driver = open_window(workspace)
    driver.select_tab("Review")
    driver.wait_for_text("A spot check")
    driver.wait_until_idle()
    first_row, second_row, third_row = workspace.review_service.list_review_queue(run)
    second_candidate = workspace.catalogs.list_candidates(run.workflow_id, first_row.input, None, job)[1]
    driver.wait_for_text(second_candidate.title)
    assert "↵" not in driver.get_visible_text()

    def press_keys(*keys):
        for key in keys:
            driver.press_key("Candidates", key)
            driver.wait_until_idle()

    press_keys(Qt.Key.Key_Return, Qt.Key.Key_2)
    driver.save_screenshot("review-candidates")
    press_keys(Qt.Key.Key_0, Qt.Key.Key_P)
    driver.qtbot.keyClicks(driver.find_field("Search the catalogue"), "17")
    driver.wait_for_text(PRODUCTS[17][1])
    press_keys(Qt.Key.Key_1)
    labels = {row.position: row.human_label for row in workspace.batch_repository.list_rows(run)}
    assert [labels[row.position] for row in (first_row, second_row, third_row)] == [second_candidate.id, "none", "P17"]
