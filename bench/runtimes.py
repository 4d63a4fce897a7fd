"""What Plait is measured beside."""

from typing import NamedTuple


class Runtime(NamedTuple):
    driver: str
    requirements: str | None = None


PLAIT = Runtime("plait_agent")
PEERS = {
    "agno": Runtime("agno_agent", "agno"),
    "langgraph": Runtime("langgraph_agent", "langgraph"),
    "langgraph-sqlite": Runtime("langgraph_sqlite", "langgraph"),
    "openai-agents": Runtime("openai_agents_agent", "openai-agents"),
    "pydantic-ai": Runtime("pydantic_ai_agent", "pydantic-ai"),
}
FLOORS = {
    "bare-aiohttp": Runtime("floor_aiohttp"),
    "bare-openai": Runtime("floor_openai", "openai"),
}
"""Hand-written loops with no features. They show what is possible, and do not count as peers."""
