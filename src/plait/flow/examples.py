"""The example flows that come with Plait. A folder of an example's name holds what it needs."""

from pathlib import Path

from msgspec import Struct

from plait.support.errors import Problem, Refused
from plait.support.yaml import parse, read_text

_PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; in a checkout they sit at the top.
_FOLDER = next(f for f in (_PACKAGE / "examples", _PACKAGE.parents[1] / "examples") if f.is_dir())


class Example(Struct):
    template: str
    name: str
    description: str


def examples() -> dict[str, Example]:
    found = {}
    for path in sorted(_FOLDER.glob("*.yaml")):
        data = parse(read_text(path)).data
        found[path.stem] = Example(path.stem, data["name"], data.get("description", ""))
    return found


def copy_example(example: Example, path: Path) -> list[Path]:
    """Write the example to `path`, and its other files beside it. Nothing is overwritten."""
    copies = {path: _FOLDER / f"{example.template}.yaml"}
    for source in sorted((_FOLDER / example.template).rglob("*")):
        if source.is_file() and "__pycache__" not in source.parts:
            copies[path.parent / source.relative_to(_FOLDER)] = source
    if taken := [target for target in copies if target.exists()]:
        raise Refused(Problem(f"{taken[0]} already exists.", "Choose another name or folder."))
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(source.read_bytes())
    return list(copies)
