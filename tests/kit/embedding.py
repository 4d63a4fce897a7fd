"""A tiny real embedding model, served from a stand-in hub in place of the true one."""

import json
import os
from contextlib import contextmanager

import numpy as np
import pytest
from huggingface_hub import constants

from plait.search import meaning
from plait.search.encoder import COMMIT, REPOSITORY
from plait.search.vectors import WIDTH
from tests.kit.hub import Hub

SYNONYMS = [("dog", "puppy"), ("car", "automobile"), ("refund", "money")]
"""All that the model knows. Texts with none of these words are alike to it."""


@contextmanager
def stand_in_hub(monkeypatch, cache):
    """For this process and those that it starts. Empty its `repos` to withhold the model."""
    pytest.importorskip("onnxruntime")
    for name in [name for name in os.environ if name.startswith("HF_")]:
        monkeypatch.delenv(name)
    with Hub() as hub:
        hub.commit, hub.repos[REPOSITORY] = COMMIT, _files()
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(cache))
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache / "hub"))
        forget_model(monkeypatch)
        yield hub
        hub.shutdown()


def forget_model(monkeypatch):
    """As a new process would find things."""
    monkeypatch.setattr(meaning, "_model", meaning._Model())


def _files():
    words = ["[UNK]", *(word for group in SYNONYMS for word in group)]
    table = np.zeros((len(words), WIDTH), "<f4")
    table[0, -1] = 0.001
    for axis, group in enumerate(SYNONYMS):
        table[[words.index(word) for word in group], axis] = 1
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {
            "type": "WordLevel",
            "vocab": {word: index for index, word in enumerate(words)},
            "unk_token": "[UNK]",
        },
    }
    return {
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "onnx/model_quantized.onnx": _look_up_in(table),
    }


def _look_up_in(table):
    """An ONNX graph of one Gather. The numbers are the fields of onnx.proto."""

    def tensor(name, element_type):
        return _message((1, name), (2, _message((1, _message((1, element_type))))))

    rows, columns = table.shape
    graph = _message(
        (1, _message((1, b"table"), (1, b"input_ids"), (2, b"out"), (4, b"Gather"))),
        (2, b"tiny"),
        (5, _message((1, rows), (1, columns), (2, 1), (8, b"table"), (9, table.tobytes()))),
        *((11, tensor(name, 7)) for name in (b"input_ids", b"attention_mask", b"token_type_ids")),
        (12, tensor(b"out", 1)),
    )
    return _message((1, 8), (7, graph), (8, _message((2, 13))))


def _message(*fields):
    return b"".join(
        _varint(number << 3) + _varint(value)
        if isinstance(value, int)
        else _varint(number << 3 | 2) + _varint(len(value)) + value
        for number, value in fields
    )


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
