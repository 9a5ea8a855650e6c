"""Identify many structures at once."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from hashlib import blake2b

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from rdkit import rdBase

from polylib.errors import PolyscreenError
from polylib.identity import reasons
from polylib.identity.chain import canonical_unit
from polylib.identity.parsing import flatten, parse
from polylib.identity.records import GRAPH_ATOM, GRAPH_BOND
from polylib.notations.plain import plain_notation

_SHORT = 400  # characters; a longer text is remembered only within one call, for the sake of memory
_COLUMNS = pa.schema(
    {
        "polymer_id": pa.string(),
        "psmiles": pa.string(),
        "atoms": pa.binary(),
        "bonds": pa.binary(),
        "reason": pa.string(),
    }
)


@dataclass(frozen=True)
class Polymers:
    """A row for each structure: its id, canonical unit and periodic graph, or only why it was rejected."""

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

    def graphs(self) -> tuple[np.ndarray, NDArray[np.int64], np.ndarray, NDArray[np.int64]]:
        """All GRAPH_ATOMs and where each polymer's begin, then the same for the GRAPH_BONDs."""
        if self.ids.null_count:
            raise ValueError("a rejected structure has no graph")
        return (*_records(self.table["atoms"], GRAPH_ATOM), *_records(self.table["bonds"], GRAPH_BOND))


def identify(texts: Iterable[str | None]) -> Polymers:
    """Identify repeat units, given as SMILES with two * ends or as block sequences."""
    long_row = cache(_row)
    with rdBase.BlockLogs():
        rows = [long_row(text) if text and len(text) > _SHORT else _remembered_row(text) for text in texts]
    columns = zip(*rows, strict=True) if rows else [()] * len(_COLUMNS)
    return Polymers(pa.table(list(columns), schema=_COLUMNS))


def _row(text: str | None) -> tuple[object, ...]:
    try:
        return _identify_one(text)
    except PolyscreenError as error:
        return None, None, None, None, str(error)


_remembered_row = lru_cache(maxsize=2**14)(_row)  # pools repeat themselves, also from chunk to chunk


def _identify_one(text: str | None) -> tuple[object, ...]:
    if not text or text.isspace():
        raise PolyscreenError(reasons.EMPTY)
    if len(text) > reasons.MAX_CHARACTERS:
        raise PolyscreenError(reasons.TOO_LONG)
    molecule = parse(plain_notation(text))
    status, smiles, atoms, bonds, chain_hash = canonical_unit(flatten(molecule))
    if status == reasons.NOT_KEKULIZED:
        status, smiles, atoms, bonds, chain_hash = canonical_unit(flatten(molecule, kekulize=True))
    if status:
        raise PolyscreenError(reasons.BY_CODE[status])
    psmiles = smiles.tobytes()
    # The chain's hash tells apart the few patterns of partly marked double bonds that SMILES cannot.
    polymer_id = blake2b(psmiles + int(chain_hash).to_bytes(8, "little"), digest_size=10).hexdigest()
    return polymer_id, psmiles, atoms.tobytes(), bonds.tobytes(), None


def _records(column: pa.ChunkedArray, record: np.dtype) -> tuple[np.ndarray, NDArray[np.int64]]:
    cells = column.to_pylist()
    starts = np.cumsum([0, *map(len, cells)]) // record.itemsize
    return np.frombuffer(b"".join(cells), record), starts
