"""Flows that several tests open, and ways to read and pace them."""

import asyncio
from pathlib import Path

import yaml

SIMPLE = """\
# Kept by hand.
plait: 1
nodes:
  ask: {type: input, message: 'Hello'}   # Quoted on purpose.
  writer:
    type: agent
    prompt: Be brief.
    max_steps: 4  # Enough for now.
    tools: [calculator]
  answer: {type: text_output}
wires:
  - ask -> writer -> answer
"""


def text(name="flow.yaml"):
    return Path(name).read_text()


def data(name="flow.yaml"):
    return yaml.safe_load(text(name))


class Gate:
    """Holds each of a scripted model's replies until the test gives it."""

    def __init__(self, model):
        self._turns = []
        model.respond = self._respond

    def give(self, turn):
        self._turns.append(turn)

    async def _respond(self, request):
        while not self._turns:
            await asyncio.sleep(0.005)
        return self._turns.pop(0)
