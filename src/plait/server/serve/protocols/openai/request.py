"""The body of `POST /v1/chat/completions`. Fields that are not named here are ignored."""

import re
from base64 import b64decode
from typing import Annotated, Literal

from msgspec import Meta, Struct

from plait.models.messages import Attachment, Json, Text
from plait.server.serve.protocols.openai.errors import ChatError

_DATA_URL = re.compile(r"data:([\w.+-]+/[\w.+-]+)[^,]{0,100};base64,", re.ASCII)


class _Image(Struct):
    url: str


class _File(Struct):
    file_data: str = ""
    filename: str = ""


class _Piece(Struct):
    type: Literal["text", "refusal", "image_url", "file"]
    text: str = ""
    image_url: _Image | None = None
    file: _File | None = None


class _Invocation(Struct):
    name: str
    arguments: str = ""


class Call(Struct):
    id: str
    function: _Invocation


class Turn(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[_Piece] | None = None
    tool_calls: list[Call] | None = None
    tool_call_id: str = ""
    reasoning_details: list[Json] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n\n".join(piece.text for piece in self.content if piece.text)
        return self.content or ""

    def parts(self) -> list[Text | Attachment]:
        pieces = self.content if isinstance(self.content, list) else [_Piece("text", self.text)]
        return [part for piece in pieces if (part := _read_piece(piece))]


class _StreamOptions(Struct):
    include_usage: bool | None = None


class _Metadata(Struct):
    session: str | None = None
    timezone: str | None = None


class Addressed(Struct):
    model: str


class ChatRequest(Addressed):
    messages: Annotated[list[Turn], Meta(min_length=1)]
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    n: Literal[1] | None = None
    metadata: _Metadata | None = None
    user: str | None = None
    safety_identifier: str | None = None
    """OpenAI's newer name for `user`."""


def _read_piece(piece: _Piece) -> Text | Attachment | None:
    if piece.image_url:
        return _read_data_url(piece.image_url.url, "")
    if piece.file:
        return _read_data_url(piece.file.file_data, piece.file.filename)
    return Text(piece.text) if piece.text else None


def _read_data_url(url: str, name: str) -> Attachment:
    try:
        if found := _DATA_URL.match(url):
            return Attachment(found[1].lower(), b64decode(url[found.end() :]), name)
    except ValueError:
        pass
    message = "This server fetches no file. Send each image or file as a base64 data: URL."
    raise ChatError(400, message, param="messages")
