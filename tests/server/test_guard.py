import json

import psutil

from plait.server.studio.app import ROUTES


def test_every_route_needs_the_token(studio):
    for route in ROUTES:
        for given in (None, "Bearer wrong", "Bearer é"):
            assert studio.send(route.method, route.path, Authorization=given).status == 401


def test_only_its_own_pages_may_call_it(studio):
    assert studio.send("GET", "/api/flows", Origin=f"http://{studio.address.netloc}").status == 200
    for path in ("/", "/api/flows"):
        assert studio.send("GET", path, Host="localhost.example").status == 403
        assert studio.send("GET", path, Origin="http://127.0.0.1:1").status == 403
        assert studio.send("GET", path, Origin="null").status == 403
    sockets = psutil.Process(studio.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


def test_the_page_has_a_policy_and_no_token(studio):
    page = studio.send("GET", "/", Authorization=None)
    text = page.read().decode()
    assert "script-src 'self';" in page.headers["Content-Security-Policy"]
    assert studio.token not in text
    assert "<script" in text


def test_bad_requests_are_told_what_is_wrong(studio):
    for body in (b"{", b"[]", b'{"nmae": 1}', b'{"name": "\xff"}', b'{"name":' + b"[" * 99_999):
        response = studio.send("POST", "/api/flows", body)
        assert (response.status, "malformed" in json.load(response)["message"]) == (400, True)
    assert studio.send("POST", "/api/flows", **{"Content-Length": "999999999"}).status == 413
    studio.get("nothing", 404)
    studio.post("live", 400, runs={"a": "not a cursor"})


def test_a_port_in_use_is_named(studio, cli):
    done = cli("studio", "--port", studio.address.port, "--no-open")
    assert done.returncode == 2
    assert f"Port {studio.address.port} cannot be used" in done.stderr
