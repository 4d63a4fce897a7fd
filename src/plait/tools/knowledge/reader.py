"""Reads documents in another process, where a parser that crashes or hangs costs one document."""

import asyncio
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress

import msgspec

from plait.support.errors import PlaitError
from plait.tools.knowledge.documents import MAX_TEXT, Document
from plait.tools.knowledge.passages import Reading
from plait.tools.project.paths import Project

MAX_SECONDS = 120

# -P keeps files in the working folder from standing in for modules.
_COMMAND = ("-P", "-m", "plait.tools.knowledge.worker")
_MAX_REPLY_BYTES = 50 * MAX_TEXT


class Reader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._process: Process | None = None

    async def read(self, document: Document) -> Reading:
        process = self._process or await self._start()
        assert process.stdin and process.stdout
        request = [str(self._project.root), document.path, document.suffix]
        process.stdin.write(json.dumps(request).encode() + b"\n")
        try:
            async with asyncio.timeout(MAX_SECONDS):
                reply = await process.stdout.readline()
            return msgspec.json.decode(reply, type=Reading)
        except TimeoutError:
            problem = f"Reading it took over {MAX_SECONDS} seconds. Split it up."
        except ValueError:
            problem = "Reading it crashed the parser. Save it again."
        await self.aclose()
        return Reading(problem=problem)

    async def aclose(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _start(self) -> Process:
        process = self._process = await asyncio.create_subprocess_exec(
            sys.executable,
            *_COMMAND,
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            limit=_MAX_REPLY_BYTES,
        )
        assert process.stdout
        if not await process.stdout.readline():
            raise PlaitError(
                "The process that reads documents did not start. "
                f"To see why, run: python {' '.join(_COMMAND)}"
            )
        return process
