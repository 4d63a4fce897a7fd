import shutil
from pathlib import Path

import pytest

from plait.flow.examples import examples
from plait.support.yaml import parse
from plait.support.yaml.edit import set_value
from plait.testing.offline import play
from tests.kit.needs import ROOT


@pytest.mark.parametrize("name", examples())
def test_an_example_has_a_kept_test_that_notices_a_new_prompt(name):
    folder = Path(shutil.copytree(ROOT / "examples", "examples"))
    test, flow = folder / "tests" / f"{name}.test.yaml", folder / f"{name}.yaml"
    assert test.exists(), "Add its script to tests/testing/examples.py, and run that."
    assert play(test).faults == [], f"Record it again: python -m tests.testing.examples {name}"

    text, places = flow.read_text(), [call["at"] for call in parse(test.read_text()).data["calls"]]
    agents = [id for id, node in parse(text).data["nodes"].items() if node["type"] == "agent"]
    agents = [id for id in agents if any(f"{id}/leg/" in at for at in places)]
    assert agents
    for agent in agents:
        flow.write_text(set_value(text, ("nodes", agent, "prompt"), "Talk like a pirate."))
        [fault] = play(test).faults
        assert f"{agent}/leg/1 now sends something else" in fault
        assert any(line[0] == "+" and "Talk like a pirate." in line for line in fault.split("\n"))
