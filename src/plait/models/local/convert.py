"""Converts a Llama-architecture model from safetensors to GGUF, one tensor at a time."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import gguf
import numpy as np
from gguf import GGMLQuantizationType
from numpy.typing import NDArray

from plait.models.local.hub import Repository
from plait.models.local.names import Weights
from plait.models.messages import Json
from plait.models.model import ModelError
from plait.support.progress import OnProgress, unreported

_FILE_TYPES = {"Q8_0": gguf.LlamaFileType.MOSTLY_Q8_0, "F16": gguf.LlamaFileType.MOSTLY_F16}
_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
# llama.cpp knows each way of splitting text by a name. A wrong one gives poor answers, no error.
_PRE_TOKENIZERS = {("Digits", "ByteLevel"): "smollm", ("ByteLevel",): "gpt-2"}


class _Tensor(NamedTuple):
    name: str
    stored: NDArray[Any]

    def values(self) -> NDArray[np.float32]:
        if self.stored.dtype == np.uint16:  # A bfloat16 is the upper half of a float32.
            return (self.stored.astype(np.uint32) << 16).view(np.float32)
        return self.stored.astype(np.float32)


def download_and_convert(
    repository: Repository, weights: Weights, source: Path, target: Path, on_progress: OnProgress
) -> None:
    """Write `target`. What cannot be converted is refused before its weights are downloaded."""
    shards = [file for file in repository.files if Path(file).match("model*.safetensors")]
    if not shards or not {"config.json", "tokenizer.json"} <= set(repository.files):
        raise _refusal(weights, "it has no safetensors weights with a tokenizer.json")
    if weights.quant not in _FILE_TYPES:
        raise _refusal(weights, f"it converts only to {' or '.join(_FILE_TYPES)}")
    descriptions = [file for file in _DESCRIPTIONS if file in repository.files]
    repository.download(descriptions, source, unreported)
    config = json.loads((source / "config.json").read_bytes())

    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(weights.repo)
    writer.add_file_type(_FILE_TYPES[weights.quant])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    _add_shape(writer, config, weights)
    _add_tokenizer(writer, source, config["vocab_size"], weights)
    paths = repository.download(shards, source, on_progress)
    tensors = [tensor for path in paths for tensor in _read_tensors(path)]
    target.parent.mkdir(exist_ok=True)
    _write(writer, tensors, config, weights, on_progress)


def _refusal(weights: Weights, reason: str) -> ModelError:
    return ModelError(
        f"{weights.repo} has no GGUF file, and Plait cannot make one: {reason}. "
        "Name a repository that has GGUF files; such names often end in -GGUF.",
        "invalid",
    )


def _add_shape(writer: gguf.GGUFWriter, config: Json, weights: Weights) -> None:
    rope = config.get("rope_parameters") or config
    scaled = config.get("rope_scaling") or rope.get("rope_type", "default") != "default"
    if config.get("model_type") != "llama" or scaled:
        raise _refusal(weights, "it converts only the plain Llama architecture")
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads") or heads)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(rope.get("rope_theta", 10000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path, size: int, weights: Weights) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = tuple(step.get("type") for step in splitter.get("pretokenizers", [splitter]))
    if tokenizer["model"].get("type") != "BPE" or steps not in _PRE_TOKENIZERS:
        raise _refusal(weights, "it does not know this tokenizer")
    tokens = [f"[PAD{index}]" for index in range(size)]
    kinds = [gguf.TokenType.UNUSED] * size
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index], kinds[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[steps])
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    gguf.SpecialVocab(source, load_merges=True, n_vocab=size).add_to_gguf(writer, quiet=True)


def _read_tensors(path: Path) -> list[_Tensor]:
    """A safetensors file is the length of a JSON header, the header, and then the data."""
    content = np.memmap(path, np.uint8, "r")
    data_start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header = json.loads(content[8:data_start].tobytes())
    return [
        _Tensor(
            name,
            content[data_start:][slice(*about["data_offsets"])]
            .view(_STORED_AS[about["dtype"]])
            .reshape(about["shape"]),
        )
        for name, about in header.items()
        if name.endswith((".weight", ".bias"))
    ]


def _write(
    writer: gguf.GGUFWriter,
    tensors: list[_Tensor],
    config: Json,
    weights: Weights,
    on_progress: OnProgress,
) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    quantised = GGMLQuantizationType[weights.quant]
    kinds = [
        quantised if tensor.stored.ndim > 1 else GGMLQuantizationType.F32 for tensor in tensors
    ]
    for tensor, kind in zip(tensors, kinds, strict=True):
        name = names.get_name(tensor.name, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise _refusal(weights, f"it does not know the tensor {tensor.name}")
        shape = gguf.quant_shape_to_byte_shape(tensor.stored.shape, kind)
        writer.add_tensor_info(name, shape, np.dtype(np.uint8), int(np.prod(shape)), kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    done, total = 0, sum(tensor.stored.nbytes for tensor in tensors)
    for tensor, kind in zip(tensors, kinds, strict=True):
        writer.write_tensor_data(gguf.quantize(_in_rotary_order(tensor, config), kind))
        done += tensor.stored.nbytes
        on_progress(f"Converting {weights.repo}", done, total)
    writer.close()


def _in_rotary_order(tensor: _Tensor, config: Json) -> NDArray[np.float32]:
    """Transformers pairs a head's rows half with half; llama.cpp pairs neighbours."""
    values, heads = tensor.values(), config["num_attention_heads"]
    if ".k_proj." in tensor.name:
        heads = config.get("num_key_value_heads") or heads
    elif ".q_proj." not in tensor.name:
        return values
    return values.reshape(heads, 2, -1, *values.shape[1:]).swapaxes(1, 2).reshape(values.shape)
