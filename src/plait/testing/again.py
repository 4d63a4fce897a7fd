"""Runs a kept test's flow for real, so that it can be recorded again."""

from pathlib import Path

from msgspec import structs

from plait.api.options import RunOptions
from plait.api.tracing import traced
from plait.engine.journal import fingerprint
from plait.engine.options import EDITION
from plait.engine.preflight import message_problems, setup_problems
from plait.engine.run import Run
from plait.flow.bundle import Bundle
from plait.store.owners import scratch_account
from plait.support.errors import Refused
from plait.testing.kept import Kept


def start_again(kept: Kept, path: Path, bundle: Bundle, given: RunOptions) -> Run:
    """The test gives the message, the date, and what agents knew beforehand, such as history.

    Permissions and the project come from `given` alone.
    """
    chosen = {name: value for name, value in given.items() if value is not None}
    options = kept.options(bundle, kept.files(path), account=scratch_account(), **chosen)
    options.edition = EDITION
    if problems := message_problems(bundle, options) + setup_problems(bundle, options):
        raise Refused(*problems)
    known = [
        structs.replace(call.as_step(), fingerprint=fingerprint(call.given), state="inherited")
        for call in kept.calls or ()
        if "/context/" in call.at and not call.unfinished
    ]
    return traced(Run(bundle, options, inherited=known))
