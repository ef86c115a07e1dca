"""The action that summarizes the columns of a table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal

from tunewell.core.formatting import format_count, truncate_text
from tunewell.formats.tables.column_inference import find_column
from tunewell.formats.tables.reader import read_table
from tunewell.goals.actions.base import Action, ActionContext, Preview, Result, given
from tunewell.parsing.numbers import format_number, infer_decimal_mark, parse_number

_TABLE_METRICS = ("rows", "empty_share")
_NUMERIC_COLUMN_METRICS = ("sum", "mean", "min", "max")
_MEAN_DECIMAL_DIGITS = 6
_MAX_LISTED_VALUES = 12
_MAX_VALUE_CHARACTERS = 40


class AnalyzeTable(Action):
    """Summarizes each column, or only `column`. The statistics of a numeric `column` are also metrics."""

    name = "analyse_table"
    title = "Analyse a table"
    operation = "retrieve"
    metrics = _TABLE_METRICS + _NUMERIC_COLUMN_METRICS
    path: str = given("Sheet", "sheet")
    column: str = given("Only this column", default="")

    @classmethod
    def get_reportable_metrics(cls, params: Mapping[str, object]) -> tuple[str, ...] | None:
        return super().get_reportable_metrics(params) if params.get("column") else _TABLE_METRICS

    def preview(self, context: ActionContext) -> Preview:
        return Preview(summary=f"Analyse {context.path(self.path)}.")

    def perform(self, context: ActionContext) -> Result:
        table = read_table(context.path(self.path))
        rows = table.get_data_rows()
        column_indices = [find_column(table, self.column)] if self.column else range(len(table.columns))
        lines = [f"{format_count(len(rows), 'row')}."]
        metrics = {"rows": float(len(rows))}
        empty_count = 0
        for column_index in column_indices:
            context.job.raise_if_cancelled()
            stripped_cells = (row[column_index].strip() for row in rows)
            cells = [cell for cell in stripped_cells if cell]
            empty_count += len(rows) - len(cells)
            statistics = _compute_statistics(cells)
            lines.append(_format_column_summary(table.columns[column_index], cells, statistics))
            if self.column:
                metrics |= {name: float(value) for name, value in statistics.items()}
        metrics["empty_share"] = empty_count / len(rows) / len(column_indices)
        return Result(text="\n".join(lines), metrics=metrics)


def _compute_statistics(cells: Sequence[str]) -> dict[str, Decimal]:
    """Return the sum, mean, minimum and maximum of `cells`, or nothing unless every cell is a number."""
    decimal_mark = infer_decimal_mark(cells)
    values = []
    for cell in cells:
        value = parse_number(cell, decimal_mark)
        if value is None:
            return {}
        values.append(value)
    if not values:
        return {}
    total = sum(values[1:], start=values[0])
    mean = round(total / len(values), _MEAN_DECIMAL_DIGITS)
    return {"sum": total, "mean": mean, "min": min(values), "max": max(values)}


def _format_column_summary(column_name: str, cells: Sequence[str], statistics: Mapping[str, Decimal]) -> str:
    value_counts = Counter(cells)
    summary = f"{column_name}: {len(cells):,} filled, {len(value_counts):,} different"
    if statistics:
        summary += "; " + ", ".join(f"{name} {format_number(value)}" for name, value in statistics.items())
    elif len(value_counts) < len(cells):
        frequent_values = [
            f"{truncate_text(value, _MAX_VALUE_CHARACTERS)} ({count:,})"
            for value, count in value_counts.most_common(_MAX_LISTED_VALUES)
        ]
        summary += "; commonest: " + ", ".join(frequent_values)
    return f"{summary}."
