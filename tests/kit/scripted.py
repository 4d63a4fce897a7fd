"""A real HTTP server that speaks openai-chat and says what a test tells it to."""

import asyncio
import inspect
import itertools
import json
import re
import threading
import time
from dataclasses import dataclass, field

from aiohttp import web

_ids = itertools.count(1)


@dataclass
class Turn:
    """One response. Build it with `say`, `call`, `fail` or `raw`."""

    text: str = ""
    calls: list = field(default_factory=list)
    reasoning: str = ""
    delay: float = 0  # Before the first byte.
    pace: float = 0  # Between words.
    hang: bool = False  # After the text, until the client leaves.
    drop: bool = False  # Close the connection after the text.
    finish: str | None = None
    usage: tuple | None = (10, 5)
    status: int = 200
    headers: dict = field(default_factory=dict)
    pieces: list | None = None


def say(text, **options):
    return Turn(text, **options)


def call(tool, arguments=None, /, **named):
    """A tool call. `arguments` may be raw text, to send something malformed."""
    return Turn(calls=[(tool, arguments if arguments is not None else json.dumps(named))])


def together(*turns, **options):
    return Turn(calls=[each for turn in turns for each in turn.calls], **options)


def fail(status, message, **headers):
    body = json.dumps({"error": {"message": message}}).encode()
    return raw(body, status=status, headers={k.replace("_", "-"): v for k, v in headers.items()})


def raw(*pieces, **options):
    """Exactly these bytes, written one piece at a time."""
    return Turn(pieces=list(pieces), **options)


@dataclass
class Seen:
    """A request that the server received."""

    body: dict
    headers: dict
    path: str
    closed_at: float | None = None

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def system(self):
        return "".join(m["content"] for m in self.messages if m["role"] == "system")

    @property
    def user(self):
        return [m["content"] for m in self.messages if m["role"] == "user"][-1]

    @property
    def results(self):
        return [m["content"] for m in self.messages if m["role"] == "tool"]

    @property
    def tools(self):
        """The names of the tools that the model may call."""
        offered = [] if self.body.get("tool_choice") == "none" else self.body.get("tools", [])
        return [tool["function"]["name"] for tool in offered]

    @property
    def cap(self):
        return self.body.get("max_tokens") or self.body.get("max_completion_tokens")


class ScriptedModel:
    """Plays the turns given to `script`, then whatever `respond(request)` returns."""

    def __init__(self):
        self.requests = []
        self.turns = []
        self.respond = lambda request: fail(400, "The script has no more turns.")
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.url = asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()

    def script(self, *turns):
        self.turns += turns

    def close(self):
        if self._loop.is_closed():
            return
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=2**27)
        app.router.add_post("/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _handle(self, request):
        seen = Seen(await request.json(), dict(request.headers), request.path_qs)
        self.requests.append(seen)
        try:
            turn = self.turns.pop(0) if self.turns else self.respond(seen)
            turn = await turn if inspect.isawaitable(turn) else turn
            return await self._play(request, say(turn) if isinstance(turn, str) else turn)
        finally:
            seen.closed_at = time.monotonic()

    async def _play(self, request, turn):
        await asyncio.sleep(turn.delay)
        kind = "text/event-stream" if turn.status == 200 else "application/json"
        headers = {"Content-Type": kind, **turn.headers}
        response = web.StreamResponse(status=turn.status, headers=headers)
        try:
            await response.prepare(request)
            for piece in _chunks(turn) if turn.pieces is None else turn.pieces:
                await response.write(piece)
                await asyncio.sleep(turn.pace)
            if turn.hang:
                await asyncio.Event().wait()
            if turn.drop:
                request.transport.close()
        except ConnectionError:
            pass
        return response


def _chunks(turn):
    def chunk(delta, finish=None):
        return event(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])

    def event(**fields):
        return f"data: {json.dumps(fields)}\n\n".encode()

    if turn.reasoning:
        yield chunk({"reasoning_content": turn.reasoning})
    for word in re.findall(r"\s*\S+\s*|\s+", turn.text):
        yield chunk({"content": word})
    for index, (name, arguments) in enumerate(turn.calls):
        function = {"name": name, "arguments": arguments}
        piece = {"index": index, "id": f"call_{next(_ids)}", "function": function}
        yield chunk({"tool_calls": [{**piece, "type": "function"}]})
    if turn.hang or turn.drop:
        return
    yield chunk({}, turn.finish or ("tool_calls" if turn.calls else "stop"))
    if turn.usage:
        usage = dict(zip(("prompt_tokens", "completion_tokens"), turn.usage, strict=True))
        yield event(choices=[], usage=usage)
    yield b"data: [DONE]\n\n"
