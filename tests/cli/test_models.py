import pytest

from plait.models import open_model
from plait.models.providers import PROVIDERS
from tests.kit.scripted import fail

HAND_WRITTEN = """\
# My models
models:
  fast:   # the one on my desk
    base_url: http://desk.invalid/v1
    model_id: qwen3
    price: {input: 0.10, output: 0.40}  # electricity
"""


@pytest.fixture(autouse=True)
def no_ollama(monkeypatch):
    monkeypatch.delenv("OLLAMA_HOST", raising=False)


def test_edits_keep_what_was_written_by_hand(cli, home):
    path = home / "models.yaml"
    path.write_text(HAND_WRITTEN)
    options = ["--api", "anthropic", "--base-url", "http://lab.invalid", "--price", 1, 2]
    assert cli("models", "add", "big", *options, "--context", 32768).returncode == 0
    assert cli("models", "star", "big").returncode == 0
    assert cli("models", "default", "fast").stdout == "fast\n"
    assert path.read_text().startswith(HAND_WRITTEN)
    assert open_model("big").entry.model_id == "big"
    assert [line.split() for line in cli("models").stdout.splitlines()[1:3]] == [
        ["big", "1", "2", "32,768", "starred"],
        ["fast", "0.1", "0.4", "?", "default"],
    ]
    cli("models", "default", "big")
    cli("models", "remove", "big")
    assert path.read_text().startswith(HAND_WRITTEN) and "big" not in path.read_text()
    assert cli("models", "default").stdout == "fast\n"


def test_the_first_model_added_is_the_default_and_can_be_tested(cli, home, model):
    (home / "models.yaml").unlink()
    cli("models", "add", "mine", "--base-url", model.url)
    model.script("Hello \x1b[2J there", fail(401, "Who?"))
    assert cli.json("models", "test")["text"] == "Hello \x1b[2J there"
    denied = cli("models", "test", "mine")
    assert denied.returncode == 1 and "Who? (HTTP 401). Check its API key." in denied.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("add new --base-url http://x.invalid --api-key sk-written-out", "env:VARIABLE"),
        ("add new --base-url x.invalid --api opnai", "openai-responses"),
        ("add new --base-url http://x.invalid --price nan 1", "'input'"),
        ("add fast --base-url http://x.invalid", "--replace"),
        ("add a/b --base-url http://x.invalid", "cannot be named"),
        ("remove fats", "Did you mean 'fast'?"),
        ("add new --base-url http://x.invalid/v1/chat/completions", "Plait adds itself"),
        ("--json list", "Put --json after 'list'"),
        ("unstar fats", "Did you mean 'fast'?"),
        ("star fats", "Did you mean 'fast'?"),
        ("default openai/gpt-6.2-sol", "Set OPENAI_API_KEY"),
        ("list opnai", "Did you mean 'openai'?"),
    ],
)
def test_bad_input_changes_nothing(cli, home, arguments, words):
    (home / "models.yaml").write_text(HAND_WRITTEN)
    done = cli("models", *arguments.split())
    assert done.returncode == 2 and words in done.stderr and "written-out" not in done.stderr
    assert (home / "models.yaml").read_text() == HAND_WRITTEN


def test_a_broken_entry_is_listed_as_such_and_can_be_removed(cli, home):
    (home / "models.yaml").write_text(f"{HAND_WRITTEN}  bad: {{model_id: m}}\n")
    listed = cli("models")
    assert "cannot run" in listed.stdout and "models.yaml:7: 'base_url' is missing" in listed.stderr
    cli("models", "remove", "bad")
    assert (home / "models.yaml").read_text() == HAND_WRITTEN


def test_providers_say_where_their_keys_are(cli, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "the-gemini-key")
    cli("credentials", "set", "xai", stdin="the-xai-key")
    rows = cli.json("models", "providers")
    assert len(rows) == len(PROVIDERS)
    assert {row["name"]: row["key_source"] for row in rows if row["is_connected"]} == {
        "google": "env:GEMINI_API_KEY",
        "xai": "credential:xai",
    }
    assert "connected (credential:xai)" in cli("models", "providers").stdout
