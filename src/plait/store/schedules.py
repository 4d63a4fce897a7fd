"""How far each flow's schedule has got, so that a restart neither repeats nor forgets a time."""

from plait.store.database import Database


def reached(db: Database, flow: str, timetable: str, now: float) -> float:
    """A schedule that is new, or has changed, counts from `now`."""
    [(moment,)] = db.execute(
        "INSERT INTO schedules VALUES (?, ?, ?) ON CONFLICT (flow) DO UPDATE SET "
        "reached = CASE WHEN schedules.timetable = excluded.timetable "
        "THEN schedules.reached ELSE excluded.reached END, "
        "timetable = excluded.timetable RETURNING reached",
        (flow, timetable, now),
    )
    return float(moment)


def advance(db: Database, flow: str, moment: float) -> None:
    sql = "UPDATE schedules SET reached = ? WHERE flow = ? AND reached < ?"
    db.execute(sql, (moment, flow, moment))


def forget(db: Database, flow: str) -> None:
    db.execute("DELETE FROM schedules WHERE flow = ?", (flow,))
