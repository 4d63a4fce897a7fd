"""The process that reads documents: a path comes in on a line, and a `Reading` goes out on one."""

import json
import os
import signal
import sys
from pathlib import Path

import msgspec

from plait.support.home import home
from plait.tools.knowledge.formats import read
from plait.tools.project.paths import Project


def main() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What libraries print is not a reply.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The terminal's Ctrl-C is for Plait alone.
    replies.write(b"ready\n")
    replies.flush()
    for request in sys.stdin:
        root, path, suffix = json.loads(request)
        reading = read(Project(Path(root), home().resolve()), path, suffix)
        replies.write(msgspec.json.encode(reading) + b"\n")
        replies.flush()


if __name__ == "__main__":
    main()
