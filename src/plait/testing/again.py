"""Runs a kept test's flow for real, so that it can be recorded again."""

import os
from pathlib import Path

from plait.api.options import RunOptions
from plait.api.tracing import traced
from plait.engine.preflight import message_problems, setup_problems
from plait.engine.run import Run
from plait.flow.bundle import Bundle
from plait.support.errors import Refused
from plait.testing.kept import Kept


def start_again(kept: Kept, path: Path, bundle: Bundle, given: RunOptions) -> Run:
    """The test gives the message and the date. Permissions and the project come from `given`."""
    chosen = {name: value for name, value in given.items() if value is not None}
    if kept.session:  # A test must neither read nor extend somebody's real conversation.
        chosen["session"] = f"test-{os.urandom(6).hex()}"
    options = kept.options(bundle, kept.files(path), **chosen)
    if problems := message_problems(bundle, options) + setup_problems(bundle, options):
        raise Refused(*problems)
    return traced(Run(bundle, options))
