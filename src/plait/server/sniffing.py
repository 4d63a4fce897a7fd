"""Tells flows from the other YAML and JSON in a folder, without parsing them."""

import re
from pathlib import Path

from plait.support.yaml.document import MAX_BYTES

_HEAD_BYTES = 65_536
_KEY = rb"""(?:^|[{,\xbf\xfe\xff])[ \t]*["']?(?:%b)["']?[ \t]*:"""
_VERSION = re.compile(_KEY % b"plait" + rb"[ \t]*\d", re.M)
_OTHER_KEY = re.compile(_KEY % b"nodes|wires|layout", re.M)


def looks_like_a_flow(path: Path) -> bool:
    with path.open("rb") as file:
        # One that was saved as UTF-16 counts, so that reading it says what is wrong.
        head = file.read(_HEAD_BYTES).replace(b"\0", b"")
        if _VERSION.search(head):
            return True
        # A program that sorts keys writes the version after the nodes.
        whole = head + file.read(MAX_BYTES) if _OTHER_KEY.search(head) else b""
    return b"plait" in whole and _VERSION.search(whole) is not None
