"""The OpenAI Agents SDK on its Chat Completions model, with tracing off."""

# The library is in a virtual environment of its own.
# mypy: disable-error-code="import-not-found"

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
from openai import AsyncOpenAI

from bench.drivers.workloads import API_KEY, BASE_URL, PROMPT, Run, main, tools


@asynccontextmanager
async def open_agent(model: str) -> AsyncIterator[Run]:
    set_tracing_disabled(True)
    async with AsyncOpenAI(base_url=BASE_URL, api_key=API_KEY) as client:
        chat = OpenAIChatCompletionsModel(model, client)
        agent = Agent(name="bench", model=chat, tools=[*map(function_tool, tools())])

        async def run() -> str:
            text: list[str] = []
            async for event in Runner.run_streamed(agent, PROMPT, max_turns=1000).stream_events():
                is_raw = event.type == "raw_response_event"
                if is_raw and event.data.type == "response.output_text.delta":
                    text.append(event.data.delta)
            return "".join(text)

        yield run


if __name__ == "__main__":
    main(open_agent)
