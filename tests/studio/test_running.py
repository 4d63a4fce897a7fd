import re
from pathlib import Path

from playwright.sync_api import expect

from tests.kit.scripted import call, fail, say
from tests.kit.waiting import eventually
from tests.studio.flows import SIMPLE, Gate


def test_stop_works_in_the_first_instant_and_in_mid_stream(studio, model):
    tab = studio(SIMPLE)
    held = []
    tab.page.route("**/api/runs", lambda route: held.append(route), times=1)
    tab.run()
    with tab.page.expect_response("**/api/runs/stop"):
        tab.button("Stop").click()
    held[0].continue_()  # The server hears of the start only after the stop.
    expect(tab.status).to_have_text("Stopped")
    assert not model.requests

    model.script(say("Once upon a", hang=True))
    tab.run()
    tab.shows("writer", "running", "11 chars")
    tab.button("Stop").click()
    tab.shows("writer", "stopped", "stopped")
    expect(tab.node("answer").locator(".output")).to_have_text("Once upon a")
    eventually(lambda: model.requests[0].closed_at)

    model.script(say("The end."))
    tab.button("Resume").click()
    tab.shows("writer", "done")
    expect(tab.node("answer").locator(".output")).to_have_text("The end.")


def test_each_refusal_shows_in_the_strip_and_on_its_node(studio, model, home, write):
    with (home / "models.yaml").open("a") as settings:
        settings.write(
            "  no_url: {model_id: m}\n"
            f"  no_id: {{base_url: {model.url}}}\n"
            f"  no_key: {{base_url: {model.url}, model_id: m, api_key: 'env:UNSET_KEY'}}\n"
            f"  odd: {{base_url: {model.url}, model_id: m, api: telex}}\n"
        )
    refusals = [
        ("type: input, message: 'Hello'", "type: template", None, "input"),
        ("message: 'Hello'", "message: ''", "ask", "no message"),
        ("prompt: Be brief.", "model: absent", "writer", "absent"),
        ("prompt: Be brief.", "model: no_url", "writer", "base_url"),
        ("prompt: Be brief.", "model: no_id", "writer", "model_id"),
        ("prompt: Be brief.", "model: no_key", "writer", "UNSET_KEY"),
        ("prompt: Be brief.", "model: odd", "writer", "telex"),
        ("[calculator]", "[abacus]", "writer", "abacus"),
        ("[calculator]", "[writer]", "writer", "itself"),
        ("writer -> answer", "writer -> nowhere", None, "nowhere"),
        ("writer -> answer", "writer.nothing -> answer", "writer", "nothing"),
        ("ask -> writer", "ask -> writer.messages", "writer", "messages"),
        ("writer -> answer", "writer -> writer", "writer", "cycle"),
    ]
    tab = studio(SIMPLE)
    for number, (old, new, node_id, cause) in enumerate(refusals):
        write(f"{SIMPLE.replace(old, new)}name: Case {number}\n")
        expect(tab.page.get_by_role("heading", level=1)).to_have_text(f"Case {number}")
        tab.page.keyboard.press("ControlOrMeta+Enter")
        expect(tab.status.locator(".failure")).to_contain_text(cause)
        if node_id:
            tab.shows(node_id, "refused")
            expect(tab.node(node_id)).to_contain_text(cause)
    assert not model.requests


def test_a_failure_is_shortened_in_the_strip_and_whole_in_the_console(studio, model):
    message = "The provider explains " + "at length " * 20 + "that it is over."
    model.script(fail(400, message))
    tab = studio(SIMPLE)
    tab.run()
    tab.shows("writer", "failed", "error")
    failure, tip = tab.status.locator(".failure"), tab.page.get_by_role("tooltip")
    assert failure.locator(".clip").evaluate("text => text.scrollWidth > text.clientWidth")
    tab.pill("writer").hover()
    expect(tip).to_contain_text(message)
    failure.hover()
    expect(tip.filter(has_text="writer:")).to_contain_text(message)
    failure.click()
    expect(tab.drawer.get_by_role("log")).to_contain_text(message)


def test_a_limit_a_pipeline_step_and_a_skipped_branch(studio, model):
    tab = studio("""
        plait: 1
        nodes:
          ask: {type: input, message: Hello}
          route: {type: router, routes: {never: {equals: Goodbye}}}
          unused: {type: template}
          steps: {type: pipeline, nodes: [brief, critic]}
          brief: {type: template}
          critic: {type: agent, tools: [calculator], max_steps: 1}
          taken: {type: text_output}
          passed: {type: text_output}
        wires:
          - ask -> route.never -> unused
          - route.otherwise -> steps
          - route.otherwise -> taken
          - route.never -> passed
    """)
    gate = Gate(model)
    tab.run()
    tab.shows("steps", "running", "step 2 · Critic")
    expect(tab.node("unused")).to_have_css("opacity", "0.45")
    expect(tab.node("taken").locator(".output")).to_have_text("Hello")
    expect(tab.node("passed").locator(".output")).to_have_count(0)
    for turn in (call("calculator", expression="1"), call("calculator", expression="2"), "Best."):
        gate.give(turn)
    tab.shows("critic", "limit", "limit · max steps")
    expect(tab.status).to_contain_text("Limit · max steps")


