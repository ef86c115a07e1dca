"""A table whose rows are inputs without targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from tunewell.core.errors import InvalidInputError
from tunewell.core.formatting import format_list
from tunewell.datasets.from_table import build_input_text
from tunewell.datasets.loading import TableReadOptions
from tunewell.formats.tables.column_inference import find_column, infer_input_columns
from tunewell.formats.tables.reader import read_table
from tunewell.formats.tables.table import Table


@dataclass(frozen=True)
class UnlabeledTable:
    """`source` is None for pasted rows. `input_columns` are indices into the table's columns."""

    table: Table
    source: Path | None
    input_columns: Sequence[int]

    @classmethod
    def from_file(cls, path: Path, options: TableReadOptions, known_names: Sequence[str] = ()) -> Self:
        """Read `path`. Input columns that `options` does not name are inferred, with the help of `known_names`."""
        table = read_table(path, options.sheet, header=options.header)
        input_columns = [find_column(table, name) for name in options.inputs]
        return cls(table, path, input_columns or infer_input_columns(table, known_names))

    @property
    def input_names(self) -> tuple[str, ...]:
        return tuple(self.table.columns[index] for index in self.input_columns)

    @cached_property
    def inputs(self) -> list[str]:
        """One input for each row. Raises `InvalidInputError` if all are empty."""
        inputs = [build_input_text(self.table, row, self.input_columns) for row in self.table.rows]
        if not any(inputs):
            column_names = format_list([f"“{name}”" for name in self.input_names])
            raise InvalidInputError(
                f"There is nothing to answer: every cell of {column_names} is empty. Choose another column.",
                code="input_columns_empty",
                column_names=column_names,
            )
        return inputs
