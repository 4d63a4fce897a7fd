"""Reads the commands out of the manual's pages."""

import re
import shlex
from itertools import takewhile

from tests.kit.needs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.S)
_RUN_ID = re.compile(r"\b(RUN|3f[0-9a-f]{2})\b")
# Lines that need a download, a key, a person or another machine, or that only show a form.
_CANNOT_RUN = re.compile(
    r"^(make|pip|docker|export|\.) "
    r"|^plait (studio|worker|login|models|credentials set|serve [^&]*$)"
    r"|^plait .*\b(FLOW|DIR|ID|NAME|FILE)\b"
    r"|--(model|lane|live)\b|://(?!127\.0\.0\.1:7529)"
)
_PRELUDE = """
set -eo pipefail
trap 'echo "This failed: $BASH_COMMAND" >&2' ERR
trap 'for job in $(jobs -p); do kill $job; done; wait' EXIT
curl() { command curl --fail-with-body --retry 5 --retry-all-errors "$@"; }
"""


def blocks(page, language):
    return [text for kind, text in _BLOCK.findall(page.read_text()) if kind == language]


def as_script(page, port, without=None):
    """What a reader does, top to bottom: save each whole flow, and type each command.

    A flow goes where the words beside it say "as `NAME.yaml`", else over the flow before it.
    A run's id is that of the latest `plait run`. With no terminal, a command may end `waiting`.
    """
    script, name = [_PRELUDE], "flow.yaml"
    parts = _BLOCK.split(page.read_text())
    for before, kind, text, after in zip(*(parts[at::3] for at in range(4)), strict=False):
        if kind == "yaml" and text.startswith("plait: 1"):
            name = next(iter(re.findall(r"as\s`([\w/-]+\.yaml)`", before + after)), name)
            script.append(f"mkdir -p $(dirname {name}); printf %s {shlex.quote(text)} > {name}")
        elif kind == "sh":
            for line, comment in _lines(text):
                if not (_CANNOT_RUN.search(line) or (without and re.search(without, line))):
                    script.append(_typed(line, comment, port))
    return "\n".join(script)


def _typed(line, comment, port):
    line = _RUN_ID.sub("${latest:=$(plait runs --limit 1 | cut -c 1-16)}", line)
    line = line.replace(":7529", f":{port}").replace("plait serve", f"plait serve --port {port}")
    if stated := re.search(r"exit code (\d+)", comment):
        line = f"code=0; {line} || code=$?; [ $code = {stated[1]} ]"
    elif line.startswith(("plait run ", "plait fork ")):
        line = f"{line} || [ $? = 4 ]"
    return f"latest=; {line}" if "plait run " in line else line


def _lines(block):
    """Each command, and the comment after it."""
    lines = filter(None, block.replace("\\\n", " ").splitlines())
    return [re.fullmatch(r"(.*?)(?:\s+# (.*))?", line).groups("") for line in lines]


def typed_commands(page):
    """The arguments of each `plait` in the page's shell blocks."""
    lines = [line for block in blocks(page, "sh") for line, _ in _lines(block)]
    return [_arguments(m[1]) for line in lines if (m := re.search(r"(?:^|[( ])plait (.*)", line))]


def mentioned_commands(page):
    """The arguments of each `plait …` in the page's sentences and tables."""
    prose = _BLOCK.sub("", page.read_text())
    return [_arguments(span) for span in re.findall(r"`plait\s([^`]+)`", prose)]


def _arguments(text):
    text = re.sub(r"\b(N|NUMBER|PORT|SECONDS|USD)\b", "1", text).replace("[", "").replace("]", "")
    words = shlex.shlex(text, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    return list(takewhile(lambda word: not re.fullmatch(r"[|&;<>)]+", word), words))
