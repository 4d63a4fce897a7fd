"""A message that comes on standard input."""

import os
import sys

from plait.api.options import MAX_MESSAGE_CHARACTERS

_MOST_BYTES_A_CHARACTER = 4


def read_message() -> str:
    """It stops past the limit, and keeps bytes that are not UTF-8, for the run to refuse."""
    content = sys.stdin.buffer.read(_MOST_BYTES_A_CHARACTER * (MAX_MESSAGE_CHARACTERS + 2))
    return content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n").rstrip("\n")


def is_waiting() -> bool:
    """Whether a file or a pipe has brought anything. Nothing is taken from it."""
    if os.name != "posix" or sys.stdin.isatty():
        return False
    from fcntl import ioctl
    from termios import FIONREAD

    try:
        return any(ioctl(sys.stdin, FIONREAD, bytes(4)))
    except OSError:
        return False
