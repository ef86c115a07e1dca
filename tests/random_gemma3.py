"""A GGUF file of random weights with sliding-window attention."""

import gguf
import numpy as np

from tests.random_qwen3 import BYTE_LEVEL_TOKENS, SPECIAL_TOKEN_TYPES, TEMPLATE, add_tokenizer

_EMBEDDING_SIZE = 64
_HEAD_COUNT = 2
_LAYER_COUNT = 2
_TOKEN_TYPES = SPECIAL_TOKEN_TYPES | {"[THINK]": gguf.TokenType.CONTROL}
_TOKENS = [*BYTE_LEVEL_TOKENS, *_TOKEN_TYPES]


def write_random_gemma3(path, window_size, template=TEMPLATE, top_tokens=()):
    """Write the file and return `path`. `top_tokens`, in their order, outrank every other token at every position."""
    writer = gguf.GGUFWriter(path, "gemma3")
    writer.add_context_length(2048)
    writer.add_embedding_length(_EMBEDDING_SIZE)
    writer.add_feed_forward_length(_EMBEDDING_SIZE)
    writer.add_block_count(_LAYER_COUNT)
    writer.add_head_count(_HEAD_COUNT)
    writer.add_head_count_kv(_HEAD_COUNT)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_sliding_window(window_size)
    add_tokenizer(writer, _TOKENS, _TOKEN_TYPES, template)
    for name, tensor in _generate_tensors(top_tokens).items():
        writer.add_tensor(f"{name}.weight", tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _generate_tensors(top_tokens):
    rng = np.random.default_rng(0)

    def sample_matrix(row_count):
        return rng.normal(0, _EMBEDDING_SIZE**-0.5, (row_count, _EMBEDDING_SIZE)).astype(np.float32)

    tensors = {"token_embd": sample_matrix(len(_TOKENS)), "output": sample_matrix(len(_TOKENS))}
    if top_tokens:
        # Dimension 0 of the hidden state is then always large and positive, and acts as a bias.
        tensors["token_embd"][:, 0] = 100
        for rank, token in enumerate(top_tokens):
            tensors["output"][_TOKENS.index(token), 0] = 20 - rank
    tensors["output_norm"] = np.ones(_EMBEDDING_SIZE, np.float32)
    for layer in range(_LAYER_COUNT):
        for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
            tensors[f"blk.{layer}.{name}"] = sample_matrix(_EMBEDDING_SIZE)
        for name in ("attn_norm", "post_attention_norm", "ffn_norm", "post_ffw_norm"):
            tensors[f"blk.{layer}.{name}"] = np.ones(_EMBEDDING_SIZE, np.float32)
        for name in ("attn_q_norm", "attn_k_norm"):
            tensors[f"blk.{layer}.{name}"] = np.ones(_EMBEDDING_SIZE // _HEAD_COUNT, np.float32)
    return tensors
