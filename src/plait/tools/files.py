"""A project's files."""

import asyncio
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar
from weakref import WeakValueDictionary

from plait.engine import Call, Context, Inputs, Output, Preview, Subject
from plait.flow.check import Check
from plait.flow.file import MAX_NESTING
from plait.flow.node import Count, setting
from plait.support.errors import PlaitError, shorten
from plait.support.threads import in_thread
from plait.tools.base import Action, action
from plait.tools.project.nodes import ProjectTool
from plait.tools.project.paths import Project, is_secret
from plait.tools.project.text import Change, plan_edit, plan_write, read_all, read_page
from plait.tools.wiring import call_as_step, is_step, keep_to_steps

T = TypeVar("T")

MAX_ENTRIES = 2_000

_write_turns: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()


class Files(ProjectTool):
    """Reads, lists, searches, writes and edits the files of the project."""

    kind = "files"
    title = "Files"
    icon = "folder"

    read_only: Annotated[bool, setting("Leave out `write` and `edit`.")] = False
    write_to: Annotated[
        str, setting("For a step: save the incoming text as this file. Else a step reads one.")
    ] = ""

    def check(self, check: Check) -> None:
        keep_to_steps(check, write_to=self.write_to)
        if self.write_to and self.read_only:
            check.error("A read-only node cannot write.", "Remove 'read_only'.", "write_to")
        if self.write_to and (each := _map_around(check)):
            check.error(*_overwriting(each), "write_to")

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        if not self.write_to:
            return await super().run(ctx, inputs)
        above = ctx.parent
        while above and above.node_id:  # A sub-flow's checks cannot see the flow around it.
            if above.graph.node(above.node_id).kind == "map":
                raise PlaitError(" ".join(_overwriting(above.name)))
            above = above.parent
        tools = {tool.spec.name: tool for tool in await self.offer(ctx, ctx.node_id)}
        arguments = {"path": self.write_to, "content": inputs.text}
        return await call_as_step(ctx, tools[f"{ctx.node_id}_write"], arguments)

    def actions(self) -> Sequence[Action]:
        return [
            each for each in super().actions() if not self.read_only or "write" not in each.effects
        ]

    async def perform(self, action: Action, call: Call) -> Any:
        if "write" not in action.effects:
            return await super().perform(action, call)
        # One at a time and in order, or two edits of a file would start from the same text.
        turn = (asyncio.get_running_loop(), call.ctx.run.options.project)
        async with _write_turns.setdefault(turn, asyncio.Lock()):
            return await super().perform(action, call)

    @action("read")
    async def read(
        self, ctx: Context, path: str, start: Count = 1, lines: Count | None = None
    ) -> str:
        """Read a text file of the project: all of it, or some `lines` from line `start` on."""
        if is_step(self, ctx):
            return await _on_disk(ctx, path, lambda p: read_all(p, p.resolve(path)))
        return await _on_disk(ctx, path, lambda p: read_page(p, p.resolve(path), start, lines))

    @action("read")
    async def list(self, ctx: Context, path: str = ".") -> str:
        """List a folder of the project. The names of folders end with a slash."""
        return await _on_disk(ctx, path, lambda project: _listing(project, project.resolve(path)))

    @action("read")
    async def search(self, ctx: Context, pattern: str, path: str = ".") -> str:
        """Find the lines that match a regular expression, in all files or under `path`."""
        from plait.tools.project.search import Search

        search = Search(Project.of(ctx), pattern)
        try:
            return await _on_disk(ctx, path, lambda project: search.run(project.resolve(path)))
        finally:
            search.abandon()

    def _folder(self, ctx: Context, path: str, **_: str) -> Subject:
        project = Project.of(ctx)
        file = project.resolve(path)
        return Subject("folder", project.name_of(file if file == project.root else file.parent))

    async def _show_write(self, ctx: Context, path: str, content: str) -> Preview:
        return await _on_disk(ctx, path, lambda p: plan_write(p, path, content).preview())

    async def _show_edit(self, ctx: Context, path: str, old: str, new: str) -> Preview:
        return await _on_disk(ctx, path, lambda p: plan_edit(p, path, old, new).preview())

    @action("write", about=_folder, preview=_show_write)
    async def write(self, ctx: Context, path: str, content: str) -> str:
        """Create a text file, or replace all of one. Missing folders are created."""
        return await _on_disk(ctx, path, lambda p: _save(p, plan_write(p, path, content)))

    @action("write", about=_folder, preview=_show_edit)
    async def edit(self, ctx: Context, path: str, old: str, new: str) -> str:
        """Replace the text `old`, which must occur exactly once in the file, with `new`."""
        return await _on_disk(ctx, path, lambda p: _save(p, plan_edit(p, path, old, new)))


async def _on_disk(ctx: Context, path: str, work: Callable[[Project], T]) -> T:
    try:
        return await in_thread(work, Project.of(ctx))
    except FileNotFoundError:
        raise PlaitError(f"There is no '{shorten(path, 200)}'. List its folder.") from None
    except OSError as error:
        raise PlaitError(f"Cannot use '{shorten(path, 200)}': {error.strerror}.") from None


def _save(project: Project, change: Change) -> str:
    if change.after == change.before:
        return f"{change.name} already holds that text."
    project.replace_bytes(change.path, change.after.encode())
    return f"{'Created' if change.before is None else 'Changed'} {change.name}."


def _listing(project: Project, folder: Path) -> str:
    names = []
    with project.open_folder(folder) as handle, os.scandir(handle) as entries:
        for entry in entries:
            if not entry.is_dir():
                names += [] if is_secret(entry.name) else [entry.name]
            elif folder / entry.name != project.plait_home:
                names.append(f"{entry.name}/")
    lines = sorted(names)[:MAX_ENTRIES]
    if len(names) > MAX_ENTRIES:
        lines.append(f"[Cut: these are the first {MAX_ENTRIES:,} of {len(names):,} entries.]")
    return "\n".join(lines) or "The folder is empty."


def _overwriting(map_id: str) -> tuple[str, str]:
    cause = f"Each item of '{map_id}' would overwrite the file of the one before."
    return cause, f"Take this node out, and wire '{map_id}' to it."


def _map_around(check: Check) -> str | None:
    graph, node_id = check.graph, check.node_id
    for _ in range(MAX_NESTING):  # A faulty flow may contain itself.
        node_id = graph.owners.get(node_id, "")
        if node_id and graph.nodes[node_id].kind == "map":
            return node_id
    return None
