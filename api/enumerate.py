"""Libraries of candidates, from building blocks or from monomers."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import pyarrow as pa

from polylib.api.arguments import listed, whole_number
from polylib.libraries.blocks import BLOCKS
from polylib.libraries.chains import chains
from polylib.storage.reading.tables import Source

if TYPE_CHECKING:
    import pandas

_log = logging.getLogger(__name__)
_BATCH_ROWS = 1 << 15


def enumerate_chains(
    lengths: int | Iterable[int] = (4, 5, 6),
    blocks: Mapping[str, str] = BLOCKS,
    forbidden: Iterable[str | tuple[str, str]] = (),
) -> pandas.DataFrame:
    """Every distinct chain of so many blocks.

    Args:
        lengths: The number of blocks in a repeat unit, or several such numbers.
        blocks: Each block's name, and its SMILES with two * ends.
        forbidden: Blocks that must not be neighbours, such as ``"O-O"``.

    Returns:
        A row for each polymer: ``sequence, smiles``.

    Example:
        >>> chains = polylib.enumerate_chains(4, forbidden=["O-O"])
    """
    return pa.concat_tables(chain_batches(lengths, blocks, forbidden)).to_pandas()


def enumerate_monomers(
    monomers: Source | Sequence[str],
    reactions: Iterable[str] = (),
    *,
    comonomers: int = 0,
    step: int = 10,
    column: str | None = None,
    encoding: str | None = None,
) -> pandas.DataFrame:
    """The linear polymers of a table or list of monomers.

    Args:
        monomers: A list of SMILES or of names in the catalogue, a DataFrame or a file.
        reactions: The names of the reactions to use. By default, all but alternating copolymerization.
        comonomers: Also make the random copolymers with up to so many further monomers.
        step: The step of their mole fractions, in percent.
        column: The table's column of monomers, where it has several.
        encoding: The encoding of a text file. By default it is told from the file's start.

    Returns:
        A row for each polymer: ``smiles, reaction, monomer_1, monomer_2``, then the table's other columns for
        each monomer, as in ``monomer_1_price``. ``attrs["unused"]`` gives the reason for each monomer that is
        in none of them. With comonomers, there are ``monomer_3`` and so on, and each one's mole fraction.

    Example:
        >>> polymers = polylib.enumerate_monomers(["OCCO", "OC(=O)c1ccc(cc1)C(=O)O"])
    """
    batches, unused = monomer_batches(monomers, reactions, column, encoding, comonomers, step)
    frame = pa.concat_tables(batches).to_pandas()
    frame.attrs["unused"] = unused
    return frame


def chain_batches(
    lengths: int | Iterable[int], blocks: Mapping[str, str], forbidden: Iterable[str | tuple[str, str]]
) -> Iterator[pa.Table]:
    """``enumerate_chains`` as a stream, for libraries that outgrow the memory."""
    return _batches(chains(lengths, blocks, listed(forbidden)), ("sequence", "smiles"))


def monomer_batches(
    monomers: Source | Sequence[str],
    reactions: Iterable[str],
    column: str | None,
    encoding: str | None,
    comonomers: int,
    step: int,
) -> tuple[Iterator[pa.Table], dict[str, str]]:
    """``enumerate_monomers`` as a stream, and the unused monomers with their reasons."""
    from polylib.api.stock import read_stock
    from polylib.libraries.monomers import Candidate, Library
    from polylib.libraries.series import Series

    stock = read_stock(monomers, column, encoding)
    library = Library(stock.smiles, listed(reactions))
    stock.check_makes_polymers(library)
    if comonomers:
        series = Series(library, whole_number("--comonomers", comonomers), whole_number("--step", step))
        _log.info(f"Random copolymers to make, beside the homopolymers: {series.copolymers:,}")
        monomer_columns = series.monomer_columns
        batches = _batches(iter(series), ["smiles", "reaction", *monomer_columns], series.fraction_columns)
    else:
        monomer_columns = ["monomer_1", "monomer_2"]
        batches = _batches(iter(library), Candidate._fields)
    return (stock.with_columns(batch, monomer_columns) for batch in batches), stock.unused_in(library)


def _batches(
    rows: Iterator[tuple[str | float | None, ...]], texts: Sequence[str], numbers: Sequence[str] = ()
) -> Iterator[pa.Table]:
    """At least one table, so that an empty library still has its columns."""
    schema = pa.schema(dict.fromkeys(texts, pa.string()) | dict.fromkeys(numbers, pa.float64()))
    while True:
        batch = list(islice(rows, _BATCH_ROWS))
        yield pa.table([[row[place] for row in batch] for place in range(len(schema))], schema=schema)
        if len(batch) < _BATCH_ROWS:
            return
