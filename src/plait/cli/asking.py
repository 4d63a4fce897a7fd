"""Puts a run's questions to the person at the terminal, one at a time."""

import asyncio

import click
from msgspec import structs

from plait.cli.keyboard import discard_typing, edit_text, read_line
from plait.cli.progress import Pause
from plait.cli.question import extent, question_lines
from plait.cli.wording import dim
from plait.engine.data import as_text
from plait.engine.outcome import Approval, Decision, Scope
from plait.engine.permits import is_simple

_VERBS = {"permission": "Allow?", "review": "Approve?", "interrupted": "Run it again?"}
_LABELS = {"run": "rest of the run"}


class Interview:
    def __init__(self, pause: Pause) -> None:
        self._pause = pause
        self._turn = asyncio.Lock()
        self._left = False

    async def ask(self, approval: Approval) -> Decision | None:
        async with self._turn:
            if self._left:
                return None
            with self._pause():
                try:
                    return await _decide(approval)
                except EOFError:
                    self._left = True
                    return None


async def _decide(approval: Approval) -> Decision | None:
    choices = ["yes", "no"]
    choices += ["edit"] if approval.kind == "review" else []
    choices += [scope for scope in approval.scopes if scope != "call"]
    edited = None
    while True:
        discard_typing()
        shown = structs.replace(approval, arguments={"text": edited}) if edited else approval
        click.echo("\n".join(["", *question_lines(shown)]), err=True)
        match choice := await _choose(_VERBS[approval.kind], [*choices, "later"]):
            case "yes":
                return Decision(True, edited)
            case "no":
                return Decision(False, await read_line(f"  Why? {dim('(optional)')} ") or None)
            case "later":
                return None
            case "edit":
                edited = await edit_text(as_text(shown.arguments["text"])) or edited
            case _:
                scope: Scope = "run" if choice == "run" else "always"
                return Decision(True, scope=scope, only=await _narrow(approval))


async def _choose(verb: str, choices: list[str]) -> str:
    """There is no default: Enter alone decides nothing."""
    labels = [
        click.style(f"[{word[0]}]", bold=True) + _LABELS.get(word, word)[1:] for word in choices
    ]
    while True:
        typed = (await read_line(f"  {verb} {'  '.join(labels)} › ")).lower()
        if typed and (word := next((w for w in choices if w.startswith(typed)), None)):
            return word


async def _narrow(approval: Approval) -> str | None:
    if (subject := approval.narrowing) is None:
        return None
    offers: list[str | None] = [subject.value]
    if subject.kind == "command" and is_simple(subject.value):
        words = subject.value.split()
        starts = (words[:count] for count in (3, 2, 1))
        shorter = (" ".join(start) for start in starts if not start[-1].startswith("-"))
        offers += [command for command in shorter if is_simple(command)]
    offers = [*dict.fromkeys(offers), None]
    for number, value in enumerate(offers, 1):
        covered = extent(None if value is None else structs.replace(subject, value=value))
        click.echo(f"    {click.style(str(number), bold=True)}  {covered}", err=True)
    numbers = [str(number) for number in range(1, len(offers) + 1)]
    while (typed := await read_line(f"  For what? {dim('(1)')} › ") or "1") not in numbers:
        pass
    return offers[int(typed) - 1]
