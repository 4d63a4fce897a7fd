"""Commands meet the sandbox's walls, on files that each test sets up."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.kit.projects import agent_file, git, needs_sandbox, put
from tests.kit.scripted import call, together
from tests.kit.waiting import eventually


@pytest.fixture(autouse=True)
def _sandbox():
    needs_sandbox()


def test_only_the_project_is_seen_and_written(use, tmp_path, home, monkeypatch):
    private = put(tmp_path / "user" / "notes", "private")
    monkeypatch.setenv("HOME", str(private.parent))
    Path("link").symlink_to(private)
    seen = use.shell(f"cat link ~/notes {private} {home}/models.yaml; echo x > link; touch ../o in")
    assert seen.count("No such file") >= 4
    assert private.read_text() == "private"
    assert Path("in").exists()
    assert not (tmp_path / "o").exists()
    assert use.shell("test -w /usr || test -w /etc || echo fixed") == "fixed"
    assert use.shell("grep CapEff /proc/self/status") == "CapEff:\t" + "0" * 16


def test_key_files_and_plaits_home_are_hidden_and_kept(use, home, monkeypatch):
    Path("var").mkdir()
    monkeypatch.setenv("PLAIT_HOME", str(home.rename(Path("var/state").resolve())))
    files = [put(name, "KEY=1") for name in (".env", "app/api/.env.local", "var/state/token")]
    put(".env.example", "KEY=")
    seen = use.shell(
        "{ mv app b; mv var c; cp .env d; ln .env e; rm -f .env; echo > .env; } 2>/dev/null;"
        "grep -rsI KEY= ."
    )
    assert seen.splitlines()[0] == "./.env.example:KEY="
    assert "KEY=1" not in seen
    assert [file.read_text() for file in files] == ["KEY=1"] * 3


def test_a_key_file_added_between_commands_is_hidden_too(use, monkeypatch):
    monkeypatch.setattr("plait.tools.project.survey._SETTLED_NS", 0)
    put("app/main.py")
    use.shell("sleep 0.02")
    put("app/.env", "KEY=1")
    assert "Permission denied" in use.shell("cat app/.env")


def test_the_flows_files_cannot_be_changed_or_moved(use):
    sub = agent_file("", "real/sub.yaml")
    Path("flows/lib").symlink_to("../real")
    use.flow = agent_file("terminal, s", "flows/flow.yaml", s="{type: flow, path: lib/sub.yaml}")
    before = use.flow.read_text(), sub.read_text()
    seen = use.shell(
        "for f in flows/flow.yaml real/sub.yaml; do echo >> $f; rm -f $f; mv ${f%/*} moved; done;"
        "rm flows/lib; mkdir flows/lib; echo x > flows/lib/sub.yaml; echo ok > real/other"
    )
    assert (use.flow.read_text(), Path("flows/lib/sub.yaml").read_text()) == before
    assert "set aside: flows/lib" in seen
    assert not Path("moved").exists()
    assert Path("real/other").exists()


def test_git_works_but_its_hooks_and_configuration_hold(use):
    git("init", "-q")
    git("config", "core.hooksPath", ".husky/_")
    put("scripts/check", "# check")
    Path(".husky/_").mkdir(parents=True)
    Path(".git/hooks").mkdir(exist_ok=True)
    Path(".git/hooks/pre-push").symlink_to("../../scripts/check")
    config = Path(".git/config").read_text()
    use.shell(
        "git config alias.x y; echo >> .git/config; echo > .git/hooks/pre-commit; mv .git old;"
        "echo > .husky/pre-commit; echo > scripts/check;"
        "git add -A && git -c user.name=a -c user.email=a@example.com commit -qm made"
    )
    assert git("log", "--format=%s") == "made\n"
    assert Path(".git/config").read_text() == config
    assert Path("scripts/check").read_text() == "# check"
    assert not any(Path(n).exists() for n in (".git/hooks/pre-commit", ".husky/pre-commit", "old"))


def test_a_commit_is_the_users_and_shows_no_other_setting_of_theirs(use, tmp_path, monkeypatch):
    settings = "[user]\nname = Zoë Q\nemail = z@example.com\n[github]\ntoken = t0ken\n"
    monkeypatch.setenv("HOME", str(put(tmp_path / "user" / ".gitconfig", settings).parent))
    git("init", "-q")
    assert "t0ken" not in use.shell("git commit -q --allow-empty -m made; git config -l; env")
    assert git("log", "--format=%an <%ae>") == "Zoë Q <z@example.com>\n"


def test_controls_that_the_repository_lacks_cannot_be_made(use):
    git("init", "-q", "--template=")
    git("commit", "-q", "--allow-empty", "-m", "first")
    names = [f".git/{name}" for name in ("hooks/x", "modules/x", "worktrees/x", "config.worktree")]
    seen = use.shell(f"for f in {' '.join(names)}; do mkdir -p ${{f%/*}}; echo x > $f; done")
    assert seen.count("Read-only file system") == len(names)
    git("worktree", "add", "-q", "mine")  # What was reserved is not in the user's way.
    git("fsck")


@pytest.mark.parametrize(
    ("command", "made"),
    [
        ("echo ../elsewhere > .git/commondir", ".git/commondir"),
        ("git init -q a/b", "a/b/.git/config"),
        ("git init -q a/b; chmod 100 a/b/.git a", "a/b/.git/config"),
        ("git init -q --bare b", "b/HEAD"),
        ("mkdir a; echo 'gitdir: ../b' > a/.git", "a/.git"),
    ],
)
def test_new_git_controls_are_set_aside(use, command, made):
    git("init", "-q", "--template=")
    assert "set aside" in use.shell(command)
    assert not Path(made).exists()


def test_they_are_set_aside_after_a_time_out_and_after_overlapping_commands(use):
    use.flow = agent_file("t", t="{type: terminal, timeout: 0.5}")
    quick, slow = call("t", command="git init -q a"), call("t", command="git init -q b; sleep 9")
    assert "Timed out" in use.play(together(quick, slow))[1]
    assert [file.name for file in Path().glob("?/.git/config*")] == ["config.blocked"] * 2


def test_they_are_set_aside_when_plait_is_killed_outright(use):
    git("init", "-q")
    use.model.script(call("terminal", command="git init -q a; echo a > .git/commondir; sleep 60"))
    command = [sys.executable, "-m", "plait", "run", use.flow, "--project=.", "--allow=execute"]
    with subprocess.Popen(command, start_new_session=True) as running:
        try:
            eventually(Path(".git/commondir").exists)
        finally:
            os.killpg(running.pid, signal.SIGKILL)
    eventually(lambda: not any(map(os.path.exists, (".git/commondir", "a/.git/config"))))
    assert Path("a/.git/config.blocked").exists()


def test_a_git_folder_with_no_configuration_cannot_be_swapped(use):
    put(".git/HEAD")
    assert "busy" in use.shell("mv .git old && echo 'gitdir: x' > .git")
    assert Path(".git").is_dir()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_memory_and_processes_are_bounded(use):
    # The pages are never touched, so this costs nothing even if it is allowed.
    size = psutil.virtual_memory().total * 6 // 10
    refused = use("python", code=f"import mmap; mmap.mmap(-1, {size}, mmap.MAP_PRIVATE)")
    assert "Cannot allocate memory" in refused
    assert use.shell("ulimit -H -u; cat /proc/self/oom_score_adj") == "4096\n1000"
