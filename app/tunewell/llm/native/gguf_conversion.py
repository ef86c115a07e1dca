"""Converting a Hugging Face directory of safetensors weights to a GGUF file: chat models and encoders."""

import base64
import ctypes
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import numpy as np
from numpy.typing import NDArray

from tunewell.core.errors import ModelError
from tunewell.llm.native.llama_model import pop_logged_error
from tunewell.llm.token_classifier_head import HEAD_METADATA_KEY, TokenClassifierHead
from tunewell.llm.worker.thread_allocation import count_physical_cores

type _JsonObject = dict[str, Any]

_BFLOAT16_BITS = np.uint16
"""NumPy has no bfloat16, so such tensors are handled as their raw bits."""
_SAFETENSORS_DTYPES = {"BF16": _BFLOAT16_BITS, "F16": np.float16, "F32": np.float32}
_SAFETENSORS_LENGTH_BYTES = 8
"""A safetensors file starts with the length of its JSON header, in this many bytes."""
_UNUSED_TOKEN_SCORE = -1e4
_WORD_PIECE_SPECIAL_TOKENS = ("[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]")
_LOWERCASE_KEY = "tokenizer.ggml.normalizer.lowercase"
_DISTILBERT_LAYER_NORM_EPSILON = 1e-12


def convert_to_gguf(source_directory: Path, target_path: Path, file_type: str) -> None:
    """Write the model in `source_directory` to `target_path`, quantized as `file_type`, such as "Q8_0".

    An unquantized intermediate file is left in `source_directory`.
    """
    config = _read_json(source_directory / "config.json")
    if config["model_type"] == "model2vec":
        _convert_static_encoder(source_directory, target_path)
        return
    if config["model_type"] == "distilbert":
        config = _convert_distilbert_config(config)
    architecture, add_architecture_metadata = {
        "llama": (gguf.MODEL_ARCH.LLAMA, _add_llama_metadata),
        "bert": (gguf.MODEL_ARCH.BERT, _add_bert_metadata),
    }[config["model_type"]]
    unquantized_path = source_directory / "unquantised.gguf"
    writer = gguf.GGUFWriter(unquantized_path, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    add_architecture_metadata(writer, config, source_directory)
    _add_tensors(writer, architecture, config, source_directory / "model.safetensors")
    _write_file(writer)
    _quantize_file(unquantized_path, target_path, file_type)


def _convert_static_encoder(source_directory: Path, target_path: Path) -> None:
    """Write a BERT vocabulary and one float32 tensor of token vectors, for `StaticEmbeddingEngine`."""
    tokenizer = _read_json(source_directory / "tokenizer.json")
    token_vectors = dict(_map_tensors(source_directory / "model.safetensors"))["embeddings"].astype(np.float32)
    # Model2Vec ignores unknown tokens.
    token_vectors[tokenizer["model"]["vocab"][tokenizer["model"]["unk_token"]]] = 0
    writer = gguf.GGUFWriter(target_path, gguf.MODEL_ARCH_NAMES[gguf.MODEL_ARCH.BERT])
    writer.add_embedding_length(token_vectors.shape[1])
    _add_encoder_tokenizer(writer, tokenizer, len(token_vectors))
    writer.add_tensor("token_embd.weight", np.asarray(token_vectors))
    _write_file(writer)


def _convert_distilbert_config(config: _JsonObject) -> _JsonObject:
    """Return the equivalent BERT config. DistilBERT is BERT without token type embeddings."""
    return config | {
        "model_type": "bert",
        "hidden_size": config["dim"],
        "intermediate_size": config["hidden_dim"],
        "num_hidden_layers": config["n_layers"],
        "num_attention_heads": config["n_heads"],
        "layer_norm_eps": _DISTILBERT_LAYER_NORM_EPSILON,
        "type_vocab_size": 1,
    }


def _write_file(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _quantize_file(source_path: Path, target_path: Path, file_type: str) -> None:
    params = llama_cpp.llama_model_quantize_default_params()
    params.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{file_type}")
    params.nthread = count_physical_cores()
    status = llama_cpp.llama_model_quantize(os.fsencode(source_path), os.fsencode(target_path), ctypes.pointer(params))
    if status:
        raise ModelError(
            f"The model could not be prepared ({pop_logged_error()}). Is the disk full?", code="quantization_failed"
        )


def _read_json(path: Path) -> _JsonObject:
    return dict(json.loads(path.read_bytes()))


def _map_tensors(path: Path) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the name and a memory-mapped view of each floating-point tensor in a safetensors file."""
    content = np.memmap(path, mode="r")
    header_length = int.from_bytes(content[:_SAFETENSORS_LENGTH_BYTES].tobytes(), "little")
    data_offset = _SAFETENSORS_LENGTH_BYTES + header_length
    header = json.loads(content[_SAFETENSORS_LENGTH_BYTES:data_offset].tobytes())
    for name, entry in header.items():
        if dtype := _SAFETENSORS_DTYPES.get(entry.get("dtype")):
            start, stop = entry["data_offsets"]
            yield name, content[data_offset + start : data_offset + stop].view(dtype).reshape(entry["shape"])


def _add_tensors(writer: gguf.GGUFWriter, architecture: gguf.MODEL_ARCH, config: _JsonObject, path: Path) -> None:
    name_map = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    rotary_head_counts = {"q_proj": config["num_attention_heads"], "k_proj": config.get("num_key_value_heads")}
    for qualified_name, tensor in _map_tensors(path):
        # A model with a head nests its encoder under the name of the architecture.
        source_name = qualified_name.removeprefix("bert.").removeprefix("distilbert.")
        gguf_name = name_map.get_name(source_name, try_suffixes=(".weight", ".bias"))
        if gguf_name is None or source_name.startswith(("pooler.", "classifier.")):
            continue
        layer_name = source_name.split(".")[-2]
        if head_count := rotary_head_counts.get(layer_name):
            # Hugging Face stores each head's rotary pairs in two halves, and llama.cpp interleaves them.
            tensor = tensor.reshape(head_count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        if tensor.dtype == _BFLOAT16_BITS and tensor.ndim == 1:
            # A bfloat16 is the upper half of a float32.
            tensor = (tensor.astype(np.uint32) << 16).view(np.float32)
        raw_dtype = gguf.GGMLQuantizationType.BF16 if tensor.dtype == _BFLOAT16_BITS else None
        writer.add_tensor(gguf_name, tensor, raw_dtype=raw_dtype)


def _add_llama_metadata(writer: gguf.GGUFWriter, config: _JsonObject, source_directory: Path) -> None:
    tokenizer = _read_json(source_directory / "tokenizer.json")
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    _add_vocabulary(writer, tokenizer, is_word_piece=False)
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read_json(source_directory / "tokenizer_config.json")["chat_template"])


def _add_bert_metadata(writer: gguf.GGUFWriter, config: _JsonObject, source_directory: Path) -> None:
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    if any(name.endswith("ForTokenClassification") for name in config.get("architectures", ())):
        _add_token_classifier(writer, config, source_directory)
    else:
        _add_encoder_tokenizer(writer, _read_json(source_directory / "tokenizer.json"), config["vocab_size"])


def _add_token_classifier(writer: gguf.GGUFWriter, config: _JsonObject, source_directory: Path) -> None:
    """Add the vocabulary in `vocab.txt`, its case sensitivity, and the classification head."""
    tokens = (source_directory / "vocab.txt").read_text(encoding="utf-8").removesuffix("\n").split("\n")
    token_ids = {token: token_id for token_id, token in enumerate(tokens)}
    tokenizer = {
        "model": {"type": "WordPiece", "vocab": token_ids},
        "added_tokens": [{"content": token, "id": token_ids[token]} for token in _WORD_PIECE_SPECIAL_TOKENS],
    }
    _add_encoder_tokenizer(writer, tokenizer, config["vocab_size"])
    writer.add_bool(_LOWERCASE_KEY, _read_json(source_directory / "tokenizer_config.json")["do_lower_case"])
    tensors = dict(_map_tensors(source_directory / "model.safetensors"))
    head = TokenClassifierHead(
        tags=[config["id2label"][str(index)] for index in range(len(config["id2label"]))],
        weights=tensors["classifier.weight"].tolist(),
        biases=tensors["classifier.bias"].tolist(),
    )
    writer.add_string(HEAD_METADATA_KEY, head.model_dump_json())


def _add_encoder_tokenizer(writer: gguf.GGUFWriter, tokenizer: _JsonObject, vocab_size: int) -> None:
    if tokenizer["model"]["type"] == "Unigram":
        _add_unigram_vocabulary(writer, tokenizer, vocab_size)
        special_tokens = ("<s>", "</s>", "<unk>", "<pad>")
    else:
        writer.add_tokenizer_model("bert")
        _add_vocabulary(writer, tokenizer, is_word_piece=True)
        special_tokens = ("[CLS]", "[SEP]", "[UNK]", "[PAD]")
    token_ids = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    start_id, separator_id, unknown_id, padding_id = (token_ids[token] for token in special_tokens)
    writer.add_bos_token_id(start_id)
    writer.add_sep_token_id(separator_id)
    writer.add_unk_token_id(unknown_id)
    writer.add_pad_token_id(padding_id)


def _add_vocabulary(writer: gguf.GGUFWriter, tokenizer: _JsonObject, *, is_word_piece: bool) -> None:
    """Add a BPE or WordPiece vocabulary."""
    token_ids = tokenizer["model"]["vocab"]
    control_tokens = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(token_ids, key=token_ids.get)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control_tokens else gguf.TokenType.NORMAL for token in tokens]
    )
    if is_word_piece:
        tokens = [token if token in control_tokens else _convert_word_piece(token) for token in tokens]
    writer.add_token_list(tokens)


def _convert_word_piece(token: str) -> str:
    """Convert from WordPiece, which marks pieces that continue a word, to llama.cpp, which marks word starts."""
    if token.startswith("##"):
        return token.removeprefix("##")
    return "▁" + token


def _add_unigram_vocabulary(writer: gguf.GGUFWriter, tokenizer: _JsonObject, vocab_size: int) -> None:
    """Add a SentencePiece vocabulary, padded to `vocab_size`, the row count of the embedding matrix."""
    scored_tokens = tokenizer["model"]["vocab"]
    padding = [(f"<unused{token_id}>", _UNUSED_TOKEN_SCORE) for token_id in range(len(scored_tokens), vocab_size)]
    token_types = [gguf.TokenType.NORMAL] * len(scored_tokens) + [gguf.TokenType.UNUSED] * len(padding)
    for added_token in tokenizer["added_tokens"]:
        token_types[added_token["id"]] = gguf.TokenType.CONTROL
    padded_tokens = scored_tokens + padding
    writer.add_tokenizer_model("t5")
    writer.add_token_list([token for token, _ in padded_tokens])
    writer.add_token_scores([score for _, score in padded_tokens])
    writer.add_token_types(token_types)
    writer.add_add_space_prefix(True)
    writer.add_remove_extra_whitespaces(True)
    normalizers = tokenizer["normalizer"].get("normalizers", [tokenizer["normalizer"]])
    (character_map,) = (item["precompiled_charsmap"] for item in normalizers if item["type"] == "Precompiled")
    writer.add_precompiled_charsmap(base64.b64decode(character_map))
