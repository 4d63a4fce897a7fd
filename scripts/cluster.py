"""A throwaway cluster on loopback: PostgreSQL, Temporal, a server and two workers.

The tests and benchmarks start their services with these classes too.
"""

import argparse
import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path

PLAIT = str(Path(sys.executable).with_name("plait"))


class Missing(Exception):
    """A program is not installed."""


class Postgres:
    def __init__(self, password: str, *, durable: bool = True) -> None:
        found = shutil.which("initdb") or max(
            Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
        )
        if not found:
            raise Missing("needs the program initdb (PostgreSQL)")
        self._programs = Path(found).resolve().parent
        self._numbers = itertools.count(1)
        self._password = password
        # The server refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        self.folder = Path(tempfile.mkdtemp(prefix="plait-postgres-"))
        if self._user:
            shutil.chown(self.folder, self._user)
        self.port = free_port()
        self._options = f"-p {self.port} -h 127.0.0.1 -k '' {'' if durable else '-F'}"
        (self.folder / "password").write_text(password)
        signing_in = "-U", "admin", "--pwfile=password", "-A", "scram-sha-256"
        self._run("initdb", *signing_in, "-N", "-E", "UTF8", "--locale=C")
        self.start()

    @property
    def pid(self) -> int:
        return int((self.folder / "data" / "postmaster.pid").read_text().split()[0])

    def url(self, database: str = "postgres") -> str:
        """A superuser's."""
        return f"postgresql://admin:{self._password}@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        """The URL of an empty database."""
        name = f"plait_{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def drop_database(self, url: str) -> None:
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def start(self) -> None:
        self._run("pg_ctl", "start", "--wait", "-l", "log", "-o", self._options)

    def stop(self, mode: str = "immediate") -> None:
        """`immediate` is a crash, and `fast` an orderly end."""
        if (self.folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", "-m", mode)

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def _execute(self, sql: str) -> None:
        import psycopg

        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(sql)

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self._programs / program), "-D", "data", *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self._user, capture_output=True)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())


class Temporal:
    """Its development server, which keeps everything in memory."""

    def __init__(self) -> None:
        if not (program := shutil.which("temporal")):
            raise Missing("needs the program temporal (conda-forge's temporalio-cli)")
        self._program = program
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.start()

    def start(self) -> None:
        where = "--ip", "127.0.0.1", "--port", str(self.port)
        self.process = subprocess.Popen(
            [self._program, "server", "start-dev", "--headless", *where, "--log-level", "never"],
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C must not end it before the workers.
        )
        assert self.process.stdout
        if not self.process.stdout.readline():  # It prints its addresses once it is ready.
            raise RuntimeError("Temporal did not start.")

    def close(self) -> None:
        with self.process:
            self.process.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", default="examples", help="the flows to serve")
    parser.add_argument("--port", default="7529")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        try:
            temporal = stack.enter_context(closing(Temporal()))
            postgres = stack.enter_context(closing(Postgres(secrets.token_hex(12))))
        except Missing as missing:
            sys.exit(f"A local cluster {missing}.")
        shared = {"PLAIT_DATABASE_URL": postgres.new_database(), "PLAIT_TEMPORAL": temporal.address}
        os.environ.update(shared)
        adding = [PLAIT, "accounts", "add", "local", "--approver"]
        key = subprocess.check_output(adding, text=True, stderr=subprocess.DEVNULL).strip()
        for name, value in (shared | {"KEY": key}).items():
            print(f"export {name}={value}", flush=True)
        server = _start(stack, "serve", options.folder, "--port", options.port)
        for _ in range(options.workers):
            _start(stack, "worker")
        sys.exit(server.wait())


def _start(stack: ExitStack, *arguments: str) -> "subprocess.Popen[bytes]":
    command = [PLAIT, *arguments, "--drain", "2"]
    process = stack.enter_context(subprocess.Popen(command, start_new_session=True))
    stack.callback(process.terminate)
    return process


if __name__ == "__main__":
    main()
