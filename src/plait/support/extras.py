"""The heavy parts, which are installed only on request."""

from plait.support.errors import Problem


def missing_extra(extra: str, needer: str) -> Problem:
    # Plait is not on a package index, so the command names a checkout.
    return Problem(
        f"{needer} needs Plait's '{extra}' extra, which is not installed.",
        f'In a checkout of Plait, run: pip install ".[{extra}]"',
    )
