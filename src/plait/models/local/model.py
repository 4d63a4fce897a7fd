"""A model whose server is a worker process, which every run in this process shares."""

import asyncio
import secrets
import threading
from importlib.util import find_spec

from plait.models.local.names import candidates
from plait.models.local.process import Worker
from plait.models.local.reports import CONTEXT, MAX_OUTPUT, Job
from plait.models.messages import Reply, Request
from plait.models.model import Model, ModelError, OnDelta
from plait.models.remote import RemoteModel
from plait.models.settings import ModelEntry, Price
from plait.support.errors import Refused
from plait.support.extras import missing_extra
from plait.support.progress import OnProgress, unreported

_EXTRA_MODULES = ("gguf", "huggingface_hub", "numpy", "xllamacpp")
_SECONDS_TO_NOTICE_DEATH = 0.2
_SECONDS_TO_READ_A_PROMPT = 1800

_workers: dict[str, Worker] = {}
_starting = threading.Lock()


def open_local(name: str) -> Model:
    """The model `local` or `local/OWNER/REPO:QUANT`. Nothing starts until it is prepared."""
    candidates(name)
    if not all(map(find_spec, _EXTRA_MODULES)):
        raise Refused(missing_extra("local", f"The model '{name}'"))
    return LocalModel(name)


class LocalModel(Model):
    context = CONTEXT
    max_output = MAX_OUTPUT

    def __init__(self, name: str) -> None:
        self.name = name

    async def prepare(self, on_progress: OnProgress) -> None:
        await self._worker().ready(on_progress)

    async def stream(self, request: Request, on_delta: OnDelta) -> Reply:
        worker = self._worker()
        ready = await worker.ready(unreported)
        entry = ModelEntry(
            base_url=ready.url,
            model_id=ready.weights,
            context=CONTEXT,
            max_output=MAX_OUTPUT,
            tools=ready.tools,
            price=Price(0, 0),
            concurrency=1,  # Wait here, where waiting does not count towards the time-out.
            timeout=_SECONDS_TO_READ_A_PROMPT,
        )
        try:
            reply = await RemoteModel(self.name, entry, worker.job.key).stream(request, on_delta)
        except ModelError as error:
            if error.retryable:
                await asyncio.sleep(_SECONDS_TO_NOTICE_DEATH)
                if worker.ended:
                    raise worker.death() from error
            raise
        reply.model = f"local/{ready.weights}"
        return reply

    def highest_rates(self, input_tokens: int) -> tuple[float, float]:
        return 0.0, 0.0

    def _worker(self) -> Worker:
        with _starting:
            worker = _workers.get(self.name)
            if worker is None or worker.ended:
                worker = _workers[self.name] = Worker(Job(self.name, secrets.token_urlsafe(24)))
            return worker
