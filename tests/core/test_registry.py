import sys
from typing import ClassVar

import pytest

from tunewell.core.errors import InvalidInputError, NotFoundError
from tunewell.core.model import FrozenModel
from tunewell.core.registry import Registry

GROUP = "tunewell.test_shapes"
CLASS_SOURCE = """
from typing import ClassVar
from tunewell.core.model import FrozenModel

class Shape(FrozenModel):
    name: ClassVar[str] = {name!r}
"""


class Circle(FrozenModel):
    name: ClassVar[str] = "circle"


class Square(FrozenModel):
    name: str = "square"


@pytest.fixture
def registry():
    registry = Registry("shape", GROUP)
    registry.register_classes(Circle)
    return registry


@pytest.fixture
def install_extension(tmp_path, monkeypatch):
    """Return a function that installs the distribution `shapes_<entry_name>`, with one module and one entry point."""
    module_names = []

    def install_extension(entry_name, source):
        module_name = f"shapes_{entry_name}"
        site_directory = tmp_path / module_name
        metadata_directory = site_directory / f"{module_name}-1.0.dist-info"
        metadata_directory.mkdir(parents=True)
        (metadata_directory / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module_name}\nVersion: 1.0\n")
        (metadata_directory / "entry_points.txt").write_text(f"[{GROUP}]\n{entry_name} = {module_name}:Shape\n")
        (site_directory / f"{module_name}.py").write_text(source)
        monkeypatch.syspath_prepend(site_directory)
        module_names.append(module_name)

    yield install_extension
    for module_name in module_names:
        sys.modules.pop(module_name, None)


def test_extensions_are_imported_only_for_an_unregistered_name(registry, install_extension):
    install_extension("star", CLASS_SOURCE.format(name="star"))
    assert registry["circle"] is Circle
    assert "shapes_star" not in sys.modules
    assert registry["star"].name == "star"


@pytest.mark.parametrize("source", ["import a_missing_dependency", "def (", "raise SystemExit(1)", "Shape = 3"])
def test_broken_extension_is_skipped_and_named_on_lookup(registry, install_extension, source):
    install_extension("star", CLASS_SOURCE.format(name="star"))
    install_extension("half_moon", source)
    assert [model_class.name for model_class in registry] == ["circle", "star"]
    with pytest.raises(NotFoundError, match="shapes_half_moon") as error:
        registry["half-moon"]
    assert error.value.code == "extension_load_failed"


def test_unknown_name_mentions_broken_extensions(registry, install_extension):
    install_extension("moon", "import a_missing_dependency")
    with pytest.raises(NotFoundError, match="shapes_moon") as error:
        registry["circel"]
    assert error.value.code == "unknown_name"
    assert error.value.details["suggestion"] == "circle"


def test_extension_cannot_replace_a_registered_class(registry, install_extension):
    install_extension("other_circle", CLASS_SOURCE.format(name="circle"))
    assert list(registry) == [Circle]


def test_duplicate_name_is_rejected(registry):
    class OtherCircle(FrozenModel):
        name: ClassVar[str] = "circle"

    with pytest.raises(InvalidInputError) as error, registry.register_temporarily(OtherCircle):
        pass
    assert error.value.code == "duplicate_name"
    assert registry["circle"] is Circle


def test_temporary_class_is_unregistered_after_the_block(registry):
    with registry.register_temporarily(Square):
        assert registry.validate_instance({"name": "square"}) == Square()
    assert "square" not in registry


def test_reload_finds_a_newly_installed_extension(registry, install_extension):
    assert "star" not in registry
    install_extension("star", CLASS_SOURCE.format(name="star"))
    registry.reload_extensions()
    assert "star" in registry
