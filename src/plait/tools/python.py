"""Python programs."""

import re
import sys

from plait.engine import Context, ToolOutput
from plait.tools.base import action
from plait.tools.project.nodes import CommandTool
from plait.tools.project.paths import Project
from plait.tools.project.sandbox import is_visible

# An agent wired into this node tends to fence its code.
_FENCED = re.compile(r"```(?:python3?|py)?[ \t]*\r?\n(.*)\n```", re.DOTALL)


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
        fenced = _FENCED.fullmatch(code.strip())
        command = [str(own) if usable else sys.executable, "-"]
        return await self.execute(ctx, command, fenced[1] if fenced else code)
