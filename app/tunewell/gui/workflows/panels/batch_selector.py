"""A combo box of the batch runs of a workflow."""

from collections import Counter
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from tunewell.core.formatting import format_local_time, format_short_date
from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler
from tunewell.gui.widgets.inputs import ValueComboBox
from tunewell.serving.batch_run import BatchRun

_selections_by_context: WeakKeyDictionary[AppContext, dict[str, str]] = WeakKeyDictionary()
"""For each window, the id of the selected run by the id of its workflow's newest run."""


class BatchRunSelector(ValueComboBox):
    """The selectors of one workflow share their selection, which moves to the newest run whenever that changes."""

    def __init__(self, context: AppContext, on_select: Handler) -> None:
        super().__init__(translate_text("Sheet"))
        self.setSizeAdjustPolicy(ValueComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._runs_by_id: dict[str, BatchRun] = {}
        self._selections = _selections_by_context.setdefault(context, {})
        self.activated.connect(lambda: self.select_run(self.currentData()))
        self.activated.connect(lambda: on_select())

    @property
    def selected_run(self) -> BatchRun | None:
        return self._runs_by_id.get(self.currentData())

    def set_runs(self, runs: Iterable[BatchRun]) -> None:
        """Replace the options with `runs`, which are ordered newest first."""
        self._runs_by_id = {run.id: run for run in runs}
        titles = {run.id: _format_run_title(run, format_short_date(run.created)) for run in self._runs_by_id.values()}
        title_counts = Counter(titles.values())
        for run in self._runs_by_id.values():
            if title_counts[titles[run.id]] > 1:
                titles[run.id] = _format_run_title(run, format_local_time(run.created))
        self.set_options(list(titles.items()), self._selections.get(self._newest_run_id, self._newest_run_id))

    def select_run(self, run_id: str) -> None:
        self._selections[self._newest_run_id] = run_id
        self.select_value(run_id)

    @property
    def _newest_run_id(self) -> str:
        return next(iter(self._runs_by_id), "")


def _format_run_title(run: BatchRun, time_text: str) -> str:
    text = translate_text("{title} (trial), {time}") if run.purpose == "trial" else "{title}, {time}"
    return text.format(title=run.title, time=time_text)
