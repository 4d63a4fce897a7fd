import asyncio
import ssl
from contextlib import suppress

import pytest
import trustme

from plait.support.threads import in_thread
from scripts.cluster import free_port


@pytest.mark.parametrize(
    ("command", "name", "value", "cause"),
    [
        ("worker", "PLAIT_DATABASE_URL", "", "Workers need PLAIT_DATABASE_URL"),
        ("worker", "PLAIT_TEMPORAL", "http://127.0.0.1:7233", "not a host and a port"),
        ("worker", "PLAIT_TEMPORAL_NAMESPACE", "elsewhere", "no namespace 'elsewhere'"),
        ("worker", "PLAIT_TEMPORAL_CA", "gone.pem", "PLAIT_TEMPORAL_CA cannot be read"),
        ("serve .", "PLAIT_TEMPORAL", "127.0.0.1:{port}", "Connection refused"),
    ],
)
def test_a_wrong_setting_is_named_at_the_start(cli, monkeypatch, command, name, value, cause):
    monkeypatch.setenv(name, value.format(port=free_port()))
    done = cli(*command.split(), timeout=60)
    assert done.returncode in (1, 2) and cause in done.stderr


async def test_tls_checks_the_server_and_shows_a_certificate(temporal, worker, cli, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.configure_trust(context)
    context.verify_mode = ssl.CERT_REQUIRED
    context.set_alpn_protocols(["h2"])
    own = authority.issue_cert("worker")
    own.cert_chain_pems[0].write_to_path("cert.pem")
    own.private_key_pem.write_to_path("key.pem")

    async def pipe(reader, writer):
        with suppress(OSError, asyncio.CancelledError):
            while data := await reader.read(65_536):
                writer.write(data)
        writer.close()

    async def pass_on(reader, writer):
        answers, requests = await asyncio.open_connection("127.0.0.1", temporal.port)
        await asyncio.gather(pipe(reader, requests), pipe(answers, writer))

    async with await asyncio.start_server(pass_on, "127.0.0.1", 0, ssl=context) as gateway:
        monkeypatch.setenv("PLAIT_TEMPORAL", f"127.0.0.1:{gateway.sockets[0].getsockname()[1]}")
        for name in ("ca", "cert", "key"):
            monkeypatch.setenv(f"PLAIT_TEMPORAL_{name.upper()}", f"{name}.pem")
        trustme.CA().cert_pem.write_to_path("ca.pem")
        assert "UnknownIssuer" in (await in_thread(cli, "worker", timeout=60)).stderr
        authority.cert_pem.write_to_path("ca.pem")
        working = await in_thread(worker().ready)
        working.process.terminate()
        assert await in_thread(working.process.wait) == 0
