import json
import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import keyring
import pytest
from keyring.backend import KeyringBackend

from plait.models import default_model_name
from plait.models.library import list_models
from plait.support import system_keyring
from plait.support.credentials import (
    list_credentials,
    read_secret,
    remove_credential,
    save_credential,
)
from plait.support.errors import Refused
from plait.support.secrets import redact

SECRET = "s3cret-0123456789"


def test_set_list_and_remove(cli, home):
    saved = cli(
        "credentials", "set", "shop", "--host", "API.shop.test", stdin=f"\ufeff{SECRET}\r\n"
    )
    listed = cli("credentials")
    assert read_secret("shop") == SECRET
    assert listed.stdout == "shop  (Authorization for api.shop.test)\n"
    assert SECRET not in saved.stdout + saved.stderr + json.dumps(cli.json("credentials", "list"))
    assert stat.S_IMODE((home / "credentials.json").stat().st_mode) == 0o600
    assert "Did you mean 'shop'?" in cli("credentials", "remove", "shpo").stderr
    assert cli("credentials", "remove", "shop").returncode == 0
    assert read_secret("shop") is None and SECRET not in (home / "credentials.json").read_text()


@pytest.mark.parametrize(
    ("arguments", "stdin", "words"),
    [
        (["a", SECRET], "", "not taken from the command line"),
        (["a"], "\n", "empty"),
        (["a"], f"{SECRET}\nmore", "not one line"),
        (["../a"], SECRET, "cannot be a credential's name"),
        (["a", "--host", "https://x.test/"], SECRET, "not a host name"),
        (["a", "--header", "X-Key"], SECRET, "needs a host"),
    ],
)
def test_bad_input_is_refused_without_repeating_it(cli, arguments, stdin, words):
    done = cli("credentials", "set", *arguments, stdin=stdin)
    assert done.returncode == 2 and words in done.stderr and SECRET not in done.stderr
    assert not list_credentials()


def test_a_damaged_file_is_not_overwritten(home):
    (home / "credentials.json").write_text('{"a": {"secret": "half')
    with pytest.raises(Refused, match="damaged"):
        save_credential("b", SECRET)
    assert "half" in (home / "credentials.json").read_text()


def test_saves_at_the_same_time_are_all_kept():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: save_credential(f"n{n}", SECRET), range(8)))
    assert len(list_credentials()) == 8


def test_parts_of_a_secret_are_hidden_too():
    save_credential("db", "postgresql://ann:pass%40word-1@db.test/shop")
    save_credential("api", "Bearer token-0123456789")
    assert read_secret("db") and read_secret("api")
    assert redact("pass@word-1 token-0123456789") == "[hidden] [hidden]"


class MemoryKeyring(KeyringBackend):
    priority = 0

    def __init__(self):
        self.kept = {}

    def get_password(self, service, name):
        return self.kept.get(name)

    def set_password(self, service, name, secret):
        self.kept[name] = secret

    def delete_password(self, service, name):
        del self.kept[name]


@pytest.fixture
def ring():
    before = keyring.get_keyring()
    keyring.set_keyring(MemoryKeyring())
    yield keyring.get_keyring().kept
    keyring.set_keyring(before)


def test_a_keyring_holds_the_secret_when_there_is_one(home, ring):
    save_credential("a", "an-earlier-secret")
    assert save_credential("a", SECRET).in_keyring and read_secret("a") == SECRET
    assert list(ring.values()) == [SECRET] and SECRET not in (home / "credentials.json").read_text()
    remove_credential("a")
    assert not ring
    save_credential("lost", SECRET)
    ring.clear()
    with pytest.raises(Refused, match="Unlock the keyring"):
        read_secret("lost")


def test_a_keyring_that_waits_to_be_unlocked_holds_nothing_up(ring, monkeypatch, caplog):
    save_credential("openai", SECRET)
    save_credential("old", SECRET)
    unlocked, asked = threading.Event(), []

    def prompt(self, service, name):
        asked.append(name)
        unlocked.wait()
        return ring[name]

    monkeypatch.setattr(MemoryKeyring, "get_password", prompt)
    monkeypatch.setattr(system_keyring, "_SECONDS_BEFORE_A_NOTICE", 0.2)
    monkeypatch.setattr(system_keyring, "_SECONDS_TO_UNLOCK", 0)
    assert default_model_name().startswith("openai/") and not asked
    for _ in range(2):
        with pytest.raises(Refused, match="Unlock the keyring"):
            read_secret("openai")
    remove_credential("old")
    assert len(asked) == 1 and "still holds the old secret of 'old'" in caplog.text
    unlocked.set()
    system_keyring._denied_until.clear()
    system_keyring._unanswered.result()
    monkeypatch.setattr(system_keyring, "_SECONDS_TO_UNLOCK", 30)
    assert read_secret("openai") == SECRET


def test_a_home_that_cannot_be_written_is_explained(cli, home):
    (home / "credentials.lock").mkdir()
    done = cli("credentials", "set", "a", stdin=SECRET)
    assert done.returncode == 2 and "cannot be saved" in done.stderr


async def test_models_are_listed_though_the_keyring_denies_a_key(ring, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://models.invalid/v1")
    save_credential("openai", SECRET)
    asked = []
    monkeypatch.setattr(MemoryKeyring, "get_password", lambda *_: asked.append(1))
    problems = {row.provider: row.problem for row in (await list_models()).models}
    assert "Unlock the keyring" in problems["openai"] and "local" in problems and len(asked) == 1
