import pytest
from pydantic import Field

from tunewell.core.model import FrozenModel
from tunewell.storage import FieldFilter, Repository


class Item(FrozenModel):
    name: str
    actor: str | None = Field(default=None, alias="by")


@pytest.fixture
def repository(database):
    repository = Repository(database, "skills", Item)
    repository.save_record("a", Item(name="first", actor="Ana"), "owner-1")
    repository.save_record("b", Item(name="second"), "owner-2")
    repository.save_record("c", Item(name="third", actor="Ana"), "owner-1")
    return repository


@pytest.mark.parametrize(
    ("filters", "options", "expected_names"),
    [
        ([], {}, ["first", "second", "third"]),
        ([], {"newest_first": True, "limit": 2}, ["third", "second"]),
        ([FieldFilter("actor", "Ana")], {}, ["first", "third"]),
        ([FieldFilter("actor", None)], {}, ["second"]),
        ([FieldFilter("actor", "Ana", is_negated=True)], {}, ["second"]),
        ([FieldFilter("actor", "Ana"), FieldFilter("name", "third")], {}, ["third"]),
    ],
)
def test_filters_use_field_names(repository, filters, options, expected_names):
    assert [item.name for item in repository.list_matching(*filters, **options)] == expected_names


def test_filter_on_an_unknown_field_raises(repository):
    with pytest.raises(KeyError):
        repository.list_matching(FieldFilter("by", "Ana"))


def test_only_find_by_key_ignores_the_owner(repository):
    assert repository.get_record("b", "owner-1") is None
    assert repository.find_by_key("b") == Item(name="second")
    assert repository.find_by_key("z") is None


def test_replaced_record_keeps_its_position(repository):
    repository.save_record("a", Item(name="replaced"), "owner-1")
    assert [item.name for item in repository.list_by_owner("owner-1")] == ["replaced", "third"]
