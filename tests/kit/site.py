"""Web servers on loopback that answer as a test tells them to, and remember what they were sent."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Visit:
    method: str
    path: str
    headers: Message
    body: bytes


class Site:
    def __init__(self, tls=None):
        self.visits = []
        self._pages = {}
        site = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                with suppress(OSError):
                    site._answer(self)

            do_GET = do_HEAD = do_POST = do_PUT = do_CONNECT = answer

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def page(self, path, body="", kind="text/plain", status=200, **headers):
        """`body` is text, bytes, or a function of the handler that yields bytes. Gives the URL."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self._pages[path] = body, status, {"Content-Type": kind, **headers}
        return self.url + path

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, handler):
        sent = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        self.visits.append(Visit(handler.command, handler.path, handler.headers, sent))
        body, status, headers = self._pages.get(
            handler.path.partition("?")[0], ("No such page", 404, {})
        )
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name, value)
        handler.end_headers()
        if handler.command != "HEAD":
            for piece in body(handler) if callable(body) else [body]:
                handler.wfile.write(piece.encode() if isinstance(piece, str) else piece)


@pytest.fixture
def sites(home):
    """Starts sites. Each is put in `private_hosts`, unless it is not to be `listed`."""
    started, listed_hosts = [], []

    def start(*, listed=True, tls=None):
        started.append(site := Site(tls))
        if listed:
            listed_hosts.append(site.host)
            (home / "settings.yaml").write_text(f"private_hosts: {listed_hosts}")
        return site

    yield start
    for site in started:
        site.close()


@pytest.fixture
def site(sites):
    return sites()
