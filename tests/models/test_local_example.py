import json
import re

import pytest

from tests.kit.large import needs_large_model
from tests.kit.needs import ROOT


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("message", "answer"), [([], 1234 * 5678), (["What is (17+5)*3?"], (17 + 5) * 3)]
)
def test_the_example_gets_its_answer_from_the_calculator(cli, message, answer):
    needs_large_model()
    done = cli("run", ROOT / "examples/calculator.yaml", *message, "--model", "local", "--events")
    assert done.returncode == 0, done.stdout + done.stderr
    events = [json.loads(line) for line in done.stdout.splitlines()]
    results = [event["result"] for event in events if event["type"] == "tool_end"]
    assert str(answer) in results
    said = "".join(e["text"] for e in events if e["type"] == "delta" and e["kind"] == "message")
    assert str(answer) in re.findall(r"\d+", said.replace(",", ""))
