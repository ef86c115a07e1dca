"""The window's text for errors, and the consistency of its catalog with the errors that the source raises."""

import ast
import re
import tomllib
from collections import Counter, defaultdict
from pathlib import Path
from string import Formatter

import pytest

import tunewell
from tunewell.core.errors import InvalidInputError, format_error
from tunewell.core.resources import get_bundled_path
from tunewell.gui import error_messages
from tunewell.gui.error_messages import format_user_message, load_message_catalog


@pytest.fixture(scope="module")
def raise_sites():
    """Map each error code to {location: detail names}, for every call in the source with a literal `code`."""
    package_directory = Path(tunewell.__file__).parent
    sites = defaultdict(dict)
    for path in package_directory.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if not isinstance(node, ast.Call):
                continue
            keywords = {keyword.arg: keyword.value for keyword in node.keywords}
            code = keywords.pop("code", None)
            if isinstance(code, ast.Constant):
                sites[code.value][f"{path.relative_to(package_directory)}:{node.lineno}"] = set(keywords)
    return sites


def list_placeholders(template):
    """Return the names of the details that `template` reads, without attribute or index suffixes."""
    fields = [field for _, field, _, _ in Formatter().parse(template) if field is not None]
    return {re.split(r"[.\[]", field)[0] for field in fields}


def test_every_catalog_code_is_raised(raise_sites):
    catalog = load_message_catalog()
    assert catalog
    assert [code for code in catalog if code not in raise_sites] == []


def test_every_raise_site_passes_the_details_that_its_template_uses(raise_sites):
    problems = []
    for code, template in load_message_catalog().items():
        for location, detail_names in raise_sites.get(code, {}).items():
            missing_names = list_placeholders(template) - detail_names
            if missing_names:
                problems.append(f"{location} raises {code} without {sorted(missing_names)}")
    assert problems == []


def test_no_code_is_in_two_catalog_files():
    code_counts = Counter()
    for path in get_bundled_path("resources", "error_messages").glob("*.toml"):
        code_counts.update(tomllib.loads(path.read_text(encoding="utf-8")).keys())
    assert [code for code, count in code_counts.items() if count > 1] == []


@pytest.fixture
def stub_catalog(monkeypatch):
    templates = {"too_many_rows": "{row_count:,} rows are too many.", "import_failed": "It was not imported. {cause}"}
    monkeypatch.setattr(error_messages, "load_message_catalog", lambda: templates)


def test_template_is_formatted_with_the_details(stub_catalog):
    error = InvalidInputError("row_count exceeds the limit.", code="too_many_rows", row_count=1200)
    assert format_user_message(error) == "1,200 rows are too many."


def test_error_among_the_details_uses_its_own_template(stub_catalog):
    cause = InvalidInputError("row_count exceeds the limit.", code="too_many_rows", row_count=5)
    error = InvalidInputError("Import failed.", code="import_failed", cause=cause)
    assert format_user_message(error) == "It was not imported. 5 rows are too many."


@pytest.mark.parametrize(
    "error",
    [
        InvalidInputError("The code has no template.", code="other_code"),
        InvalidInputError("A detail is missing.", code="too_many_rows"),
        InvalidInputError("A detail has the wrong type.", code="too_many_rows", row_count=None),
        MemoryError(),
    ],
)
def test_message_is_the_fallback(stub_catalog, error):
    assert format_user_message(error) == format_error(error)
