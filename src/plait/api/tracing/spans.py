"""A run's events as spans, in OpenTelemetry's conventions for generative AI."""

import os
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from opentelemetry.trace import Span, SpanKind, StatusCode, Tracer, set_span_in_context

from plait.engine.data import as_text
from plait.engine.events import (
    Delta,
    Event,
    LegEnd,
    LegRetry,
    LegStart,
    NodeEnd,
    NodeStart,
    RunEnd,
    RunStart,
    ToolEnd,
    ToolStart,
)
from plait.engine.run import Run
from plait.models import open_model
from plait.models.providers import provider_at
from plait.models.settings import ModelEntry
from plait.support.errors import PlaitError
from plait.support.secrets import redact

_CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_WELL_KNOWN = {"google": "gcp.gemini", "gemini": "gcp.gemini", "mistral": "mistral_ai"}
_WELL_KNOWN |= {"xai": "x_ai", "openai-chat": "openai", "openai-responses": "openai"}


@dataclass
class _Activation:
    span: Span
    calls: dict[str, Span] = field(default_factory=dict)
    """Its model call under "", and its tool calls under their ids, while they last."""
    said: list[str] = field(default_factory=list)


class Spans:
    def __init__(self, tracer: Tracer, run: Run) -> None:
        self._tracer = tracer
        self._name = run.bundle.graph.name
        self._session = {"gen_ai.conversation.id": run.options.session}
        capture = os.environ.get(_CAPTURE, "").strip().lower()
        self._with_content = capture in ("true", "span_only", "span_and_event")
        self._open: dict[str | None, _Activation] = {}

    def listen(self, event: Event) -> None:
        match event:
            case RunStart():
                self._run_start(event)
            case NodeStart():
                self._node_start(event)
            case NodeEnd() | RunEnd() if event.path in self._open:
                self._end(event)
            case _ if event.path in self._open:
                self._within(self._open[event.path], event)

    def _run_start(self, event: RunStart) -> None:
        facts = {"gen_ai.workflow.name": self._name, "plait.run": event.run}
        span = self._start("invoke_workflow", self._name, None, event.at, facts)
        span.set_attribute("plait.resumed", event.resumed)
        self._input(span, event.message)
        self._open[None] = _Activation(span)

    def _node_start(self, event: NodeStart) -> None:
        owner = self._open.get(event.parent) or self._open[None]
        parent = owner.calls.get((event.path or "").rpartition("/")[0] or "-", owner.span)
        facts = {"plait.node": event.node, "plait.path": event.path, "plait.type": event.node_type}
        if event.model:
            facts |= {"gen_ai.agent.name": event.label, "gen_ai.agent.id": event.node}
            facts |= _about_model(event.model)
            span = self._start("invoke_agent", event.label, parent, event.at, facts)
            self._input(span, event.input)
        else:
            name, context = f"{event.node_type} {event.label}", set_span_in_context(parent)
            span = self._tracer.start_span(name, context, start_time=_ns(event.at))
            span.set_attributes(_present(facts))
        self._open[event.path] = _Activation(span)

    def _within(self, node: _Activation, event: Event) -> None:
        match event:
            case LegStart():
                self._leg_start(node, event.model, event.at)
            case Delta(kind="message") if self._with_content:
                node.said.append(event.text)
            case LegRetry() if "" in node.calls:  # Each attempt is a span of its own.
                self._fail(span := node.calls.pop(""), "model_error", event.error)
                span.end(_ns(event.at))
                self._leg_start(node, event.model, event.at)
            case LegEnd() if "" in node.calls:
                self._leg_end(node.calls.pop(""), "".join(node.said), event)
            case ToolStart():
                node.calls[event.call] = self._tool_start(node, event, event.at)
            case ToolEnd():  # One that began before a resume is not announced again.
                began = node.calls.pop(event.call, None)
                span = began or self._tool_start(node, event, event.at - event.seconds)
                self._content(span, "gen_ai.tool.call.result", event.result)
                if event.error is not None:
                    self._fail(span, "tool_error", event.error)
                span.end(_ns(event.at))

    def _leg_start(self, node: _Activation, model: str, at: float) -> None:
        facts = _about_model(model)
        node.said = []
        node.calls[""] = self._start("chat", facts["gen_ai.request.model"], node.span, at, facts)

    def _leg_end(self, span: Span, said: str, event: LegEnd) -> None:
        facts = {
            "gen_ai.usage.input_tokens": event.usage.input_tokens,
            "gen_ai.usage.output_tokens": event.usage.output_tokens,
            "gen_ai.usage.cache_read.input_tokens": event.cached_tokens or None,
            "plait.cost_usd": event.usage.cost_usd,
        }
        span.set_attributes({"plait.reused": True} if event.reused else _present(facts))
        self._output(span, said, "tool_call" if event.calls else "stop")
        span.end(_ns(event.at))

    def _tool_start(self, node: _Activation, event: ToolStart | ToolEnd, at: float) -> Span:
        facts = {"gen_ai.tool.name": event.tool, "gen_ai.tool.call.id": event.call}
        span = self._start("execute_tool", event.tool, node.span, at, facts)
        self._content(span, "gen_ai.tool.call.arguments", event.arguments)
        return span

    def _end(self, event: NodeEnd | RunEnd) -> None:
        node = self._open.pop(event.path)
        for span in (*node.calls.values(), node.span):
            span.set_attributes(
                _present({"plait.status": event.status, "plait.reason": event.reason})
            )
            if event.status == "failed":
                self._fail(span, "failed", event.error)
            elif span is node.span and event.text:
                self._output(span, event.text, "stop" if event.status == "done" else event.status)
            span.end(_ns(event.at))

    def _start(
        self, operation: str, subject: str, parent: Span | None, at: float, facts: dict[str, Any]
    ) -> Span:
        """With no parent, it nests in the span that the calling program is in."""
        return self._tracer.start_span(
            f"{operation} {subject}".strip(),
            set_span_in_context(parent) if parent else None,
            SpanKind.CLIENT if operation == "chat" else SpanKind.INTERNAL,
            _present({"gen_ai.operation.name": operation} | self._session | facts),
            start_time=_ns(at),
        )

    def _fail(self, span: Span, kind: str, error: str | None) -> None:
        """An error's text may quote a message, so it counts as content."""
        span.set_attribute("error.type", kind)
        span.set_status(StatusCode.ERROR, redact(error) if self._with_content and error else None)

    def _input(self, span: Span, text: str | None) -> None:
        self._content(span, "gen_ai.input.messages", [_message("user", text)])

    def _output(self, span: Span, text: str, finish_reason: str) -> None:
        message = _message("assistant", text) | {"finish_reason": finish_reason}
        self._content(span, "gen_ai.output.messages", [message])

    def _content(self, span: Span, name: str, value: Any) -> None:
        if self._with_content and value is not None:
            span.set_attribute(name, redact(as_text(value)))


def _about_model(name: str) -> dict[str, Any]:
    try:
        entry = getattr(open_model(name), "entry", None)
    except PlaitError:  # A fork retells the calls of a model that may be gone.
        entry = None
    if not isinstance(entry, ModelEntry):
        return {"gen_ai.provider.name": name.partition("/")[0], "gen_ai.request.model": name}
    provider, url = provider_at(entry.base_url).name or entry.api, urlsplit(entry.base_url)
    return {
        "gen_ai.provider.name": _WELL_KNOWN.get(provider, provider),
        "gen_ai.request.model": entry.model_id,
        "server.address": url.hostname,
        "server.port": url.port or (443 if url.scheme == "https" else 80),
    }


def _message(role: str, text: str | None) -> dict[str, Any]:
    return {"role": role, "parts": [{"type": "text", "content": text}] if text else []}


def _present(facts: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in facts.items() if value is not None}


def _ns(at: float) -> int:
    return int(at * 1e9)
