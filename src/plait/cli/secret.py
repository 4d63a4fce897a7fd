"""Reads a secret without showing it."""

import sys

import click

from plait.support.credentials import MAX_SECRET_LENGTH
from plait.support.errors import Problem, Refused


def read_secret_input(context: click.Context, prompt: str) -> str:
    """The command must allow extra arguments: click's own complaint would repeat the secret."""
    if context.args:
        message = "A secret is not taken from the command line, which others can read."
        raise Refused(Problem(message, "Leave it out, and type it at the prompt or pipe it in."))
    if sys.stdin.isatty():
        return str(click.prompt(prompt, hide_input=True, err=True))
    return sys.stdin.buffer.read(MAX_SECRET_LENGTH * 5).decode(errors="surrogateescape")
