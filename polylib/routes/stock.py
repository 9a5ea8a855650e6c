"""A list of monomers, in which a building block is found in any of its forms."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial
from itertools import islice

from rdkit import Chem
from rdkit.Chem.MolStandardize import rdMolStandardize

from polylib.catalogue.monomers import all_monomers
from polylib.errors import PolyscreenError
from polylib.libraries import groups
from polylib.libraries.reactions import ALL_REACTIONS, roles_of
from polylib.libraries.residues import Reactant, products, reactant
from polylib.libraries.rules import Role
from polylib.saved_tables import saved_table

_CARBOXYLS = {groups.ACID, groups.ACID_CARBON, groups.AMIDE}
_HYDROLYSIS = f"{groups.ESTER.in_monomer}>>[C:1](=[O:2])[OH]"
_Index = dict[str, list[str]]  # from canonical SMILES to the entries, as they were given


class Stock:
    """Monomers, given as SMILES. Two are forms of one building block if they leave the same residue."""

    def __init__(self, monomers: Iterable[str]) -> None:
        self._monomers = list(monomers)
        self._by_smiles = self._smiles_index()
        self._by_residue: dict[Role, _Index] = {}

    def forms(self, monomer: str, role: Role) -> list[str]:
        """The entries that are this monomer or another form of it, such as an acid's chloride or salt."""
        found = reactant(monomer)
        # An epoxide that can open on either side may leave another residue when it is spelled another way.
        itself = self._by_smiles.get(found.smiles, [])
        return list(dict.fromkeys(itself + self.leaving(found.residues(role)[0].forwards.smiles, role)))

    def leaving(self, residue: str, role: Role) -> list[str]:
        """The entries that leave this piece of chain."""
        block = role.building_block
        if block not in self._by_residue:
            self._by_residue[block] = self._residue_index(block)
        return self._by_residue[block].get(_canonical(residue), [])

    @cached_property
    def _reactants(self) -> dict[str, Reactant]:
        return {text: reactant(text) for text in self._monomers}

    def _smiles_index(self) -> _Index:
        return {entry.smiles: [text] for text, entry in self._reactants.items()}

    def _residue_index(self, block: Role) -> _Index:
        roles = {(role.ends, role.openings): role for role in _roles() if role.form_of is block}
        roles[block.ends, block.openings] = block
        hydrolyse = any(_CARBOXYLS.intersection(rules) for rules in block.ends)
        index: _Index = {}
        for text, entry in self._reactants.items():
            # An opened group keeps its esters and ions in the polymer, so there they are other monomers.
            forms = [entry, *_parents(entry, hydrolyse)] if block.ends else [entry]
            played = ((form, role) for form in forms for role in roles.values() if form.residues(role))
            for form, role in islice(played, 1):
                for residue in form.residues(role):
                    index.setdefault(_canonical(residue.forwards.smiles), []).append(text)
        return index


class _CatalogueStock(Stock):
    def _smiles_index(self) -> _Index:
        return saved_table("stock", super()._smiles_index)

    def _residue_index(self, block: Role) -> _Index:
        number = [role.building_block for role in _roles()].index(block)
        return saved_table(f"residues-{number}", partial(super()._residue_index, block))


@cache
def catalogue_stock() -> Stock:
    return _CatalogueStock(monomer.smiles for monomer in all_monomers())


@lru_cache(maxsize=1 << 14)
def _canonical(residue: str) -> str:
    mol = Chem.MolFromSmiles(residue)
    return residue if mol is None else str(Chem.MolToSmiles(mol))


def _roles() -> Iterator[Role]:
    return (role for reaction in ALL_REACTIONS.values() for role in roles_of(reaction))


def _parents(entry: Reactant, hydrolyse: bool) -> list[Reactant]:
    """The free acid or phenol of a salt, and the acid of a simple ester."""
    mol = entry.mol
    if entry.sites("[O-;$(OC=O),$(Oc)]"):
        mol = rdMolStandardize.Uncharger().uncharge(rdMolStandardize.LargestFragmentChooser().choose(mol))
    for _ in entry.sites(groups.ESTER.in_monomer) if hydrolyse else ():
        mol = next(iter(products(mol, _HYDROLYSIS, 1)), mol)
    with suppress(PolyscreenError):
        return [] if mol is entry.mol else [reactant(Chem.MolToSmiles(mol))]
    return []
