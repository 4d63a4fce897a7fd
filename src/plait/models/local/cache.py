"""Keeps GGUF files in Hugging Face's cache area, and fetches those that are missing."""

import re
import shutil
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout
from huggingface_hub import constants

from plait.models.local.names import Weights, candidates
from plait.models.model import ModelError
from plait.support.errors import suggest
from plait.support.files import write_atomically
from plait.support.progress import OnProgress

if TYPE_CHECKING:
    from plait.models.local.hub import Repository

_ROOT = Path(constants.HF_ASSETS_CACHE).expanduser().absolute() / "plait"
_CHOICE = _ROOT / "local.txt"
_GGUF = re.compile(r"(?P<stem>.+?)(-\d{5}-of-\d{5})?\.gguf", re.IGNORECASE)


def fetch(name: str, on_progress: OnProgress) -> tuple[Weights, Path]:
    """The weights that `name` stands for, and their file. Once fetched, it needs no network."""
    choices = candidates(name)
    if len(choices) == 1:
        return choices[0], _fetch(choices[0], on_progress)
    chosen = _CHOICE.read_text().strip() if _CHOICE.exists() else None
    for weights in choices:
        if str(weights) == chosen and (path := _fetched(weights)):
            return weights, path
    refusals = []
    for weights in choices:
        try:
            path = _fetch(weights, on_progress)
        except ModelError as error:
            # Only a plain "no" moves on: a passing fault must not settle on a weaker model.
            if error.kind != "not_found":
                raise
            refusals.append(str(error))
        else:
            write_atomically(_CHOICE, f"{weights}\n".encode())
            return weights, path
    raise ModelError(" ".join(refusals), "not_found")


def _folder(weights: Weights) -> Path:
    return _ROOT / weights.repo.replace("/", "--") / weights.quant


def _fetched(weights: Weights) -> Path | None:
    return min(_folder(weights).glob("*.[gG][gG][uU][fF]"), default=None)


def _fetch(weights: Weights, on_progress: OnProgress) -> Path:
    if path := _fetched(weights):
        return path
    from plait.models.local.hub import Repository

    repository = Repository(weights.repo)
    folder = _folder(weights)
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(f"{folder}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_progress(f"Waiting for another process to fetch {weights}", 0, None)
        lock.acquire()
    try:
        return _fetched(weights) or _assemble(repository, weights, on_progress)
    finally:
        lock.release()


def _assemble(repository: "Repository", weights: Weights, on_progress: OnProgress) -> Path:
    """Work beside the model's folder, and rename the result into place once it is whole."""
    folder = _folder(weights)
    unfinished = Path(f"{folder}.unfinished")
    # Pieces of two commits must never meet in one file.
    work = unfinished / re.sub(r"\W", "", str(repository.commit))
    if any(_GGUF.fullmatch(file) for file in repository.files):
        files = _files_of(weights, repository.files)
        first = repository.download(files, work / "gguf", on_progress)[0]
    else:
        from plait.models.local.convert import download_and_convert

        first = work / "gguf" / "model.gguf"
        download_and_convert(repository, weights, work / "source", first, on_progress)
    shutil.rmtree(folder, ignore_errors=True)
    first.parent.rename(folder)
    shutil.rmtree(unfinished)
    return folder / first.name


def _files_of(weights: Weights, files: list[str]) -> list[str]:
    """The GGUF file whose name ends in the quantisation, or all its parts if it is split."""
    models: dict[str, list[str]] = {}
    for file in files:
        # An mmproj file is a model's image encoder, and is named like the model.
        if (found := _GGUF.fullmatch(file)) and "mmproj" not in file.lower():
            models.setdefault(found["stem"].upper(), []).append(file)
    ending = re.compile(rf"(^|[-./_]){re.escape(weights.quant)}$")
    if stem := min(filter(ending.search, models), key=len, default=None):
        return models[stem]
    offered = sorted({re.split(r"[-.]", PurePosixPath(stem).name)[-1] for stem in models})
    raise ModelError(
        f"{weights.repo} has no {weights.quant} file. {suggest('', offered)}", "not_found"
    )
