"""The file format of an exported workflow."""

from typing import Literal, Self

from pydantic import Field
lazy from cryptography import fernet

from tunewell.core.errors import InvalidInputError
from tunewell.core.model import FrozenModel
from tunewell.core.validation import validate_json_input
from tunewell.datasets.catalog import Catalog, CatalogHeader
from tunewell.datasets.catalog_loading import validate_ids
from tunewell.datasets.example import Example
from tunewell.datasets.held_out import HeldOutSet
from tunewell.evaluation.alpha_spending import HeldOutTest
from tunewell.versioning.definition import WorkflowDefinition
from tunewell.workflows.config import Candidate


class SealedHeldOutSet(FrozenModel):
    """Hides held-out examples from a user or a model that reads the file, and detects edits.

    It gives no secrecy: the key is in the file, because any installation must be able to import it.
    """

    key: str
    token: str

    @classmethod
    def seal_examples(cls, held_out_set: HeldOutSet) -> Self:
        key = fernet.Fernet.generate_key()
        token = fernet.Fernet(key).encrypt(held_out_set.model_dump_json().encode())
        return cls(key=key.decode(), token=token.decode())

    def unseal_examples(self, file_name: str) -> tuple[Example, ...]:
        """Decrypt the examples. Raises `InvalidInputError`, which names `file_name`, if they were modified."""
        try:
            content = fernet.Fernet(self.key).decrypt(self.token)
        except fernet.InvalidToken, ValueError:
            raise InvalidInputError(
                f"The held-out examples in {file_name} are damaged. Export it again.",
                code="archive_held_out_damaged",
                file_name=file_name,
            ) from None
        return validate_json_input(HeldOutSet, content, file_name).examples


class ArchivedCatalog(FrozenModel):
    header: CatalogHeader
    rows: tuple[tuple[str, ...], ...] = Field(min_length=1)

    @classmethod
    def from_catalog(cls, catalog: Catalog) -> Self:
        return cls(header=catalog.header, rows=tuple(map(tuple, catalog.rows)))

    def restore_catalog(self, file_name: str) -> Catalog:
        """Validate the rows, and compute their digest anew. Raises `InvalidInputError`, which names `file_name`."""
        header = self.header
        width = len(header.columns)
        has_valid_indices = 0 <= header.id_index < width and 0 <= header.title_index < width
        if not has_valid_indices or any(len(cells) != width for cells in self.rows):
            raise InvalidInputError(
                f"The catalogue in {file_name} is damaged. Export it again.",
                code="archive_catalog_damaged",
                file_name=file_name,
            )
        ids = [cells[header.id_index] for cells in self.rows]
        validate_ids(ids, range(1, len(ids) + 1), header.columns[header.id_index], f"the catalogue in {file_name}")
        return Catalog.from_rows(header.columns, self.rows, header.id_index, header.title_index, header.source)


class WorkflowArchive(FrozenModel):
    """The JSON content of an exported workflow, in format 1 or 2."""

    format_version: Literal[1, 2] = Field(alias="tunewell_workflow")
    """The first key of the file, by which `ClientAccessPolicy` recognizes an export."""
    name: str
    definition: WorkflowDefinition = Field(alias="workflow")
    train: tuple[Example, ...] = Field(alias="practice")
    held_out: tuple[Example, ...] = ()
    """Format 1 only. These are readable, so they are imported as train examples."""
    sealed_held_out: SealedHeldOutSet | None = None
    notes: tuple[str, ...] = ()
    user_rules: tuple[str, ...] = Field(alias="ideas", default=())
    used_train_hashes: tuple[str, ...] = Field(alias="once_practice", default=())
    non_random_hashes: tuple[str, ...] = ()
    corrected_hashes: tuple[str, ...] = ()
    descriptions: dict[str, str] = {}
    catalog: ArchivedCatalog | None = Field(alias="catalogue", default=None, exclude_if=lambda catalog: catalog is None)
    marked_labels: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    held_out_tests: tuple[HeldOutTest, ...] = Field(alias="looks", default=())
