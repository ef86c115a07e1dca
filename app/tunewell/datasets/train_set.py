"""The train set."""

from typing import Self

from pydantic import Field, InstanceOf

from tunewell.core.model import FrozenModel
from tunewell.datasets.catalog import Catalog, CatalogHeader
from tunewell.datasets.example import Example


class TrainSet(FrozenModel):
    """The examples that tuning may read.

    It is stored under its digest, so that a version keeps the examples that it was approved with.
    """

    examples: tuple[Example, ...]
    groups: tuple[int, ...]
    """The group id of each example. Near-duplicates share one."""
    notes: tuple[str, ...] = ()
    """Passages of the user's reference documents."""
    descriptions: dict[str, str] = Field(default={}, exclude_if=lambda descriptions: not descriptions)
    """The user's description of each label that they declared, which may be empty. A label may have no example."""
    unlabeled: tuple[str, ...] = Field(default=(), exclude_if=lambda inputs: not inputs)
    """A sample of inputs without targets, from which a predictor may learn their distribution."""
    catalog_header: CatalogHeader | None = Field(default=None, exclude_if=lambda header: header is None)
    catalog: InstanceOf[Catalog] | None = Field(default=None, exclude=True)
    """The entries that the targets refer to. Its rows are stored separately, and are attached on loading."""

    def attach_catalog(self, catalog: Catalog | None) -> Self:
        return self.copy_with(catalog=catalog, catalog_header=catalog.header if catalog else None)
