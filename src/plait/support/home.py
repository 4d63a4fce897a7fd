"""The folder that holds a user's settings and runs."""

import os
from functools import lru_cache
from pathlib import Path


def home() -> Path:
    """`$PLAIT_HOME`, or the platform's user data folder. It may not exist yet."""
    return _locate(os.environ.get("PLAIT_HOME"))


def make_home() -> Path:
    """The home folder, created for this user alone if it is missing."""
    folder = home()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@lru_cache(maxsize=1)
def _locate(chosen: str | None) -> Path:
    if chosen:
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("plait", appauthor=False)
