"""How a candidate is made: its reaction and its named monomers, for a shortlist."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polylib.catalogue.monomers import find_monomer, monomer_with_structure
from polylib.catalogue.names import names_by_id
from polylib.spread import Spread, serial

ROUTE_COLUMNS = ("catalogue_name", "route_reaction", "route_monomers", "route_smiles")
BETWEEN_MONOMERS = " + "
_MONOMER_COLUMN = re.compile(r"monomer_\d+", re.IGNORECASE)


def _best_route(psmiles: str) -> tuple[str | None, str | None, str | None]:
    """Its reaction, its monomers' names and their SMILES. One from the catalogue comes before any other."""
    from polylib.routes.finding import routes_of  # a pool with its own routes does without

    for route in routes_of(psmiles):
        names, structures = _named([pa.array([one]) for one in route.monomers], [None] * len(route.monomers))
        return route.reaction, names[0].as_py(), structures[0].as_py()
    return None, None, None


def own_name_columns(columns: Iterable[str]) -> list[str]:
    """A table's ``monomer_1_name``, ``monomer_2_name``, ..., as `enumerate` takes them from a stock list."""
    return [column for column in columns if re.fullmatch(r"monomer_\d+_name", column, re.IGNORECASE)]


def own_route_columns(columns: Iterable[str]) -> list[str]:
    """A table's ``reaction`` and then ``monomer_1``, ``monomer_2``, ...; none unless it has both kinds."""
    columns = list(columns)
    reaction = [column for column in columns if column.lower() == "reaction"]
    monomers = list(filter(_MONOMER_COLUMN.fullmatch, columns))
    return reaction + monomers if reaction and monomers else []


def route_columns(candidates: pa.Table, searched: int, spread: Spread = serial) -> dict[str, pa.Array]:
    """The `ROUTE_COLUMNS` of a table with ``polymer_id``, ``psmiles`` and any of the pool's own columns.

    A row's own reaction and monomers are used where it has them. A search takes milliseconds, so of the other
    rows only those among the first `searched` get one.
    """
    nothing = pa.nulls(len(candidates), pa.string())
    routes, stated = [nothing] * 3, np.zeros(len(candidates), bool)
    if own := own_route_columns(candidates.column_names):
        reaction, *monomers = (candidates[column].cast(pa.string()).combine_chunks() for column in own)
        stock = {name.lower(): candidates[name] for name in own_name_columns(candidates.column_names)}
        routes = [reaction, *_named(monomers, [stock.get(f"{one.lower()}_name") for one in own[1:]])]
        stated = pc.and_(routes[0].is_valid(), routes[1].is_valid()).to_numpy(zero_copy_only=False)
    rows = np.flatnonzero(~stated[:searched])
    if len(rows):
        found = spread(_best_route, [(unit,) for unit in candidates["psmiles"].take(rows).to_pylist()])
        filled = [pa.array(column, pa.string()) for column in zip(*found, strict=True)]
        chosen = pa.array(~stated & (np.arange(len(stated)) < searched))
        routes = [pc.replace_with_mask(old, chosen, new) for old, new in zip(routes, filled, strict=True)]
    (named,) = spread(names_by_id, [()])
    names = pc.take(list(named.values()), pc.index_in(candidates["polymer_id"], pa.array(list(named))))
    return dict(zip(ROUTE_COLUMNS, (names, *routes), strict=True))


def route_in_words(candidate: Mapping[str, Any]) -> str:
    """As in ``polyimide: pyromellitic dianhydride (PMDA) + ...``, from its `ROUTE_COLUMNS`."""
    name, reaction, monomers, _ = (candidate[column] for column in ROUTE_COLUMNS)
    route = f"{reaction}: {monomers}" if reaction and monomers else "no known route"
    return f"{name}; {route}" if name else route


def _named(
    monomers: Sequence[pa.Array], stock_names: Sequence[pa.ChunkedArray | None]
) -> tuple[pa.Array, pa.Array]:
    """From a column for each monomer: all their names in one text, and all their SMILES in another."""
    names, structures = [], []
    for column, own_names in zip(monomers, stock_names, strict=True):
        encoded = column.dictionary_encode()
        known = [_name_and_smiles(text) for text in encoded.dictionary.to_pylist()]
        listed = pa.array([name for name, _ in known], pa.string()).take(encoded.indices)
        own = listed if own_names is None else own_names.cast(pa.string()).combine_chunks()
        names.append(pc.coalesce(listed, own, column))
        structures.append(pa.array([smiles for _, smiles in known], pa.string()).take(encoded.indices))
    return _joined(names, BETWEEN_MONOMERS), _joined(structures, ".")


def _joined(columns: Sequence[pa.Array], separator: str) -> pa.Array:
    return reduce(
        lambda left, right: pc.coalesce(pc.binary_join_element_wise(left, right, separator), left, right),
        columns,
    )


@lru_cache(maxsize=2**16)
def _name_and_smiles(text: str) -> tuple[str | None, str]:
    """A monomer that the catalogue lacks has no name, and stays as it was written."""
    drawn = monomer_with_structure(text)
    monomer = drawn or find_monomer(text)
    if not monomer:
        return None, text
    name = f"{monomer.name} ({monomer.abbreviation})" if monomer.abbreviation else monomer.name
    return name, text if drawn else monomer.smiles
