"""Misbehaving servers and networks: each gets its own message, and no key gets out."""

import asyncio
import json
import logging
import ssl
import time
from email.utils import formatdate

import pytest
import trustme
from aiohttp import web
from aiohttp.test_utils import TestServer

from plait.models import ModelError
from plait.models.protocols import decoder
from tests.kit.needs import shared
from tests.kit.scripted import fail, raw, say
from tests.kit.waiting import eventually
from tests.models.wire import APIS, ask, chunk, configure, sse, user, written

KEY = "sk-test-4f9a1c77e2b0"


async def failure(**request):
    with pytest.raises(ModelError) as caught:
        await ask(**request)
    return caught.value


@pytest.fixture
async def serve():
    """Starts a server with one handler, and returns it."""
    servers = []

    async def serve(handler, **options):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", handler)
        servers.append(TestServer(app))
        await servers[-1].start_server(**options)
        return servers[-1]

    yield serve
    for server in servers:
        await server.close()


def answer(text):
    return web.Response(body=b"".join(written("openai-chat", text)))


async def greet(request):
    return answer("Hello")


async def test_recorded_errors_are_classified(home, model):
    kinds = {"bad-key": "auth", "429": "rate_limit", "context": "context", "too-long": "context"}
    recordings = sorted((shared("streams") / "errors").glob("*.json"))
    assert recordings
    for path in recordings:
        recorded = json.loads(path.read_text())
        configure(home, model.url, recorded["protocol"])
        body = recorded["body"].encode()
        model.script(raw(body[:20], body[20:], status=recorded["status"]))
        error = await failure()
        assert [error.kind] == [kind for sign, kind in kinds.items() if sign in path.stem], path
        assert error.retry_after == (48 if "retry-info" in path.stem else None)
        assert str(error).split(": ", 1)[1][:15] in recorded["body"] and "{" not in str(error)


@pytest.mark.parametrize(
    ("status", "error", "kind", "remedy"),
    [
        (401, {"message": "No."}, "auth", "Check its API key"),
        (400, {"message": "API key not valid."}, "auth", "Check its API key"),
        (404, {"message": "No such model."}, "not_found", "Check its model_id"),
        (429, {"message": "Pay.", "code": "insufficient_quota"}, "quota", "billing"),
        (400, {"message": "Your credit balance is too low."}, "quota", "billing"),
        (429, {"message": "Slow down."}, "rate_limit", "Try again later"),
        (400, {"message": "Big.", "code": "context_length_exceeded"}, "context", "Shorten"),
        (400, {"message": "No.", "code": "content_filter"}, "refusal", "Reword"),
        (400, {"message": "Unknown parameter."}, "invalid", ""),
        (529, {"message": "Overloaded."}, "unavailable", "fallback"),
        (500, {"message": "context deadline exceeded"}, "unavailable", "fallback"),
    ],
)
async def test_each_error_has_its_kind_and_remedy(model, status, error, kind, remedy):
    model.script(raw(json.dumps({"error": error}).encode(), status=status))
    got = await failure()
    assert got.kind == kind and error["message"] in str(got) and remedy in str(got)
    assert got.retryable == (kind in ("rate_limit", "unavailable"))


@pytest.mark.parametrize("api", APIS)
async def test_an_error_inside_a_stream(home, model, api):
    configure(home, model.url, api)
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Too busy"}}
    model.script(raw(*written(api, "Half")[:2], *sse(error)))
    got = await failure()
    assert got.retryable and "Too busy" in str(got)


async def test_retry_after_in_each_form(model):
    later = formatdate(time.time() + 3600, usegmt=True)
    forms = [{"Retry_After": "2"}, {"retry_after_ms": "250"}, {"Retry_After": "nan"}]
    model.script(*(fail(429, "Wait.", **form) for form in [*forms, {"Retry_After": later}]))
    assert [(await failure()).retry_after for _ in forms] == [2, 0.25, None]
    assert 3400 < (await failure()).retry_after <= 3600


async def test_what_is_not_a_stream_is_explained(model):
    model.script(raw(b"<html>Welcome</html>"), raw(b'{"error": "Model is loading"}'))
    model.script(raw(b"<h1>Bad Gateway</h1>" * 9000, status=502))
    assert "did not answer with a stream. Check its api and base_url" in str(await failure())
    assert "Model is loading" in str(await failure())
    gateway = str(await failure())
    assert "Bad Gateway" in gateway and "<" not in gateway and len(gateway) < 800


async def test_a_server_that_has_gone(home, serve):
    server = await serve(greet)
    configure(home, str(server.make_url("/v1")))
    await server.close()
    error = await failure()
    assert error.retryable and "cannot connect to 127.0.0.1" in str(error)


@pytest.mark.parametrize(
    "stall",
    [
        say("Late", delay=60),
        say("Half", hang=True),
        raw(*[b": keep-alive\n\n"] * 6000, pace=0.01),
    ],
)
async def test_a_stalled_stream_times_out(home, model, stall):
    configure(home, model.url, timeout=0.2)
    model.script(stall)
    error = await failure()
    assert error.retryable and "timed out after 0.2 seconds" in str(error)


