import asyncio
import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plait
from plait.nodes.items import split_items
from tests.kit.scripted import call, fail, say

REFINE = """
    plait: 1
    nodes:
      ask: {type: input, message: The task}
      refine: {type: loop, nodes: [writer, critic], max_passes: 3}
      writer: {type: agent, prompt: Write}
      critic: {type: agent, prompt: Judge, can_stop_feedback: true}
    wires: [ask -> refine]
"""
APPROVE = call("stop_feedback", reason="Good")


def start(**top):
    return plait.Flow(**top).add("ask", "input", message="x")


def test_a_loop_returns_the_approved_draft(model, write):
    model.script("Draft one", "Too short", "Draft two", APPROVE)
    result = plait.load(write(REFINE)).run()
    assert (result.status, result.text, len(model.requests)) == ("done", "Draft two", 4)
    first, review, revision, _ = model.requests
    assert first.user == "The task"
    assert review.user == "## Task\n\nThe task\n\n## writer\n\nDraft one"
    assert revision.user == (
        "## Task\n\nThe task\n\n## Your last draft\n\nDraft one"
        "\n\n## Feedback from critic\n\nToo short"
    )
    assert len(revision.messages) == 2


def test_a_loop_that_is_never_approved_ends_limit_with_its_last_draft(model, write):
    model.script("One", "No", "Two", "No", "Three", "No")
    result = plait.load(write(REFINE)).run()
    assert (result.status, result.reason, result.text) == ("limit", "max_passes", "Three")


def test_a_loop_with_no_critic_is_done_after_its_passes(model, write):
    model.script("One", "Edit 1", "Two", "Edit 2", "Three", "Edit 3")
    result = plait.load(write(REFINE.replace("true", "false"))).run()
    assert (result.status, result.text) == ("done", "Edit 3")


def test_a_panel_of_critics_must_all_agree(model):
    verdicts = {"A": [APPROVE, APPROVE], "B": ["No", APPROVE], "W": ["One", "Two"]}
    model.respond = lambda request: verdicts[request.system[0]].pop(0)
    flow = start().add("refine", "loop", nodes=["w", "panel"]).wire("ask", "refine")
    flow.add("w", "agent", prompt="W").add("panel", "parallel", nodes=["a", "b"])
    for name in "ab":
        flow.add(name, "agent", prompt=name.upper(), can_stop_feedback=True)
    assert flow.run().text == "Two"


def test_a_critic_inside_a_pipeline_never_becomes_the_draft(model):
    model.script("One", "No", "Two", "No", "One", APPROVE)
    flow = start().add("refine", "loop", nodes=["both"], max_passes=2).wire("ask", "refine")
    flow.add("both", "pipeline", nodes=["w", "c"]).add("w", "agent")
    flow.add("c", "agent", can_stop_feedback=True)
    assert flow.run().text == "Two"
    assert flow.run().text == "One"


def test_pipelines_and_parallels_nest():
    flow = start().add("row", "pipeline", nodes=["a", "fan", "d"]).wire("ask", "row")
    flow.add("fan", "parallel", nodes=["b", "c"])
    for name in "abcd":
        flow.add(name, "template", text=f"{name}({{{{input}}}})")
    assert flow.run().text == "d(b(a(x))\n\nc(a(x)))"


async def test_parallel_agents_keep_their_streams_and_their_order(model):
    model.respond = lambda r: say(
        f"{r.system[0]} " * 20, pace=0.003 if r.system[0] == "a" else 0.001
    )
    flow = start().add("fan", "parallel", nodes=["a", "b"]).add("t", "template")
    flow.add("a", "agent", prompt="a").add("b", "agent", prompt="b").wire("ask -> fan.items -> t")
    events = [event async for event in flow.stream()]
    for name in "ab":
        streamed = "".join(e.text for e in events if e.type == "delta" and e.node == name)
        assert streamed == f"{name} " * 20
    assert json.loads(events[-1].text) == ["a " * 20, "b " * 20]


def batch(**settings):
    flow = start().add("each", "map", nodes=["work"], **settings).add("work", "agent")
    return flow.wire("ask", "each")


def test_a_map_keeps_order_and_its_concurrency(model):
    busy = []

    async def respond(request):
        busy.append(sum(not seen.closed_at for seen in model.requests))
        await asyncio.sleep(0.03 - int(request.user) * 0.002)
        return f"<{request.user}>"

    model.respond = respond
    result = batch(concurrency=3).run(json.dumps(list(range(12))))
    assert result.text.split() == [f"<{n}>" for n in range(12)]
    assert max(busy) == 3


