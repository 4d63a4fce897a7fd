"""The node types that the project tools build on."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from plait.engine import Context, Options, Tool, ToolOutput
from plait.engine.calls import MAX_STEP_CHARACTERS
from plait.flow.check import Check
from plait.flow.node import setting
from plait.support.errors import PlaitError
from plait.support.home import home
from plait.tools.base import Action, ToolNode
from plait.tools.project import environment
from plait.tools.project.paths import Project, within
from plait.tools.project.process import Transcript, run_program
from plait.tools.project.sandbox import confinement, find_sandbox
from plait.tools.project.survey import survey_ahead
from plait.tools.project.watch import protecting
from plait.tools.wiring import is_step

_SANDBOX_HELP = "Off, it runs with all of the user's rights, and its effect is `host`."


class ProjectTool(ToolNode):
    needs_project = True

    def check_setup(self, check: Check, options: Options) -> None:
        if os.name != "posix":
            check.error(f"The {self.kind} tool needs Linux or macOS.", "Run Plait under WSL.")
        elif options.project_path and within(options.project_path, home().resolve()):
            check.error("The project is inside Plait's own folder.", "Choose another folder.")


class CommandTool(ProjectTool):
    timeout: Annotated[float, Meta(gt=0, le=86_400), setting("Seconds for each call.")] = 60
    sandbox: Annotated[bool, setting(_SANDBOX_HELP, advanced=True)] = True

    def actions(self) -> Sequence[Action]:
        return [each if self._confiner() else each.having("host") for each in super().actions()]

    def check_setup(self, check: Check, options: Options) -> None:
        super().check_setup(check, options)
        root = options.project_path
        if root and self._confiner() and (root == Path.home().resolve() or root == root.parent):
            cause = f"A sandbox around {root} would protect nothing."
            check.error(cause, "Choose a folder inside it as the project.")

    async def offer(self, ctx: Context, node_id: str) -> Sequence[Tool]:
        if self._confiner() and not (is_step(self, ctx) or ctx.run.playback):
            survey_ahead(Project.of(ctx))
        return await super().offer(ctx, node_id)

    async def execute(self, ctx: Context, command: list[str], given: str = "") -> ToolOutput:
        """Run `command` in the project, with `given` as its standard input."""
        project, confiner = Project.of(ctx), self._confiner()
        is_data = is_step(self, ctx)
        output = Transcript(MAX_STEP_CHARACTERS) if is_data else Transcript()
        undone: list[str] = []

        async def run(prefix: list[str], variables: dict[str, str]) -> str | None:
            return await run_program(
                [*prefix, *command],
                output,
                folder=project.root,
                environment=variables,
                given=given,
                seconds=self.timeout,
                contained=bool(prefix) and sys.platform == "linux",
            )

        if confiner:
            network = "network" in ctx.run.options.allow
            async with protecting(project, undone) as protection:
                with confinement(confiner, protection, network=network) as (prefix, scratch):
                    fault = await run(prefix, environment.in_sandbox(project.root, scratch))
        else:
            fault = await run([], environment.on_host())
        if is_data and not output.is_whole and not fault:
            raise PlaitError(
                f"It ran, but printed over the {MAX_STEP_CHARACTERS:,} bytes that a step can pass "
                "on. Print less, or write to a file."
            )
        notes = [fault] if fault else []
        if undone:
            names = ", ".join(undone[:20])
            notes.append(f"No tool may make or change these, so they were set aside: {names}.")
        printed = output.ends() if fault else output.text()
        lines = [printed.removesuffix("\n"), *(f"[{note}]" for note in notes)]
        text = "\n".join(filter(None, lines))
        return ToolOutput(text if text or is_data else "[No output.]", is_error=bool(fault))

    def _confiner(self) -> str | None:
        return find_sandbox() if self.sandbox else None
