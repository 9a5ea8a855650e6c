"""Commonly sold monomers, by name and by structure. The list is model-labelled."""

import re
from functools import cache
from typing import NamedTuple

from polylib.catalogue.spelling import MAX_NAME_LENGTH, NearestNames, either, name_key
from polylib.catalogue.tables import MONOMERS, listed, rows_of
from polylib.errors import PolyscreenError
from polylib.saved_tables import saved_table

_WITH_RARE_ELEMENT = re.compile(r"[A-Z]*[BPI][A-Z]*")


class Monomer(NamedTuple):
    name: str
    abbreviation: str  # empty if there is no usual one
    smiles: str
    family: str = ""
    systematic_name: str = ""  # empty if the name is systematic already
    other_names: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [
            name for name in (self.name, self.abbreviation, self.systematic_name, *self.other_names) if name
        ]


@cache
def all_monomers() -> tuple[Monomer, ...]:
    return tuple(
        Monomer(
            row["name"],
            row["abbreviation"],
            row["smiles"],
            row["family"],
            row["systematic_name"],
            listed(row["other_names"]),
        )
        for row in rows_of(MONOMERS)
    )


def monomer_named(text: str) -> Monomer:
    """The monomer with this name or abbreviation. An unknown one raises an error with the nearest names."""
    if monomer := find_monomer(text):
        return monomer
    nearest = nearest_monomer_names(text)
    advice = f"did you mean {either(nearest)}? Otherwise give its SMILES" if nearest else "give its SMILES"
    raise PolyscreenError(f"not the name of a monomer in the catalogue: {advice}")


def find_monomer(text: str) -> Monomer | None:
    """The monomer with this name or abbreviation, if there is one."""
    return monomers_by_key().get(name_key(text)) if len(text) <= MAX_NAME_LENGTH else None


def is_abbreviation(text: str) -> bool:
    """BPS and IPC are valid SMILES too, of boron and phosphorus compounds that nobody means."""
    return bool(_WITH_RARE_ELEMENT.fullmatch(text) and find_monomer(text))


def nearest_monomer_names(text: str) -> list[str]:
    return _nearest().to(text)


def monomer_with_structure(smiles: str) -> Monomer | None:
    """The monomer that this SMILES spells, in any way.

    An entry that states no stereochemistry stands for all its isomers, so exo-nadic anhydride is found.
    """
    if monomer := _by_smiles().get(smiles):
        return monomer
    from rdkit import Chem, rdBase  # RDKit loads only when it is needed

    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(smiles) if smiles.isascii() and len(smiles.split()) == 1 else None
    if mol is None:
        return None
    if monomer := _by_canonical_smiles().get(Chem.MolToSmiles(mol)):
        return monomer
    Chem.RemoveStereochemistry(mol)
    return _by_canonical_smiles().get(Chem.MolToSmiles(mol))


@cache
def monomers_by_key() -> dict[str, Monomer]:
    return {name_key(name): monomer for monomer in all_monomers() for name in monomer.names}


@cache
def _nearest() -> NearestNames:
    return NearestNames(name for monomer in all_monomers() for name in monomer.names)


@cache
def _by_smiles() -> dict[str, Monomer]:
    return {monomer.smiles: monomer for monomer in all_monomers()}


@cache
def _by_canonical_smiles() -> dict[str, Monomer]:
    from rdkit import Chem

    # Canonical SMILES differ between releases of RDKit, so the file's are not relied on.
    listed_as = saved_table("monomers", lambda: {Chem.CanonSmiles(smiles): smiles for smiles in _by_smiles()})
    return {canonical: _by_smiles()[smiles] for canonical, smiles in listed_as.items()}
