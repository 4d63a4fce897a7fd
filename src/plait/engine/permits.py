"""Permissions that outlast one call: for the rest of a run, or for good."""

import os
import re
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING

import msgspec

from plait.engine.journal import Step
from plait.engine.outcome import Decision
from plait.flow.bundle import Sources
from plait.store.database import database
from plait.store.grants import Permit, Subject, add_grant, list_grants

if TYPE_CHECKING:
    from plait.engine.run import Run

_STEP = "!permit/"
# A word in which a shell finds no second command, redirection, substitution or comment.
_WORD = r"""(?:[\w./:=,@%+*?^~\[\]-]|'[^']*'|"[^"$`\\]*")++"""
_SIMPLE_COMMAND = re.compile(rf"{_WORD}(?:[ \t]++{_WORD})*+")


class Permits:
    def __init__(self, run: "Run") -> None:
        self._run = run

    @property
    def grants_file(self) -> str | None:
        """The file that holds "always". What the operator allows themselves is not for callers."""
        return None if self._run.options.served else self._run.bundle.sources.path

    def cover(self, wanted: Permit) -> bool:
        """`wanted` describes one call: its `only` is what the call is about."""
        if any(self._covers(permit, wanted) for permit in self._for_this_run):
            return True
        sources = self._run.bundle.sources
        return self.grants_file is not None and any(
            self._covers(grant.permit, wanted) and grant.holds_for(flow_texts(sources))
            for grant in list_grants(database(), self.grants_file)
        )

    def add(self, wanted: Permit, decision: Decision) -> None:
        """Keep what an approval of the call `wanted` allows beyond that call."""
        only = None
        if decision.only is not None:
            if wanted.only is None or not decision.only.strip():
                return  # A narrowing that means nothing here must not allow everything.
            only = self._anchored(Subject(wanted.only.kind, decision.only.strip()))
        permit, sources = Permit(wanted.tool, wanted.effects, only), self._run.bundle.sources
        if decision.scope == "always" and self.grants_file:
            add_grant(database(), self.grants_file, flow_texts(sources), permit)
        else:
            self._run.journal.record(f"{_STEP}{len(self._for_this_run)}", "", permit)
            self._for_this_run.append(permit)

    def as_steps(self) -> list[Step]:
        """Those given for this run, for a run that it starts to inherit."""
        permits = map(msgspec.json.encode, self._for_this_run)
        return [Step(f"{_STEP}{n}", "", "done", msgspec.Raw(p)) for n, p in enumerate(permits)]

    @cached_property
    def _for_this_run(self) -> list[Permit]:
        """A fork is another run, so what it inherits does not count."""
        return [
            msgspec.json.decode(step.result, type=Permit)
            for step in self._run.journal.history.steps.values()
            if step.key.startswith(_STEP) and step.state == "done"
        ]

    def _covers(self, permit: Permit, wanted: Permit) -> bool:
        if permit.tool != wanted.tool or not set(wanted.effects) <= set(permit.effects):
            return False
        if permit.only is None:
            return True
        return wanted.only is not None and _within(self._anchored(wanted.only), permit.only)

    def _anchored(self, subject: Subject) -> Subject:
        """A folder is kept by its full path, so that it means nothing in another project."""
        if subject.kind == "host":  # People paste it as an address.
            return Subject("host", re.sub(r"(?i)^https?://|/$", "", subject.value))
        if subject.kind != "folder":
            return subject
        path = PurePath(self._run.options.project or "", subject.value)
        return Subject("folder", os.path.normpath(path))


def flow_texts(sources: Sources) -> dict[str, str]:
    return sources.subflows | ({sources.path: sources.text} if sources.path else {})


def is_simple(command: str) -> bool:
    """Whether it is one program with its arguments, and nothing else."""
    return _SIMPLE_COMMAND.fullmatch(command) is not None


def _within(subject: Subject, only: Subject) -> bool:
    if subject.kind != only.kind:
        return False
    if only.kind == "host":
        return subject.value.lower() == only.value.lower()
    if only.kind == "folder":
        return PurePath(subject.value).is_relative_to(only.value)
    if not (is_simple(subject.value) and is_simple(only.value)):
        return subject.value == only.value
    start = re.findall(_WORD, only.value)
    return re.findall(_WORD, subject.value)[: len(start)] == start
