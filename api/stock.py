"""A user's list of monomers, as ``enumerate``, ``design`` and ``route`` take it."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from polylib.catalogue.monomers import find_monomer, is_abbreviation, monomer_named
from polylib.errors import PolyscreenError
from polylib.libraries.residues import INVALID_SMILES, reactant
from polylib.notations.names import is_name
from polylib.notations.placeholders import has_placeholder_ends
from polylib.storage.reading.looks import is_molecule
from polylib.storage.reading.tables import Source, open_table

if TYPE_CHECKING:
    from polylib.libraries.monomers import Library

_log = logging.getLogger(__name__)

_SHOWN_REASONS = 10
_REPEATED = "the same monomer as"
# At most 15 digits and no leading zero, so that a catalogue number is never changed by reading it.
_NUMBER = r"^-?(0|[1-9]\d{0,8})(\.\d{1,6})?$"


@dataclass(frozen=True)
class StockList:
    entries: dict[str, str]  # each distinct monomer as it was written, a SMILES or a name, by its SMILES
    columns: pa.Table  # the list's other columns, for the same monomers
    rejected: dict[str, str]  # the other entries, each with its reason

    @cached_property
    def smiles(self) -> list[str]:
        return list(self.entries)

    @cached_property
    def names(self) -> dict[str, str | None]:
        """By SMILES, each monomer's cell in the list's column of names."""
        named = [column for column in self.columns.column_names if column.casefold() == "name"]
        if not named:
            return dict.fromkeys(self.entries)
        return dict(zip(self.entries, self.columns[named[0]].cast(pa.string()).to_pylist(), strict=True))

    def unused_in(self, library: Library) -> dict[str, str]:
        """The reason for each entry that is in none of the library's polymers."""
        return self.rejected | {self.entries[smiles]: reason for smiles, reason in library.unused.items()}

    def check_makes_polymers(self, library: Library) -> None:
        if not library.families:
            reasons = first_reasons(self.unused_in(library))
            raise PolyscreenError(f"These monomers make no linear polymer by the chosen reactions.{reasons}")

    def with_columns(self, polymers: pa.Table, monomer_columns: Sequence[str]) -> pa.Table:
        """The table with the list's columns for each of its monomers, as in ``monomer_1_price``."""
        columns = dict(zip(polymers.column_names, polymers.columns, strict=True))
        for monomer in monomer_columns:
            rows = pc.index_in(polymers[monomer], pa.array(self.smiles, pa.string()))
            for name in self.columns.column_names:
                taken = f"{monomer}_{name}" in columns
                columns[f"{monomer}_{'stock_' * taken}{name}"] = self.columns[name].take(rows)
        return pa.table(columns)


def first_reasons(reasons: Mapping[str, str], count: int = _SHOWN_REASONS) -> str:
    """An indented line for each of the first entries, to follow a message."""
    return "".join(f"\n  {entry[:80]}: {reason}" for entry, reason in islice(reasons.items(), count))


def read_usable_stock(source: Source | Sequence[str], column: str | None, encoding: str | None) -> StockList:
    """As `read_stock`, with a warning about unreadable entries, and an error if no monomer is left."""
    stock = read_stock(source, column, encoding)
    unread = {entry: reason for entry, reason in stock.rejected.items() if not reason.startswith(_REPEATED)}
    if not stock.entries:
        raise PolyscreenError(f"The stock holds no monomer.{first_reasons(unread)}")
    if unread:
        example = first_reasons(unread, 1).strip()
        _log.warning(f"{len(unread):,} of the stock's entries could not be read, such as {example}")
    return stock


def read_stock(source: Source | Sequence[str], column: str | None, encoding: str | None) -> StockList:
    """The monomers of a table or a list, each given as SMILES or by its name in the catalogue."""
    if isinstance(source, str | Path) or hasattr(source, "columns"):
        table = open_table(source, column, kind="monomer", encoding=encoding)
        cells = table.read().cells
        texts = cells[table.structure].to_pylist()
        others = {name: _typed(cells[name]) for name in cells.column_names if name != table.structure}
    else:
        # None and NaN are the empty cells of a DataFrame's column.
        texts = [str(entry).strip() for entry in source if entry is not None and not isinstance(entry, float)]
        others = {}

    first_rows: dict[str, int] = {}  # by canonical SMILES
    smiles: dict[int, str] = {}
    rejected: dict[str, str] = {}
    for row, text in enumerate(texts):
        if text is None or text in rejected:
            continue
        try:
            structure = _structure(text)
            first = first_rows.setdefault(reactant(structure).smiles or structure, row)
        except PolyscreenError as error:
            rejected[text] = str(error)
            continue
        if first == row:
            smiles[row] = structure
        elif texts[first] != text:
            rejected[text] = f"{_REPEATED} {texts[first]}"

    entries = {structure: texts[row] for row, structure in smiles.items()}
    columns = {name: values.take(pa.array(smiles, pa.int64())) for name, values in others.items()}
    names = [None if entry == structure else entry for structure, entry in entries.items()]
    if any(names) and "name" not in map(str.casefold, columns):
        columns = {"name": pa.chunked_array([names], pa.string()), **columns}
    return StockList(entries, pa.table(columns), rejected)


def _structure(text: str) -> str:
    if has_placeholder_ends(text):
        raise PolyscreenError("a repeat unit with placeholder atoms at its ends, and not a monomer")
    if is_abbreviation(text):
        return monomer_named(text).smiles
    if not find_monomer(text) and is_name(text):
        raise PolyscreenError("the name of a polymer, and not a monomer")
    try:
        reactant(text)
    except PolyscreenError as error:
        may_be_name = find_monomer(text) or (str(error).startswith(INVALID_SMILES) and _has_words(text))
        if not may_be_name:
            raise
        return monomer_named(text).smiles
    return text


def _has_words(text: str) -> bool:
    """Whether it is more likely a name than a broken SMILES."""
    return bool(text) and not any(is_molecule(part) for part in text.split()[:1])


def _typed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column of plain numbers, such as prices, as numbers."""
    if not pc.all(pc.match_substring_regex(cells, _NUMBER)).as_py():
        return cells
    return pc.cast(cells, pa.float64() if pc.any(pc.match_substring(cells, ".")).as_py() else pa.int64())