async def test_a_slow_stream_may_outlast_the_timeout(home, model):
    configure(home, model.url, timeout=1)
    model.script(say("word " * 30, pace=0.05))
    assert (await ask()).message.text == "word " * 30


async def test_a_finished_reply_stands_whatever_the_connection_does_next(model):
    model.script(raw(*written("openai-chat", "Whole"), hang=True))
    model.script(raw(*sse(chunk("stop", content="Whole")), drop=True, pace=0.05))
    assert [(await ask()).message.text for _ in range(2)] == ["Whole", "Whole"]


@pytest.mark.parametrize("piece", [b"x" * 50_000, sse(chunk(content="x" * 50_000))[0]], ids=len)
async def test_an_endless_line_or_stream_is_cut_short(model, monkeypatch, piece):
    monkeypatch.setattr(decoder, "MAX_EVENT_BYTES", 200_000)
    monkeypatch.setattr(decoder, "MAX_STREAM_BYTES", 2_000_000)
    model.script(raw(*[piece] * (50 if piece.endswith(b"\n") else 10), hang=True))
    assert "too large" in str(await failure())


async def test_cancelling_closes_the_connection(model):
    model.script(say("Half", hang=True))
    deltas = []
    call = asyncio.create_task(ask(deltas=deltas))
    while not deltas:
        await asyncio.sleep(0.005)
    call.cancel()
    await asyncio.wait([call])
    await asyncio.to_thread(eventually, lambda: model.requests[0].closed_at)
    assert call.cancelled()


async def test_connections_are_used_again_and_cookies_are_not_kept(home, serve):
    seen = []

    async def handler(request):
        seen.append((request.transport.get_extra_info("peername"), request.headers.get("Cookie")))
        response = web.StreamResponse(headers={"Set-Cookie": "a=b"})
        await response.prepare(request)
        await response.write(b"".join(written("openai-chat", "Hi")))
        await asyncio.sleep(0.002)
        return response

    configure(home, f"http://localhost:{(await serve(handler)).port}/v1")
    await ask()
    await ask()
    assert seen == [(seen[0][0], None)] * 2


async def test_concurrency_limits_calls_at_once(home, model):
    configure(home, model.url, concurrency=2)
    running = []

    async def respond(request):
        running.append(request)
        await asyncio.sleep(0.05)
        count = len(running)
        running.remove(request)
        return str(count)

    model.respond = respond
    replies = await asyncio.gather(*(ask() for _ in range(6)))
    assert max(int(reply.message.text) for reply in replies) == 2


async def test_a_redirect_is_not_followed(model):
    model.script(raw(status=307, headers={"Location": f"{model.url}/elsewhere"}))
    assert "Put the final address in base_url" in str(await failure())
    assert len(model.requests) == 1


async def test_an_echoed_key_is_hidden_everywhere(home, model, monkeypatch, caplog):
    monkeypatch.setenv("KEY", f" {KEY}\n")
    configure(home, model.url, api_key="env:KEY")
    caplog.set_level(logging.INFO, "plait.verbose")
    letters = [chunk(content=letter) for letter in f"It is {KEY}, yes"]
    model.script(fail(401, f"{'x' * 590} {KEY}"), raw(*sse(*letters, chunk("stop")), pace=0.001))
    deltas = []
    error = await failure(verbose=True, messages=[user(KEY)])
    reply = await ask(deltas=deltas, verbose=True)
    assert model.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert reply.message.text == "".join(text for _, text in deltas) == "It is [hidden], yes"
    assert "request:" in caplog.text and "reply:" in caplog.text
    assert KEY[:6] not in f"{error} {caplog.text}"


async def test_a_proxy_carries_calls_but_not_to_this_machine(home, model, serve, monkeypatch):
    async def proxy(request):
        return answer(f"{request.url} {request.headers['Proxy-Authorization']}")

    monkeypatch.setenv("HTTP_PROXY", f"http://a:b@127.0.0.1:{(await serve(proxy)).port}")
    model.script(say("Direct"))
    assert (await ask()).message.text == "Direct"
    configure(home, "http://models.invalid/v1")
    assert (await ask()).message.text == "http://models.invalid/v1/chat/completions Basic YTpi"


def test_no_proxy_and_unusable_proxies(monkeypatch):
    from plait.models.transport import route

    monkeypatch.setenv("HTTPS_PROXY", "socks5://user:hunter2hunter2@proxy.invalid:1080")
    monkeypatch.setenv("NO_PROXY", ".inside.invalid")
    assert "proxy" not in route("https://models.inside.invalid/v1", {})
    with pytest.raises(ModelError, match="Set HTTPS_PROXY") as caught:
        route("https://models.invalid/v1", {})
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
async def test_a_private_authority_is_trusted_once_named(home, serve, monkeypatch, variable):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(home / "ca.pem")
    url = f"https://127.0.0.1:{(await serve(greet, ssl=context)).port}/v1"
    configure(home, url)
    error = await failure()
    assert not error.retryable and "SSL_CERT_FILE" in str(error)
    monkeypatch.setenv(variable, str(home / "ca.pem"))
    configure(home, url, model_id="another")
    assert (await ask()).message.text == "Hello"
