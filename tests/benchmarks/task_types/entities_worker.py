"""The simple peer of `entities`: scikit-learn's logistic regression on each word and its neighbors."""

import json
import re
import sys
from itertools import groupby

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline


def extract_features(row):
    words = ["", *(row["text"][start:end] for start, end in row["words"]), ""]
    shapes = [re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", re.sub(r"\d+", "0", word))) for word in words]
    for index in range(1, len(words) - 1):
        features = {"prefix": words[index][:3].lower(), "suffix": words[index][-3:].lower()}
        for offset in (-1, 0, 1):
            features |= {f"word{offset}": words[index + offset].lower(), f"shape{offset}": shapes[index + offset]}
        yield features


def list_tags(row):
    return [
        next((label for start, end, label in row["spans"] if start <= word_start < end), "")
        for word_start, _ in row["words"]
    ]


def predict_mentions(model, row):
    tags = model.predict(list(extract_features(row))).tolist()
    for label, group in groupby(zip(tags, row["words"], strict=True), key=lambda pair: pair[0]):
        offsets = [word for _, word in group]
        if label:
            yield label, row["text"][offsets[0][0] : offsets[-1][1]]


def main():
    request = json.load(sys.stdin)
    model = make_pipeline(DictVectorizer(), LogisticRegression(C=10, max_iter=300))
    model.fit(
        [features for row in request["train"] for features in extract_features(row)],
        [tag for row in request["train"] for tag in list_tags(row)],
    )
    print(json.dumps([list(predict_mentions(model, row)) for row in request["test"]]))


if __name__ == "__main__":
    main()
