"""`$PLAIT_HOME/settings.yaml`: what the user chooses for every flow, and no flow can change."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from plait.support.errors import Refused, shorten
from plait.support.home import home
from plait.support.yaml import conform, parse, read_text

_HOST = re.compile(r"([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?|[0-9a-f]*(:[0-9a-f.]*){2,7}", re.I)


class Search(Struct, frozen=True):
    provider: Literal["auto", "keyless", "searxng", "brave", "tavily"] = "auto"
    url: str = ""
    """A SearXNG server, or a gateway that stands in for the provider named."""


class Settings(Struct, frozen=True):
    private_hosts: list[str] = []
    """Hosts, each with or without a port, that network tools may reach though not public."""
    search: Search = field(default_factory=Search)


def settings_path() -> Path:
    return home() / "settings.yaml"


def read_settings() -> Settings:
    """Raises `Refused`. With no file, everything has its default."""
    path = settings_path()
    return _parse(read_text(path), str(path)) if path.exists() else Settings()


@lru_cache(maxsize=1)
def _parse(text: str, file: str) -> Settings:
    document = parse(text, file)
    settings = conform(document, (), document.data, Settings) or Settings()
    for index, host in enumerate(settings.private_hosts):
        if not _HOST.fullmatch(host):
            remedy = "Write one host an item, like wiki.internal or 127.0.0.1:8080."
            document.report(("private_hosts", index), f"'{shorten(host)}' is not a host.", remedy)
    search = settings.search
    if (search.url or search.provider == "searxng") and not re.match("(?i)https?://.", search.url):
        message = "'url' must be the search server's http or https address."
        document.report(("search", "url"), message, "Write it like http://127.0.0.1:8888.")
    if document.problems:
        raise Refused(*document.problems)
    return settings
