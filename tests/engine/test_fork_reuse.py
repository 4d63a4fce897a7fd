"""A fork reuses no result that has gone stale, and repeats no side effect from before its node."""

import pytest

import plait
from tests.kit.scripted import call, fail


class Shop:
    """Runs and forks a flow whose function `pay` counts its calls."""

    def __init__(self, model, write):
        self.model, self.paid, self._write = model, [], write
        model.respond = self.respond

        def pay(what: str) -> str:
            self.paid.append(what)
            return f"Payment {len(self.paid)}"

        self._tools = [pay]

    def respond(self, request):
        name = request.system.split()[0]
        if name == "broken":
            return fail(400, "No good")
        if len(request.results) < len(request.tools):
            tool = request.tools[len(request.results)]
            return call(tool, what="it") if tool == "pay" else call(tool, message="Help")
        return f"From {name}."

    def run(self, nodes, wires, message="Go", **options):
        lines = "".join(f"  {line.strip()}\n" for line in nodes.strip().splitlines())
        self._text = f"plait: 1\nnodes:\n  ask: {{type: input}}\n{lines}wires: [{wires}]\n"
        return plait.load(self._write(self._text), tools=self._tools).run(message, **options)

    def edit(self, old, new):
        assert old in self._text
        self._write(self._text.replace(old, new))

    def stored(self, result):
        return plait.find_run(result.run, tools=self._tools)

    def fork(self, result, node):
        self.model.requests.clear()
        plan = self.stored(result).plan_fork(node)
        self.changed, fork = plan.changed, plan.run()
        self.asked = " ".join(request.system.split()[0] for request in self.model.requests)
        again = self.stored(fork).replay()
        assert (again.status, again.text, again.error) == (fork.status, fork.text, fork.error)
        return fork


@pytest.fixture
def shop(model, write):
    return Shop(model, write)


LOOP = """
    refine: {type: loop, nodes: [writer, critic], max_passes: 1}
    writer: {type: agent, prompt: writer, tools: [pay]}
    critic: {type: agent, prompt: critic}
"""
CAUGHT = """
    risky: {type: agent, prompt: broken}
    last: {type: agent, prompt: last}
"""


def test_the_first_draft_of_every_item_is_reused(shop):
    nodes = LOOP + "each: {type: map, nodes: [refine], concurrency: 1}"
    shop.fork(shop.run(nodes, "ask -> each", "a\nb\nc"), "critic")
    assert (shop.asked, len(shop.paid)) == ("critic critic critic", 3)


def test_the_first_draft_is_reused_when_the_critic_is_new(shop):
    run = shop.run(LOOP.replace("[writer, critic]", "[writer]"), "ask -> refine")
    shop.edit("[writer]", "[writer, critic]")
    shop.fork(run, "critic")
    assert (shop.asked, len(shop.paid)) == ("critic", 1)


def test_an_edit_earlier_in_the_loop_is_told_and_run_again(shop):
    run = shop.run(LOOP, "ask -> refine")
    shop.edit("tools: [pay]", "tools: [pay], max_steps: 9")
    shop.fork(run, "critic")
    assert (shop.changed, shop.asked) == (["writer"], "writer writer critic")


def test_a_member_named_context_runs_again(shop):
    nodes = "line: {type: pipeline, nodes: [context]}\ncontext: {type: agent, prompt: context}"
    shop.fork(shop.run(nodes, "ask -> line"), "context")
    assert shop.asked == "context"


@pytest.mark.parametrize(
    ("tools", "asked", "payments"),
    [("helper, pay", "helper boss boss", 2), ("pay, helper", "helper boss", 1)],
)
def test_an_agent_goes_on_afresh_from_its_call_to_the_node(shop, tools, asked, payments):
    nodes = f"boss: {{type: agent, prompt: boss, tools: [{tools}]}}\n"
    shop.fork(shop.run(nodes + "helper: {type: agent, prompt: helper}", "ask -> boss"), "helper")
    assert (shop.asked, len(shop.paid)) == (asked, payments)


def test_an_edited_tool_is_named(shop):
    nodes = """
        first: {type: agent, prompt: first, tools: [sums]}
        sums: {type: calculator}
        last: {type: agent, prompt: last}
    """
    run = shop.run(nodes, "ask -> first -> last")
    shop.edit("{type: calculator}", "{type: clock}")
    shop.fork(run, "last")
    assert shop.changed == ["sums"]


DESK = """
    clerk: {type: agent, prompt: clerk, tools: [pay, ID, clock]}
    ID: {type: files, read_only: true}
    last: {type: agent, prompt: last}
"""


def at_the_desk(shop, write, tool):
    """The clerk pays, reads a file that then changes, and looks at the clock."""

    def respond(request):
        if not request.tools or len(request.results) == 3:
            return request.results[1] if request.results else request.user
        reading = call(request.tools[1], path="note.txt")
        return [call("pay", what="it"), reading, call("clock")][len(request.results)]

    shop.model.respond = respond
    write("Old", "note.txt")
    run = shop.run(DESK.replace("ID", tool), "ask -> clerk -> last", project=".")
    write("New", "note.txt")
    return run


@pytest.mark.parametrize("tool", ["notes", "pay_slips", "бумаги"])
def test_a_fork_from_a_tool_keeps_the_rounds_before_its_first_call(shop, write, tool):
    fork = shop.fork(at_the_desk(shop, write, tool), tool)
    assert ("New" in fork.text, shop.asked, shop.paid) == (True, "clerk clerk last", ["it"])
    assert (shop.fork(fork, "clock").text, shop.asked) == (fork.text, "clerk last")


def test_an_edited_tool_runs_again_without_the_rounds_before_it(shop, write):
    run = at_the_desk(shop, write, "notes")
    shop.edit("read_only: true", "read_only: true, ask: true")
    assert shop.fork(run, "last").approvals[0].tool == "notes_read"
    assert (shop.changed, shop.asked, shop.paid) == (["notes"], "", ["it"])


def test_a_failure_that_a_wire_caught_is_reused_until_a_fork_starts_there(shop):
    fork = shop.fork(shop.run(CAUGHT, "ask -> risky, risky.error -> last"), "last")
    assert (fork.text, shop.asked) == ("From last.", "last")
    shop.edit("prompt: broken", "prompt: mended")
    shop.fork(fork, "risky")
    assert shop.asked == "mended"


def test_a_caught_failure_of_an_edited_container_is_not_reused(shop):
    nodes = CAUGHT + "each: {type: map, nodes: [risky]}\nfine: {type: template, text: Fine}"
    run = shop.run(nodes, "ask -> each -> fine, each.error -> last")
    shop.edit("nodes: [risky]", "nodes: [risky], on_error: skip")
    assert shop.fork(run, "last").text == "Fine"


def test_a_fork_of_a_fork_runs_a_node_that_the_first_fork_never_reached(shop):
    nodes = """
        route: {type: router, routes: {left: {contains: Go}}}
        left: {type: agent, prompt: left, tools: [pay]}
        right: {type: agent, prompt: right}
    """
    run = shop.run(nodes, "ask -> route, route.left -> left, route.otherwise -> right")
    shop.edit("contains: Go", "contains: Stay")
    fork = shop.fork(run, "right")
    shop.edit("contains: Go", "contains: Go")
    shop.fork(fork, "left")
    assert shop.asked == "left left"
