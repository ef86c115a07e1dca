import pytest
from hypothesis import given
from hypothesis import strategies as st

from tunewell.core.formatting import truncate_text
from tunewell.storage.quotations import QuotationFinder

DELETED_TEXTS = [
    'Say "hello" to Ann Smith',
    "Refund",
    "subject: Hi\nbody: The parcel never came to Elm Road",
    "我的包裹到现在还没有送到家里",
]
WORDS = st.text("abßé", min_size=3, max_size=6)
SENTENCES = st.lists(WORDS, min_size=6).map(" ".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('7,"Say ""hello"" to Ann Smith",x', '7,"[deleted]",x'),
        ("Say hello to Ann Jones", "Say hello to Ann Jones"),
        ("“refund” and a refund policy", "“[deleted]” and a refund policy"),
        ("Hi,The parcel never came to Elm Road,2", "Hi,[deleted],2"),
        ("行：我的包裹到现在还没有送到家里。", "行：[deleted]。"),  # noqa: RUF001
    ],
)
def test_only_quotations_are_redacted(text, expected):
    assert QuotationFinder(DELETED_TEXTS).redact_text(text) == expected


@given(st.lists(SENTENCES, min_size=1, max_size=5))
def test_complete_and_truncated_quotations_are_redacted(texts):
    finder = QuotationFinder(texts)
    for text in texts:
        assert finder.redact_text(f"Row “{text}”") == "Row “[deleted]”"
        assert finder.redact_text(f"Row {truncate_text(text, 30)}").rstrip(" …") == "Row [deleted]"
