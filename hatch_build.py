"""Builds the studio's front end into the wheel and the sdist, so that neither needs Node.js."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_BUILT = "src/plait/server/static"


class StudioHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # `make studio` builds it in place.
            return
        root = Path(self.root)
        comes_built = (root / "PKG-INFO").exists() and (root / _BUILT / "index.html").exists()
        if comes_built or self._build(root / "studio"):
            build_data["artifacts"].append(f"/{_BUILT}/")

    def _build(self, sources: Path) -> bool:
        """Without npm, all else still installs, and `plait studio` says what is missing."""
        if (npm := shutil.which("npm")) is None:
            self.app.display_warning("npm was not found, so the studio's front end is left out.")
            return False
        subprocess.run([npm, "ci", "--no-audit", "--no-fund"], cwd=sources, check=True)
        subprocess.run([npm, "run", "build"], cwd=sources, check=True)
        return True
