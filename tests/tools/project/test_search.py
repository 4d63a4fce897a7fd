import pytest

from tests.kit.projects import git, put
from tests.kit.scripted import call, say
from tests.kit.tooling import agent_flow


def names(result):
    return sorted(line.partition(":")[0] for line in result.splitlines())


def test_it_skips_exactly_what_git_ignores(use):
    git("init", "-q")
    put(".gitignore", b"\xef\xbb\xbf*.log\r\n!keep.log\r\n/build/\r\ndocs/**/tmp\r\nbad\\\r\n")
    put("src/.gitignore", "gen*\n!debug.log\n")
    put(".git/info/exclude", "mine.txt\n")
    files = "a.log keep.log build/x build/keep.log src/build/x src/gen.py src/gen2/x gen.py "
    files += "src/debug.log docs/a/b/tmp/x docs/a/x mine.txt src/mine.txt .hidden/x"
    for name in files.split():
        put(name, "needle\n")
    put("big.log", "needle\n" * 20_000)
    expected = git("grep", "--untracked", "-l", "needle").split()
    assert len(expected) == 6
    assert names(use("files_search", pattern="needle")) == sorted(expected)
    assert names(use("files_search", pattern="needle", path="src")) == [
        "src/build/x",
        "src/debug.log",
    ]
    assert "build/x" in names(use("files_search", pattern="needle", path="build"))


def test_the_rules_of_a_repository_around_the_project_apply(model):
    git("init", "-q")
    put(".gitignore", "/app/out/\n*.min.js\n")
    for name in ("app/out/a", "app/b.min.js", "app/c"):
        put(name, "needle")
    model.script(call("t_search", pattern="needle"), say("."))
    agent_flow("files").run("Go.", project="app")
    assert model.requests[-1].results == ["c:1:needle"]


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("^one$", "d/a:1:one\nd/b:3:one"),
        ("(?i)ÉTÉ", "d/a:2:été one one"),
        ("^$", "d/b:2:"),
        (r"one\s+two", "No matches."),
        ("(x+x+)+y", "No matches."),
    ],
)
def test_matches_are_lines_of_one_file(use, pattern, found):
    put("d/a", b"\xef\xbb\xbfone\r\n" + "été one one\r\n".encode())
    put("d/b", "two\n\none\n" + "x" * 5_000)
    put("d/binary", b"one\n\0")
    assert use("files_search", pattern=pattern, path="d") == found


def test_results_are_bounded(use):
    put("many", "hit\n" * 1_000)
    put("wide", "a" * 100_000 + "needle" + "b" * 100_000)
    lines = use("files_search", pattern="hit").splitlines()
    assert (len(lines), lines[199]) == (201, "many:200:hit")
    assert "first 200 matches" in lines[-1]
    assert use("files_search", pattern="needle") == f"wide:1:…{'a' * 100}needle{'b' * 194}…"


def test_a_bad_pattern_is_explained(use):
    assert "The pattern is bad: missing )" in use("files_search", pattern="print(")
