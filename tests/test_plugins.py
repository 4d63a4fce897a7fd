"""Installs the package that docs/plugins.md shows, and a broken one, and uses them."""

import json
import re
import subprocess
import sys
import tomllib
import zipfile

import pytest

from tests.kit.needs import ROOT
from tests.kit.scripted import call, say

MANUAL = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", (ROOT / "docs" / "plugins.md").read_text()))
STAMP = """
from pathlib import Path
import plait

class Stamp(plait.ToolNode):
    kind = "stamp"
    title = "Stamp"

    @plait.action("write")
    async def stamp(self, ctx: plait.Context, text: str) -> None:
        Path("stamped").write_text(text)
"""
BROKEN = {
    "crashes": ("plait_crashes:Crashes", "No module named 'not_installed'"),
    "absent": ("plait_stamp:Absent", "has no attribute 'Absent'"),
    "no_node": ("plait_stamp:Path", "is not a subclass of plait.Node"),
    "misnamed": ("plait_stamp:Stamp", "needs kind = 'misnamed'"),
}


def wheel(folder, name, modules, types):
    about = f"{name}-1.0.dist-info"
    entries = "".join(f"{kind} = {target}\n" for kind, target in types.items())
    files = {f"{module}.py": source for module, source in modules.items()} | {
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/entry_points.txt": f"[plait.nodes]\n{entries}",
    }
    files[f"{about}/RECORD"] = "".join(f"{path},,\n" for path in (*files, f"{about}/RECORD"))
    with zipfile.ZipFile(path := folder / f"{name}-1.0-py3-none-any.whl", "w") as archive:
        for inside, text in files.items():
            archive.writestr(inside, text)
    return path


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    dice = tomllib.loads(MANUAL["toml"])["project"]["entry-points"]["plait.nodes"]
    modules = {
        "plait_stamp": STAMP,
        "plait_crashes": "import not_installed",
    }
    others = {kind: target for kind, (target, _) in BROKEN.items()}
    others |= {"stamp": "plait_stamp:Stamp", "input": "plait_crashes:Input"}
    wheels = [
        wheel(folder, "plait_dice", {"plait_dice": MANUAL["python"]}, dice),
        wheel(folder, "plait_others", modules, others),
    ]
    install = [sys.executable, "-m", "uv", "pip", "install", "--offline", "--no-cache"]
    subprocess.run(
        [*install, "-p", sys.executable, "--target", folder / "site", *wheels], check=True
    )
    return folder / "site"


@pytest.fixture(autouse=True)
def installed(packages, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(packages))


def one_step(node):
    return f"plait: 1\nnodes:\n  ask: {{type: input}}\n  it: {{{node}}}\nwires: [ask -> it]\n"


def test_the_manuals_step_and_tool_run(cli, write, model):
    model.script(call("dice", count=2), say("Rolled."))
    assert cli.json("run", write(MANUAL["yaml"]), "Ann\nBo")["text"] == "Rolled."
    assert model.requests[0].user in ("Ann", "Bo")
    first, second = json.loads(model.requests[1].results[0])
    assert {first, second} <= set(range(1, 7))


def test_a_tool_on_a_wire_takes_a_line_as_its_argument(cli, write):
    flow = write("plait: 1\nnodes: {ask: {type: input}, d: {type: dice}}\nwires: [ask -> d]")
    assert len(json.loads(cli.json("run", flow, "3\n")["text"])) == 3


def test_a_resume_keeps_what_a_plug_in_recorded(cli, write, model):
    failed = cli.json("run", write(MANUAL["yaml"]), "\n".join(map(str, range(5000))))
    model.script(say("Rolled."))
    assert (failed["status"], cli.json("resume", failed["run"])["status"]) == ("failed", "done")
    assert model.requests[0].user == model.requests[-1].user


def test_settings_are_checked_and_listed(cli, write):
    refused = cli("check", write(one_step("type: pick, cont: 2")))
    assert "flow.yaml:4" in (said := refused.stdout + refused.stderr) and "'count'" in said
    types = {each["type"]: each for each in cli.json("nodes")}
    assert types["pick"]["summary"] == "Picks lines of its input at random."
    assert types["stamp"]["effects"] == ["write"] and not BROKEN.keys() & types.keys()
    assert "The sides of each die." in cli("schema").stdout


def test_a_plug_ins_effects_need_permission(cli, write):
    flow = write(one_step("type: stamp"))
    assert cli.json("run", flow, "Paid")["status"] == "waiting"
    assert not flow.with_name("stamped").exists()
    assert cli.json("run", flow, "Paid", "--allow", "write")["status"] == "done"
    assert flow.with_name("stamped").read_text() == "Paid"


@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_plug_in_refuses_the_flows_that_use_it(cli, write, kind):
    result = cli.json("run", write(one_step(f"type: {kind}")), "Go.")
    assert result["status"] == "refused" and BROKEN[kind][1] in result["error"]
