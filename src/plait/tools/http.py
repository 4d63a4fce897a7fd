"""HTTP requests, with a saved credential that no model sees."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import structs
from yarl import URL

from plait.engine import Context, Options, Tool, ToolOutput
from plait.engine.data import as_text
from plait.flow.check import Check
from plait.flow.node import setting
from plait.models.messages import Json
from plait.models.providers import is_loopback
from plait.support.credentials import HEADER_NAME, Credential, list_credentials, look_up
from plait.support.errors import PlaitError, Problem, Refused, shorten
from plait.tools.base import action
from plait.tools.guarded.addresses import is_on, web_address
from plait.tools.guarded.messages import Request, Response
from plait.tools.guarded.node import NetworkTool
from plait.tools.readiness import reporting
from plait.tools.wiring import is_step, keep_to_steps

Method = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]

# These decide where a request goes or ends, so they could take a credential to another site.
_RESERVED_HEADER = re.compile(
    r"(?i)host|content-length|transfer-encoding|connection|upgrade|forwarded|(proxy|x-forwarded)-.*"
)
_TELLING_HEADERS = ("content-type", "link", "location", "retry-after", "etag")
_MOST_ERROR_CHARACTERS = 4_000


class Http(NetworkTool):
    """Sends an HTTP request to a public address. As a step it gives the response's body."""

    kind = "http"
    title = "HTTP request"
    icon = "globe"

    credential: Annotated[
        str, setting("A saved credential. It is sent only to the host that it was saved with.")
    ] = ""
    url: Annotated[
        str, setting("For a step: where to send the incoming text. If empty, that text is the URL.")
    ] = ""
    method: Annotated[
        Method | None, setting("For a step: POST if 'url' is set, else GET, unless this is set.")
    ] = None
    headers: Annotated[dict[str, str], setting("For a step: headers to send.", editor="json")] = {}

    def check(self, check: Check) -> None:
        keep_to_steps(check, url=self.url, method=self.method, headers=self.headers)
        try:
            if self.url:
                web_address(self.url)
        except PlaitError as error:
            check.error(str(error), "Write it like https://api.example.com/items.", "url")

    def check_setup(self, check: Check, options: Options) -> None:
        super().check_setup(check, options)
        if self.credential:
            with reporting(check, "credential"):
                self._saved()

    async def offer(self, ctx: Context, node_id: str) -> Sequence[Tool]:
        (tool,) = await super().offer(ctx, node_id)
        if ctx.run.options.edition < 2:
            return [tool]
        return [structs.replace(tool, parse=lambda given: tool.parse(_with_text_body(given)))]

    def step_arguments(self, ctx: Context, tool: Tool, text: str) -> Json:
        method = self.method or ("POST" if self.url else "GET")
        arguments: Json = {"url": self.url or text.strip(), "method": method}
        if self.headers:
            arguments["headers"] = self.headers
        if self.url and method not in ("GET", "HEAD"):
            arguments["body"] = text
        return arguments

    @action("network", about=NetworkTool.host_of)
    async def request(
        self,
        ctx: Context,
        url: str,
        method: str = "GET",
        headers: dict[str, str] | None = None,
        body: str | dict[str, Any] | None = None,
    ) -> ToolOutput:
        """Send an HTTP request and get the response. Any saved credential is added for you.

        Args:
            url: An http or https address.
            method: GET by default; or HEAD, POST, PUT, PATCH, DELETE, OPTIONS.
            body: Text, or JSON.
        """
        address, method = web_address(url), method.strip().upper()
        if method not in get_args(Method):
            raise PlaitError(f"The method must be one of {', '.join(get_args(Method))}.")
        content = as_text(body).encode() if body else None
        sent = {"content-type": _media_type(content)} if content else {}
        sent |= _checked(headers or {}) | self._authorization(address)
        response = await self.fetch(ctx, Request(address, method, sent, content))
        output = response.content(must_be_readable=is_step(self, ctx))
        if response.status >= 400:
            output.text, output.is_error = output.text[:_MOST_ERROR_CHARACTERS], True
        if output.is_error or not is_step(self, ctx):
            output.text = f"{_head(response, method)}\n\n{output.text}".rstrip()
        return output

    def _saved(self) -> Credential:
        name = self.credential
        saved = next((each for each in list_credentials() if each.name == name), None)
        if saved is None or not saved.host:
            remedy = f"Save it with `plait credentials set {shorten(name)} --host HOST`."
            raise Refused(Problem(f"There is no credential '{shorten(name)}' for a host.", remedy))
        return saved

    def _authorization(self, url: URL) -> dict[str, str]:
        saved = self._saved() if self.credential else None
        if not (saved and saved.host and saved.header and is_on(url, saved.host)):
            return {}
        if url.scheme != "https" and not is_loopback(url.host or ""):
            raise PlaitError(f"The credential for {saved.host} is only sent over https.")
        return {saved.header.lower(): look_up(f"credential:{saved.name}")}


def _with_text_body(arguments: Json) -> Json:
    """Any JSON is a body. The schema lists less, and recorded runs depend on it as it is."""
    body = arguments.get("body")
    return arguments if body is None else arguments | {"body": as_text(body)}


def _checked(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not (HEADER_NAME.fullmatch(name) and value.isprintable()):
            raise PlaitError(f"The header '{shorten(name)}' must be a name and one line of text.")
        if _RESERVED_HEADER.fullmatch(name):
            raise PlaitError(f"The header '{name}' cannot be set. Leave it out.")
    return {name.lower(): value for name, value in headers.items()}


def _media_type(content: bytes) -> str:
    try:
        msgspec.json.decode(content, type=dict[str, msgspec.Raw] | list[msgspec.Raw])
    except (ValueError, RecursionError):
        return "text/plain; charset=utf-8"
    return "application/json"


def _head(response: Response, method: str) -> str:
    shown = [
        f"{name}: {value}"
        for name, value in response.headers.items()
        if name.lower() in _TELLING_HEADERS
        or (method in ("HEAD", "OPTIONS") and name.lower() != "set-cookie")
    ]
    return "\n".join((response.status_line, *shown))
