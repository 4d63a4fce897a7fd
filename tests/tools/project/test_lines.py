import re

from hypothesis import given, settings
from hypothesis import strategies as st

from plait.tools.project.lines import hunks

TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "ab\n", "\n"]), max_size=12).map("".join)


def patched(text, diff):
    old, new, place = text.splitlines(), [], 0
    for line in diff:
        if header := re.match(r"@@ -(\d+)(,0)?", line):
            start = int(header[1]) - (not header[2])
            new, place = new + old[place:start], start
            continue
        if line[0] != "+":
            assert old[place] == line[1:]
            place += 1
        if line[0] != "-":
            new.append(line[1:])
    return "".join(f"{line}\n" for line in new + old[place:])


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(TEXTS, TEXTS, TEXTS, TEXTS)
def test_a_diff_turns_the_old_text_into_the_new(start, old, new, end):
    before, after = start + old + end, start + new + end
    assert patched(before, hunks(before, after)) == after


def test_a_change_deep_in_a_long_text_is_shown_in_its_place():
    around = "a\n" * 1_000_000
    diff = hunks(f"{around}old\n{around}", f"{around}new\n{around}")
    assert diff == ["@@ -999998,7 +999998,7 @@", *[" a"] * 3, "-old", "+new", *[" a"] * 3]
