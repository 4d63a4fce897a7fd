"""A project folder, and flows that use tools on it."""

import os
import subprocess
from pathlib import Path

import pytest

import plait
from plait.tools.project.sandbox import find_sandbox
from tests.kit import needs
from tests.kit.scripted import call, say


def needs_sandbox():
    return find_sandbox() or pytest.skip("needs a working bubblewrap")


def put(name, content=""):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def git(*words):
    command = [needs.program("git"), "-c", "user.name=t", "-c", "user.email=t@example.com", *words]
    environment = {"PATH": os.environ["PATH"]}
    return subprocess.check_output(command, text=True, env=environment, stderr=subprocess.STDOUT)


def agent_file(tools="files, terminal, python", name="flow.yaml", **nodes):
    extra = "".join(f"  {node}: {settings}\n" for node, settings in nodes.items())
    return put(
        name,
        "plait: 1\nnodes:\n  ask: {type: input, message: Go.}\n"
        f"  a: {{type: agent, tools: [{tools}]}}\n{extra}wires:\n  - ask -> a\n",
    )


class Hands:
    """Makes the model use tools on the working folder, and returns what it is told."""

    def __init__(self, model):
        self.model = model
        self.flow = agent_file(name="flows/flow.yaml")
        self.allow = "write,execute"

    def __call__(self, tool, /, **arguments):
        [result] = self.play(call(tool, **arguments))
        return result

    def play(self, turn):
        self.model.script(turn, say("Finished."))
        result = plait.load(self.flow).run(project=".", allow=self.allow)
        assert result.status == "done", result
        return self.model.requests[-1].results

    def shell(self, command):
        return self("terminal", command=command)
