"""A served flow behind the chat endpoint."""

from contextlib import aclosing

from msgspec import UNSET
from starlette.requests import Request
from starlette.responses import Response

from plait.agents.node import Agent
from plait.flow.graph import Graph
from plait.models.messages import Attachment
from plait.nodes.pipeline import Pipeline
from plait.server.serve.callers import Caller
from plait.server.serve.order import Order
from plait.server.serve.protocols.openai.completion import Completion, Finish, Parts
from plait.server.serve.protocols.openai.errors import ChatError, unknown_model
from plait.server.serve.protocols.openai.request import ChatRequest
from plait.server.serve.protocols.shared import attending, waiting_notice
from plait.server.serve.public import Reset, RunView, Text
from plait.server.serve.service import Service


async def complete_with_flow(
    service: Service, caller: Caller, request: Request, chat: ChatRequest
) -> Response:
    if chat.model not in service.shelf.flows:
        raise unknown_model(chat.model)
    graph = service.flow(caller, chat.model).bundle.graph
    is_live = chat.stream and not any(_may_take_back(graph, end) for end in graph.ends)
    run = await service.start(caller, _order(chat))

    async def parts() -> Parts:
        sent = 0
        async with attending(service, caller, run):
            if is_live:
                async with aclosing(service.follow(caller, run)) as events:
                    async for _, event in events:
                        if type(event) is Text:
                            sent += len(event.text)
                            yield {"content": event.text}
                        elif type(event) is Reset:
                            await service.stop(caller, run)
                            message = "The answer broke off after part of it was sent. Ask again."
                            raise ChatError(502, message, "answer_withdrawn")
            view = await service.wait(caller, run)
        yield _finish(view, view.text[sent:])

    return await Completion(chat, run, run).respond(request, parts())


def _order(chat: ChatRequest) -> Order:
    turns = [turn for turn in chat.messages if turn.role in ("user", "assistant")]
    if not turns or turns[-1].role != "user":
        raise ChatError(400, "The conversation must end with a user message.", param="messages")
    *earlier, last = turns
    return Order(
        flow=chat.model,
        message=last.text,
        conversation=[{"role": turn.role, "content": turn.text} for turn in earlier],
        attachments=[part for part in last.parts() if type(part) is Attachment],
        session=chat.metadata.session if chat.metadata else None,
        user=chat.user or chat.safety_identifier or UNSET,
        timezone=chat.metadata.timezone if chat.metadata else None,
    )


def _finish(view: RunView, rest: str) -> Finish:
    match view.status:
        case "done" | "limit":
            reason = "stop" if view.status == "done" else "length"
            return Finish({"content": rest}, reason, view.usage, view.reason)
        case "waiting":
            raise ChatError(409, waiting_notice(view.run), "waiting")
        case "stopped":
            raise ChatError(409, f"Run {view.run} was stopped.", "stopped")
    raise ChatError(500, view.error or "The flow failed.", "flow_failed")


def _may_take_back(graph: Graph, node_id: str) -> bool:
    """Whether the node's text may lead up to a tool call, or be repaired, and not be the answer.

    A chunk cannot be withdrawn, so such an answer is sent once it is known.
    """
    node = graph.node(node_id)
    if inner := graph.subflows.get(node_id):
        return any(_may_take_back(inner, end) for end in inner.ends)
    if isinstance(node, Pipeline):
        return any(_may_take_back(graph, last) for last in node.members()[-1:])
    if not isinstance(node, Agent):
        return False
    wired_schema = any(wire.target_port == "output_schema" for wire in graph.wires_into(node_id))
    has_schema = wired_schema or node.output_schema is not None
    return has_schema or bool(node.tools) or node.can_stop_feedback
