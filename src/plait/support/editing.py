"""Changes a settings file in the home folder, though other processes may be changing it too."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from plait.support.errors import Problem, Refused
from plait.support.home import make_home
from plait.support.yaml import read_text


@dataclass
class Draft:
    text: str


@contextmanager
def editing(path: Path, *, private: bool = False) -> Iterator[Draft]:
    """The file's text, or "" if there is none. A change is saved whole if the block ends well.

    A `private` file is made for this user alone.
    """
    from filelock import FileLock

    from plait.support.yaml.edit import save_text

    try:
        make_home()
        with FileLock(path.with_suffix(".lock")):
            before = read_text(path) if path.exists() else ""
            yield (draft := Draft(before))
            if draft.text != before:
                save_text(path, draft.text, mode=0o600 if private else 0o666)
    except OSError as error:
        remedy = "Check its folder's permissions and free space, or set PLAIT_HOME to another."
        problem = Problem(f"It cannot be saved: {error.strerror}.", remedy, file=str(path))
        raise Refused(problem) from None
