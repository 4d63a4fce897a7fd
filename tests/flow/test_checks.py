import pytest

import plait

T = "{type: template}"
REFUSED = {
    "no input node": ("a: {type: agent}", "", "Add one"),
    "already has the input": ("two: {type: input}", "", "Remove one"),
    "cycle: a -> b -> c -> a": (f"a: {T}, b: {T}, c: {T}", "ask -> a -> b -> c -> a", "'loop'"),
    "cycle: a -> a": (f"a: {T}", "a -> a", "'loop'"),
    "no output port 'dta'": (f"a: {{type: agent}}, b: {T}", "a.dta -> b", "'data'"),
    "no input port 'promt'": ("a: {type: agent}", "ask -> a.promt", "'prompt'"),
    "gives text, but 'a.messages' takes messages": (
        "a: {type: agent}",
        "ask -> a.messages",
        "type",
    ),
    "gives a report": ("a: {type: agent}, b: {type: agent}", "a.usage -> b", "template"),
    "takes one wire": (f"a: {{type: agent}}, b: {T}", "ask -> a.prompt, b -> a.prompt", "Remove"),
    "wired twice": (f"a: {T}", "ask -> a, ask -> a", "Remove"),
    "No wire can leave": (f"w: {{type: chat}}, a: {T}", "w -> a", "before"),
    "already a member of 'p'": (
        f"a: {T}, p: {{type: pipeline, nodes: [a]}}, q: {{type: loop, nodes: [a]}}",
        "",
        "copy",
    ),
    "p holds q holds p": (
        "p: {type: pipeline, nodes: [q]}, q: {type: map, nodes: [p]}",
        "",
        "Remove",
    ),
    "a holds a": ("a: {type: agent, tools: [a]}", "", "Remove"),
    "flow.yaml runs flow.yaml": ("f: {type: flow, path: flow.yaml}", "", "'loop'"),
    "no flow at": ("f: {type: flow, path: gone.yaml}", "", "relative"),
    "crosses the wall of 'p'": (f"a: {T}, p: {{type: map, nodes: [a]}}", "ask -> a", "Wire 'p'"),
    "both members": (f"a: {T}, b: {T}, p: {{type: map, nodes: [a, b]}}", "a -> b", "Remove"),
    "is empty": ("p: {type: parallel}", "", "member"),
    "no node 'writr'": (f"writer: {T}, p: {{type: loop, nodes: [writr]}}", "", "'writer'"),
    "{{b}} is not a node that is wired": (
        f"b: {T}, a: {{type: template, text: '{{{{b}}}}'}}",
        "",
        "Wire 'b'",
    ),
    "pattern of 'x' is bad": ("r: {type: router, routes: {x: {matches: '(a'}}}", "", "RE2"),
    "exactly one test": ("r: {type: router, routes: {x: {}}}", "", "contains"),
    "must name its port": (
        f"r: {{type: router, routes: {{x: {{equals: x}}}}}}, a: {T}",
        "r -> a",
        "r.x",
    ),
    "not a valid JSON Schema": ("a: {type: agent, output_schema: {type: text}}", "", "Correct"),
    "any answer would fit": (
        "a: {type: agent, output_schema: {name: string, description: string}}",
        "",
        "properties: {name: {type: string}}",
    ),
    "{{input}} would be used as typed": (
        """q: {type: sql, query: "SELECT 1 WHERE name = '{{input}}'"}""",
        "ask -> q",
        "Write ?",
    ),
    "{{ ask.id }} would be used": (
        "h: {type: http, url: 'x/{{ ask.id }}'}",
        "ask -> h",
        "template",
    ),
    "{{input.name}} would be used": ("f: {type: files, write_to: '{{input.name}}'}", "", "fixed"),
    "{{ask}} would be used": ("m: {type: mcp, arguments: {q: '{{ask}}'}}", "", "JSON object"),
    "Each item of 'm' would overwrite": (
        "m: {type: map, nodes: [p]}, p: {type: pipeline, nodes: [f]}, "
        "f: {type: files, write_to: a.txt}",
        "ask -> m",
        "wire 'm' to it",
    ),
    "cannot be called as a tool": ("a: {type: agent, tools: [ask]}", "", "List a tool"),
    "cannot be a node's id": (f"my node: {T}", "", "'name'"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_flaw_is_refused_with_its_line_and_remedy(cause, write):
    nodes, wires, remedy = REFUSED[cause]
    start = "" if cause == "no input node" else "ask: {type: input}, "
    with pytest.raises(plait.Refused) as refused:
        plait.load(write(f"plait: 1\nnodes: {{{start}{nodes}}}\nwires: [{wires}]\n"))
    [problem] = refused.value.problems
    assert cause in problem.message and remedy in problem.remedy
    assert (problem.file, problem.line in (2, 3)) == ("flow.yaml", True)


@pytest.mark.parametrize(("depth", "status"), [(32, "done"), (33, "refused"), (5000, "refused")])
def test_nesting_has_a_limit(depth, status):
    flow = plait.Flow().add("ask", "input").add("n0", "template")
    for level in range(1, depth + 1):
        flow.add(f"n{level}", "pipeline", nodes=[f"n{level - 1}"])
    assert flow.run("x").status == status


def test_a_sub_flows_problem_names_its_own_file(write):
    write("plait: 1\nnodes:\n  ask: {type: input, mesage: x}\n", "inner.yaml")
    with pytest.raises(plait.Refused, match=r"inner\.yaml:3: ask: There is no setting 'mesage'"):
        plait.load(
            write("plait: 1\nnodes: {ask: {type: input}, f: {type: flow, path: inner.yaml}}")
        )


def test_warnings_do_not_refuse(model):
    model.script("Hi.")
    flow = plait.Flow().add("ask", "input", message="Go").add("a", "agent")
    flow.add("idle", "clock").add("sums", "calculator").wire("sums -> b")
    flow.add("b", "agent").wire("a -> b")
    assert [(each.node, each.message[:25]) for each in flow.check().warnings] == [
        ("a", "No wire leads into this n"),
        ("idle", "This tool is never used."),
        ("sums", "A data wire joins this to"),
    ]
    model.script("Bye.")
    assert flow.run().text == "Bye."
    assert [request.user for request in model.requests] == ["Go", "Hi."]


@pytest.mark.parametrize(
    ("settings", "warned"),
    [
        ({"prompt": "Answer {{input}}"}, ["wire a template"]),
        ({"prompt": "Greet them as {{first_name}}"}, []),
        ({"output_schema": {"type": "object", "propertes": {}}}, ["'properties'?"]),
        ({"output_schema": {"type": "object", "$defs": {}, "x-note": 1, "title": "A"}}, []),
    ],
)
def test_a_setting_that_does_less_than_it_seems_to_is_warned_of(model, settings, warned):
    report = plait.Flow().add("ask", "input").add("a", "agent", **settings).wire("ask", "a").check()
    assert not report.errors
    assert all(words in each.remedy for each, words in zip(report.warnings, warned, strict=True))


def test_problems_of_the_file_the_models_and_the_options_come_together(home, write, cli):
    (home / "models.yaml").write_text("models:\n  odd: {api: smoke-signals, model_id: x}\n")
    flow = write("""
        plait: 1
        nodes:
          ask: {type: input}
          a: {type: agent, model: odd, tools: [hammer]}
          b: {type: agent, model: absent}
        wires: [ask -> a -> b]
    """)
    done = cli("run", flow, "--timezone", "Mars/Olympus")
    assert (done.returncode, done.stdout) == (2, "")
    for cause in ("hammer", "no message", "smoke-signals", "base_url", "absent", "Mars/Olympus"):
        assert cause in done.stderr
    assert cli.json("runs") == []
