"""Which weights a local model's name stands for."""

import re
from typing import NamedTuple

from plait.support.errors import Problem, Refused, shorten

_NAME = re.compile(r"local/(\w[\w.-]*/\w[\w.-]*):(\w[\w.-]*)", re.ASCII)


class Weights(NamedTuple):
    repo: str
    quant: str

    def __str__(self) -> str:
        return f"{self.repo}:{self.quant}"


SHORT_LIST = (
    Weights("Qwen/Qwen3-4B-GGUF", "Q4_K_M"),
    Weights("HuggingFaceTB/SmolLM2-1.7B-Instruct", "Q8_0"),
)
"""What `local` may be, best first."""


def candidates(name: str) -> tuple[Weights, ...]:
    if name == "local":
        return SHORT_LIST
    if found := _NAME.fullmatch(name):
        return (Weights(found[1], found[2].upper()),)
    raise Refused(
        Problem(
            f"'{shorten(name)}' is not the name of a local model.",
            f"Write local, or local/OWNER/REPO:QUANT as in local/{SHORT_LIST[0]}.",
        )
    )
