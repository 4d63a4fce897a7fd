"""LangGraph, through LangChain's create_agent, streaming tokens."""

# The library is in a virtual environment of its own.
# mypy: disable-error-code="import-not-found"

import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from langchain.agents import create_agent
from langchain_core.messages import AIMessageChunk
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.base import BaseCheckpointSaver

from bench.drivers.workloads import API_KEY, BASE_URL, PROMPT, Run, main, tools


@asynccontextmanager
async def open_agent(model: str, saver: BaseCheckpointSaver | None = None) -> AsyncIterator[Run]:
    chat = ChatOpenAI(model=model, base_url=BASE_URL, api_key=API_KEY, stream_usage=True)
    agent = create_agent(chat, tools(), checkpointer=saver)

    async def run() -> str:
        config = {"recursion_limit": 1000, "configurable": {"thread_id": uuid.uuid4().hex}}
        events = agent.astream({"messages": [("user", PROMPT)]}, config, stream_mode="messages")
        return "".join([m.content async for m, _ in events if isinstance(m, AIMessageChunk)])

    yield run


if __name__ == "__main__":
    main(open_agent)
