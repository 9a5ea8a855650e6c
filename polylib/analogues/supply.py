"""The monomers at hand: the user's stock or, without one, the catalogue."""

from collections.abc import Mapping
from functools import lru_cache

from rdkit.Contrib.SA_Score import sascorer

from polylib.catalogue.monomers import all_monomers, monomer_with_structure
from polylib.libraries.reactions import ALL_REACTIONS, roles_of
from polylib.libraries.residues import reactant
from polylib.libraries.rules import Role
from polylib.routes.stock import Stock, catalogue_stock


class Supply:
    """The monomers at hand. `stocked` maps each SMILES in stock to the user's name for it, or to None."""

    def __init__(self, stocked: Mapping[str, str | None] | None = None) -> None:
        self._names = stocked or {}
        self.stock = None if stocked is None else Stock(stocked)
        self.monomers = [monomer.smiles for monomer in all_monomers()] if stocked is None else list(stocked)

    def has(self, monomer: str, reaction: str) -> bool:
        """Whether the monomer is at hand in any form, such as the acid for its chloride."""
        return bool(_forms(self.stock or catalogue_stock(), monomer, reaction))

    def is_listed(self, monomer: str, reaction: str) -> bool:
        """Whether the monomer is in the stock or in the catalogue."""
        return self.has(monomer, reaction) or bool(_forms(catalogue_stock(), monomer, reaction))

    def name(self, monomer: str, reaction: str) -> str | None:
        """The shortest usual name of the monomer, or else of another form of it."""
        stocked = _forms(self.stock, monomer, reaction) if self.stock else []
        for form in (monomer, *stocked, *_forms(catalogue_stock(), monomer, reaction)):
            if entry := monomer_with_structure(form):
                return entry.abbreviation or entry.name
            if name := self._names.get(form):
                return name
        return None

    def label(self, monomer: str, reaction: str) -> str:
        """The monomer's name, or its SMILES if it has none."""
        return self.name(monomer, reaction) or monomer


def role_of(monomer: str, reaction: str) -> Role | None:
    roles = roles_of(ALL_REACTIONS[reaction])
    return next((role for role in roles if reactant(monomer).residues(role)), None)


@lru_cache(maxsize=1 << 12)
def sa_score(monomer: str) -> float:
    """The synthetic accessibility of Ertl and Schuffenhauer, from 1 (easy) to 10."""
    return round(float(sascorer.calculateScore(reactant(monomer).mol)), 1)


@lru_cache(maxsize=1 << 14)
def _forms(stock: Stock, monomer: str, reaction: str) -> list[str]:
    role = role_of(monomer, reaction)
    return stock.forms(monomer, role) if role else []
