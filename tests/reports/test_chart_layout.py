from itertools import combinations

import pytest

from tunewell.reports.label_layout import list_visible_texts
from tunewell.reports.rendering import LIGHT_CHART_THEME
from tunewell.reports.round_charts import build_groups_chart, build_latency_chart, build_rounds_chart

LABELS = [
    "Refund requested for a damaged item that was delivered to the wrong address by the courier (domestic)",
    "Refund requested for a damaged item that was delivered to the wrong address by the courier (abroad)",
    "客户要求退款因为商品在运输过程中损坏并且送错了地址需要尽快处理",
    "طلب استرداد المبلغ بسبب تلف المنتج أثناء الشحن إلى العنوان الخطأ",
    "$x^2$ <b>costs</b> $5",
    "Two\nlines",
    "A",
    "W" * 500,
]
SIZES = [(330, 205), (730, 205)]


@pytest.fixture
def first_round(workspace, tuned_workflow):
    return workspace.tuning.list_rounds(tuned_workflow)[0]


def list_drawn_texts(chart, size):
    """Return the drawn texts, after asserting that they are inside the figure and that no two overlap."""
    with chart.open_figure(LIGHT_CHART_THEME, size, 1) as (figure, _):
        figure.canvas.draw()
        boxes = [(text.get_text(), text.get_window_extent()) for text in list_visible_texts(figure, figure.axes[0])]
        bounds = figure.bbox.padded(1)
    assert [text for text, box in boxes if bounds.count_contains(box.corners()) < 4] == []
    assert [(first[0], second[0]) for first, second in combinations(boxes, 2) if first[1].overlaps(second[1])] == []
    return [text for text, _ in boxes]


def test_labels_of_twenty_rounds_do_not_overlap(first_round):
    report = first_round.report
    tied_report = report.copy_with(baseline=report.candidate)
    variants = [
        {"report": tied_report, "outcome": "refuse"},
        {"report": None, "outcome": "refuse"},
        {"report": None, "outcome": None, "state": "interrupted", "candidate_results": ()},
        {},
    ]
    rounds = [first_round.copy_with(number=index + 1, **variants[index % 4]) for index in range(20)]
    for size in SIZES:
        assert "20\n✓" in list_drawn_texts(build_rounds_chart(rounds), size)
    assert "Round 4\nProven better" in list_drawn_texts(build_rounds_chart(rounds[:6]), SIZES[1])
    assert "Round 1\nNot proven" in list_drawn_texts(build_rounds_chart(rounds[:3]), SIZES[0])


def test_long_chinese_and_arabic_labels_are_elided_and_stay_distinct(first_round):
    groups = [first_round.group_scores[0].copy_with(name=label) for label in LABELS]
    chart = build_groups_chart(first_round.copy_with(group_scores=groups))
    for size in SIZES:
        texts = list_drawn_texts(chart, size)
        for prefix, count in {"Refund": 2, "客户": 1, "طلب": 1, "$x^2$": 1, "Two lines": 1, "WWW": 1}.items():
            assert len({text for text in texts if text.startswith(prefix)}) == count


def test_labels_of_coincident_candidates_do_not_overlap(first_round):
    results = [result.copy_with(rows=10, score_sum=9, seconds_per_row=0.5) for result in first_round.candidate_results]
    texts = list_drawn_texts(build_latency_chart(first_round.copy_with(candidate_results=results)), SIZES[0])
    assert texts.count("90% of 10") == 2
