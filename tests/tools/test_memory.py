import time

import pytest
from huggingface_hub import constants

import plait
from plait.api import state
from plait.search import meaning
from plait.store import memories
from plait.store.database import database
from plait.store.owners import Owner
from tests.kit.characters import by_words_alone  # noqa: F401
from tests.kit.embedding import stand_in_hub
from tests.kit.large import needs_large_model
from tests.kit.scripted import call, together

MIRA = {"identity": "Mira, a gardener.", "personality": "Dry wit."}


def character(name="Mira", **settings):
    return plait.agent(name=name, character=MIRA, **{"tools": ["memory"]} | settings)


def teach(model, flow, *facts, **options):
    calls = [call("memory_save", **({"text": f} if type(f) is str else f)) for f in facts]
    model.script(together(*calls), "Noted.")
    return flow.run("Note this.", **options)


def system_for(model, flow, message="Hello.", **options):
    model.script("Hello.")
    assert flow.run(message, **options).status == "done"
    return model.requests[-1].system


def test_identity_personality_and_memory_are_in_every_call_of_a_new_session(model):
    flow = character(prompt="Be brief.")
    taught = teach(model, flow, "Ann grows tulips.", session="one")
    updates = [e for e in plait.find_run(taught.run).events() if e.type == "memory_update"]
    assert [(e.action, e.text) for e in updates] == [("save", "Ann grows tulips.")]
    model.script(call("memory_recall", query="tulip"), "Tulips.")
    flow.run("What do I grow?", session="two")
    for request in model.requests[2:]:
        for expected in (*MIRA.values(), "Be brief.", "Ann grows tulips."):
            assert expected in request.system
    assert model.requests[-1].results == [f"- Ann grows tulips. (id {updates[0].id})"]


def test_memories_are_kept_per_flow_character_and_account(model):
    flow = character()
    teach(model, flow, "Ann grows tulips.", account="ann")
    assert "tulips" in system_for(model, flow, account="ann")
    assert "tulips" not in system_for(model, flow, account="bo")
    assert "tulips" not in system_for(model, flow)
    assert "tulips" not in system_for(model, character("Other"), account="ann")
    other_node = plait.Flow("Mira").add("ask", "input").add("twin", "agent", tools=["memory"])
    assert "tulips" not in system_for(model, other_node.wire("ask", "twin"), account="ann")
    [memory] = state.list_memories("Mira", "ann")
    model.script(call("memory_forget", id=memory.id), "Done.")
    flow.run("Forget it.", account="bo")
    assert "There is no memory" in model.requests[-1].results[0]
    assert state.list_memories("Mira", "ann") == [memory]


def test_relevance_comes_first_then_importance_and_age(model, monkeypatch):
    flow = plait.Flow("f").add("ask", "input").add("notes", "memory", per_turn=3)
    flow.add("bot", "agent", tools=["notes"]).wire("ask", "bot")
    year_ago = time.time() - 365 * 86_400

    def save(text, importance):
        model.script(call("notes_save", text=text, importance=importance), "Noted.")
        flow.run("Note this.")

    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: year_ago)
        save("The boiler is in the cellar.", 1)
        save("Stale news.", 3)
    save("Fresh news.", 3)
    save("Allergic to nuts.", 5)
    lines = system_for(model, flow, "Where is the boiler?").splitlines()
    shown = [line[2:].partition(" (id")[0] for line in lines if line.startswith("- ")]
    assert shown == ["The boiler is in the cellar.", "Allergic to nuts.", "Fresh news."]


def test_with_the_real_embedding_model_a_paraphrase_is_recalled(model, monkeypatch):
    needs_large_model()
    monkeypatch.setattr(meaning, "extra_is_installed", lambda: True)
    monkeypatch.delenv("HF_HUB_OFFLINE")
    flow = character()
    teach(model, flow, "Ann's cat is called Biscuit.", "Ann drives a red car.")
    kitten = next(each for each in state.list_memories("Mira") if "cat" in each.text)
    for expected in ("Biscuit", "Rex"):
        model.script(call("memory_recall", query="pet"), "Ok.")
        flow.run("Look.")
        assert expected in model.requests[-1].results[0].splitlines()[0]
        state.edit_memory("Mira", kitten.id, "Ann's dog is Rex.")


