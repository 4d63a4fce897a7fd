"""Reads documents in another process, where a parser that crashes or hangs costs one document."""

import asyncio

import msgspec

from plait.support.errors import PlaitError
from plait.support.workers import Worker
from plait.tools.knowledge.documents import Document
from plait.tools.knowledge.passages import Reading
from plait.tools.project.paths import Project

MAX_SECONDS = 120

_MODULE = "plait.tools.knowledge.worker"


class Reader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._worker: Worker | None = None

    async def read(self, document: Document) -> Reading:
        worker = self._worker or await self._start()
        request = [str(self._project.root), document.path, document.suffix]
        try:
            async with asyncio.timeout(MAX_SECONDS):
                reply = await worker.ask(request)
            return msgspec.json.decode(reply, type=Reading)
        except TimeoutError:
            problem = f"Reading it took over {MAX_SECONDS} seconds. Split it up."
        except ValueError:
            problem = "Reading it crashed the parser. Save it again."
        await self.aclose()
        return Reading(problem=problem)

    async def aclose(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            await worker.kill()

    async def _start(self) -> Worker:
        worker = self._worker = Worker("-m", _MODULE)
        if not await worker.ask("ready?"):
            raise PlaitError(
                "The process that reads documents did not start. "
                f"To see why, run: python -P -m {_MODULE}"
            )
        return worker
