"""The embedding model: fetched from Hugging Face once, and run on ONNX Runtime."""

import atexit
import os
import threading
from typing import Any

import numpy as np
from huggingface_hub import (
    constants,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from tokenizers import Tokenizer, Truncation
from tqdm import tqdm

from plait.search.vectors import pack
from plait.support.progress import OnProgress

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# Stored vectors are comparable only with others from the very same weights.
COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"

_MAX_TOKENS = 256
_MAX_CHARACTERS = 4000


class Encoder:
    def __init__(self, report: OnProgress) -> None:
        tokenizer = Tokenizer.from_file(_fetch("tokenizer.json", report))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        weights = _fetch("onnx/model_quantized.onnx", report)
        # Python aborts if it exits while a thread is inside the runtime, so the exit waits.
        self._running = threading.Lock()
        with self._running:
            atexit.register(self._running.acquire)
            self._session = _open_session(weights)

    def encode(self, text: str) -> bytes:
        """One at a time: in a batch, a quantised model lets each text sway the others' vectors."""
        text = text[:_MAX_CHARACTERS].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        with self._running:
            tokens = self._session.run(None, inputs)[0][0]
        return pack(tokens.mean(axis=0))


def _open_session(weights: str) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # It reports to Microsoft otherwise.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def _fetch(file: str, report: OnProgress) -> str:
    if isinstance(cached := try_to_load_from_cache(REPOSITORY, file, revision=COMMIT), str):
        return cached
    label = f"Downloading {REPOSITORY} ({file})"

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})

        def update(self, n: int = 1) -> None:
            self.n += n
            report(label, int(self.n), self.total)

    report(label, 0, None)
    # With no network this fails at once, where the download would retry for half a minute.
    get_hf_file_metadata(
        hf_hub_url(REPOSITORY, file, revision=COMMIT), timeout=constants.HF_HUB_ETAG_TIMEOUT
    )
    return hf_hub_download(REPOSITORY, file, revision=COMMIT, tqdm_class=Bar)
