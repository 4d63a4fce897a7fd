"""Checks a flow against this machine and a run's options, and starts it."""

from typing import get_args

from msgspec import Struct

from plait.api.options import RunOptions, read_options
from plait.api.tracing import traced
from plait.engine.preflight import message_problems, setup_problems
from plait.engine.run import Run
from plait.flow.bundle import Bundle
from plait.flow.node import Effect
from plait.nodes.start import default_message
from plait.support.errors import Problem, Refused
from plait.support.secrets import redact


class Report(Struct):
    errors: list[Problem]
    warnings: list[Problem] = []
    effects: list[Effect] = []
    """What the flow may touch."""


def examine(bundle: Bundle, given: RunOptions) -> Report:
    """All that would refuse a run, except the lack of a message, which a run may bring."""
    errors = list(bundle.errors)
    errors += setup_problems(bundle, read_options("", given, errors))
    effects = bundle.graph.effects()
    return Report(errors, bundle.warnings, [each for each in get_args(Effect) if each in effects])


def launch(bundle: Bundle, message: str | None, given: RunOptions) -> Run:
    """Raises `Refused` with every problem that can be known before a model is called."""
    problems = list(bundle.errors)
    message = default_message(bundle.graph) if message is None else message
    options = read_options(message, given, problems)
    problems += message_problems(bundle, options) + setup_problems(bundle, options)
    if problems:
        raise Refused(*problems)
    options.message = redact(options.message)  # The checks have just read the models' keys.
    return traced(Run(bundle, options, asker=given.get("ask")))
