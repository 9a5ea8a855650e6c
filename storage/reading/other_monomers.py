"""In a table of monomers, say which further columns of them are in no row's polymer."""

import logging
import re
from collections.abc import Collection, Iterable
from contextlib import suppress

from polylib.errors import PolyscreenError
from polylib.storage.reading.looks import is_monomer, is_name_header, monomers_in
from polylib.storage.reading.structure_column import Sample

log = logging.getLogger(__name__)

_NOT_IN_THE_CHAIN = re.compile(r"(?i)solvent|catalyst|initiator")


def note_other_monomers(sample: Sample, used: Collection[int]) -> None:
    """A column that only repeats a row's monomers, as their abbreviations do, needs no note."""
    for place in sorted(sample.counts(is_monomer).keys() - set(used)):
        name = sample.names[place]
        if is_name_header(name) or _NOT_IN_THE_CHAIN.search(name) or sample.polymer_names[place]:
            continue
        further = (_molecules([row[place]]) - _molecules(row[own] for own in used) for row in sample.rows)
        if 2 * sum(map(bool, further)) > len(sample.cells(place)):
            log.warning(
                f"{sample.table}: the column {name!r} holds monomers too, and is not read. If they are in "
                "the chain, head the columns monomer_1, monomer_2, monomer_3 and so on."
            )


def _molecules(cells: Iterable[str]) -> set[str]:
    """As canonical SMILES. They are parsed, since a sample's label such as S01 has the look of SMILES."""
    from polylib.notations.monomers import monomer_smiles  # RDKit, which most tables do not need

    found = set[str]()
    for cell in filter(is_monomer, cells):
        with suppress(PolyscreenError):
            found.update(map(monomer_smiles, monomers_in(cell)))
    return found
