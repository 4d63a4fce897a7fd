"""The guard. Only the tests' own loopback servers are ever asked for anything."""

import asyncio
import gzip
import itertools
import select
import socket
import ssl
import threading
from ipaddress import ip_address

import pytest
import trustme

from plait.tools.guarded import addresses
from tests.kit.scripted import call
from tests.kit.tooling import agent_flow, results_of, step_flow


def get(url, **settings):
    return step_flow("http", **settings).run(url, allow=["network"])


def shown(model, url):
    (result,) = results_of(model, agent_flow("http"), call("t", url=url), allow=["network"])
    return result


@pytest.mark.parametrize(
    "address",
    [
        "0.0.0.0",
        "10.1.2.3",
        "100.64.0.1",
        "127.8.8.8",
        "169.254.1.1",
        "172.16.0.1",
        "192.168.1.1",
        "192.0.0.192",
        "168.63.129.16",
        "198.18.0.1",
        "224.0.0.1",
        "240.0.0.1",
        "255.255.255.255",
        "::",
        "::1",
        "fe80::1",
        "fe80::1%eth0",
        "fc00::1",
        "fec0::1",
        "ff02::1",
        "::ffff:10.0.0.1",
        "::10.0.0.1",
        "64:ff9b::10.0.0.1",
        "64:ff9b:1::1",
        "2002:a00:1::",
        "2001::1",
        "2001:db8::1",
    ],
)
def test_these_addresses_are_not_public(address):
    assert not addresses.is_public(ip_address(address))


@pytest.mark.parametrize(
    "address", ["8.8.8.8", "172.32.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8"]
)
def test_these_addresses_are_public(address):
    assert addresses.is_public(ip_address(address))


@pytest.mark.parametrize("kind", ["http", "web_page"])
@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1",
        "localhost",
        "LOCALHOST",
        "2130706433",
        "0x7f000001",
        "0177.0.0.1",
        "127.1",
        "[::ffff:127.0.0.1]",
        "[::ffff:7f00:1]",
        "user:word@127.0.0.1",
        "１２７.０.０.１",
    ],
)
def test_loopback_is_refused_however_it_is_spelled(sites, kind, host):
    site = sites(listed=False)
    result = step_flow(kind).run(f"http://{host}:{site.port}/", allow=["network"])
    assert "is not a public address" in result.error and "private_hosts" in result.error
    assert site.visits == []


@pytest.mark.parametrize("text", ["file:///x", "ftp://localhost/", "http://", "two words", "a:b"])
def test_only_web_addresses_are_taken(text):
    assert "is not an http or https address" in get(text).error


@pytest.mark.parametrize("listed", ["127.0.0.1", "['127.0.0.1:{port}']", "['::1', 127.0.0.1]"])
def test_a_listed_host_is_reached(sites, home, listed):
    site = sites(listed=False)
    text = f"\ufeffprivate_hosts: {listed.format(port=site.port)}\r\n"
    (home / "settings.yaml").write_bytes(text.encode())
    assert get(site.page("/", "Hello")).text == "Hello"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("private_host: [a]", "settings.yaml:1: There is no setting 'private_host'. Did you mean"),
        ("private_hosts:\n- a\n- http://b/", "settings.yaml:3: 'http://b/' is not a host."),
        ("search: {provider: searxng}", "'url' must be the search server's"),
    ],
)
def test_faulty_settings_refuse_the_run(home, site, text, cause):
    (home / "settings.yaml").write_text(text)
    result = get(site.url)
    assert result.status == "refused" and cause in result.error


def test_every_redirect_is_checked(sites):
    listed, unlisted = sites(), sites(listed=False)
    listed.page("/2", status=307, Location=unlisted.page("/", "Private"))
    assert "is not a public address" in get(listed.page("/1", status=302, Location="2")).error
    assert [visit.path for visit in listed.visits] == ["/1", "/2"] and unlisted.visits == []


def test_redirects_end_and_stay_on_the_web(site):
    assert "more than 10 times" in get(site.page("/a", status=301, Location="/a")).error
    assert "not an http or https" in get(site.page("/b", status=301, Location="file:///x")).error


def test_an_endless_download_is_cut(site, model):
    url = site.page("/", lambda _: itertools.repeat(b"more " * 20_000))
    assert "[The download was stopped at 5,000,000 bytes.]\nmore more" in shown(model, url)


def test_the_limit_counts_decompressed_bytes(site, model):
    url = site.page("/", gzip.compress(b"a" * 50_000_000, 1), Content_Encoding="gzip")
    assert "[The download was stopped at 5,000,000 bytes.]\naaa" in shown(model, url)


def test_a_server_that_stalls_is_left(site):
    def stall(handler):
        yield "Half"
        handler.rfile.read(1)

    assert "did not finish within 0.2 seconds" in get(site.page("/", stall), timeout=0.2).error


def test_half_a_body_is_an_error(site):
    assert "broke before" in get(site.page("/", "Half", Content_Length="99")).error


@pytest.fixture
def lookups(monkeypatch):
    """Makes site.test a public host that is really on loopback. Lists the times it is looked up."""
    asked, real = [], socket.getaddrinfo

    def look_up(host, *rest, **named):
        assert host in ("site.test", "127.0.0.1")
        asked.extend([host] if host == "site.test" else [])
        return real("127.0.0.1", *rest, **named)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(addresses, "is_public", lambda address: address.is_loopback)
    return asked


@pytest.fixture
def secure(sites, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("site.test").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    site = sites(listed=False, tls=tls)
    site.page("/", "Secure")
    return site


def test_the_address_that_was_checked_is_the_one_used(secure, lookups):
    assert get(f"site.test:{secure.port}").text == "Secure"
    assert lookups == ["site.test"]


def test_certificates_are_checked(secure, lookups, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "is not trusted" in get(f"https://site.test:{secure.port}").error


def test_a_proxy_is_given_the_checked_address(secure, sites, lookups, monkeypatch):
    def tunnel(handler):
        with socket.create_connection(("127.0.0.1", secure.port)) as server:
            other = {server: handler.connection, handler.connection: server}
            while data := (end := select.select(other, [], [])[0][0]).recv(65536):
                other[end].sendall(data)
        return []

    proxy = sites(listed=False)
    proxy.page(secure.host, tunnel)
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
    assert get(f"https://site.test:{secure.port}/").text == "Secure"
    assert [(visit.method, visit.path) for visit in proxy.visits] == [("CONNECT", secure.host)]
    assert secure.visits[0].headers["Host"] == f"site.test:{secure.port}"


def test_a_proxy_is_no_way_round_the_guard(sites, monkeypatch):
    proxy, site = sites(listed=False), sites(listed=False)
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    assert "is not a public address" in get(f"http://127.1:{site.port}/").error
    assert proxy.visits == site.visits == []


async def test_stop_closes_the_connection(site):
    began, left = threading.Event(), threading.Event()

    def stall(handler):
        began.set()
        handler.rfile.read(1)
        left.set()
        return []

    run = step_flow("http").start(site.page("/", stall), allow=["network"])
    await asyncio.to_thread(began.wait, 20)
    run.stop()
    assert (await run).status == "stopped"
    assert await asyncio.to_thread(left.wait, 20)
