"""The library that the catalogue's monomers make."""

from collections.abc import Iterable

import pyarrow as pa

from polylib.catalogue.monomers import all_monomers
from polylib.libraries.monomers import Candidate, Library


def catalogue_library(reactions: Iterable[str] = ()) -> pa.Table:
    """Each polymer with its ``smiles``, its ``reaction``, and each monomer's SMILES and name.

    One material has one row, so that a shortlist does not show it several times: one for an acid, its
    chloride and its ester, one for all tautomers, and one for the two chains of two unsymmetric monomers.
    """
    names = {monomer.smiles: monomer.name for monomer in all_monomers()}
    polymers: dict[str, Candidate] = {}
    for family in Library(names, reactions, tautomers=False).families:
        for index in family.indices():
            polymer = family.polymers(*index)[0]
            polymers.setdefault(polymer.smiles, polymer)
    columns = dict(zip(Candidate._fields, zip(*polymers.values(), strict=True), strict=True))
    for monomer in ("monomer_1", "monomer_2"):
        columns[f"{monomer}_name"] = tuple(map(names.get, columns[monomer]))
    return pa.table(columns, schema=pa.schema(dict.fromkeys(columns, pa.string())))
