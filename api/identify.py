"""Which polymer each structure is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pyarrow as pa

from polylib.api.arguments import Structures, structure_batches
from polylib.identity import polymers

if TYPE_CHECKING:
    import pandas


def identify(structures: Structures, *, column: str | None = None) -> pandas.DataFrame:
    """``input, polymer_id, psmiles, reason`` for each structure of a list, DataFrame or file, in order."""
    return pa.concat_tables(identity_batches(structures, column)).to_pandas()


def identity_batches(structures: Structures, column: str | None) -> Iterator[pa.Table]:
    for texts in structure_batches(structures, column):
        found = polymers.identify(texts).table.select(["polymer_id", "psmiles", "reason"])
        yield found.add_column(0, "input", pa.array(texts, pa.string()))
