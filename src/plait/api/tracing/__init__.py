"""Exports runs as OpenTelemetry spans, when the environment names somewhere to send them."""

import logging
import os
from functools import cache
from typing import TYPE_CHECKING

from plait.engine.run import Run
from plait.support.extras import missing_extra

if TYPE_CHECKING:
    from opentelemetry.trace import Tracer

_SWITCHES = (
    "OTEL_EXPORTER_OTLP_ENDPOINT",
    "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
    "OTEL_TRACES_EXPORTER",
)


def traced(run: Run) -> Run:
    """Call it before the run's first event. A fault in tracing never stops a run."""
    if any(map(os.environ.get, _SWITCHES)) and (tracer := _tracer(os.getpid())):
        from plait.api.tracing.spans import Spans

        run.listeners.append(Spans(tracer, run).listen)
        run.spark_listeners.append(traced)
    return run


@cache
def _tracer(pid: int) -> "Tracer | None":
    exporter = os.environ.get("OTEL_TRACES_EXPORTER", "").strip().lower() or "otlp"
    if exporter == "none" or os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return None
    try:
        from plait.api.tracing.exporting import open_tracer

        return open_tracer(exporter)
    except ImportError:
        cause = str(missing_extra("otel", "Tracing"))
    except ValueError as error:
        cause = str(error)
    logging.getLogger("plait").warning("Runs are not traced: %s", cause)
    return None
