"""A GGUF file of random weights with the default model's architecture, quantized like Q4_K_M."""

from typing import NamedTuple

import gguf
import numpy as np
from gguf import GGMLQuantizationType, TokenType

TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n"
    "<think>\n\n</think>\n\n"
)
SPECIAL_TOKEN_TYPES = {
    "<|im_start|>": TokenType.CONTROL,
    "<|im_end|>": TokenType.CONTROL,
    "<think>": TokenType.USER_DEFINED,
    "</think>": TokenType.USER_DEFINED,
}
BYTE_LEVEL_TOKENS = [*gguf.vocab.bytes_to_unicode().values(), "ab"]
"""One token per byte, and the result of the only merge rule."""

_REQUIRE_THINKING_DISABLED = "{% if enable_thinking is not false %}{{ raise_exception('thinking is on') }}{% endif %}"
_HEAD_SIZE = 128
_F32 = GGMLQuantizationType.F32
_Q4_K = GGMLQuantizationType.Q4_K
_Q6_K = GGMLQuantizationType.Q6_K


class ModelShape(NamedTuple):
    layer_count: int
    embedding_size: int
    feed_forward_size: int
    kv_head_count: int
    vocab_size: int


TINY = ModelShape(1, 256, 256, 1, 264)
EIGHT_BILLION = ModelShape(36, 4096, 12_288, 8, 151_936)


def add_tokenizer(writer, tokens, special_token_types, template):
    """Add a byte-level BPE tokenizer and its chat template. `tokens` must include `BYTE_LEVEL_TOKENS`."""
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen2")
    writer.add_token_list(tokens)
    writer.add_token_types([special_token_types.get(token, TokenType.NORMAL) for token in tokens])
    writer.add_token_merges(["a b"])
    writer.add_eos_token_id(tokens.index("<|im_end|>"))
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)


def write_random_qwen3(path, shape=TINY, template=_REQUIRE_THINKING_DISABLED + TEMPLATE):
    """Write the file one tensor at a time, so that a large `shape` needs little memory."""
    writer = gguf.GGUFWriter(path, "qwen3")
    writer.add_context_length(40_960)
    writer.add_embedding_length(shape.embedding_size)
    writer.add_feed_forward_length(shape.feed_forward_size)
    writer.add_block_count(shape.layer_count)
    writer.add_head_count(shape.embedding_size // _HEAD_SIZE)
    writer.add_head_count_kv(shape.kv_head_count)
    writer.add_layer_norm_rms_eps(1e-6)
    tokens = [*BYTE_LEVEL_TOKENS, *SPECIAL_TOKEN_TYPES]
    tokens += [f"w{token_id}" for token_id in range(len(tokens), shape.vocab_size)]
    add_tokenizer(writer, tokens, SPECIAL_TOKEN_TYPES, template)

    for name, dimensions, quantization in _iterate_tensors(shape):
        block_length, block_bytes = gguf.GGML_QUANT_SIZES[quantization]
        byte_count = np.prod(dimensions) // block_length * block_bytes
        writer.add_tensor_info(f"{name}.weight", dimensions, np.float32, byte_count, quantization)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    rng = np.random.default_rng(0)
    for _, dimensions, quantization in _iterate_tensors(shape):
        writer.write_tensor_data(_generate_weights(dimensions, quantization, rng))
    writer.close()


def _iterate_tensors(shape):
    """Yield the name, the dimensions and the quantization type of each tensor."""
    width = shape.embedding_size
    kv_size = shape.kv_head_count * _HEAD_SIZE
    yield "token_embd", (shape.vocab_size, width), _Q4_K
    yield "output", (shape.vocab_size, width), _Q6_K
    yield "output_norm", (width,), _F32
    for layer in range(shape.layer_count):
        alternating_type = _Q6_K if layer % 2 else _Q4_K
        for names, dimensions, quantization in (
            (["attn_q", "attn_output"], (width, width), _Q4_K),
            (["attn_k"], (kv_size, width), _Q4_K),
            (["attn_v"], (kv_size, width), alternating_type),
            (["ffn_gate", "ffn_up"], (shape.feed_forward_size, width), _Q4_K),
            (["ffn_down"], (width, shape.feed_forward_size), alternating_type),
            (["attn_norm", "ffn_norm"], (width,), _F32),
            (["attn_q_norm", "attn_k_norm"], (_HEAD_SIZE,), _F32),
        ):
            for name in names:
                yield f"blk.{layer}.{name}", dimensions, quantization


def _generate_weights(dimensions, quantization, rng):
    if quantization == _F32:
        return np.ones(dimensions, np.float32)
    row_count, row_bytes = gguf.quant_shape_to_byte_shape(dimensions, quantization)
    content = np.frombuffer(bytearray(rng.bytes(row_count * row_bytes)), np.uint8)
    _, block_bytes = gguf.GGML_QUANT_SIZES[quantization]
    blocks = content.reshape(-1, block_bytes)
    # Each block has float16 scales, which random bytes would sometimes make infinite.
    if quantization == _Q4_K:
        blocks[:, :4] = np.array([1e-4, 7.5e-4], np.float16).view(np.uint8)
    else:
        blocks[:, -2:] = np.array([2e-5], np.float16).view(np.uint8)
    return content.reshape(row_count, row_bytes)
