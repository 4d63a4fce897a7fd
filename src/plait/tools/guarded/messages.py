"""Requests, responses, and how a model is shown a response."""

from collections.abc import Mapping

from msgspec import Struct
from yarl import URL

from plait.engine import ToolOutput
from plait.models.messages import Attachment

MAX_BYTES = 5_000_000


class Request(Struct, frozen=True):
    url: URL
    method: str = "GET"
    headers: Mapping[str, str] = {}
    body: bytes | None = None


class Response(Struct, frozen=True, kw_only=True):
    url: URL
    status: int
    reason: str
    headers: Mapping[str, str]
    media_type: str
    charset: str | None
    body: bytes
    is_cut: bool
    location: str | None
    """Where it redirects to."""

    @property
    def status_line(self) -> str:
        return f"HTTP {self.status} {self.reason}".strip()

    @property
    def text(self) -> str:
        try:
            return self.body.decode(self.charset or "utf-8", "replace").removeprefix("\ufeff")
        except (LookupError, UnicodeError):
            return self.body.decode(errors="replace")

    @property
    def cut_note(self) -> str:
        """It goes first, where cutting a long result leaves it."""
        return f"[The download was stopped at {MAX_BYTES:,} bytes.]\n" if self.is_cut else ""

    def content(self, *, must_be_readable: bool = True) -> ToolOutput:
        """The body as text, or as an attachment if a model can look at it."""
        file = Attachment(self.media_type, self.body, self.url.name)
        about = f"{self.cut_note}[{self.media_type}, {len(self.body):,} bytes"
        if self.body and (file.is_image or file.is_pdf):
            if self.is_cut:
                return ToolOutput(f"{about}: too large to attach.]", is_error=True)
            return ToolOutput(f"{about}: attached.]", attachments=(file,))
        if "\0" in (text := self.text)[:8000]:
            return ToolOutput(f"{about}: not text, so it is not shown.]", is_error=must_be_readable)
        return ToolOutput(self.cut_note + text)
