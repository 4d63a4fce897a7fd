"""Calls a real `plait serve` as its users do."""

import http.client
import json
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from plait.store.accounts import Account, add_account, add_key
from plait.store.database import database
from plait.store.ledger import top_up


def new_key(name, credits=None, **settings):
    """What `plait accounts add` does, without the wait for a process."""
    add_account(database(), Account(name, **settings))
    if credits is not None:
        top_up(database(), name, credits)
    return add_key(database(), name)


class Client:
    def __init__(self, url, key, connections):
        self.url, self.key, self.connections = url, key, connections

    def using(self, key):
        return Client(self.url, key, self.connections)

    def account(self, name, credits=None, **settings):
        """A client for a new account."""
        return self.using(new_key(name, credits, **settings))

    def send(self, method, path, body=None, headers=None):
        return self.ask(method, path, body, headers).getresponse()

    def ask(self, method, path, body=None, headers=None):
        """Send a request, and leave its answer unread."""
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=30)
        self.connections.append(connection)
        known = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        connection.request(method, path, body, known | (headers or {}))
        return connection

    def get(self, path, status=200, **params):
        return read(self.send("GET", f"{path}?{urlencode(params)}"), status)

    def post(self, path, status=200, headers=None, **params):
        return read(self.send("POST", path, json.dumps(params), headers), status)

    def start(self, flow, message="Hello", **params):
        return self.post("/api/runs", flow=flow, message=message, **params)["run"]

    def run(self, flow, message="Hello", **params):
        return self.post("/api/runs", flow=flow, message=message, wait=True, **params)

    def wait(self, run):
        return self.get(f"/api/runs/{run}", wait="true")

    def events(self, run, after=None):
        """Each event, with its `id`. Closing the generator drops the connection."""
        headers = {"Last-Event-ID": after} if after else {}
        response = self.send("GET", f"/api/runs/{run}/events", headers=headers)
        assert response.status == 200, response.read()
        return _events(response, self.connections[-1])


class Server(Client):
    """A running server, and a client of it for the account `ann`."""

    def __init__(self, process, log_path: Path, key):
        self.process, self._log_path = process, log_path
        super().__init__(process.stdout.readline().strip(), key, [])
        assert self.url, log_path.read_text()

    def logged(self, event=None):
        lines = map(json.loads, self._log_path.read_text().split("\n")[:-1])
        return [line for line in lines if event in (None, line["event"])]


def read(response, status):
    body = json.loads(response.read())
    assert response.status == status, body
    return body


def _events(response, connection):
    try:
        for line in response:
            field, _, value = line.decode().rstrip("\n").partition(": ")
            if field == "id":
                event_id = value
            elif field == "data":
                yield json.loads(value) | {"id": event_id}
    finally:
        response.close()
        connection.close()
