"""Vectors that stand for what texts mean, when the model for them can be had."""

import threading
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from time import monotonic
from typing import TYPE_CHECKING

from plait.search.working import reporting
from plait.support.errors import describe, shorten
from plait.support.progress import OnProgress, unreported
from plait.support.threads import in_thread

if TYPE_CHECKING:
    from plait.search.encoder import Encoder

_EXTRA_MODULES = ("huggingface_hub", "mammoth", "numpy", "onnxruntime", "pypdfium2", "tokenizers")
_SECONDS_BEFORE_RETRY = 300


class _Model:
    """Loaded once in a process. A failure is remembered, so that no search waits for it twice."""

    def __init__(self) -> None:
        self.encoder: Encoder | None = None
        self.failure = ""
        self._retry_at = 0.0
        self._loading = threading.Lock()

    def load(self, report: OnProgress) -> None:
        with self._loading:
            if self.encoder or monotonic() < self._retry_at:
                return
            try:
                from plait.search.encoder import Encoder

                self.encoder, self.failure = Encoder(report), ""
            except Exception as error:
                self.failure = shorten(describe(error), 200)
                self._retry_at = monotonic() + _SECONDS_BEFORE_RETRY
                report("Searching by words alone: the embedding model is unavailable", 0, None)


_model = _Model()


@cache
def extra_is_installed() -> bool:
    return all(map(find_spec, _EXTRA_MODULES))


def model_failure() -> str:
    """Why the last attempt to fetch or load the model failed, if it did."""
    return _model.failure


async def embed(texts: Sequence[str], on_progress: OnProgress = unreported) -> list[bytes] | None:
    """A vector of 768 bytes for each text, or None if the extra or the model is missing.

    It stands for the text's first 200 words or so. `on_progress` hears of the model's download.
    """
    if not _model.encoder and extra_is_installed():
        await reporting(_model.load, on_progress)
    if not (encoder := _model.encoder):
        return None
    return [await in_thread(encoder.encode, text) for text in texts]
