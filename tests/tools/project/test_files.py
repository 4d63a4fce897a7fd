import os
from pathlib import Path

import pytest

import plait
from tests.kit.projects import agent_file, git, put
from tests.kit.scripted import call, together
from tests.kit.tooling import step_flow


def test_write_list_and_read(use):
    assert use("files_write", path="a/b/ü.txt", content="1\n2\n3") == "Created a/b/ü.txt."
    assert use("files_list") == "a/\nflows/"
    assert use("files_list", path=str(Path("a/b").resolve())) == "ü.txt"
    assert use("files_read", path="a/b/ü.txt") == "1\n2\n3"
    assert use("files_read", path="a/b/ü.txt", start=2, lines=1) == "2\n"
    assert "has 3 lines" in use("files_read", path="a/b/ü.txt", start=4)


def test_on_a_wire_it_reads_the_file_named():
    put("notes.txt", b"\xef\xbb\xbfone\r\ntwo\r\n")
    assert step_flow("files").run("notes.txt\n", project=".").text == "one\ntwo\n"
    assert "There is no 'gone'" in step_flow("files").run("gone", project=".").error
    assert step_flow("files").run("notes.txt").status == "refused"


def test_read_only_offers_no_writing(use):
    use.flow = agent_file("f", f="{type: files, read_only: true}")
    assert "There is no tool" in use("f_write", path="x", content="")
    assert use.model.requests[0].tools == ["f_read", "f_list", "f_search"]
    assert plait.load(use.flow).check(project=".").effects == ["read"]


def test_a_long_file_is_read_page_by_page_with_nothing_lost(use):
    text = "".join(f"line {number}\n" for number in range(25_000))
    put("long.txt", text)
    pages, start = [], 1
    while "[Cut" in (page := use("files_read", path="long.txt", start=start)):
        page, _, note = page.partition("[Cut")
        pages.append(page)
        start = int(note.partition("start=")[2].partition(",")[0])
    assert len(pages) == 2
    assert "".join(pages) + page == text


def test_a_huge_file_is_read_in_part_and_never_changed(use):
    put("huge.log", "é" * 10_500_000)
    assert use("files_read", path="huge.log").endswith("Go on with start=2, or search it.]")
    assert "is over 20 MB" in use("files_edit", path="huge.log", old="é", new="e")
    assert "Too large to search: huge.log" in use("files_search", pattern="é")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"\x89PNG\0", "binary"), ("hé".encode("utf-16"), "UTF-16"), (b"a\ncaf\xe9", "(line 2)")],
)
def test_other_encodings_are_named_and_left_alone(use, content, cause):
    file = put("f", content)
    assert cause in use("files_read", path="f")
    assert cause in use("files_write", path="f", content="x")
    assert file.read_bytes() == content


def test_what_is_not_a_file_gives_a_short_answer(use):
    os.mkfifo("pipe")
    Path("loop").symlink_to("loop")
    assert "not an ordinary file" in use("files_read", path="pipe")
    assert "is a folder" in use("files_read", path="flows")
    assert "is a folder" in use("files_write", path=".", content="")
    assert "Cannot use 'loop'" in use("files_read", path="loop")
    assert "not a path" in use("files_read", path="a\0b")
    assert "Not a directory" in use("files_list", path="flows/flow.yaml")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"a\nb\nc\nd", b"a\nB\nC\nd"),
        (b"\xef\xbb\xbfa\r\nb\r\nc\r\n", b"\xef\xbb\xbfa\r\nB\r\nC\r\n"),
        (b"z\na\r\nb\r\nc\r\ny\n", b"z\na\r\nB\r\nC\r\ny\n"),
    ],
)
def test_an_edit_keeps_line_ends_mark_and_mode(use, before, after):
    file = put("f.sh", before)
    file.chmod(0o751)
    assert use("files_edit", path="f.sh", old="b\nc", new="B\nC") == "Changed f.sh."
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (after, 0o751)
    assert use("files_list") == "f.sh\nflows/"


def test_a_write_keeps_line_ends_and_mark(use):
    file = put("f", b"\xef\xbb\xbfa\r\n")
    use("files_write", path="f", content="x\ny\n")
    assert file.read_bytes() == b"\xef\xbb\xbfx\r\ny\r\n"


