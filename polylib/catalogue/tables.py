"""The catalogue's CSV files."""

import csv
from pathlib import Path

MONOMERS = Path(__file__).with_name("monomers.csv")
POLYMERS = Path(__file__).with_name("polymers.csv")
AMBIGUOUS = Path(__file__).with_name("ambiguous.csv")


def rows_of(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def listed(cell: str) -> tuple[str, ...]:
    """The entries of a cell that holds several. Semicolons part them, since names hold commas."""
    return tuple(cell.split(";")) if cell else ()
