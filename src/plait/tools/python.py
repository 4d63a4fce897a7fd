"""Python programs."""

import sys

from plait.engine import Context, ToolOutput
from plait.support.fences import unfenced
from plait.tools.base import action
from plait.tools.project.nodes import CommandTool
from plait.tools.project.paths import Project
from plait.tools.project.sandbox import is_visible


class Python(CommandTool):
    """Runs Python code in the project, inside a sandbox."""

    kind = "python"
    title = "Python"
    icon = "code"

    @action("execute")
    async def script(self, ctx: Context, code: str) -> ToolOutput:
        """Run a Python program in the project's folder. Print what you need: no variable lasts."""
        own = Project.of(ctx).root / ".venv" / "bin" / "python"
        usable = own.is_file() and (not self._confiner() or is_visible(own.resolve()))
        command = [str(own) if usable else sys.executable, "-"]
        return await self.execute(ctx, command, unfenced(code))
