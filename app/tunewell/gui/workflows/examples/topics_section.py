"""Topics of recent runs that fit no label, each offered as a new label with its rows."""

from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_label
from tunewell.gui.widgets.layouts import create_column, create_frame
from tunewell.gui.workflows.examples.group_browser import GroupBrowser
from tunewell.gui.workflows.examples.section import Section
from tunewell.gui.workflows.examples.state import ExamplesState


class TopicsSection(Section):
    def __init__(self, state: ExamplesState) -> None:
        super().__init__(state)
        self._browser = GroupBrowser(state, translate_text("Topic"))
        hint = translate_text(
            "These recent rows resemble each other, but none of your labels. Untick any that do not belong, "
            "and name the label. New sheets get it once you press the Learn button that then appears above."
        )
        layout = create_column(create_label(hint), self._browser)
        layout.setStretchFactor(self._browser, 1)
        self.set_content(create_frame(layout))
        state.topics_changed.connect(self._show_topics)
        self._show_topics()

    def _show_topics(self) -> None:
        topics = self.state.topics
        if self.state.topics_error:
            title = translate_text("New topics could not be looked for")
            self.show_placeholder(title, self.state.topics_error, icon="triangle-alert")
        elif topics is None:
            text = translate_text("This takes a few seconds.")
            self.show_placeholder(translate_text("Looking through recent sheets…"), text, icon="clock")
        elif not topics:
            text = translate_text("When several rows of recent sheets fit none of your labels, they are offered here.")
            self.show_placeholder(translate_text("No new topics"), text, icon="sparkles")
        else:
            self.show_content()
            self._browser.set_groups(topics, [topic.name for topic in topics])