def test_a_write_is_denied_approved_and_then_always_allowed(studio, model):
    def writing(content):
        return call("files_write", path="note.txt", content=content)

    note = Path("note.txt")
    note.write_text("old\n")
    model.script(
        writing("first\n"), writing("second\n"), writing("third\n"), writing("last\n"), "Ok"
    )
    tab = studio(SIMPLE.replace("calculator", "files"))
    expect(tab.page.locator(".strip")).to_contain_text("read · write")
    question = tab.page.get_by_role("region", name="Approval")
    tab.run()
    tab.shows("writer", "waiting", "waiting")
    expect(question.locator('[data-mark="-"]')).to_have_text("-old")
    for content, answer in {"first": "Deny", "second": "Approve", "third": "Always"}.items():
        expect(question.locator('[data-mark="+"]')).to_have_text(f"+{content}")
        assert note.read_text() == ("second\n" if content == "third" else "old\n")
        tab.button(answer).click()
    tab.shows("writer", "done")
    assert note.read_text() == "last\n"

    tab.button("Settings").click()
    tab.open_tab("Permissions")
    tab.button("Test").click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("It holds for the flow as it is now")
    Path("flow.yaml").write_text(Path("flow.yaml").read_text() + "# Edited.\n")
    tab.button("Test").click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("flow.yaml changed outside the studio")
    tab.page.get_by_role("dialog").get_by_label(re.compile("^Remove files")).click()
    tab.button("Remove").click()
    expect(tab.page.get_by_text("No tool has a lasting permission.")).to_be_visible()


def test_a_review_outlasts_a_reload_and_passes_on_the_edited_text(studio):
    tab = studio("""
        plait: 1
        nodes:
          ask: {type: input, message: A draft}
          review: {type: approval}
          answer: {type: text_output}
        wires: [ask -> review]
    """)
    tab.run()
    tab.shows("review", "waiting")
    tab.page.reload()
    draft = tab.page.get_by_label("Text to review")
    expect(draft).to_have_value("A draft")
    expect(tab.button("Always")).to_have_count(0)
    draft.fill("A better draft")
    tab.button("Approve").click()
    expect(tab.node("answer").locator(".output")).to_have_text("A better draft")


def test_a_reload_in_mid_run_loses_nothing(studio, model):
    model.script(call("calculator", expression="6*7"), say("So far so good", hang=True))
    tab = studio(SIMPLE.replace("wires:", "  log: {type: events}\nwires:"))
    tab.run()
    tab.shows("writer", "running", "14 chars")
    rows = tab.node("log").locator("li").all_text_contents()
    tab.page.reload()
    tab.shows("writer", "running", "14 chars")
    expect(tab.node("answer").locator(".output")).to_have_text("So far so good")
    expect(tab.node("log").locator("li")).to_have_text(rows)
    tab.button("Stop").click()
    tab.shows("writer", "stopped")


def test_a_message_with_a_file_is_run_and_an_earlier_run_repaints_the_canvas(studio, model, cli):
    tab = studio(SIMPLE)
    model.script(call("calculator", expression="6*7"), "From the terminal.", "From the drawer.")
    cli("run", "flow.yaml")
    Path("note.txt").write_text("The attached words.")
    tab.open_tab("Chat")
    with tab.page.expect_file_chooser() as chooser:
        tab.button("Attach files").click()
    chooser.value.set_files("note.txt")
    expect(tab.button("Remove note.txt")).to_be_visible()
    tab.drawer.get_by_role("textbox").fill("Read this")
    expect(tab.button("Send")).to_be_enabled()
    tab.page.keyboard.press("Enter")
    expect(tab.drawer.locator(".reply")).to_contain_text("From the drawer.")
    assert "Read this" in str(model.requests[-1].user)
    assert "The attached words." in str(model.requests[-1].user)

    tab.open_tab("Runs")
    tab.drawer.get_by_role("button", name="Hello").click()
    expect(tab.node("answer").locator(".output")).to_have_text("From the terminal.")
    steps = tab.drawer.get_by_label("Timeline").get_by_role("button")
    expect(steps).to_contain_text(["Ask", "Writer", "leg 1", "calculator", "leg 2"])
    expect(steps.nth(1).locator(".figure")).to_contain_text(["s", "30", "$0.00004"])


def test_a_question_that_was_already_waiting_opens_in_full_view(studio, write, cli):
    steps = ", ".join(f"{name}: {{type: template}}" for name in "abc")
    nodes = f"ask: {{type: input, message: Hi}}, {steps}, ok: {{type: approval}}"
    flow = write(f"plait: 1\nnodes: {{{nodes}}}\nwires: [ask -> a -> b -> c -> ok]")
    assert cli("run", flow).returncode == 4
    expect(studio().button("Approve")).to_be_in_viewport(ratio=1)


def test_run_stays_in_reach_in_a_narrow_window(studio, model):
    model.script(fail(400, "The provider says no, at some length."))
    tab = studio(SIMPLE.replace("[calculator]", "[files, terminal, web_page]"))
    tab.page.set_viewport_size({"width": 1024, "height": 640})
    tab.run()
    expect(tab.status).to_contain_text("Writer: The model")
    assert tab.point(tab.button("Run"), across=1) < tab.point(tab.inspector, across=0)
