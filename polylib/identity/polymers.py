"""Identify many structures at once."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from rdkit import rdBase

from polylib.errors import PolyscreenError
from polylib.identity import reasons
from polylib.identity.chain import canonical_unit
from polylib.identity.compositions import SEQUENCES, is_composition
from polylib.identity.copolymers import Copolymer
from polylib.identity.homopolymers import Chain, identify_chains
from polylib.identity.records import GRAPH_ATOM, GRAPH_BOND
from polylib.identity.sequences import junction_shares, series_chains
from polylib.jit import is_compiled
from polylib.notations.plain import plain_notation

if TYPE_CHECKING:
    from scipy.sparse import csr_array

PERIODIC_SEQUENCE = -1  # where a copolymer has its place in SEQUENCES
_SHORT = 400  # characters; a longer text is remembered only within one call, for the sake of memory
_MOST_RECENT = 2**15
_COLUMNS = pa.schema(
    {
        "polymer_id": pa.string(),
        "psmiles": pa.string(),
        "atoms": pa.binary(),
        "bonds": pa.binary(),
        "reason": pa.string(),
        "written": pa.string(),  # the composition, for an alternating copolymer that is a periodic chain
    }
)
_Row = tuple[object, ...]  # of _COLUMNS
_RECENT: dict[str | None, _Row] = {}  # pools repeat themselves, also from chunk to chunk


class Mixture(NamedTuple):
    """Polymers as weighted mixes of periodic chains. A homopolymer is its own chain."""

    chains: Polymers
    shares: csr_array  # (polymers, chains): the share of a polymer's atoms that lie as in each chain
    sequences: NDArray[np.int8]  # (polymers,)


@dataclass(frozen=True)
class Polymers:
    """A row for each structure: its id, canonical text and periodic graph, or only why it was rejected.

    A copolymer has no graph of its own: see `mixture`.
    """

    table: pa.Table

    def __len__(self) -> int:
        return len(self.table)

    @property
    def ids(self) -> pa.Array:
        return self.table["polymer_id"].combine_chunks()

    @property
    def psmiles(self) -> pa.Array:
        return self.table["psmiles"].combine_chunks()

    @property
    def reasons(self) -> pa.Array:
        return self.table["reason"].combine_chunks()

    @property
    def accepted(self) -> NDArray[np.bool_]:
        return np.array([polymer_id is not None for polymer_id in self.ids.to_pylist()], np.bool_)

    def take(self, rows: NDArray[np.integer]) -> Polymers:
        return Polymers(self.table.take(np.asarray(rows, np.int64)))

    @property
    def has_copolymers(self) -> bool:
        return self.table["atoms"].null_count > self.table["polymer_id"].null_count

    def mixture(self) -> Mixture:
        """Of accepted structures. Copolymers that have a chain in common hold it once."""
        from scipy.sparse import csr_array

        graphless = self.table["atoms"].is_null().to_numpy()
        periodic, copolymers = np.flatnonzero(~graphless), np.flatnonzero(graphless)
        with rdBase.BlockLogs():
            chains, members, weights, sequences = _mixed(self.psmiles.take(copolymers).to_pylist())
        rows = np.concatenate([periodic, copolymers.repeat([len(own) for own in members])])
        columns = np.concatenate([np.arange(-len(periodic), 0), *members]) + len(periodic)
        atoms = np.concatenate([np.ones(len(periodic)), *weights])
        shape = len(self), len(periodic) + len(chains)
        shares = csr_array((atoms / np.bincount(rows, atoms)[rows], (rows, columns)), shape)
        shares.eliminate_zeros()
        kinds = np.full(len(self), PERIODIC_SEQUENCE, np.int8)
        kinds[copolymers] = sequences
        graphs = _COLUMNS.names[:4]
        tables = self.table.select(graphs).take(periodic), _table([(*one, None, None) for one in chains])
        return Mixture(Polymers(pa.concat_tables(one.select(graphs) for one in tables)), shares, kinds)

    def graphs(self) -> tuple[np.ndarray, NDArray[np.int64], np.ndarray, NDArray[np.int64]]:
        """All GRAPH_ATOMs and where each polymer's begin, then the same for the GRAPH_BONDs."""
        if self.table["atoms"].null_count:
            raise ValueError("a copolymer or a rejected structure has no graph")
        return (*_records(self.table["atoms"], GRAPH_ATOM), *_records(self.table["bonds"], GRAPH_BOND))


