"""Plait, through its public API, with every run journalled."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import plait
from bench.drivers.plait_home import add_model
from bench.drivers.workloads import PROMPT, Run, main, tools


@asynccontextmanager
async def open_agent(model: str) -> AsyncIterator[Run]:
    flow = plait.agent(model=add_model(model), tools=tools(), max_steps=1000)

    async def run() -> str:
        return "".join([event.text async for event in flow.stream(PROMPT) if event.type == "delta"])

    yield run


if __name__ == "__main__":
    main(open_agent)
