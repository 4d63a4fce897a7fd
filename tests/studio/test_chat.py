from pathlib import Path

from playwright.sync_api import expect

from tests.kit.scripted import call, fail, say
from tests.studio.flows import SIMPLE, Gate

TWO_AGENTS = """
    plait: 1
    nodes:
      ask: {type: input}
      drafter: {type: agent, tools: [calculator, files]}
      editor: {type: agent}
    wires: [ask -> drafter -> editor]
"""


def test_only_the_answer_streams_and_tools_approvals_and_stop_are_in_place(studio, model):
    gate, tab = Gate(model), studio(TWO_AGENTS)
    tab.open_tab("Chat")
    expect(tab.drawer).to_contain_text("Talk to the flow")
    tab.say("Work it out")
    expect(tab.chat.locator(".working")).to_have_text("Drafter is thinking")
    gate.give(call("calculator", expression="6*7"))
    expect(tab.chat.locator(".working")).to_have_text("Drafter is thinking · step 2")
    gate.give(call("files_write", path="sum.txt", content="42\n"))
    question = tab.chat.get_by_role("region", name="Approval")
    expect(question).to_contain_text("+42")
    expect(tab.button("Approve")).to_have_count(1)

    tab.page.reload()
    tab.open_tab("Chat")
    question.get_by_role("button", name="Approve").click()
    gate.give("A rough draft.")
    gate.give(say("It is **42**", hang=True))
    expect(tab.chat.locator(".markdown")).to_have_text(["It is 42"])
    expect(tab.chat.locator(".tool-card strong")).to_have_text(["calculator", "files_write"])
    assert Path("sum.txt").read_text() == "42\n"
    tab.button("Stop the reply").click()
    expect(tab.chat).to_contain_text("Stopped.")
    tab.shows("editor", "stopped")

    gate.give(fail(400, "No such luck."))
    tab.say("Again")
    expect(tab.chat.locator(".notice")).to_contain_text("No such luck.")
    tab.page.reload()
    tab.open_tab("Chat")
    expect(tab.chat.locator(".reply")).to_contain_text(["Stopped.", "No such luck."])
    expect(tab.chat.locator(".tool-card")).to_have_count(2)


def test_chats_are_kept_apart_follow_a_renamed_flow_and_are_deleted(studio, model, cli):
    model.respond = lambda seen: f"Reply {sum(m['role'] == 'user' for m in seen.messages)}"
    tab = studio(SIMPLE)
    cli("run", "flow.yaml", "From a terminal", "--session", "shell")
    tab.open_tab("Chat")
    chats = tab.drawer.get_by_role("navigation", name="Chats").get_by_role("listitem")
    replies = tab.chat.locator(".reply")
    expect(replies).to_have_text(["Reply 1"])

    tab.button("New chat").click()
    Path("note.txt").write_text("The attached words.")
    with tab.page.expect_file_chooser() as chooser:
        tab.button("Attach files").click()
    chooser.value.set_files("note.txt")
    tab.say("Read this")
    expect(tab.chat.locator(".sent-files")).to_have_text("note.txt")
    expect(replies).to_have_text(["Reply 1"])
    tab.say("And now?")
    expect(replies).to_have_text(["Reply 1", "Reply 2"])
    assert model.requests[-1].user == "And now?"
    expect(chats).to_contain_text(["2 messages", "1 message"])

    chats.last.click()
    expect(tab.chat.locator(".bubble")).to_have_text(["From a terminal"])
    tab.button("More for flow.yaml").click()
    tab.page.get_by_role("menuitem", name="Rename file…").click()
    tab.page.get_by_label("File name").fill("moved.yaml")
    tab.button("Rename").click()
    expect(tab.button("More for moved.yaml")).to_be_attached()
    expect(tab.page).to_have_title("moved · Plait")
    tab.say("Still there?")
    expect(tab.chat.locator(".bubble")).to_have_text(["From a terminal", "Still there?"])
    expect(replies).to_have_text(["Reply 1", "Reply 2"])

    expect(chats).to_contain_text(["From a terminal", "Read this"])
    chats.last.get_by_label("Delete chat").click()
    tab.button("Delete").last.click()
    expect(chats).to_have_count(1)
    assert [each["session"] for each in cli.json("sessions", "moved.yaml")] == ["shell"]
