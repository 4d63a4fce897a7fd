"""Takes this machine's secrets and folders out of what is about to be shared."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from plait.models.settings import read_settings
from plait.support.credentials import list_credentials, look_up, read_secret
from plait.support.errors import Refused
from plait.support.home import home
from plait.support.secrets import protect, redact

_SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
# As in POSTGRES_PASSWORD=postgres. Hiding it would garble every mention of the word.
_ORDINARY_WORD = re.compile(r"[a-z]{1,10}")


class Scrubber:
    def __init__(self, project: str | None, flow_folder: str) -> None:
        _learn_secrets()
        # Of two names for one folder, the later wins.
        names = {str(Path.home()): "~", flow_folder: "[flows]", str(home()): "[plait home]"}
        names |= {project: "."} if project else {}
        self._names = {folder: name for folder, name in names.items() if Path(folder).name}
        longest_first = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        self._folders = re.compile(rf"(?<![\w.~-])({longest_first})(?![\w-]|\.\w)")

    def scrub(self, value: Any) -> Any:
        """`value` is text, or JSON data."""
        if isinstance(value, str):
            return self._folders.sub(lambda found: self._names[found[0]], redact(value))
        if isinstance(value, dict):
            return {self.scrub(key): self.scrub(item) for key, item in value.items()}
        return list(map(self.scrub, value)) if isinstance(value, list) else value


def _learn_secrets() -> None:
    """A run hides only the secrets that it used, and only in what tools return."""
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.search(name) and not _ORDINARY_WORD.fullmatch(value):
            protect(value.strip())
    for credential in list_credentials():
        read_secret(credential.name)
    for entry in filter(None, read_settings().models.values()):
        for reference in filter(None, (entry.api_key, *entry.headers.values())):
            with suppress(Refused):  # A key that is not set here cannot be looked for.
                look_up(reference)
