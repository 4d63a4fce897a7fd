"""Tells flows from the other YAML and JSON in a folder, without parsing them."""

import re
from pathlib import Path

_HEAD_BYTES = 65_536
_SIGN_OF_A_FLOW = re.compile(
    rb"""(?:^|[{,\xbf\xfe\xff])[ \t]*["']?plait["']?[ \t]*:[ \t]*\d""", re.M
)


def looks_like_a_flow(path: Path) -> bool:
    with path.open("rb") as file:
        # One that was saved as UTF-16 counts, so that reading it says what is wrong.
        return _SIGN_OF_A_FLOW.search(file.read(_HEAD_BYTES).replace(b"\0", b"")) is not None
