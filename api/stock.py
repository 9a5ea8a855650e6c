"""A user's list of monomers, as ``enumerate`` and ``route`` take it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from polylib.catalogue.monomers import find_monomer, is_abbreviation, monomer_named
from polylib.errors import PolyscreenError
from polylib.libraries.residues import INVALID_SMILES, reactant
from polylib.notations.names import is_name
from polylib.notations.placeholders import has_placeholder_ends
from polylib.storage.reading.looks import is_molecule
from polylib.storage.reading.tables import Source, open_table

# At most 15 digits and no leading zero, so that a catalogue number is never changed by reading it.
_NUMBER = r"^-?(0|[1-9]\d{0,8})(\.\d{1,6})?$"


@dataclass(frozen=True)
class StockList:
    smiles: list[str]  # of each distinct monomer: as it was written, or the catalogue's for a name
    entries: list[str]  # the same monomers as they were written
    columns: pa.Table  # the list's other columns, for the same monomers
    rejected: dict[str, str]  # the other entries, each with its reason

    def with_columns(self, polymers: pa.Table, monomer_columns: Sequence[str]) -> pa.Table:
        """The table with the list's columns for each of its monomers, as in ``monomer_1_price``."""
        columns = dict(zip(polymers.column_names, polymers.columns, strict=True))
        for monomer in monomer_columns:
            rows = pc.index_in(polymers[monomer], pa.array(self.smiles, pa.string()))
            for name in self.columns.column_names:
                taken = f"{monomer}_{name}" in columns
                columns[f"{monomer}_{'stock_' * taken}{name}"] = self.columns[name].take(rows)
        return pa.table(columns)

    def name_of(self, smiles: str) -> str | None:
        named = [column for column in self.columns.column_names if column.casefold() == "name"]
        name = self.columns[named[0]][self.smiles.index(smiles)].as_py() if named else None
        return None if name is None else str(name)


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
            first = first_rows.setdefault(reactant(structure).smiles or text, row)
        except PolyscreenError as error:
            rejected[text] = str(error)
            continue
        if first == row:
            smiles[row] = structure
        elif texts[first] != text:
            rejected[text] = f"the same monomer as {texts[first]}"

    entries = [texts[row] for row in smiles]
    columns = {name: values.take(pa.array(smiles, pa.int64())) for name, values in others.items()}
    names = [
        None if entry == structure else entry
        for entry, structure in zip(entries, smiles.values(), strict=True)
    ]
    if any(names) and "name" not in map(str.casefold, columns):
        columns = {"name": pa.chunked_array([names], pa.string()), **columns}
    return StockList(list(smiles.values()), entries, pa.table(columns), rejected)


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