def test_an_edit_that_is_not_exact_changes_nothing(use):
    file = put("f", "x\naaa\nx\n")
    assert "at lines 1 and 3" in use("files_edit", path="f", old="x", new="y")
    assert "more than once" in use("files_edit", path="f", old="aa", new="y")
    assert "is not in" in use("files_edit", path="f", old="q", new="y")
    assert "is empty" in use("files_edit", path="f", old="", new="y")
    file.chmod(0o444)
    assert "read-only" in use("files_edit", path="f", old="aaa", new="y")
    assert file.read_text() == "x\naaa\nx\n"


def test_edits_in_one_reply_do_not_lose_each_other(use):
    file = put("f", "".join(f"<{n}>\n" for n in range(20)))
    edits = [call("files_edit", path="f", old=f"<{n}>", new=f"[{n}]") for n in range(20)]
    use.play(together(*edits))
    assert file.read_text() == "".join(f"[{n}]\n" for n in range(20))


@pytest.mark.parametrize("name", ["../out/f", "link/f", "alias", "dangling", "{out}/f", "~/f"])
def test_no_name_leads_out(use, tmp_path, name):
    out = put(tmp_path / "out" / "f", "private").parent
    Path("link").symlink_to(out)
    Path("alias").symlink_to(out / "f")
    Path("dangling").symlink_to(out / "new")
    path = name.format(out=out)
    for result in use.play(
        together(
            call("files_read", path=path),
            call("files_list", path=path),
            call("files_search", pattern="private", path=path),
            call("files_write", path=path, content="x"),
            call("files_edit", path=path, old="private", new="x"),
        )
    ):
        assert "outside the project" in result
    assert use("files_search", pattern="private") == "No matches."
    assert [(file.name, file.read_text()) for file in out.iterdir()] == [("f", "private")]


def test_key_files_and_plaits_home_are_out_of_reach(use, home, monkeypatch):
    inner = home.rename(Path("state").resolve())
    monkeypatch.setenv("PLAIT_HOME", str(inner))
    names = [".env", "app/.env.local", ".ENV", "prod.env", ".envrc", "state/token"]
    for name in [*names, ".env.example", "venv/.env/site.py"]:
        put(name, "KEY=1")
    Path("alias").symlink_to(".env")
    for name in [*names, "alias"]:
        assert "out of reach" in use("files_read", path=name)
        assert "out of reach" in use("files_write", path=name, content="")
    assert use("files_search", pattern="KEY") == ".env.example:1:KEY=1\nvenv/.env/site.py:1:KEY=1"
    assert use("files_list") == ".env.example\nalias\napp/\nflows/\nvenv/"


def test_the_flow_and_gits_controls_cannot_be_written(use):
    git("init", "-q")
    git("config", "core.hooksPath", "ci/hooks")
    git("config", "include.path", "../shared.gitconfig")
    agent_file("", "parts/sub.yaml")
    use.flow = agent_file("files, sub", sub="{type: flow, path: parts/sub.yaml}")
    Path("alias").symlink_to("parts")
    names = "flow.yaml alias/sub.yaml .git/config .git/hooks/pre-commit ci/hooks/pre-push "
    for name in (names + "shared.gitconfig new/.git/config new/.git bare/HEAD").split():
        assert "no tool may change" in use("files_write", path=name, content="x"), name
    assert use("files_write", path="ci/build.sh", content="x") == "Created ci/build.sh."


def test_on_a_wire_it_gives_the_whole_file_or_fails():
    put("fits.txt", "line\n" * 2_000_000)
    put("long.txt", "line\n" * 2_000_001)
    flow = step_flow("files")
    assert flow.run("fits.txt", project=".").text == "line\n" * 2_000_000
    assert "'long.txt' is over the 10,000,000" in flow.run("long.txt", project=".").error


def test_a_folders_name_is_not_written_as_a_file(use):
    assert "names a folder" in use("files_write", path="docs/", content="")
    assert not Path("docs").exists()


def test_a_file_that_the_user_may_not_write_is_left_alone(use, monkeypatch):
    """Only root could make another user's file, and root may write any, so the system is mocked."""
    theirs = put("theirs.txt", "kept").resolve()
    monkeypatch.setattr("os.access", lambda path, *_, **__: Path(path) != theirs)
    assert "read-only" in use("files_write", path="theirs.txt", content="x")
    assert theirs.read_text() == "kept"