def test_one_bad_row_of_200_costs_only_that_row(model):
    model.respond = lambda request: fail(400, "Bad row") if request.user == "77" else request.user
    flow, rows = batch(), "\n".join(map(str, range(1, 201)))
    failed = flow.run(rows)
    assert (failed.status, len(model.requests)) == ("failed", 200)
    assert "each: 1 of 200 items failed: 77." in failed.error and "Bad row" in failed.error
    model.respond = lambda request: request.user
    assert flow.resume(failed.run).text.split() == rows.split()
    assert len(model.requests) == 201


def test_a_skipped_failure_takes_its_items_place(model):
    model.respond = lambda request: fail(400, "Bad row") if request.user == "b" else request.user
    result = batch(on_error="skip").run("a\n\nb\r\nc\n")
    first, error, last = result.text.split("\n\n")
    assert (result.status, first, last) == ("done", "a", "c")
    assert error.startswith("Error: work: ") and "Bad row" in error


def rows_of(text, **settings):
    flow = start().add("each", "map", nodes=["t"], **{"split": "csv"} | settings)
    return (
        flow.add("t", "template", text="{{input.name}}={{input.qty}}").wire("ask", "each").run(text)
    )


@pytest.mark.parametrize(
    "text",
    [
        'name,qty\n"Nuts, salted",2\nTea,3\n',
        '\ufeffname,qty\r\n"Nuts, salted",2\r\n\r\nTea,3',
        "name;qty\nNuts, salted;2\nTea;3\n;\n",
        "name\tqty\rNuts, salted\t2\rTea\t3\r",
        "NAME|Qty\nNuts, salted|2\nTea|3\n",
        "sep=;\nname;qty\nNuts, salted;2\nTea;3\n",
        'Stock list,\n,\nname, qty,\n"Nuts, salted", 2,\nTea , 3,\n',
        '```csv\nname,qty\n"Nuts, salted",2\nTea,3\n```',
    ],
)
def test_csv_is_read_as_people_save_it(text):
    assert rows_of(text).text == "Nuts, salted=2\n\nTea=3"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,qty\nTea,3\nNuts,salted,2\nJam,1", "1 of 3 items failed: 2.\nItem 2: Line 3 has 3"),
        ('name,qty\nTea,3\n"Nuts,2\nJam,1\n', "quote that opens on line 3"),
        ("name\nSmith, John\nDoe, Jane", "Line 1 of the CSV has one cell"),
        ("name,name\n1,2", "'name' twice"),
        ('name,qty\nTea,3\n"', "quote that opens on line 3"),
        ("data/stock.CSV", "is a file's name"),
        ("name\n" + "a\n" * 4_000_000, "over 100,000 items"),
    ],
    ids=lambda each: each[:30],
)
def test_broken_csv_names_its_line(text, cause):
    assert cause in rows_of(text).error


def test_short_rows_under_a_vast_header_cannot_fill_the_memory(monkeypatch):
    monkeypatch.setattr("plait.nodes.table.MAX_CELLS", 1000)
    header = ",".join(map(str, range(100)))
    assert "over 1,000 cells" in rows_of(header + "\na,b" * 11).error


@given(st.lists(st.lists(st.text('ab ,;"\n').map("x{}x".format), min_size=2, max_size=2)))
def test_what_a_csv_writer_wrote_is_read_back(rows):
    table = io.StringIO()
    csv.writer(table).writerows([["name", "qty"], *rows])
    assert [list(row.values()) for row in split_items([table.getvalue()], "csv")] == rows


def test_an_attached_table_is_not_taken_for_an_empty_one(write):
    flow = start().add("each", "map", nodes=["t"]).add("t", "template").wire("ask", "each")
    assert "not an attached file" in flow.run("", attach=write("a\n1", "t.csv")).error


