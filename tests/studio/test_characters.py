from playwright.sync_api import expect

from tests.kit.characters import by_words_alone  # noqa: F401
from tests.kit.scripted import call, say, together
from tests.studio.flows import data

CHARACTER = """
    plait: 1
    nodes:
      ask: {type: input}
      ada:
        type: agent
        character: {identity: A librarian.}
        tools: [memory, self_prompt, spark]
    wires: [ask -> ada]
"""


def test_memories_and_revisions_are_changed_in_the_inspector_and_follow_the_id(studio, model):
    tab = studio(CHARACTER)
    tab.select("ada")
    expect(tab.inspector.get_by_role("textbox", name="Identity")).to_have_value("A librarian.")
    tab.inspector.get_by_role("textbox", name="Personality").fill("Dry.")
    memories = tab.inspector.get_by_role("region", name="Memories").get_by_role("listitem")
    revisions = tab.inspector.get_by_role("region", name="Revisions").get_by_role("listitem")

    saves = (call("memory_save", text=text) for text in ("Likes tea.", "Has a cat."))
    model.script(together(*saves, call("self_prompt", prompt="Always hum.")), "Noted.")
    tab.open_tab("Chat")
    tab.say("Remember me")
    tab.chat.get_by_role("button", name="Approve").click()
    expect(tab.chat).to_contain_text("Noted.")
    assert data()["nodes"]["ada"]["character"]["personality"] == "Dry."
    expect(memories).to_have_count(2)
    expect(revisions).to_contain_text(["In force", "Revert"])

    memories.filter(has_text="tea").get_by_label("Edit memory").click()
    tab.field("Memory").fill(" ")
    tab.button("Save").click()
    expect(tab.inspector.locator(".notice")).to_contain_text("from 1 to 2,000 characters")
    tab.field("Memory").fill("Likes coffee.")
    tab.button("Save").click()
    memories.filter(has_text="cat").get_by_label("Delete memory").click()
    memories.get_by_role("button", name="Delete", exact=True).click()
    expect(memories).to_have_count(1)
    revisions.last.get_by_role("button").click()
    expect(revisions).to_contain_text(["Revert", "In force"])

    tab.inspector.get_by_text("Advanced").click()
    tab.field("Id in the file").fill("grace")
    tab.page.keyboard.press("Enter")
    expect(tab.node("grace")).to_be_visible()
    expect(memories).to_contain_text(["Likes coffee."])
    expect(revisions).to_contain_text(["Always hum.", "In force"])
    model.script("Coffee.")
    tab.say("Who likes coffee?")
    expect(tab.chat).to_contain_text("Coffee.")
    seen = model.requests[-1]
    assert "Likes coffee." in seen.system and "Always hum." not in seen.system
    assert seen.messages[1]["content"] == "Remember me"


def test_a_spark_is_seen_and_stopped_while_the_chat_goes_on(studio, model):
    def respond(seen):
        if seen.user == "Read every book":
            return say("Reading", hang=True)
        return call("spark", task="Read every book") if len(seen.messages) == 2 else "On it."

    model.respond = respond
    tab = studio(CHARACTER)
    tab.select("ada")
    tab.open_tab("Chat")
    tab.say("Go")
    sparks = tab.inspector.get_by_role("region", name="Sparks").get_by_role("listitem")
    expect(sparks).to_contain_text(["running"])
    tab.say("Meanwhile?")
    expect(tab.chat.locator(".markdown")).to_have_text(["On it.", "On it."])
    tab.shows("ada", "done")
    tab.button("1 spark").click()
    tab.page.get_by_role("list", name="Sparks at work").get_by_label("Stop spark").click()
    expect(sparks).to_contain_text(["stopped"])
    expect(tab.button("1 spark")).to_have_count(0)
