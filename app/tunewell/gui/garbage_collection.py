"""Garbage collection on the GUI thread only.

Qt crashes if a widget is destroyed on another thread, and Python's cyclic collector runs on whichever thread allocates.
"""

import gc

from PySide6.QtCore import QObject, QTimer

_COLLECTION_INTERVAL_MILLISECONDS = 1000


class GuiThreadCollector(QObject):
    """Replaces automatic garbage collection with a timer on the GUI thread, from construction until `shut_down`."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._timer = QTimer(self)
        self._timer.timeout.connect(_collect_due_generations)
        self._timer.start(_COLLECTION_INTERVAL_MILLISECONDS)

    def shut_down(self) -> None:
        self._timer.stop()
        gc.enable()


def _collect_due_generations() -> None:
    counts = gc.get_count()
    thresholds = gc.get_threshold()
    for generation in reversed(range(len(counts))):
        if counts[generation] > thresholds[generation]:
            gc.collect(generation)  # This includes the younger generations.
            return
