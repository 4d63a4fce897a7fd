"""`$PLAIT_HOME/models.yaml`: the user's own models, stars and default."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from plait.support.credentials import HEADER_NAME, SECRET_REFERENCE
from plait.support.errors import Problem, Refused, shorten
from plait.support.files import file_version
from plait.support.home import home
from plait.support.yaml import Document, Key, conform, parse, read_text

Api = Literal["openai-chat", "openai-responses", "anthropic", "gemini"]
StructuredOutput = Literal["always", "without_tools", "never"]

_Dollars = Annotated[float, Meta(ge=0)]
_Count = Annotated[int, Meta(ge=1)]
_SECRET_HEADER = re.compile(r"auth|key|token|secret|cookie", re.IGNORECASE)
_ENDPOINT = re.compile(r"(/chat/completions|(?<=/v1)/responses|/v1/messages)/?(\?|$)")
_USE_A_REFERENCE = "Write env:VARIABLE, or credential:NAME after `plait credentials set NAME`."


class Price(Struct, frozen=True, omit_defaults=True):
    """US dollars per million tokens."""

    input: _Dollars
    output: _Dollars
    cached_input: _Dollars | None = None
    cache_write: _Dollars | None = None


class ModelEntry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One model under `models:`."""

    api: Api = "openai-chat"
    base_url: str
    model_id: str
    api_key: str | None = None
    price: Price | None = None
    context: _Count | None = None
    max_output: _Count | None = None
    tools: Literal["native", "triggers"] = "native"
    accepts_temperature: bool | None = None
    prefills_think: bool | None = None
    """Whether its chat template writes the opening <think>, so that replies begin as reasoning."""
    structured_output: StructuredOutput | None = None
    """When to use the server's own. One that enforces it by grammar cannot also call tools."""
    headers: dict[str, str] = msgspec.field(default_factory=dict)
    concurrency: _Count | None = None
    tries: Annotated[int, Meta(ge=1, le=100)] = 4
    timeout: Annotated[float, Meta(gt=0)] = 300
    """Seconds that the server may go without sending any of its reply."""
    lend: bool = False


class _File(Struct):
    default: str | None = None
    starred: list[str] = msgspec.field(default_factory=list)
    models: dict[str, Any] = msgspec.field(default_factory=dict)


@dataclass(eq=False)
class Settings:
    document: Document
    default: str | None = None
    starred: list[str] = field(default_factory=list)
    models: dict[str, ModelEntry | None] = field(default_factory=dict)
    """None for an entry that has problems."""
    faults: dict[str, list[Problem]] = field(default_factory=dict)
    """Each entry's problems."""

    @property
    def problems(self) -> list[Problem]:
        return sorted(self.document.problems, key=lambda problem: problem.line or 0)


def settings_path() -> Path:
    return _in_folder(home())


def read_settings() -> Settings:
    """Raises `Refused` for problems outside the entries. The file is read only when it changes."""
    path = settings_path()
    return _read(path, file_version(path))


def parse_settings(text: str, file: str | None = None) -> Settings:
    document = parse(text, file)
    top = conform(document, (), document.data, _File) or _File()
    is_sound = not document.problems
    settings = Settings(document, top.default, top.starred)
    for name, value in top.models.items():
        known = len(document.problems)
        entry = _entry(document, name, value)
        settings.faults[name] = document.problems[known:]
        settings.models[name] = None if settings.faults[name] else entry
    if not is_sound:
        raise Refused(*settings.problems)
    return settings


@lru_cache(maxsize=1)
def _in_folder(folder: Path) -> Path:
    return folder / "models.yaml"


@lru_cache(maxsize=1)
def _read(path: Path, version: tuple[int, ...] | None) -> Settings:
    return parse_settings(read_text(path) if version else "", str(path))


def _entry(document: Document, name: str, value: Any) -> ModelEntry | None:
    at = ("models", name)
    if isinstance(value, dict):
        value = _without_secrets(document, at, value)
        for key, message, remedy in _faults(value):
            document.report((*at, *key), message, remedy)
    return conform(document, at, value, ModelEntry)


def _without_secrets(document: Document, at: Key, entry: dict[str, Any]) -> dict[str, Any]:
    """Report secrets that were written out, and drop them so that no message can quote one."""
    entry = dict(entry)
    if (key := entry.get("api_key")) and not SECRET_REFERENCE.fullmatch(str(key)):
        message = "'api_key' must say where the key is kept, not hold the key."
        document.report((*at, "api_key"), message, _USE_A_REFERENCE)
        del entry["api_key"]
    headers = entry.pop("headers", None) or {}
    if not isinstance(headers, dict):
        remedy = "Write it like headers: {X-Team: research}."
        document.report((*at, "headers"), "'headers' must be a mapping.", remedy)
        return entry
    entry["headers"] = {}
    for header, value in headers.items():
        place = (*at, "headers", header)
        if not (HEADER_NAME.fullmatch(header) and str(value).isprintable()):
            document.report(place, "This is not a valid header.", "Write it like X-Team: research.")
        elif _SECRET_HEADER.search(header) and not SECRET_REFERENCE.fullmatch(str(value)):
            message = f"The header '{shorten(header)}' must say where its secret is kept."
            document.report(place, message, _USE_A_REFERENCE)
        else:
            entry["headers"][header] = value
    return entry


def _faults(entry: dict[str, Any]) -> list[tuple[Key, str, str]]:
    faults: list[tuple[Key, str, str]] = []
    if isinstance(url := entry.get("base_url"), str) and not is_web_address(url):
        message = "'base_url' must be an http or https address with no password in it."
        faults.append((("base_url",), message, "Write it like http://127.0.0.1:8080/v1."))
    elif isinstance(url, str) and (endpoint := _ENDPOINT.search(url.strip())):
        message = f"'base_url' ends in {endpoint[1]}, which Plait adds itself."
        faults.append((("base_url",), message, "Leave that part out."))
    if isinstance(model_id := entry.get("model_id"), str) and not model_id.strip():
        faults.append((("model_id",), "'model_id' is empty.", "Give the server's name for it."))
    return faults


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url.strip())
        is_reachable = bool((parts.hostname or "").encode("idna")) and parts.port != 0
    except ValueError:
        return False
    return is_reachable and parts.scheme in ("http", "https") and "@" not in parts.netloc
