"""Which polymer each structure is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pyarrow as pa

from polylib.api.arguments import Names, Structures
from polylib.api.inputs import input_batches, input_column, with_own_columns
from polylib.identity import polymers

if TYPE_CHECKING:
    import pandas


def identify(
    structures: Structures, *, column: str | None = None, encoding: str | None = None, reaction: Names = ()
) -> pandas.DataFrame:
    """Give each structure its polymer's id, which is the same however the repeat unit is spelled.

    Args:
        structures: A structure in any notation or a name, a list of them, a DataFrame or a file.
        column: The table's column of structures, where it has several.
        encoding: The encoding of a text file. By default it is told from the file's start.
        reaction: For a table of monomers, the reactions to choose from where more than one fits.

    Returns:
        A row for each structure, in order: ``input, polymer_id, psmiles``, and ``reason`` for a reject.
        A table's ``row`` numbers and its own columns follow. One whose name is taken ends in ``_own``.

    Example:
        >>> polylib.identify(["*CCO*", "*COC*"])["polymer_id"].nunique()
        1
    """
    return pa.concat_tables(identity_batches(structures, column, encoding, reaction)).to_pandas()


def identity_batches(
    structures: Structures, column: str | None, encoding: str | None, reaction: Names = ()
) -> Iterator[pa.Table]:
    for batch in input_batches(structures, column, encoding, reaction):
        found = polymers.identify(batch.texts).table.select(["polymer_id", "psmiles", "reason"])
        yield with_own_columns(found.add_column(0, "input", input_column(batch.texts)), batch.own)
