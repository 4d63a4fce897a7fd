"""Records the examples' kept tests on a scripted model: python -m tests.testing.examples [NAME…]

To cover a new example, add its script here and run that. A script maps some words of each agent's
prompt to that agent's replies, in order, or to a function of the request.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.kit.command import Command
from tests.kit.needs import ROOT
from tests.kit.scripted import ScriptedModel, call

SLOGANS = {
    "bottle": "Cold water, all the way to the summit.",
    "lamp": "Bright ideas, even after midnight.",
    "socks": "Warm feet for the long way round.",
}
NOTICE = "The library closes at 6 pm on Friday."


def juniper(request):
    if "background" not in request.tools:  # She is the spark.
        return "Soup, pasta, omelettes, curry, fish pie, pizza and a roast come to 84 euros."
    if request.results:
        return "I am working it out in the background, and will tell you next time."
    return call("background", task="Plan a week's meals for four on 90 euros.")


SCRIPTS = {
    "assistant": {
        "Answer": [call("memory_save", text="Their cat is called Biscuit."), "Noted: Biscuit."]
    },
    "batch": {"Reply": lambda request: next(v for k, v in SLOGANS.items() if k in request.user)},
    "calculator": {
        "Never": [call("calculator", expression="1234 * 5678"), "1234 times 5678 is 7,006,652."]
    },
    "documents": {"Answer": ["You may keep a power tool for 5 days. Source: borrowing.md"]},
    "repair": {
        "You repair": [
            call("terminal", command="cd repair && python -m unittest"),
            call("files_read", path="repair/invoice.py"),
            call(
                "files_edit",
                path="repair/invoice.py",
                old="quantity > BULK",
                new="quantity >= BULK",
            ),
            call("terminal", command="cd repair && python -m unittest"),
            "An order of exactly ten missed the bulk discount. The comparison now includes ten.",
        ]
    },
    "research": {
        "Give the two strongest reasons in favour": [
            "Orders arrive after closing time. Knowing them early cuts waste."
        ],
        "Give the two strongest reasons against": [
            "Fees eat into thin margins. Someone must watch a second queue."
        ],
        "Weigh": ["Yes, but start small. Offer collection only. Review the fees in three months."],
    },
    "sparks": {"Juniper": juniper},
    "team": {
        "Pass": [
            call("accountant", message="What is 408 times 1.35?"),
            "It is 550.80.",
        ],
        "Answer briefly": [call("calculator", expression="408 * 1.35"), "550.80."],
    },
    "triage": {
        "Classify": [json.dumps({"topic": "billing", "request": "They were charged twice."})],
        "You are the billing": ["We are sorry about the double charge. We will refund one today."],
    },
    "two-characters": {
        "You know nothing": [
            call("captain", message="When does the next ship sail for Lisbon?"),
            "The captain says Friday at dawn, dear, and it is twelve crowns.",
        ],
        "The Petrel sails": ["Friday at dawn, twelve crowns."],
    },
    "writer-critic": {
        "Write": [NOTICE, f"{NOTICE} Please return your books before then."],
        "Compare": ["Add a second sentence.", call("stop_feedback", reason="It does the job.")],
    },
}
FLAGS = {
    "documents": ["--project", "."],
    "repair": ["--project", ".", "--allow", "write,execute"],
}
SETTINGS = {"sparks": "session: kitchen\n"}
BLANK = """\
# The model's replies here are scripted, by tests/testing/examples.py. The tools really ran.
plait_test: 1
flow: ../{name}.yaml
date: 2030-01-07 09:00
"""


def record(name, scratch, model):
    """In a copy of the examples, as some of them change files."""
    folder = shutil.copytree(ROOT / "examples", scratch / name)
    test = Path("tests", f"{name}.test.yaml")
    (folder / test).write_text(BLANK.format(name=name) + SETTINGS.get(name, ""))

    def respond(request):
        script = next(v for k, v in SCRIPTS[name].items() if k in request.system)
        return script(request) if callable(script) else script.pop(0)

    model.respond = respond
    done = Command()("test", "--update", test, *FLAGS.get(name, ()), cwd=folder)
    if done.returncode:
        sys.exit(done.stderr + done.stdout)
    shutil.copy(folder / test, ROOT / "examples" / test)


def main(names):
    model = ScriptedModel()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PLAIT_HOME"] = str(home := Path(scratch, "home"))
        home.mkdir()
        entry = {"base_url": model.url, "model_id": "scripted"}
        (home / "models.yaml").write_text(json.dumps({"models": {"scripted": entry}}))
        for name in names:
            record(name, Path(scratch), model)
            print(f"Recorded {name}")
    model.close()


if __name__ == "__main__":
    main(sys.argv[1:] or SCRIPTS)