def test_saving_twice_keeps_one_and_forgetting_removes_it(model):
    flow = character()
    teach(model, flow, {"text": "Tea, not coffee.", "importance": 9}, " Tea, not coffee. ")
    [memory] = state.list_memories("Mira")
    assert memory.importance == 5
    model.script(call("memory_forget", id=memory.id), call("memory_recall", query="tea"), "Gone.")
    flow.run("Forget it.")
    assert model.requests[-1].results == ["Forgotten.", "No memory matches that."]


def test_the_model_is_told_of_each_limit(model, monkeypatch):
    monkeypatch.setattr(memories, "MAX_MEMORIES", 1)
    teach(model, character(), "", "x" * 2001, "One.", "Two.")
    empty, long, saved, full = model.requests[-1].results
    assert "from 1 to 2,000 characters" in empty
    assert "not 2,001" in long
    assert saved.startswith("Saved")
    assert "Memory is full" in full


def test_a_replay_neither_reads_nor_writes_memories(model):
    flow = character()
    teach(model, flow, "First.")
    second = teach(model, flow, "Second.")
    for memory in state.list_memories("Mira"):
        state.delete_memory("Mira", memory.id)
    assert plait.find_run(second.run).replay().status == "done"
    assert state.list_memories("Mira") == []


def test_a_wire_into_memory_saves_for_the_character_that_lists_it(model):
    flow = plait.Flow("f").add("ask", "input").add("notes", "memory")
    flow.add("bot", "agent", tools=["notes"]).wire("ask", "notes", "bot")
    assert "The gate is blue." in system_for(model, flow, "The gate is blue.")


def revise(model, flow, text, **options):
    model.script(call("self_prompt", prompt=text), "Done.")
    return flow.run("Change.", **options)


def test_a_revision_needs_permission_stands_beside_the_prompt_and_can_be_reverted(model):
    flow = character(prompt="Be kind.", tools=["self_prompt"])
    waiting = revise(model, flow, "Speak French.")
    assert waiting.status == "waiting"
    assert "+Speak French." in waiting.approvals[0].preview
    assert state.list_revisions("Mira") == []
    plait.find_run(waiting.run).approve()
    revise(model, flow, "Speak Dutch.", allow="write")
    system = system_for(model, flow)
    assert ("Be kind." in system, "Dutch" in system, "French" in system) == (True, True, False)
    assert "Dutch" not in system_for(model, flow, account="bo")
    assert state.revert_revision("Mira").text == "Speak French."
    assert "French" in system_for(model, flow)
    assert state.revert_revision("Mira") is None
    assert "Speak" not in system_for(model, flow)
    state.revert_revision("Mira", to=2)
    assert [each.active for each in state.list_revisions("Mira")] == [False, True]
    with pytest.raises(plait.Refused, match="Choose from 0 to 2"):
        state.revert_revision("Mira", to=3)


async def test_a_turn_that_is_stopped_keeps_the_vectors_that_it_made(model, monkeypatch, tmp_path):
    owner = Owner("Mira", "mira")
    for number in range(100):
        memories.save_memory(database(), owner, f"Dog {number}", 3)
    monkeypatch.setattr(meaning, "extra_is_installed", lambda: True)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    with stand_in_hub(monkeypatch, tmp_path / "hub"):
        run = character().start("Puppy?")
        run.listeners.append(
            lambda e: getattr(e, "label", "") == "Indexing memories" and run.stop()
        )
        assert (await run).status == "stopped"
    assert sum(bool(vector) for _, vector in memories.with_vectors(database(), owner)) == 32
