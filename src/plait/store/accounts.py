"""Who may call a server, and the keys that prove it."""

import re
import secrets
import time
from hashlib import sha256
from typing import Any

from msgspec import Struct

from plait.store.database import Database
from plait.support.errors import Problem, Refused, shorten, suggest

_NAME = re.compile(r"\w[\w.@+-]{0,63}", re.ASCII)
_COLUMNS = "name, approver, max_runs, rate, max_request_bytes"


class Account(Struct, frozen=True):
    name: str
    approver: bool = False
    """It sees, and may answer, the questions of every account's runs."""
    max_runs: int = 100
    rate: int = 0
    """Requests a minute. 0 is no limit."""
    max_request_bytes: int = 4_000_000


class Key(Struct):
    id: str
    """The part after `plait_`, up to the next underscore. It is not secret."""
    created: float


def account_of(owner: str) -> str:
    """The account that answers for a run's `account`, which may name a user or visitor of it."""
    return owner.partition("/")[0]


def new_secret(prefix: str) -> tuple[str, str]:
    """An id, and a secret that shows it."""
    secret_id = secrets.token_hex(5)
    return secret_id, f"{prefix}_{secret_id}_{secrets.token_hex(24)}"


def digest_of(secret: str) -> str:
    """These secrets are long and random, so a slow or salted hash would add nothing."""
    return sha256(secret.encode(errors="replace")).hexdigest()


def add_account(db: Database, account: Account) -> None:
    if not _NAME.fullmatch(account.name):
        remedy = "Use up to 64 letters, digits and . _ @ + -, starting with a letter or digit."
        raise Refused(Problem(f"'{shorten(account.name)}' cannot be an account's name.", remedy))
    sql = "INSERT INTO accounts VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING name"
    if not db.execute(sql, (account.name, *_settings(account), time.time())):
        remedy = f"For another key, run `plait accounts key {account.name}`."
        raise Refused(Problem(f"The account '{account.name}' already exists.", remedy))


def update_account(db: Database, account: Account) -> None:
    db.execute(
        "UPDATE accounts SET approver = ?, max_runs = ?, rate = ?, max_request_bytes = ? "
        "WHERE name = ?",
        (*_settings(account), account.name),
    )


def list_accounts(db: Database) -> list[Account]:
    return [_account(row) for row in db.execute(f"SELECT {_COLUMNS} FROM accounts ORDER BY name")]


def find_account(db: Database, name: str) -> Account:
    sql = f"SELECT {_COLUMNS} FROM accounts WHERE name = ?"
    if _NAME.fullmatch(name) and (rows := db.execute(sql, (name,))):
        return _account(rows[0])
    names = [account.name for account in list_accounts(db)]
    remedy = suggest(name, names) if names else "Add one with `plait accounts add NAME`."
    raise Refused(Problem(f"There is no account '{shorten(name)}'.", remedy))


def add_key(db: Database, name: str) -> str:
    """The new key, which cannot be had again."""
    key_id, key = new_secret("plait")
    values = (digest_of(key), key_id, name, time.time())
    db.commit([("INSERT INTO account_keys VALUES (?, ?, ?, ?)", values)], durable=True)
    return key


def list_keys(db: Database, name: str) -> list[Key]:
    sql = "SELECT id, created FROM account_keys WHERE account = ? ORDER BY created"
    return [Key(*row) for row in db.execute(sql, (name,))]


def revoke_key(db: Database, key_id: str) -> None:
    db.commit([("DELETE FROM account_keys WHERE id = ?", (key_id,))], durable=True)


def account_with_key(db: Database, key: str) -> Account | None:
    sql = f"SELECT {_COLUMNS} FROM account_keys JOIN accounts ON name = account WHERE digest = ?"
    rows = db.execute(sql, (digest_of(key),))
    return _account(rows[0]) if rows else None


def _settings(account: Account) -> tuple[bool, int, int, int]:
    return account.approver, account.max_runs, account.rate, account.max_request_bytes


def _account(row: tuple[Any, ...]) -> Account:
    name, approver, *limits = row
    return Account(name, bool(approver), *limits)