def test_a_map_reads_json_as_models_write_it_and_refuses_broken_json():
    listed = '[{"name": "Tea", "qty": 3}]'
    for text in (listed, f"Sure:\n```json\n{listed}\n```", f'{{"rows": {listed}}}'):
        assert rows_of(text, split="auto").text == "Tea=3"
    for text in (
        listed[:-1],
        f"// Exported\n{listed}",
        "['a', 'b']",
        "[1, 2,]",
        '{\n "a": 1,\n "b": [2]\n}',
    ):
        assert "not a JSON array" in rows_of(text, split="auto").error
    assert rows_of(f"{listed[1:-1]}\n" * 2, split="auto").text == "Tea=3\n\nTea=3"
    assert (rows_of("[]", split="auto").status, rows_of("[]", split="auto").text) == ("done", "")


def test_a_flow_is_a_step_and_a_tool(model, write):
    write(
        """
        plait: 1
        description: Shouts.
        nodes: {ask: {type: input}, loud: {type: template, text: "{{input}}!"}}
        wires: [ask -> loud]
        """,
        "parts/shout.yaml",
    )
    outer = """
        plait: 1
        nodes:
          ask: {type: input, message: hey}
          first: {type: flow, path: shout.yaml}
          shout: {type: flow, path: ./shout.yaml}
          lead: {type: agent, tools: [shout]}
        wires: [ask -> first -> lead]
    """
    model.script(call("shout", message="ho"), "Done.")
    result = plait.load(write(outer, "parts/outer.yaml")).run()
    assert (model.requests[0].user, model.requests[1].results) == ("hey!", ["ho!"])
    assert model.requests[0].body["tools"][0]["function"]["description"] == "Shouts."
    assert (result.nodes["first/loud"].text, result.nodes["ask"].text) == ("hey!", "hey")


REVIEW = """
    plait: 1
    nodes:
      draft: {type: input, message: A sample that must never be used}
      gate: {type: router, routes: {ready: {field: ready, equals: true}}}
      critic: {type: agent, prompt: Judge, can_stop_feedback: true}
      nudge: {type: template, text: "Not ready: {{input}}"}
    wires: [draft -> gate.ready -> critic, gate.otherwise -> nudge]
"""


def test_a_critic_in_a_sub_flow_sees_the_task_and_stops_the_loop(model, write):
    write(REVIEW, "review.yaml")
    flow = start().add("refine", "loop", nodes=["w", "review"], max_passes=2).wire("ask", "refine")
    flow.add("w", "agent").add("review", "flow", path="review.yaml")
    model.script("Prose", '{"ready": true}', APPROVE, "Prose", '{"ready": true}', "Wrong")
    approved, rejected = flow.run(), flow.run()
    assert (approved.status, rejected.status) == ("done", "limit")
    assert approved.text == rejected.text == '{"ready": true}'
    assert model.requests[1].user.endswith("Not ready: Prose")
    assert model.requests[2].user.startswith("## Task\n\nx\n\n")


def test_a_sub_flow_never_falls_back_on_its_sample_message(model, write):
    write(REVIEW.replace(", can_stop_feedback: true", ""), "review.yaml")
    flow = start().add("each", "map", nodes=["f"]).add("f", "flow", path="review.yaml")
    assert flow.wire("ask", "each").run('[""]').text == "Not ready: "


def test_a_map_that_leads_a_loop_keeps_its_items_and_hears_the_feedback(model):
    reviews = ["Too long", APPROVE]
    model.respond = lambda r: reviews.pop(0) if r.tools else r.user.split()[-1].upper()
    flow = start().add("refine", "loop", nodes=["each", "check"]).wire("ask", "refine")
    flow.add("each", "map", nodes=["w"]).add("check", "pipeline", nodes=["brief", "c"])
    flow.add("w", "agent").add("brief", "template", text="Review: {{input}}")
    assert flow.add("c", "agent", can_stop_feedback=True).run("apple\npear").text == "APPLE\n\nPEAR"
    assert "Too long" in model.requests[3].user


@pytest.mark.parametrize("container", ["parallel", "loop"])
async def test_stop_keeps_what_a_container_has_so_far(model, container):
    model.respond = lambda r: say("Half", hang=True) if r.tools else "Whole"
    flow = start().add("box", container, nodes=["a", "b"]).add("a", "agent").wire("ask", "box")
    run, awaited = flow.add("b", "agent", can_stop_feedback=True).start(), {"node_end a", "delta b"}
    async for event in run.events():
        if not (awaited := awaited - {f"{event.type} {event.node}"}):
            run.stop()
    assert (await run).text == {"parallel": "Whole\n\nHalf", "loop": "Whole"}[container]
