import subprocess
import sys

import pytest
from matplotlib.figure import Figure

from tunewell.reports.charts import build_frontier_chart, build_monitor_chart
from tunewell.reports.html_report import render_html_report
from tunewell.reports.label_layout import add_point_label, lay_out_labels
from tunewell.reports.rendering import DARK_CHART_THEME, LIGHT_CHART_THEME
from tunewell.reports.round_charts import build_latency_chart, build_rounds_chart


def draw_chart(chart):
    axes = Figure().add_subplot()
    chart.draw(axes, LIGHT_CHART_THEME)
    return axes


@pytest.fixture
def rounds(workspace, tuned_workflow):
    return workspace.tuning_service.round_repository.list_rounds(tuned_workflow)


def test_chart_without_data_is_omitted():
    assert build_monitor_chart([], 0.8) is None
    assert build_frontier_chart([], []) is None


def test_monitor_chart_plots_the_moving_average_and_the_floor():
    average_line, floor_line = draw_chart(build_monitor_chart([0] * 10 + [1] * 50, 0.8)).lines
    averages = average_line.get_ydata()
    assert [averages[9], averages[19], averages[59]] == [0, 0.5, 1]
    assert set(floor_line.get_ydata()) == {0.8}


def test_image_uses_the_requested_format_and_theme():
    image = build_monitor_chart([1, 0], None).render_image(DARK_CHART_THEME, image_format="svg").decode()
    assert "<svg" in image
    assert DARK_CHART_THEME.background in image


def test_rounds_chart_has_two_bars_for_each_round_and_one_legend_entry_for_each_side(rounds):
    axes = draw_chart(build_rounds_chart([rounds[0], rounds[0]]))
    assert len([bar for bar in axes.patches if bar.get_width()]) == 4
    assert [text.get_text() for text in axes.figure.legends[0].get_texts()] == ["Starting version", "Best new version"]


def test_latency_chart_relates_its_train_scores_to_the_held_out_scores(rounds):
    chart = build_latency_chart(rounds[0])
    assert "the starting version got 0%, and the new one 100%" in chart.description
    assert "100% of 90" in [text.get_text() for text in draw_chart(chart).texts]


def test_point_label_avoids_a_line():
    figure = Figure()
    axes = figure.subplots()
    axes.plot([0.5, 0.51], [0.5, 1])
    axes.set(xlim=(0, 1), ylim=(0, 1))
    add_point_label(axes, "76%", 0.5, 0.5)
    lay_out_labels(figure, axes)
    assert axes.texts[0].xyann[1] < 0


def test_report_escapes_user_text_and_embeds_its_charts(tuned_workflow, rounds):
    page = render_html_report(tuned_workflow.copy_with(name="<b>Tickets"), [], rounds, [None], [], "Intact.")
    assert "<h1>&lt;b&gt;Tickets</h1>" in page
    assert "<h3>Round 1, " in page
    assert "data:image/png;base64," in page


def test_importing_reports_loads_no_slow_library():
    # numpy is not checked, because sqlite_utils imports it.
    source = (
        "import sys, tunewell.reports.charts, tunewell.reports.html_report\n"
        "print(sorted({'jinja2', 'matplotlib', 'scipy'} & set(sys.modules)))"
    )
    result = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "[]"
