"""The simple peer of `fields`: logistic regression on each token's words and shapes. It needs only scikit-learn."""

import itertools
import json
import re
import sys
import time

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

TOKEN_PATTERN = re.compile(r"\w+|[^\w\s]")


def extract_features(text):
    words = ["", "", *TOKEN_PATTERN.findall(text), "", ""]
    shapes = [re.sub(r"\d", "0", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", word))) for word in words]
    return [
        {f"word{offset}": words[index + offset].lower() for offset in range(-2, 3)}
        | {f"shape{offset}": shapes[index + offset] for offset in range(-2, 3)}
        | {"suffix": words[index][-3:].lower()}
        for index in range(2, len(words) - 2)
    ]


def list_token_labels(row, field_name):
    """Return whether each token is in an occurrence of the field's value."""
    words, value_words = TOKEN_PATTERN.findall(row["input"]), TOKEN_PATTERN.findall(row[field_name])
    labels = [False] * len(words)
    for start in range(len(words)):
        if words[start : start + len(value_words)] == value_words:
            labels[start : start + len(value_words)] = [True] * len(value_words)
    return labels


def select_value(text, probabilities):
    """Return the run of positive tokens with the highest total probability."""
    pairs = zip(TOKEN_PATTERN.finditer(text), probabilities, strict=True)
    runs = [list(run) for is_positive, run in itertools.groupby(pairs, lambda pair: pair[1] > 0.5) if is_positive]
    run = max(runs, key=lambda run: sum(probability for _, probability in run), default=None)
    return text[run[0][0].start() : run[-1][0].end()] if run else ""


def main():
    request = json.load(sys.stdin)
    train_rows, texts = request["train_rows"], request["test_inputs"]
    start_time = time.perf_counter()
    train_features = [token for row in train_rows for token in extract_features(row["input"])]
    test_features = [token for text in texts for token in extract_features(text)]
    records = [{} for _ in texts]
    for field_name in (name for name in train_rows[0] if name != "input"):
        labels = [label for row in train_rows for label in list_token_labels(row, field_name)]
        model = make_pipeline(DictVectorizer(), LogisticRegression(C=10, max_iter=200)).fit(train_features, labels)
        probabilities = iter(model.predict_proba(test_features)[:, 1])
        for record, text in zip(records, texts, strict=True):
            record[field_name] = select_value(text, itertools.islice(probabilities, len(TOKEN_PATTERN.findall(text))))
    print(json.dumps({"records": records, "total_seconds": round(time.perf_counter() - start_time, 1)}))


if __name__ == "__main__":
    main()
