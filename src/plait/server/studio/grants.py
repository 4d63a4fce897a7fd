"""Keeps a flow's lasting permissions when the studio moves its file."""

from contextlib import suppress
from pathlib import Path

from plait.engine.permits import flow_texts
from plait.flow.bundle import load_file
from plait.store.database import database
from plait.store.grants import add_grant, list_grants, revoke_grant
from plait.support.errors import Refused


def move_grants(old: Path, new: Path) -> None:
    """One that had lapsed is dropped, and so is one whose sub-flows are now other files."""
    db = database()
    for grant in list_grants(db, str(old)):
        revoke_grant(db, grant.id)
        with suppress(Refused):
            bundle = load_file(new)
            if grant.holds_for({str(old): bundle.sources.text, **bundle.sources.subflows}):
                add_grant(db, str(new), flow_texts(bundle.sources), grant.permit)
