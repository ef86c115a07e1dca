"""One-versus-rest logistic regression, in the peers' own environment. It reads and writes JSON.

The penalty and the threshold are chosen on the validation rows.
"""

import json
import sys
import warnings

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer

_PENALTIES = (0.1, 0.01, 0.001)
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5)


def create_featurizer(encoder_name, train_inputs):
    if encoder_name is None:
        return TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True).fit(train_inputs).transform
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(encoder_name, device="cpu").encode


def run_logistic_regression(request):
    train, validation = request["train"], request["validation"]
    compute_features = create_featurizer(request["encoder"], train["inputs"])
    binarizer = MultiLabelBinarizer().fit(train["tags"])
    train_features, validation_features = compute_features(train["inputs"]), compute_features(validation["inputs"])
    results = []
    for alpha in _PENALTIES:
        head = OneVsRestClassifier(LogisticRegression(alpha=alpha))
        probabilities = head.fit(train_features, binarizer.transform(train["tags"])).predict_proba(validation_features)
        for threshold in _THRESHOLDS:
            score = f1_score(binarizer.transform(validation["tags"]), probabilities > threshold, average="micro")
            results.append((score, alpha, threshold, head))
    _, alpha, threshold, head = max(results, key=lambda result: result[0])
    predictions = binarizer.inverse_transform(head.predict_proba(compute_features(request["test_inputs"])) > threshold)
    return {"alpha": alpha, "threshold": threshold, "predictions": predictions}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("\n" + json.dumps(run_logistic_regression(json.load(sys.stdin))))
