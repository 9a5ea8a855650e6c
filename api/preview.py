"""How a file would be read, before anything is run on it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from polylib.api.arguments import Names, listed
from polylib.api.inputs import input_column
from polylib.api.stock import read_stock
from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.libraries.monomers import Library
from polylib.storage.reading.files import find_file
from polylib.storage.reading.tables import open_table
from polylib.storage.reading.workbooks import open_workbook

_MOST_ROWS = 10_000  # they take well under a second


@dataclass(frozen=True)
class Preview:
    columns: list[str]
    structure_columns: list[str]
    rows: int  # how many were looked at
    is_whole: bool  # whether the file has no more rows than that
    distinct: int  # polymers, or monomers that react
    accepted: pa.Table  # the structure as it was read, and the table's own cells
    rejected: pa.Table  # with a reason for each


def preview_polymers(source: str, column: str | None, encoding: str | None, reaction: Names) -> Preview:
    """Of the first rows of a pool or of a table of measurements."""
    table, batches = open_table(source, column, encoding=encoding, reaction=reaction), []
    for batch in table.batches():
        batches.append(batch.cells.add_column(0, "row", pa.array(batch.rows)))
        if sum(map(len, batches)) > _MOST_ROWS:
            break
    if not batches:
        raise PolyscreenError(f"{table.name} has no rows.")
    cells = pa.concat_tables(batches)[:_MOST_ROWS]
    texts = cells.column(1 + table.columns.index(table.structure)).to_pylist()
    found = identify(texts).table
    own = [name for name in table.columns if not (table.composition and name == table.structure)]
    shown = cells.select([0, *(1 + table.columns.index(name) for name in own)])
    reasons = pa.table({"row": cells.column(0), "input": input_column(texts), "reason": found["reason"]})
    return Preview(
        columns=own,
        structure_columns=list(table.composition or [table.structure]),
        rows=len(cells),
        is_whole=sum(map(len, batches)) <= _MOST_ROWS,
        distinct=pc.count_distinct(found["polymer_id"]).as_py(),
        accepted=shown.add_column(1, "read as", found["psmiles"]).filter(pc.is_null(found["reason"])),
        rejected=reasons.filter(pc.is_valid(found["reason"])),
    )


def preview_monomers(source: str, column: str | None, encoding: str | None, reaction: Names) -> Preview:
    """Of a whole stock list. A monomer that none of the reactions can use counts as rejected."""
    table = open_table(source, column, kind="monomer", encoding=encoding)
    stock = read_stock(source, column, encoding)
    library = Library(stock.smiles, listed(reaction))
    reasons = stock.unused_in(library)
    used = [place for place, smiles in enumerate(stock.smiles) if smiles not in library.unused]
    columns = [pa.array(stock.smiles, pa.string()), *stock.columns.columns]
    accepted = pa.table(columns, ["read as", *stock.columns.column_names]).take(pa.array(used, pa.int64()))
    return Preview(
        columns=table.columns,
        structure_columns=[table.structure],
        rows=len(used) + len(reasons),
        is_whole=True,
        distinct=len(used),
        accepted=accepted,
        rejected=pa.table({"entry": list(reasons), "reason": list(reasons.values())}),
    )


def sheets_of(path: str) -> list[str]:
    """The names of a workbook's sheets. Any other file, or one that cannot be read, has none."""
    with suppress(PolyscreenError):
        file = find_file(path)
        if file.head(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            return list(open_workbook(file))
    return []
