import pytest

import plait
from tests.kit.scripted import call

SOLVER = """
    plait: 1
    name: Solver
    nodes:
      ask: {type: input, message: What is 6 times 7?}
      solver: {type: agent, prompt: Answer briefly., tools: [calculator]}
    wires: [ask -> solver]
"""


@pytest.fixture
def flow(write):
    return write(SOLVER)


@pytest.fixture
def solved(flow, model):
    """The id of a run that used a tool."""
    model.script(call("calculator", expression="6*7"), "It is 42.")
    return plait.load(flow).run(timezone="Asia/Tokyo").run
