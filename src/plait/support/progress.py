"""How slow work, such as a download, tells how far it has come."""

from collections.abc import Callable

OnProgress = Callable[[str, int, int | None], None]
"""Is given a label, the amount done, and the total if it is known."""


def unreported(label: str, done: int, total: int | None) -> None:
    """The `OnProgress` for work that nobody watches."""
