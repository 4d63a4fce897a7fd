"""Starting points that the palette offers beside the bare node types."""

from typing import Any

from msgspec import Struct


class Preset(Struct):
    preset: str
    type: str
    title: str
    icon: str
    summary: str
    settings: dict[str, Any]


PRESETS = [
    Preset(
        "language_model",
        "agent",
        "Language model",
        "sparkles",
        "Answers from a prompt, with a few rounds of tools at most.",
        {"temperature": 0.7, "max_steps": 8, "history": 0},
    ),
    Preset(
        "agent",
        "agent",
        "Agent",
        "bot",
        "Works with its tools until it has an answer.",
        {"history": 0},
    ),
    Preset(
        "chat_agent",
        "agent",
        "Chat agent",
        "message-circle",
        "Gives steady answers, and can read the clock.",
        {"max_steps": 15, "tools": ["clock"], "temperature": 0.1},
    ),
    Preset(
        "character",
        "agent",
        "Character",
        "drama",
        "Has an identity and a personality, and remembers across conversations.",
        {
            "character": {"identity": "A helpful companion.", "personality": "Warm and brief."},
            "tools": ["memory"],
            "max_steps": 5,
            "token_budget": 50_000,
        },
    ),
]
