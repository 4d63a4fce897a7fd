"""Which flows are served, for commands that are not told the server's folder."""

from pathlib import Path

import msgspec

from plait.store.database import Database


def note_served(db: Database, folder: Path, flows: list[str]) -> None:
    db.execute(
        "INSERT INTO shelves VALUES (?, ?) "
        "ON CONFLICT (folder) DO UPDATE SET flows = excluded.flows",
        (bytes(folder.resolve()), msgspec.json.encode(flows)),
    )


def served_flows(db: Database) -> list[str]:
    """Those of every server, as it last was."""
    shelves = db.execute("SELECT flows FROM shelves")
    return sorted({name for (flows,) in shelves for name in msgspec.json.decode(flows)})
