"""The monomers and the reaction that make each polymer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from polylib.api.arguments import Names, Structures, refuse_unused
from polylib.api.inputs import input_batches, input_column, with_own_columns
from polylib.api.stock import StockList, read_usable_stock
from polylib.identity.compositions import is_composition, units_in
from polylib.identity.polymers import identify
from polylib.libraries.residues import STEREO_MARKS
from polylib.routes.finding import MAX_UNIT_LENGTH, Route, has_route, routes_of
from polylib.routes.stock import Stock
from polylib.storage.reading.tables import Source
from polylib.tasks.engine.handover import spread_on_engine
from polylib.tasks.engine.start import engine

if TYPE_CHECKING:
    import pandas

_BATCH = 64  # polymers; about a second of work
_FEWEST_FOR_WORKERS = 1_000  # distinct structures; fewer are done before the engine would have paid its way
_SCHEMA = pa.schema(
    {
        **dict.fromkeys(("input", "polymer_id", "reaction", "monomer_1", "monomer_2"), pa.string()),
        **dict.fromkeys(("monomer_1_name", "monomer_2_name"), pa.string()),
        **dict.fromkeys(("in_catalogue", "in_stock"), pa.bool_()),
        **dict.fromkeys(("monomer_1_stock", "monomer_2_stock", "comonomers", "reason"), pa.string()),
    }
)


def route(
    structures: Structures,
    monomers: Source | Sequence[str] | None = None,
    *,
    column: str | None = None,
    monomer_column: str | None = None,
    encoding: str | None = None,
    reaction: Names = (),
) -> pandas.DataFrame:
    """Find the monomers of each polymer, by running the reactions of ``enumerate_monomers`` backwards.

    Every route is checked by running it forwards to the same polymer id. From 1,000 structures on, the
    search starts the engine and uses every core.

    Args:
        structures: A repeat unit or a polymer's name, a list of them, a DataFrame or a file.
        monomers: Your stock, as a list of SMILES or names, a DataFrame or a file. Routes from it come first.
        column: The column of structures, where their table has several.
        monomer_column: The column of monomers, where the stock's table has several.
        encoding: The encoding of text files. By default it is told from each file's start.
        reaction: Where `structures` is a table of monomers, the reactions to choose from if several fit.

    Returns:
        A row for each route, best first: ``input, polymer_id, reaction, monomer_1, monomer_2``, the monomers'
        names where known, ``in_catalogue``, ``in_stock``, each monomer's entry in the stock, and a
        copolymer's further ``comonomers``. A polymer without a route has one row, with its ``reason``.
        A table's ``row`` numbers and its own columns follow. One whose name is taken ends in ``_own``.

    Example:
        >>> polylib.route("*OCCOC(=O)c1ccc(cc1)C(*)=O")["monomer_1_name"][0]
        'terephthalic acid'
    """
    return pa.concat_tables(
        route_batches(structures, monomers, column, monomer_column, encoding, reaction)
    ).to_pandas()


def route_batches(
    structures: Structures,
    monomers: Source | Sequence[str] | None = None,
    column: str | None = None,
    monomer_column: str | None = None,
    encoding: str | None = None,
    reaction: Names = (),
) -> Iterator[pa.Table]:
    """As `route`, a batch at a time."""
    if monomers is None:
        refuse_unused("a table given as --monomers", monomer_column=monomer_column)
    stock_list = None if monomers is None else read_usable_stock(monomers, monomer_column, encoding)
    stock = Stock(stock_list.smiles) if stock_list else None
    pieces = [
        (inputs.texts[start : start + _BATCH], None if inputs.own is None else inputs.own[start:])
        for inputs in input_batches(structures, column, encoding, reaction)
        for start in range(0, max(len(inputs.texts), 1), _BATCH)
    ]
    found = _spread_if_many([(texts,) for texts, _ in pieces], (stock, stock_list))
    for (_, own), (routes, owners) in zip(pieces, found, strict=True):
        yield with_own_columns(routes, None if own is None else own.take(owners))


def _spread_if_many(
    jobs: list[tuple[list[str | None]]], stocks: tuple[Stock | None, StockList | None]
) -> Iterable[tuple[pa.Table, pa.Array]]:
    if len({text for (texts,) in jobs for text in texts}) < _FEWEST_FOR_WORKERS:
        return (_routes_and_owners(*stocks, *job) for job in jobs)
    with engine():
        return spread_on_engine("Finding routes")(_routes_and_owners, jobs, stocks)


def _routes_and_owners(
    stock: Stock | None, stock_list: StockList | None, texts: list[str | None]
) -> tuple[pa.Table, pa.Array]:
    """The routes, and the place of each one's text."""
    polymers = identify(texts).table.select(["polymer_id", "psmiles", "reason"])
    rows, owners = [], []
    for place, polymer in enumerate(polymers.add_column(0, "input", input_column(texts)).to_pylist()):
        for row in _rows(polymer["psmiles"], polymer["reason"], stock, stock_list):
            rows.append(polymer | row)
            owners.append(place)
    return pa.Table.from_pylist(rows, _SCHEMA), pa.array(owners, pa.int64())


def _rows(
    psmiles: str | None, rejection: str | None, stock: Stock | None, stock_list: StockList | None
) -> list[dict[str, object]]:
    routes = routes_of(psmiles, stock) if psmiles else []
    if routes:
        return [_row(found, stock_list) for found in routes]
    return [
        {"reason": _why_none(psmiles) if psmiles else rejection, "in_stock": False if stock_list else None}
    ]


def _row(found: Route, stock_list: StockList | None) -> dict[str, object]:
    row: dict[str, object] = {
        "reaction": found.reaction,
        "in_catalogue": found.in_catalogue,
        "in_stock": found.in_stock if stock_list else None,
    }
    further = []
    for number, (monomer, name, entry) in enumerate(
        zip(found.monomers, found.names, found.stock, strict=True), 1
    ):
        if stock_list and entry:
            name = name or (stock_list.names[entry] if entry == monomer else None)
            entry = stock_list.entries[entry]
        if number > 2:
            further.append(name or monomer)
        else:
            row |= {
                f"monomer_{number}": monomer,
                f"monomer_{number}_name": name,
                f"monomer_{number}_stock": entry,
            }
    return row | {"comonomers": "; ".join(further) or None}


def _why_none(psmiles: str) -> str:
    if not is_composition(psmiles) and len(psmiles) > MAX_UNIT_LENGTH:
        return f"the unit is longer than the limit of {MAX_UNIT_LENGTH:,} characters for routes"
    if STEREO_MARKS.search(psmiles) and has_route(unmarked := STEREO_MARKS.sub("", psmiles)):
        return f"the reactions do not set tacticity or double-bond geometry: {unmarked} has a route"
    if is_composition(psmiles) and all(map(has_route, units_in(psmiles))):
        return "each unit has a route, but their reactions cannot run together in one chain"
    return "none of the reactions makes it from monomers that can be isolated"
