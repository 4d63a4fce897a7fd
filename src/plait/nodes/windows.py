"""Windows on the node wired to them. They never execute and never change a result."""

from plait.flow.node import Node
from plait.flow.ports import ANYTHING, InPort


class _Window(Node):
    group = "Watch"
    role = "window"
    inputs = (InPort("text", "The node to watch.", ANYTHING),)
    outputs = ()


class TextOutput(_Window):
    """Shows a node's text as it arrives. Unwired, it shows the flow's result."""

    kind = "text_output"
    title = "Text"
    icon = "text"


class Events(_Window):
    """Logs a node's model calls, tool calls, tokens and outcome."""

    kind = "events"
    title = "Events"
    icon = "list"


class Chat(_Window):
    """Draws a node's run as a conversation."""

    kind = "chat"
    title = "Chat"
    icon = "messages-square"
