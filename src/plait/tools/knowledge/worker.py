"""The process that reads documents: a path comes in on a line, and a `Reading` goes out on one."""

import json
import sys
from pathlib import Path

from plait.support.home import home
from plait.support.workers import send, take_output
from plait.tools.knowledge.formats import read
from plait.tools.project.paths import Project


def main() -> None:
    replies = take_output()
    sys.stdin.readline()
    send(replies, "ready")
    for request in sys.stdin:
        root, path, suffix = json.loads(request)
        send(replies, read(Project(Path(root), home().resolve()), path, suffix))


if __name__ == "__main__":
    main()
