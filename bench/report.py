"""The tables that suites yield, and how they are printed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import floor, log10
from textwrap import fill

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

_WIDTH = 160
_HEADING_WIDTH = 10


@dataclass(frozen=True)
class Row:
    """A line of figures, by column. A target applies to the figure in the last column."""

    label: str
    figures: Mapping[str, float]
    at_most: float | None = None
    at_least: float | None = None

    @property
    def target(self) -> str:
        bounds = {"≥": self.at_least, "≤": self.at_most}
        return " ".join(f"{sign} {bound:,g}" for sign, bound in bounds.items() if bound is not None)

    def meets_target(self, figure: float) -> bool:
        too_high = self.at_most is not None and figure > self.at_most
        return not too_high and (self.at_least is None or figure >= self.at_least)


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Row] = field(default_factory=list)
    note: str = ""


def versus(
    label: str, figures: Mapping[str, float], peers: Sequence[str], at_least: float | None = None
) -> Row:
    """`figures`, where less is better, and how many times Plait's goes into the best peer's."""
    best = min((figures[peer] for peer in peers if peer in figures), default=None)
    if best is None:
        return Row(label, figures)
    return Row(label, {**figures, "best peer ÷ plait": best / figures["plait"]}, at_least=at_least)


def show(table: Table) -> None:
    columns = list(dict.fromkeys(column for row in table.rows for column in row.figures))
    grid = Grid("", box=box.SIMPLE_HEAD, title=table.title, title_justify="left")
    for column in (*columns, "target"):
        grid.add_column(fill(column, _HEADING_WIDTH), justify="right")
    grid.add_column()
    for row in table.rows:
        cells = [_number(row.figures[name]) if name in row.figures else "" for name in columns]
        grid.add_row(Text(row.label), *cells, row.target, _verdict(row))
    console = Console(width=_WIDTH, highlight=False)
    console.print(grid)
    if table.note:
        console.print(Text(f"  {table.note}\n"))


def _verdict(row: Row) -> Text:
    if not row.target:
        return Text()
    met = row.meets_target([*row.figures.values()][-1])
    return Text("met", "green") if met else Text("MISSED", "bold red")


def _number(value: float) -> str:
    """To at least three significant digits, and never with an exponent."""
    decimals = max(0, 2 - floor(log10(abs(value)))) if value else 0
    return f"{value:,.{decimals}f}"
