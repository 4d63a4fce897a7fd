"""Runs one SQLite statement, in a process of its own so that its memory and time can be bounded.

It reads one line of JSON and writes one. Closing its input stops it. It imports nothing of Plait,
so that it starts quickly.
"""

import json
import math
import os
import sqlite3
import sys
import threading
import time
from typing import Any

_MAX_MEMORY = 256_000_000
_MAX_VALUE = 20_000_000
_SECONDS_TO_ROLL_BACK = 2
_DESCRIBING_PRAGMAS = {
    *("table_list", "table_info", "table_xinfo", "foreign_key_list", "foreign_key_check"),
    *("index_list", "index_info", "index_xinfo", "data_version"),
}
_SETTINGS_THAT_MAY_BE_READ = {"page_size", "page_count", "user_version", "encoding"}


def _authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
    if action == sqlite3.SQLITE_PRAGMA:
        name = (first or "").lower()
        allowed = name in _DESCRIBING_PRAGMAS or (name in _SETTINGS_THAT_MAY_BE_READ and not second)
    else:
        # VACUUM attaches a nameless scratch database; ATTACH and VACUUM INTO name a file.
        allowed = action != sqlite3.SQLITE_ATTACH or first == ""
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _stop_when_input_ends(connection: sqlite3.Connection) -> None:
    os.read(sys.stdin.fileno(), 1)
    for _ in range(_SECONDS_TO_ROLL_BACK * 100):
        connection.interrupt()
        time.sleep(0.01)
    os._exit(1)


def _plain(value: Any) -> Any:
    """What JSON cannot hold is text, as PostgreSQL writes it."""
    if isinstance(value, bytes):
        return f"\\x{value.hex()}"
    return json.dumps(value) if isinstance(value, float) and math.isinf(value) else value


def _as_json(names: list[str], row: tuple[Any, ...]) -> str:
    pairs = (
        json.dumps({name: _plain(value)}, ensure_ascii=False, separators=(",", ":"))[1:-1]
        for name, value in zip(names, row, strict=True)
    )
    return f"{{{','.join(pairs)}}}"


def _run(job: dict[str, Any]) -> dict[str, Any]:
    mode = "ro" if job["read_only"] else "rw"
    connection = sqlite3.connect(f"{job['uri']}?mode={mode}", uri=True, isolation_level=None)
    threading.Thread(target=_stop_when_input_ends, args=(connection,), daemon=True).start()
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE)
    connection.execute(f"PRAGMA hard_heap_limit = {_MAX_MEMORY}")
    connection.execute(f"PRAGMA query_only = {job['read_only']}")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.set_authorizer(_authorize)
    cursor = connection.execute(job["text"], job["parameters"])
    if cursor.description is None:
        return {"changed": connection.total_changes}
    names = [column[0] for column in cursor.description]
    rows: list[str] = []
    room = job["max_characters"]
    for row in cursor:
        room -= len(line := _as_json(names, row)) + 2
        if room < 0 or len(rows) == job["max_rows"]:
            cursor.close()  # This commits a write that returns rows.
            return {"rows": rows, "is_cut": True}
        rows.append(line)
    return {"rows": rows}


if __name__ == "__main__":
    try:
        answer = _run(json.loads(sys.stdin.buffer.readline()))
    except (sqlite3.Error, OverflowError, ValueError) as error:
        answer = {"error": str(error)}
    except MemoryError:
        answer = {"error": f"the query needs over {_MAX_MEMORY // 1_000_000} MB of memory"}
    print(json.dumps(answer), flush=True)
