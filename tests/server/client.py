"""Calls a real `plait studio` as the front end does."""

import http.client
import json
from urllib.parse import urlencode, urlsplit


class Studio:
    def __init__(self, process):
        self.process = process
        self.address = urlsplit(process.stdout.readline().strip())
        assert self.address.port, process.stderr.read()
        self.token = self.address.fragment.removeprefix("token=")
        self.connections = []

    def send(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.address.netloc, timeout=30)
        self.connections.append(connection)
        headers = {"Authorization": f"Bearer {self.token}", **headers}
        connection.request(method, path, body, {k: v for k, v in headers.items() if v})
        return connection.getresponse()

    def get(self, path, status=200, **params):
        return self._read(self.send("GET", f"/api/{path}?{urlencode(params)}"), status)

    def post(self, path, status=200, **params):
        return self._read(self.send("POST", f"/api/{path}", json.dumps(params)), status)

    def edit(self, view, *operations, tab="one", **params):
        where = {"flow": view["flow"], "base": view["version"], "tab": tab}
        answer = self.post("flow/edit", **where, operations=operations, **params)
        return answer.get("view", answer)

    def live(self, **params):
        return Live(self.send("POST", "/api/live", json.dumps(params)), self.connections[-1])

    def _read(self, response, status):
        body = json.loads(response.read())
        assert response.status == status, body
        return body


class Live:
    def __init__(self, response, connection):
        assert response.status == 200, response.read()
        self._response, self._connection = response, connection
        self.events = []
        self.cursor = self.status = None

    def next(self, kind):
        for line in self._response:
            update = json.loads(line.removeprefix(b"data: ")) if line.strip() else {}
            if update.get("type") == "events":
                self.events += update["events"]
                self.cursor, self.status = update["cursor"], update["status"]
            if update.get("type") == kind:
                return update
        raise AssertionError(f"The connection ended before any '{kind}'.")

    def until(self, condition):
        while not condition(self):
            self.next("events")
        return self

    def until_status(self, status):
        return self.until(lambda live: live.status == status)

    def text(self, node=None):
        deltas = (e for e in self.events if e["type"] == "delta" and node in (None, e["node"]))
        return "".join(delta["text"] for delta in deltas)

    def close(self):
        self._response.close()
        self._connection.close()
