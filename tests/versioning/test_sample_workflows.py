import pytest

from tunewell.application.table_preview import import_table
from tunewell.datasets.deduplication import group_near_duplicates
from tunewell.llm.catalog import load_catalog
from tunewell.versioning.sample_workflows import list_sample_workflows


@pytest.mark.parametrize("sample", list_sample_workflows(), ids=lambda sample: sample.name)
def test_sample_has_known_models_and_sheets_without_answers(sample):
    assert {*filter(None, [sample.model]), *(sample.encoders or ())} <= load_catalog().keys()
    input_names = import_table(sample.examples_path).input_names
    for sheet in sample.new_row_sheets:
        table = import_table(sheet.path)
        assert (table.input_names, table.answer_names) == (input_names, ())


def test_support_messages_have_no_near_duplicates():
    sample = list_sample_workflows()[0]
    paths = [sample.examples_path, *(sheet.path for sheet in sample.new_row_sheets)]
    texts = [text for path in paths for text in import_table(path).list_inputs()]
    assert len(set(group_near_duplicates(texts))) == len(texts)
