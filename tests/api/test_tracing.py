import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.kit.scripted import call, fail

TEAM = """
    plait: 1
    name: Team
    nodes:
      ask: {type: input, message: private question}
      lead: {type: agent, tools: [helper]}
      helper: {type: agent, tools: [calculator]}
    wires: [ask -> lead]
"""
CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.path == "/v1/traces"
        self.server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def collector(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.bodies, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name in [name for name in os.environ if name.startswith("OTEL_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


@pytest.fixture
def team(write, model):
    model.script(
        fail(503, "private outage", Retry_After="0"),
        call("helper", message="private errand"),
        call("calculator", expression="private sum"),
        "private finding",
        "private answer",
    )
    return write(TEAM)


def received(collector):
    batches = [ExportTraceServiceRequest.FromString(body) for body in collector.bodies]
    scopes = [s for batch in batches for each in batch.resource_spans for s in each.scope_spans]
    spans = [span for scope in scopes for span in scope.spans]
    return sorted(spans, key=lambda span: span.start_time_unix_nano)


def facts(span):
    return {a.key: getattr(a.value, a.value.WhichOneof("value")) for a in span.attributes}


def outline(spans, parent=b""):
    return [
        (span.name, *outline(spans, span.span_id))
        for span in spans
        if span.parent_span_id == parent
    ]


def test_a_run_is_one_trace_with_no_content(cli, team, collector):
    result = cli.json("run", team, "--session", "s1")
    spans, chat = received(collector), ("chat scripted",)
    helper = ("invoke_agent helper", chat, ("execute_tool calculator",), chat)
    lead = ("invoke_agent lead", chat, chat, ("execute_tool helper", helper), chat)
    assert outline(spans) == [("invoke_workflow Team", ("input ask",), lead)]
    assert len({span.trace_id for span in spans}) == 1
    assert facts(spans[0])["plait.run"] == result["run"]
    broken, answered, *_ = [span for span in spans if span.name == "chat scripted"]
    assert (broken.status.code, facts(broken)["error.type"]) == (2, "model_error")
    assert answered.kind == answered.SPAN_KIND_CLIENT
    assert facts(answered).items() >= {
        ("gen_ai.operation.name", "chat"),
        ("gen_ai.provider.name", "openai"),
        ("gen_ai.request.model", "scripted"),
        ("gen_ai.conversation.id", "s1"),
        ("gen_ai.usage.output_tokens", 5),
    }
    tokens = sum(facts(span).get("gen_ai.usage.input_tokens", 0) for span in spans)
    assert tokens == result["usage"]["input_tokens"]
    assert b"private" not in b"".join(collector.bodies)
    collector.bodies.clear()
    cli("replay", result["run"])
    assert not collector.bodies


def test_content_is_sent_when_asked_for(cli, team, collector, monkeypatch):
    monkeypatch.setenv(CAPTURE, "SPAN_ONLY")
    cli("run", team)
    spans = {span.name: facts(span) for span in received(collector)}
    [asked] = json.loads(spans["invoke_agent helper"]["gen_ai.input.messages"])
    assert asked == {"role": "user", "parts": [{"type": "text", "content": "private errand"}]}
    assert "private answer" in spans["chat scripted"]["gen_ai.output.messages"]
    assert "private sum" in spans["execute_tool calculator"]["gen_ai.tool.call.arguments"]


def test_a_failure_ends_every_span_and_a_resume_is_traced(cli, write, model, collector):
    model.script(fail(400, "private refusal"), "Fine.")
    run = cli.json("run", write(TEAM))["run"]
    failed = [span.name for span in received(collector) if span.status.code == 2]
    assert failed == ["invoke_workflow Team", "invoke_agent lead", "chat scripted"]
    assert b"private" not in b"".join(collector.bodies)
    collector.bodies.clear()
    cli("resume", run)
    lead = ("invoke_agent lead", ("chat scripted",))
    assert outline(received(collector)) == [("invoke_workflow Team", lead)]


@pytest.mark.parametrize(
    ("name", "value", "told"),
    [
        ("OTEL_SDK_DISABLED", "true", ""),
        ("OTEL_TRACES_EXPORTER", "none", ""),
        ("OTEL_TRACES_EXPORTER", "console", "invoke_workflow Team"),
        ("OTEL_TRACES_EXPORTER", "pigeon", "Set it to otlp"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "http/protobuf"),
    ],
)
def test_the_other_variables_are_heard(cli, team, collector, name, value, told):
    done = cli("run", team, env=os.environ | {name: value})
    assert (done.stdout, told in done.stderr, collector.bodies) == ("private answer\n", True, [])


def test_a_collector_that_refuses_spoils_no_run(cli, team, collector):
    collector.status = 401
    done = cli("run", team)
    assert (done.returncode, done.stdout, "401" in done.stderr) == (0, "private answer\n", True)


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_a_missing_extra_is_named(team, collector):
    hide = "import sys; sys.modules['opentelemetry'] = None"
    done = python(f"{hide}; import plait; assert plait.load('{team}').run().status == 'done'")
    assert 'pip install ".[otel]"' in done.stderr


def test_nothing_is_imported_without_the_variables(team, collector, monkeypatch):
    monkeypatch.delenv("OTEL_EXPORTER_OTLP_ENDPOINT")
    python(
        f"import sys, plait; plait.load('{team}').run(); assert 'opentelemetry' not in sys.modules"
    )


def test_a_run_nests_in_a_programs_own_trace(team, collector):
    python(f"""if True:
        import plait
        from opentelemetry import trace
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.trace import TracerProvider, export
        trace.set_tracer_provider(provider := TracerProvider())
        provider.add_span_processor(export.BatchSpanProcessor(OTLPSpanExporter()))
        with trace.get_tracer("shop").start_as_current_span("checkout"):
            plait.load("{team}").run()
    """)
    [(root, (child, *_))] = outline(received(collector))
    assert (root, child) == ("checkout", "invoke_workflow Team")
