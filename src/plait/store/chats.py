"""Sessions as a person sees them: with the runs that are under way, or that gave no answer."""

from msgspec import Struct

from plait.store.database import Database

_RUNS = (
    "SELECT chat AS session, id AS run, started AS moment FROM runs "
    "WHERE path = ? AND chat IS NOT NULL UNION ALL "
    "SELECT session, run, ended FROM turns WHERE flow = ? AND account = ''"
)


class Chat(Struct):
    session: str
    opening: str
    """The beginning of its first message. Empty if that run is pruned, or another flow's."""
    messages: int
    updated: float


def join_chat(db: Database, run: str, session: str) -> None:
    db.execute("UPDATE runs SET chat = ? WHERE id = ?", (session, run))


def list_chats(db: Database, flow: str, count: int) -> list[Chat]:
    """The one used last comes first."""
    rows = db.execute(
        "SELECT session, COALESCE(message, ''), total, updated FROM ("
        "SELECT session, run, ROW_NUMBER() OVER (PARTITION BY session ORDER BY MIN(moment)) "
        "AS place, COUNT(*) OVER (PARTITION BY session) AS total, "
        "MAX(MAX(moment)) OVER (PARTITION BY session) AS updated "
        f"FROM ({_RUNS}) said GROUP BY session, run"
        ") ranked LEFT JOIN runs ON id = run AND path = ? "
        "WHERE place = 1 ORDER BY updated DESC LIMIT ?",
        (flow, flow, flow, count),
    )
    return [Chat(*row) for row in rows]


def latest_runs(db: Database, flow: str, session: str, count: int) -> list[str]:
    """Oldest first."""
    sql = (
        f"SELECT run FROM ({_RUNS}) said WHERE session = ? "
        "GROUP BY run ORDER BY MIN(moment) DESC LIMIT ?"
    )
    return [run for (run,) in reversed(db.execute(sql, (flow, flow, session, count)))]
