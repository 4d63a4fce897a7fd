"""A run's entry in the store, and this process's claim to drive it."""

import time

from plait.engine.events import RunEnd
from plait.engine.journal import History, encode
from plait.engine.options import Options
from plait.flow.bundle import Bundle
from plait.store import drivers, runs, sessions
from plait.store.database import Database, Statement
from plait.support.errors import shorten


def summarise(run_id: str, bundle: Bundle, options: Options) -> runs.RunSummary:
    """A run that starts now."""
    name, path = bundle.graph.name, bundle.sources.path
    name = f"{name} (spark)".lstrip() if options.spark else name
    message = shorten(options.message, 200)
    return runs.RunSummary(
        run_id, "running", None, name, path, message, time.time(), None, 0, 0, None
    )


class Listing:
    def __init__(self, db: Database, run_id: str, bundle: Bundle, options: Options) -> None:
        self.db = db
        self._bundle = bundle
        self._options = options
        self._summary = summarise(run_id, bundle, options)
        self._lease: str | None = None

    def open(self) -> History:
        bundle, options = self._bundle, encode(self._options)
        lease = self._lease = drivers.new_lease(self.db)
        self.db.commit(runs.opening(lease, self._summary, bundle.digest, bundle.encoded, options))
        return History()

    def claim(self) -> History:
        """Take over a stored run. Raises `Refused` if another process drives it."""
        db, run_id = self.db, self._summary.run
        lease = self._lease = drivers.new_lease(db)
        crashed = runs.claim(db, run_id, lease, encode(self._options))
        history = History.read(db, run_id)
        if crashed:
            history.note_crash(db, self._options.started)
        return history

    def closing(self, end: RunEnd, turns: sessions.NewTurns) -> list[Statement]:
        """What to commit with the last page, so that a run ends and joins its session as one."""
        summary, usage = self._summary, end.usage
        summary.status, summary.reason, summary.ended = end.status, end.reason, end.at
        summary.input_tokens, summary.output_tokens = usage.input_tokens, usage.output_tokens
        summary.cost_usd = usage.cost_usd
        if not turns:
            return [runs.closing(summary)]
        return [*self.db.write_lock, runs.closing(summary), *sessions.keeping(summary.run, turns)]

    def give_up(self) -> None:
        """The run could not be closed, so let another process, or this one, resume it."""
        if self._lease:
            drivers.give_up(self.db, self._summary.run, self._lease)