@cache
def _announce_compiling() -> None:
    """On the first use after an install, say why nothing happens for a while."""
    if not is_compiled(canonical_unit):
        logging.getLogger(__name__).warning("Compiling the numerical kernels, once. This can take a minute.")


def identify(texts: Iterable[str | None]) -> Polymers:
    """Identify homopolymers and copolymers, in any notation that is read."""
    _announce_compiling()
    texts = list(texts)
    rows = {text: _RECENT.get(text, ()) for text in texts}
    with rdBase.BlockLogs():
        new = _rows([text for text, row in rows.items() if not row])
    if len(_RECENT) + len(new) > _MOST_RECENT:
        _RECENT.clear()
    _RECENT.update((text, new[text]) for text in islice(new, _MOST_RECENT) if len(text or "") <= _SHORT)
    rows |= new
    return Polymers(_table([rows[text] for text in texts]))


def _table(rows: Sequence[_Row]) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * len(_COLUMNS)
    return pa.table(list(columns), schema=_COLUMNS)


def _rows(texts: Sequence[str | None]) -> dict[str | None, _Row]:
    rows: dict[str | None, _Row] = {}
    units: dict[str | None, str] = {}
    for text in texts:
        try:
            if is_composition(plain := _plain(text)):
                rows[text] = _copolymer_row(Copolymer.read(plain))
            else:
                units[text] = plain
        except PolyscreenError as error:
            rows[text] = _rejected_row(str(error))
    for text, chain in zip(units, identify_chains(list(units.values())), strict=True):
        rows[text] = _rejected_row(chain) if isinstance(chain, str) else (*chain, None, None)
    return rows


def _plain(text: str | None) -> str:
    if not text or text.isspace():
        raise PolyscreenError(reasons.EMPTY)
    if len(text) > reasons.MAX_CHARACTERS:
        raise PolyscreenError(reasons.TOO_LONG)
    return plain_notation(text)


def _copolymer_row(copolymer: Copolymer) -> _Row:
    if chain := copolymer.periodic_chain:
        return (*chain, None, copolymer.text if copolymer.units[1:] else None)
    return copolymer.polymer_id, copolymer.text, None, None, None, None


def _rejected_row(reason: str) -> _Row:
    return None, None, None, None, reason, None


def _mixed(texts: Sequence[str]) -> tuple[list[Chain], list[np.ndarray], list[np.ndarray], list[int]]:
    """The distinct chains of these copolymers. For each: its chains' places, their atoms, its sequence."""
    place_of: dict[Chain, int] = {}
    places_of_series: dict[tuple[str, ...], np.ndarray] = {}
    members, weights, sequences = [], [], []
    for copolymer in map(Copolymer.read, texts):
        spellings = copolymer.spellings
        chains, junctions, atoms = series_chains(spellings)
        if spellings not in places_of_series:
            places_of_series[spellings] = np.array([place_of.setdefault(c, len(place_of)) for c in chains])
        members.append(places_of_series[spellings])
        weights.append(atoms * junction_shares(copolymer.fractions, copolymer.sequence)[junctions])
        sequences.append(SEQUENCES.index(copolymer.sequence))
    return list(place_of), members, weights, sequences


def _records(column: pa.ChunkedArray, record: np.dtype) -> tuple[np.ndarray, NDArray[np.int64]]:
    cells = column.to_pylist()
    starts = np.cumsum([0, *map(len, cells)]) // record.itemsize
    return np.frombuffer(b"".join(cells), record), starts
