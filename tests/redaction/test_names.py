"""`NameDetector` in llama.cpp, on a tiny DistilBERT whose head reads each word's own embedding."""

import json

import numpy as np

from tunewell.application.workspace import Workspace
from tunewell.llm.catalog import list_recognizer_names
from tunewell.llm.native.gguf_conversion import convert_to_gguf
from tunewell.redaction.detection import Category
from tunewell.redaction.names import NameDetector

DIMENSION = 32
TAGS = ["O", "B-PER", "B-LOC"]
TAG_INDICES = {"Ada": 1, "Smith": 1, "Bath": 2}
TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "bath", *TAG_INDICES, *(f"x{index}" for index in range(120))]


def build_tensors():
    """The layer has zero weights, so it passes the normalized embeddings through."""
    axes = np.eye(DIMENSION)
    tensors = {
        "embeddings.word_embeddings.weight": axes[[TAG_INDICES.get(token, 0) for token in TOKENS]],
        "embeddings.position_embeddings.weight": np.zeros((512, DIMENSION)),
    }
    layer = "transformer.layer.0"
    for name in ("embeddings.LayerNorm", f"{layer}.sa_layer_norm", f"{layer}.output_layer_norm"):
        tensors |= {f"{name}.weight": np.ones(DIMENSION), f"{name}.bias": np.zeros(DIMENSION)}
    for name in ("ffn.lin1", "ffn.lin2", *(f"attention.{part}_lin" for part in ("q", "k", "v", "out"))):
        tensors |= {f"{layer}.{name}.weight": 0 * axes, f"{layer}.{name}.bias": np.zeros(DIMENSION)}
    head = {"classifier.weight": 2 * axes[: len(TAGS)], "classifier.bias": np.zeros(len(TAGS))}
    return {f"distilbert.{name}": tensor for name, tensor in tensors.items()} | head


def write_recognizer(directory):
    header, content = {}, b""
    for name, tensor in build_tensors().items():
        data = tensor.astype(np.float32).tobytes()
        header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": [len(content), len(content) + len(data)]}
        content += data
    encoded_header = json.dumps(header).encode()
    (directory / "model.safetensors").write_bytes(len(encoded_header).to_bytes(8, "little") + encoded_header + content)
    config = {
        "model_type": "distilbert",
        "architectures": ["DistilBertForTokenClassification"],
        "id2label": dict(enumerate(TAGS)),
        "vocab_size": len(TOKENS),
        "max_position_embeddings": 512,
    }
    config |= {"dim": DIMENSION, "hidden_dim": DIMENSION, "n_layers": 1, "n_heads": 1}
    (directory / "config.json").write_text(json.dumps(config))
    (directory / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False}))
    (directory / "vocab.txt").write_text("\n".join(TOKENS) + "\n")


def test_converted_recognizer_keeps_case_joins_words_and_reads_long_texts(tmp_path, job):
    write_recognizer(tmp_path)
    (tmp_path / "models").mkdir()
    for name in list_recognizer_names():
        convert_to_gguf(tmp_path, tmp_path / "models" / f"{name}.gguf", "F16")
    texts = ["Ada Smith-Jones had a bath in Bath", "bath " * 600 + "Ada"]
    with Workspace() as workspace:
        detection_lists = NameDetector(workspace.model_manager, job).detect_names(texts, job)
    assert [[detection[:3] for detection in detections] for detections in detection_lists] == [
        [(0, 15, Category.PERSON), (30, 34, Category.LOCATION)],
        [(3000, 3003, Category.PERSON)],
    ]
