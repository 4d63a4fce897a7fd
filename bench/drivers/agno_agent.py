"""Agno, streaming content, with telemetry off and no database."""

# The library is in a virtual environment of its own.
# mypy: disable-error-code="import-not-found"

import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agno.agent import Agent
from agno.models.openai import OpenAIChat
from agno.run.agent import RunContentEvent

from bench.drivers.workloads import API_KEY, BASE_URL, PROMPT, Run, main, tools


@asynccontextmanager
async def open_agent(model: str) -> AsyncIterator[Run]:
    chat = OpenAIChat(id=model, base_url=BASE_URL, api_key=API_KEY)
    agent = Agent(model=chat, tools=tools(), telemetry=False)

    async def run() -> str:
        events = agent.arun(PROMPT, stream=True, session_id=uuid.uuid4().hex)
        return "".join([e.content or "" async for e in events if isinstance(e, RunContentEvent)])

    yield run


if __name__ == "__main__":
    main(open_agent)
