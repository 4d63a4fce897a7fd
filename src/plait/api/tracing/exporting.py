"""Where spans go. The SDK reads the rest of the OTEL_ variables itself."""

import os
import sys
from importlib.metadata import version

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import SERVICE_NAME, OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter, SpanExporter

# The SDK's own 2,048 would drop part of a map over a few thousand items.
_QUEUED_SPANS = 100_000


def open_tracer(exporters: str) -> trace.Tracer:
    """A program that has set up tracing keeps its own exporters. Raises `ValueError`."""
    provider = trace.get_tracer_provider()
    if not isinstance(provider, TracerProvider):
        named = {SERVICE_NAME: "plait", **OTELResourceDetector().detect().attributes}
        provider = TracerProvider(resource=Resource.create(named))
        room = None if "OTEL_BSP_MAX_QUEUE_SIZE" in os.environ else _QUEUED_SPANS
        for name in exporters.split(","):
            provider.add_span_processor(BatchSpanProcessor(_exporter(name.strip()), room))
    return provider.get_tracer("plait", version("plait"))


def _exporter(name: str) -> SpanExporter:
    if name == "console":
        return ConsoleSpanExporter(out=sys.stderr)  # Standard output is the result's.
    if name != "otlp":
        raise ValueError(f"OTEL_TRACES_EXPORTER is '{name}'. Set it to otlp, console or none.")
    general = os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL", "")
    if (os.environ.get("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or general).strip().lower() == "grpc":
        raise ValueError(
            "Plait does not speak gRPC. Set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf, "
            "and the endpoint to the collector's HTTP port, usually 4318."
        )
    return OTLPSpanExporter()
