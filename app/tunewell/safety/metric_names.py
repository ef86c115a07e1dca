"""The display names of the metrics that goal steps report, and the formatting of their values."""

from tunewell.core.text import normalize_text

_METRIC_TITLES = {
    "accuracy": "the share of right answers",
    "f1": "the average score per label (F1)",
    "rows": "the number of rows",
    "needs_review_share": "the share of rows that need review",
    "empty_share": "the share of empty cells",
    "sum": "the column's total",
    "mean": "the column's average",
    "min": "the column's lowest number",
    "max": "the column's highest number",
    "characters": "the file's length in characters",
    "documents": "the number of documents",
    "value": "the number that the code gives",
    "status": "the web reply's status code",
}
_FRACTION_METRICS = frozenset({"accuracy", "f1", "needs_review_share", "empty_share"})


def get_metric_title(name: str) -> str:
    """Return a noun phrase for the metric `name`. An extension's metric is quoted as it is."""
    return _METRIC_TITLES.get(normalize_text(name), f"the figure “{name}”")


def is_fraction_metric(name: str) -> bool:
    """Return whether the values of `name` are between 0 and 1, and are displayed as percentages."""
    return normalize_text(name) in _FRACTION_METRICS


def format_metric_value(name: str, value: float) -> str:
    if is_fraction_metric(name):
        return f"{100 * value:.4g}%"
    return f"{value:,.4g}" if abs(value) < 1 else f"{round(value, 3):,.15g}"


def format_metric(name: str, value: float) -> str:
    """Return a clause such as "The number of rows is 1,200"."""
    title = get_metric_title(name)
    return f"{title[0].upper()}{title[1:]} is {format_metric_value(name, value)}"
