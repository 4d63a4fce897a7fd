"""Finds the triggers in a model's answer, and reads each as a call."""

import json
import re
import uuid
from collections.abc import Mapping

from plait.models.messages import Json, ToolCall, ToolSpec
from plait.support.jsontext import NotJson, decode

OPENING = "[TRIGGER:"
_SIGNIFICANT = re.compile(r'[][\\":]|[^][\\":\s]+')


class Trigger:
    """Collects what follows an opening, up to the bracket that matches it."""

    def __init__(self) -> None:
        self.closed = False
        self._pieces: list[str] = []
        self._depth = 1
        self._named = False
        self._is_json: bool | None = None
        self._in_string = False
        self._escaped = False

    @property
    def body(self) -> str:
        return "".join(self._pieces)

    def feed(self, text: str, start: int) -> int:
        """Read `text` from `start`, and return where this trigger's part of it ends."""
        for found in _SIGNIFICANT.finditer(text, start):
            self._step(found[0][0])
            if self.closed:
                self._pieces.append(text[start : found.start()])
                return found.end()
        self._pieces.append(text[start:])
        return len(text)

    def _step(self, character: str) -> None:
        if not self._named:
            self._named = character == ":"
        elif self._is_json is None:
            self._is_json = character in '{"'
        if self._escaped:
            self._escaped = False
        elif self._in_string:
            self._escaped = character == "\\"
            self._in_string = character != '"'
        elif character == '"':
            # In plain text a quote may be an inch mark, so only JSON has strings.
            self._in_string = bool(self._is_json)
        elif character in "[]":
            self._depth += 1 if character == "[" else -1
            self.closed = self._depth == 0


class Scanner:
    """Splits text, fed in any pieces, into the answer and the triggers.

    The answer ends at the first trigger: whatever follows was written without knowing the result.
    """

    def __init__(self) -> None:
        self.triggers: list[Trigger] = []
        self._held = ""

    def feed(self, piece: str) -> str:
        """Returns the text that is now known to be answer."""
        text, self._held = self._held + piece, ""
        answer, position = "", 0
        while position < len(text):
            if self.triggers and not self.triggers[-1].closed:
                position = self.triggers[-1].feed(text, position)
                continue
            opening = text.find(OPENING, position)
            if opening < 0:
                bracket = text.rfind("[", position)
                if bracket >= 0 and OPENING.startswith(text[bracket:]):
                    text, self._held = text[:bracket], text[bracket:]
                return answer if self.triggers else text
            if not self.triggers:
                answer = text[:opening]
            self.triggers.append(Trigger())
            position = opening + len(OPENING)
        return answer

    def finish(self) -> str:
        """Returns the last of the answer, held back because it looked like an opening."""
        return "" if self.triggers else self._held


def read_call(trigger: Trigger, tools: Mapping[str, ToolSpec]) -> ToolCall:
    name, _, text = (part.strip() for part in trigger.body.partition(":"))
    # An unclosed trigger may be cut short, so it must not run. As it is, it is not valid JSON.
    arguments = _as_json(text, tools.get(name)) if trigger.closed else OPENING + trigger.body
    return ToolCall(f"call_{uuid.uuid4().hex[:24]}", name, arguments)


def _as_json(text: str, tool: ToolSpec | None) -> str:
    """A trigger's arguments as JSON. What makes no sense is left for the loop to report."""
    if not text:
        return "{}"
    if text.startswith("{") or tool is None:
        return text
    properties = properties_of(tool)
    if tool.main is None:
        return text if properties else "{}"
    value = decoded(text)
    schema = properties.get(tool.main)
    wanted = schema.get("type", "string") if isinstance(schema, dict) else "string"
    if not isinstance(value, str) and "string" in str(wanted):
        value = text
    return json.dumps({tool.main: value}, ensure_ascii=False)


def properties_of(tool: ToolSpec) -> Json:
    properties = tool.parameters.get("properties")
    return properties if isinstance(properties, dict) else {}


def decoded(text: str) -> object:
    """The value of `text` if it is JSON, or else the text."""
    try:
        return decode(text)
    except NotJson:
        return text
