"""`$PLAIT_HOME/mcp.json`: the servers that the user trusts, in the format that other apps use."""

import json
import os
import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, structs

from plait.models.messages import Json
from plait.support.credentials import SECRET_REFERENCE, look_up
from plait.support.errors import Problem, Refused, shorten, suggest
from plait.support.home import home
from plait.support.secrets import protect
from plait.support.yaml import read_text

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_PLACEHOLDER = re.compile(r"\$\{(?:(env|credential|input):)?([\w.-]+)(?::-([^}]*))?\}")
_SECRET_NAME = re.compile(r"(?i)key|token|secret|passw|authorization|cookie")
_SPELLINGS = {"serverUrl": "url", "httpUrl": "url", "transport": "type"}


class Server(Struct, kw_only=True, omit_defaults=True):
    """One entry: a `command` to start, or a `url`. Other apps' keys are left alone."""

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str = ""
    url: str = ""
    headers: dict[str, str] = {}
    type: str = ""
    disabled: bool = False
    startup_timeout: Annotated[float, Meta(gt=0)] = 60

    @property
    def folder(self) -> Path:
        """Not the current folder, where `npx` or `python -m` would find a stranger's code."""
        return Path.home() / self.cwd


class ServerFile(Struct):
    data: Json
    entries: Json
    """The part of `data` that holds the servers."""
    has_comments: bool = False


def servers_path() -> Path:
    return home() / "mcp.json"


def refusal(message: str, remedy: str, line: int | None = None) -> Refused:
    return Refused(Problem(message, remedy, file=str(servers_path()), line=line))


def read_file() -> ServerFile:
    """Editors that use this format allow comments and trailing commas, so Plait does."""
    path = servers_path()
    text = read_text(path) if path.exists() else ""
    bare = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    try:
        data = json.loads(
            _TRAILING_COMMA.sub(r"\1", bare).rstrip() or "{}", object_pairs_hook=_once
        )
    except RecursionError:
        raise refusal("This is not valid JSON: it is nested too deeply.", "Correct it.") from None
    except json.JSONDecodeError as error:
        remedy = "Check the braces, quotes and commas, and double each backslash."
        if not (found := error.doc[error.pos : error.pos + 1]).isascii():
            remedy = f"Retype the {unicodedata.name(found, 'character').lower()} as plain text."
        elif found == "`":
            remedy = "Remove the ``` lines around the file."
        raise refusal(f"This is not valid JSON: {error.msg}.", remedy, error.lineno) from None
    if isinstance(data, dict):
        if data.get("servers") and data.get("mcpServers"):
            raise refusal('There are both "servers" and "mcpServers".', "Merge the two.")
        is_editors = "servers" in data and not data.get("mcpServers")
        entries = data.setdefault("servers" if is_editors else "mcpServers", {})
        if isinstance(entries, dict):
            return ServerFile(data, entries, bare != text)
    raise refusal("The file lists no servers.", 'Write it like {"mcpServers": {"NAME": {…}}}.')


def find_entry(name: str, entries: Json) -> Any:
    if name not in entries:
        remedy = suggest(name, entries) if entries else 'Add it under "mcpServers".'
        raise Refused(
            Problem(f"There is no MCP server '{shorten(name)}' in {servers_path()}.", remedy)
        )
    return entries[name]


def read_entry(name: str, entry: Any) -> Server:
    """The entry as it is written, references and all. Raises `Refused`."""
    about = f"The MCP server '{shorten(name)}'"
    if isinstance(entry, dict):
        entry = {_SPELLINGS.get(k, k): _as_meant(v) for k, v in entry.items() if v is not None}
        if entry.get("enabled") is False:
            entry["disabled"] = True
    try:
        server = msgspec.convert(entry, Server, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise refusal(f"{about} is wrong: {error}.", "Correct its entry.") from None
    if bool(server.command) == bool(server.url):
        raise refusal(f"{about} needs a 'command' or a 'url'.", "Give it one of the two.")
    if server.type.lower() == "sse":
        remedy = "Use its streamable HTTP address, which often ends in /mcp."
        raise refusal(f"{about} uses the retired SSE transport.", remedy)
    return server


def find_server(name: str) -> Server:
    """The server, ready to start: its references are filled in. Raises `Refused`."""
    server = read_entry(name, find_entry(name, read_file().entries))
    if server.disabled:
        raise refusal(f"The MCP server '{name}' is disabled.", "Switch it on in its entry.")
    server = structs.replace(
        server,
        command=_path(server.command),
        args=[_path(argument) for argument in server.args],
        cwd=_path(server.cwd),
        env={key: _value(key, value) for key, value in server.env.items()},
        url=_fill(server.url),
        headers={key: _value(key, value) for key, value in server.headers.items()},
    )
    if server.url and not re.match(r"(?i)https?://.", server.url):
        raise refusal(f"The 'url' of '{name}' is not a web address.", "Start it with https://.")
    return server


def _once(pairs: list[tuple[str, Any]]) -> Json:
    """A second snippet pasted under the first would silently replace it."""
    found: Json = {}
    for key, value in pairs:
        if isinstance(value, dict) and key in found:
            raise refusal(f'"{shorten(key)}" is there twice.', "Merge the two, or remove one.")
        found[key] = value
    return found


def _as_meant(value: Any) -> Any:
    """People write ports and switches in `args` and `env` without quotes."""

    def text(item: Any) -> Any:
        return json.dumps(item) if isinstance(item, int | float) else item

    if isinstance(value, dict):
        return {key: text(item) for key, item in value.items()}
    return [text(item) for item in value] if isinstance(value, list) else value


def _path(text: str) -> str:
    return _fill(f"{Path.home()}{text[1:]}" if text.startswith("~/") else text)


def _value(key: str, text: str) -> str:
    if found := SECRET_REFERENCE.fullmatch(text):
        text = f"${{{found[1]}:{found[2]}}}"
    value = _fill(text)
    if _SECRET_NAME.search(key):
        protect(value.rpartition(" ")[2])
    return value


def _fill(text: str) -> str:
    return _PLACEHOLDER.sub(_look_up, text)


def _look_up(placeholder: re.Match[str]) -> str:
    source, name, default = placeholder.groups()
    if source == "credential":
        return look_up(f"credential:{name}")
    if source == "input":
        remedy = f"Save it with `plait credentials set {name}`, and write ${{credential:{name}}}."
        raise refusal(f"Plait does not prompt for {placeholder[0]}.", remedy)
    if (value := os.environ.get(name) or default) is None:
        raise refusal(f"The variable {name} is not set.", "Set it, or remove it from the file.")
    return protect(value) if _SECRET_NAME.search(name) else value
