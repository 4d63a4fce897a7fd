import pytest

from plait.support.fences import unfenced
from plait.support.jsontext import read_json


@pytest.mark.parametrize(
    ("text", "inside"),
    [
        ("```sh\nls\npwd\n```", "ls\npwd"),
        (' ``` python title="a"\nx = [1]\n```\n', "x = [1]"),
        ("```\nprint('```')\n```", "print('```')"),
        ("```ls```", "ls"),
        ("```", "```"),
        ("Run:\n```\nls\n```", "Run:\n```\nls\n```"),
    ],
)
def test_only_a_fence_around_the_whole_text_is_taken_off(text, inside):
    assert unfenced(text) == inside


@pytest.mark.parametrize(
    "text",
    [
        '```JSON{"a": "x"}```',
        '```json {"a":\n"x"}```',
        '```json\r\n{"a": "x"}\r\n```',
        'A draft:\n```\n{"a": 0}\n```\nBetter:\n```json\n{"a": "x"}\n```\n```js\n[1]\n```',
    ],
)
def test_json_is_found_in_the_last_fence_that_holds_any(text):
    assert read_json(text) == {"a": "x"}
