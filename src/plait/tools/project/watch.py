"""Keeps a project's protections around sandboxed commands, also if Plait dies during one."""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from weakref import WeakValueDictionary

from plait.support.threads import in_thread
from plait.tools.project import git
from plait.tools.project.paths import Project
from plait.tools.project.protection import Protection


@dataclass
class _Watch:
    starting: asyncio.Lock = field(default_factory=asyncio.Lock)
    commands: int = 0
    guard: ExitStack = field(default_factory=ExitStack)
    protection: Protection = field(init=False)


_watches: WeakValueDictionary[object, _Watch] = WeakValueDictionary()


@asynccontextmanager
async def protecting(project: Project, undone: list[str]) -> AsyncIterator[Protection]:
    """Around a sandboxed command. The names of what had to be undone are added to `undone`.

    Commands that overlap share one survey, so none can move things while another is set up.
    """
    watch = _watches.setdefault((asyncio.get_running_loop(), project), _Watch())
    async with watch.starting:
        if not watch.commands:
            git.reserve_controls(project.root / ".git")
            watch.protection = await in_thread(Protection, project)
            watch.guard.enter_context(_guarding(watch.protection))
        watch.commands += 1
    try:
        yield watch.protection
    finally:
        watch.commands -= 1
        if not watch.commands:
            with watch.guard:
                undone += watch.protection.restore()


@contextmanager
def _guarding(protection: Protection) -> Iterator[None]:
    """A shell waits for its input to close, as it does when Plait dies, and then runs this file."""
    with TemporaryFile() as saved:
        pickle.dump(protection, saved)
        saved.seek(0)
        restore = [sys.executable, "-P", "-m", __name__, str(saved.fileno())]
        guard = subprocess.Popen(
            ["/bin/sh", "-c", 'read -r _; exec "$@"', "guard", *restore],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[saved.fileno()],
            start_new_session=True,  # What ends Plait's group or terminal must not end it.
        )
    with guard:
        try:
            yield
        finally:
            guard.kill()


if __name__ == "__main__":
    pickle.load(os.fdopen(int(sys.argv[1]), "rb")).restore()
