from pathlib import Path

from plait.server.typescript import typescript

GENERATED = Path(__file__).parents[2] / "studio/src/api/generated.ts"


def test_the_front_ends_types_are_those_of_the_server():
    remedy = f"Run: python -m plait.server.typescript > {GENERATED}"
    assert GENERATED.read_text(encoding="utf-8") == typescript(), remedy
