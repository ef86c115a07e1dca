"""A task type that the window does not know gets its forms and its editor from its traits."""

from decimal import Decimal
from typing import ClassVar, Literal

import pytest
from PySide6.QtCore import Qt

from tests.gui.scenarios import open_creation_page, write_csv
from tunewell.tasks.base import NumericOption, OutputShape, TaskType
from tunewell.tasks.registry import TASK_TYPES


class Coordinates(TaskType):
    """A record of two values, stored as "latitude;longitude", with one editable option."""

    name: Literal["coordinates"] = "coordinates"
    radius: Decimal = Decimal(5)

    title: ClassVar[str] = "Coordinates"
    description: ClassVar[str] = "A latitude and a longitude."
    output_shape: ClassVar[OutputShape] = OutputShape.RECORD
    editable_options: ClassVar[tuple[NumericOption, ...]] = (
        NumericOption(field_name="radius", title="Radius", label="Radius in kilometers", decimal_count=1),
    )

    @property
    def field_names(self):
        return ("latitude", "longitude")

    def split_columns(self, answer):
        latitude, _, longitude = answer.partition(";")
        return {"latitude": latitude, "longitude": longitude}

    def join_columns(self, values):
        return ";".join(values)


@pytest.fixture
def coordinates_extension():
    with TASK_TYPES.register_temporarily(Coordinates):
        yield


def create_coordinates_workflow(driver, tmp_path):
    open_creation_page(
        driver, write_csv(tmp_path / "sites.csv", ["Site"], [(f"Site {number}",) for number in range(9)])
    )
    driver.click_button("Change: What does a right answer look like?")
    driver.click_button("Coordinates")
    assert driver.find_field("Radius").value() == 5
    driver.find_field("Radius").setValue(2.5)
    driver.click_button("Confirm and label rows")
    driver.wait_until_idle()


def test_extension_task_type_gets_an_option_form(coordinates_extension, driver, workspace, tmp_path):
    create_coordinates_workflow(driver, tmp_path)
    record = workspace.workflow_service.get_workflow("sites")
    assert record.confirmed.task.task_type == Coordinates(radius=Decimal("2.5"))

    driver.trigger_menu_entry("More", "Edit")
    driver.click_button("Change: What does a right answer look like?")
    assert driver.find_field("Radius").value() == 2.5


def test_workflow_with_an_uninstalled_extension_is_explained_and_can_be_deleted(workspace, open_window, tmp_path):
    with TASK_TYPES.register_temporarily(Coordinates):
        first_driver = open_window(workspace)
        create_coordinates_workflow(first_driver, tmp_path)
        first_driver.window.force_close()

    driver = open_window(workspace)
    driver.wait_for_text("“coordinates”")
    driver.save_screenshot("missing-extension")
    driver.click_button("Delete")
    driver.click_button("Delete")
    driver.wait_for_text("Welcome to Tunewell")
    assert workspace.workflow_service.list_summaries() == []


def test_record_is_labeled_with_one_field_per_value(coordinates_extension, driver, workspace, tmp_path):
    create_coordinates_workflow(driver, tmp_path)
    text = driver.find_field("Text").toPlainText()
    driver.set_text("latitude", "51.5")
    driver.set_text("longitude", "-0.1")
    driver.save_screenshot("labeling-record")
    driver.press_key("longitude", Qt.Key.Key_Return)
    driver.wait_for_text("1 labelled, 8 not labelled")
    assert driver.find_field("latitude").text() == ""
    record = workspace.workflow_service.get_workflow("sites")
    rows = workspace.label_repository.list_labeled_rows(record.id, include_adopted=False)
    assert [(row.input, row.human_label) for row in rows] == [(text, "51.5;-0.1")]
