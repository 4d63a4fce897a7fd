"""How one test or case came out."""

from msgspec import Struct, field

from plait.models.messages import Usage


class Verdict(Struct):
    file: str
    faults: list[str]
    """Why it did not pass."""
    seconds: float = 0
    damaged: bool = False
    """The file cannot be used, so nothing ran."""
    dated: bool = False
    """It was played by the rules of an earlier edition, which a new run does not follow."""
    case: str | None = None
    model: str | None = None
    run: str | None = None
    usage: Usage = field(default_factory=Usage)
    judging: Usage = field(default_factory=Usage)

    @property
    def name(self) -> str:
        name = f"{self.file}: {self.case}" if self.case else self.file
        return f"{name} [{self.model}]" if self.model else name
