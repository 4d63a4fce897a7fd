"""Pydantic AI, streaming every model and tool event through Agent.iter."""

# The library is in a virtual environment of its own.
# mypy: disable-error-code="import-not-found, no-any-return"

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pydantic_ai import Agent, PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta, UsageLimits
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from bench.drivers.workloads import API_KEY, BASE_URL, PROMPT, Run, main, tools


def text_of(event: object) -> str:
    if isinstance(event, PartDeltaEvent) and isinstance(event.delta, TextPartDelta):
        return event.delta.content_delta
    if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
        return event.part.content
    return ""


@asynccontextmanager
async def open_agent(model: str) -> AsyncIterator[Run]:
    provider = OpenAIProvider(base_url=BASE_URL, api_key=API_KEY)
    agent = Agent(OpenAIChatModel(model, provider=provider), name="bench", tools=tools())

    async def run() -> str:
        text: list[str] = []
        async with agent.iter(PROMPT, usage_limits=UsageLimits(request_limit=None)) as steps:
            async for node in steps:
                if Agent.is_model_request_node(node) or Agent.is_call_tools_node(node):
                    async with node.stream(steps.ctx) as events:
                        text += [text_of(event) async for event in events]
        return "".join(text)

    async with agent:
        yield run


if __name__ == "__main__":
    main(open_agent)
