"""What is asked of a database, and what comes back, whichever kind it is."""

from msgspec import Struct

READ_ONLY = "This connection is read-only, so it only runs queries that read."

Parameter = str | int | float | bool | None


class Statement(Struct, frozen=True, kw_only=True):
    text: str
    parameters: list[Parameter]
    read_only: bool
    max_rows: int
    max_characters: int
    timeout: float


class Answer(Struct):
    rows: list[str] | None = None
    """Each is a JSON object. None for a statement that returns no rows."""
    is_cut: bool = False
    changed: int | None = None
