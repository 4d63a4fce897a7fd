"""Downloads from Hugging Face that go on where they stopped, which its own client's do not."""

import hashlib
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from huggingface_hub import (
    HfApi,
    HfFileMetadata,
    constants,
    get_hf_file_metadata,
    get_session,
    hf_hub_url,
    hf_raise_for_status,
)
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from plait.models.model import ModelError
from plait.support.progress import OnProgress

_ANSWER_SECONDS = 30
_RECONNECT_SECONDS = 0.5
_SHA256 = re.compile(r"[0-9a-f]{64}")


class Repository:
    """A model's files as of one commit. Raises a `not_found` error if the hub withholds them."""

    def __init__(self, name: str) -> None:
        self.name = name
        with self._asking():
            info = HfApi().model_info(name, timeout=_ANSWER_SECONDS)
        self.commit = info.sha
        self.files = sorted(file.rfilename for file in info.siblings or ())

    def download(self, files: Sequence[str], folder: Path, on_progress: OnProgress) -> list[Path]:
        """Bring `files` into `folder`. A file has its own name only once it is whole."""
        folder.mkdir(parents=True, exist_ok=True)
        with self._asking():
            downloads = [
                _Download(self._url(file), folder / PurePosixPath(file).name) for file in files
            ]
        total = sum(download.size for download in downloads)
        missing = total - sum(download.have() for download in downloads)
        if missing > shutil.disk_usage(folder).free:
            raise ModelError(
                f"{self.name} needs {missing / 1e9:.1f} GB, which {folder} does not have free. "
                "Make room, or set HF_HOME to a folder on another disk.",
                "invalid",
            )
        before = 0
        for download in downloads:
            try:
                for have in download.run():
                    on_progress(f"Downloading {self.name}", before + have, total)
            except Exception as error:
                raise self._unreachable(error) from error
            before += download.size
        return [download.target for download in downloads]

    def _url(self, file: str) -> str:
        return hf_hub_url(self.name, file, revision=self.commit)

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
            if status not in (401, 403, 404):
                raise self._unreachable(error) from error
            raise ModelError(
                f"{constants.ENDPOINT} does not serve {self.name} (HTTP {status}). "
                "Check the name; a gated or private model needs HF_TOKEN.",
                "not_found",
            ) from error

    def _unreachable(self, error: Exception) -> ModelError:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        return ModelError(
            f"Could not download {self.name} from {constants.ENDPOINT} ({cause}). "
            "Check the connection and try again: what has arrived is kept.",
            "unavailable",
        )


class _Download:
    def __init__(self, url: str, target: Path) -> None:
        about: HfFileMetadata = get_hf_file_metadata(url, timeout=_ANSWER_SECONDS)
        self.target = target
        self.size = about.size or 0
        self._url = url
        self._etag = about.etag or ""
        self._partial = target.with_name(f"{target.name}.partial")

    def have(self) -> int:
        if self.target.exists():
            return self.size
        return self._partial.stat().st_size if self._partial.exists() else 0

    def run(self) -> Iterator[int]:
        """Yields the number of bytes on disk, and reconnects as long as that gets it further."""
        yield self.have()
        if self.target.exists():
            return
        while (before := self.have()) < self.size:
            try:
                yield from self._append(before)
                if self.have() < self.size:
                    raise ConnectionError("the file ended early")
            except Exception:
                if self.have() <= before:
                    raise
                time.sleep(_RECONNECT_SECONDS)
        if not self._is_intact():
            self._partial.unlink()
            raise ValueError(f"{self.target.name} arrived damaged and was discarded")
        self._partial.replace(self.target)

    def _append(self, start: int) -> Iterator[int]:
        headers = build_hf_headers() | {"Range": f"bytes={start}-", "Accept-Encoding": "identity"}
        with get_session().stream(
            "GET",
            self._url,
            headers=headers,
            follow_redirects=True,
            timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT,
        ) as response:
            hf_raise_for_status(response)
            with self._partial.open("ab" if response.status_code == 206 else "wb") as file:
                for piece in response.iter_bytes():
                    file.write(piece)
                    file.flush()
                    yield file.tell()

    def _is_intact(self) -> bool:
        """The tag of a large file is its SHA-256."""
        if not _SHA256.fullmatch(self._etag):
            return self.have() == self.size
        with self._partial.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self._etag
