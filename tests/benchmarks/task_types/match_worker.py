"""The peers of `match.py`: the nearest entry by TF-IDF, with a threshold for no match that is tuned on train rows."""

import json
import re
import sys
import time

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer


def remove_punctuation(text):
    return re.sub(r"[^\w\s]", "", text.lower())


def measure_peer(request, columns):
    start_time = time.perf_counter()
    vectorizer = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, preprocessor=remove_punctuation
    )
    entries = vectorizer.fit_transform(" ".join(row[name] for name in columns) for row in request["catalog"])
    ids = np.array([row["id"] for row in request["catalog"]])

    def compute_accuracies(rows, thresholds):
        similarities = (vectorizer.transform(row["input"] for row in rows) @ entries.T).toarray()
        answers = np.where(similarities.max(axis=1) >= thresholds[:, None], ids[similarities.argmax(axis=1)], "")
        return (answers == np.array([row["expected"] for row in rows])).mean(axis=1)

    thresholds = np.linspace(0, 1, 101)
    best_thresholds = thresholds[[compute_accuracies(request["train"], thresholds).argmax()]]
    return {
        "method": f"TF-IDF of {' and '.join(columns)}",
        "correct": float(compute_accuracies(request["test"], best_thresholds)[0]),
        "seconds": time.perf_counter() - start_time,
    }


if __name__ == "__main__":
    request = json.load(sys.stdin)
    print(json.dumps([measure_peer(request, columns) for columns in (["name"], ["name", "description"])]))
