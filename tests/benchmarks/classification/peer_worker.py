"""Train and run one peer. It imports nothing of Tunewell, so that it can run in the peers' own environment.

It reads a JSON request from standard input, and writes a JSON result as the last line of standard output. Times
exclude imports, and include loading the model. Settings are chosen on the validation rows.
"""

import json
import sys
import tempfile
import time
import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression

_HEAD_PENALTIES = (1, 0.1, 0.01, 0.001)
_MAX_HEAD_ITERATIONS = 1000


def fit_best_head(encoder, request):
    """Return the best logistic regression, its validation accuracy, and the seconds to embed and to fit it alone."""
    start_time = time.perf_counter()
    train_embeddings = encoder.encode(request["train"]["inputs"])
    embedding_seconds = time.perf_counter() - start_time
    validation_embeddings = encoder.encode(request["validation"]["inputs"])
    results = []
    for alpha in _HEAD_PENALTIES:
        start_time = time.perf_counter()
        head = LogisticRegression(alpha=alpha, max_iter=_MAX_HEAD_ITERATIONS)
        head.fit(train_embeddings, request["train"]["labels"])
        seconds = embedding_seconds + time.perf_counter() - start_time
        results.append((head, head.score(validation_embeddings, request["validation"]["labels"]), seconds))
    return max(results, key=lambda result: result[1])


def evaluate_on_test(predict_labels, request):
    start_time = time.perf_counter()
    labels = predict_labels(request["test"]["inputs"])
    seconds = time.perf_counter() - start_time
    return {"accuracy": float(np.mean(np.array(labels) == request["test"]["labels"])), "predict_seconds": seconds}


def run_logistic_regression(request):
    from sentence_transformers import SentenceTransformer

    start_time = time.perf_counter()
    encoder = SentenceTransformer(request["model"], device="cpu")
    load_seconds = time.perf_counter() - start_time
    head, _, fit_seconds = fit_best_head(encoder, request)
    result = evaluate_on_test(lambda texts: head.predict(encoder.encode(texts)), request)
    return result | {"train_seconds": load_seconds + fit_seconds, "alpha": head.alpha}


def run_model2vec(request):
    from model2vec.train import StaticModelForClassification

    train = request["train"]
    # Its validation labels must all occur in the train set.
    pairs = zip(request["validation"]["inputs"], request["validation"]["labels"], strict=True)
    inputs, labels = zip(*(pair for pair in pairs if pair[1] in train["labels"]), strict=True)
    start_time = time.perf_counter()
    classifier = StaticModelForClassification.from_pretrained(request["model"])
    classifier.fit(train["inputs"], train["labels"], X_val=list(inputs), y_val=list(labels), device="cpu")
    train_seconds = time.perf_counter() - start_time
    return evaluate_on_test(classifier.predict, request) | {"train_seconds": train_seconds}


def run_setfit(request):
    """Train once, and keep the checkpoint that is best on the validation rows. Its time excludes the search."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments
    from transformers import TrainerCallback

    start_time = time.perf_counter()
    model = SetFitModel.from_pretrained(request["model"], device="cpu")
    body = model.model_body
    checkpoints = []
    search_seconds = 0.0

    def record_checkpoint(step):
        nonlocal search_seconds
        checkpoint_time = time.perf_counter()
        head, accuracy, fit_seconds = fit_best_head(body, request)
        state = {name: tensor.clone() for name, tensor in body.state_dict().items()}
        train_seconds = checkpoint_time - start_time - search_seconds + fit_seconds
        checkpoints.append({"step": step, "accuracy": accuracy, "seconds": train_seconds, "head": head, "state": state})
        search_seconds += time.perf_counter() - checkpoint_time

    class CheckpointCallback(TrainerCallback):
        def on_step_end(self, args, state, control, **kwargs):
            if state.global_step in request["checkpoints"]:
                record_checkpoint(state.global_step)
                body.train()

    record_checkpoint(0)
    train = request["train"]
    with tempfile.TemporaryDirectory() as output_directory:
        arguments = TrainingArguments(
            output_dir=output_directory,
            max_steps=max(request["checkpoints"]),
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        dataset = Dataset.from_dict({"text": train["inputs"], "label": train["labels"]})
        trainer = Trainer(model=model, args=arguments, train_dataset=dataset, callbacks=[CheckpointCallback()])
        trainer.train()
    # A tie goes to the longer training, which is nearer to SetFit's default.
    best = max(reversed(checkpoints), key=lambda checkpoint: checkpoint["accuracy"])
    body.load_state_dict(best["state"])
    model.model_head = best["head"]
    return evaluate_on_test(model.predict, request) | {
        "train_seconds": best["seconds"],
        "step": best["step"],
        "validation": {item["step"]: [item["accuracy"], round(item["seconds"], 1)] for item in checkpoints},
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    peers = {"logistic": run_logistic_regression, "model2vec": run_model2vec, "setfit": run_setfit}
    peer_request = json.load(sys.stdin)
    print("\n" + json.dumps(peers[peer_request["method"]](peer_request)))
