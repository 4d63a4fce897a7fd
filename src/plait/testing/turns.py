"""Messages as rows that read like a transcript, and back."""

from itertools import count, groupby
from typing import Literal

from msgspec import Struct

from plait.agents.history import mention_of_file
from plait.models.messages import Json, Message, Part, Text, ToolCall, ToolResult


class Row(Struct, kw_only=True, omit_defaults=True):
    """One part of a message."""

    user: str | None = None
    assistant: str | None = None
    attachment: str | None = None
    call_to: str | None = None
    arguments: str | None = None
    result_of: str | None = None
    text: str | None = None
    error: str | None = None


def rows_of(message: Json) -> list[Row]:
    rows = []
    for part in message["parts"]:
        match part["type"]:
            case "text":
                rows.append(Row(**{message["role"]: part["text"]}))
            case "attachment":
                rows.append(Row(attachment=attachment_name(part)))
            case "tool_call":
                rows.append(Row(call_to=part["name"], arguments=part["arguments"]))
            case "tool_result":
                outcome = "error" if part.get("is_error") else "text"
                rows.append(Row(result_of=part["name"], **{outcome: part["text"]}))
    return rows


def messages_of(rows: list[Row], label: str = "") -> list[Message]:
    """`label` keeps the ids of these calls apart from others. A file is only mentioned."""
    calls, results = ((f"call_{label}_{number}" for number in count()) for _ in range(2))

    def read(row: Row) -> tuple[Literal["user", "assistant", "tool"], Part]:
        if row.result_of is not None:
            text = row.error or row.text or ""
            return "tool", ToolResult(next(results), row.result_of, text, row.error is not None)
        if row.call_to is not None:
            return "assistant", ToolCall(next(calls), row.call_to, row.arguments or "")
        if row.assistant is not None:
            return "assistant", Text(row.assistant)
        if row.attachment and not row.user:
            return "user", mention_of_file(row.attachment)
        return "user", Text(row.user or "")

    turns = groupby(map(read, rows), lambda pair: pair[0])
    return [Message(role, tuple(part for _, part in pairs)) for role, pairs in turns]


def attachment_name(attachment: Json) -> str:
    return str(attachment.get("name") or attachment["media_type"])
