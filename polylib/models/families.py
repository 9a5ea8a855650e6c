"""What the labelled polymers are made from, so that a whole series or monomer can be held out."""

from collections.abc import Sequence
from itertools import combinations

from rdkit import Chem

from polylib.identity.compositions import units_in
from polylib.identity.junctions import Unit, dyads, read_unit
from polylib.identity.polymers import Polymers
from polylib.routes.finding import routes_of

_ACYL_CHLORINE = Chem.MolFromSmarts("[Cl;$(ClC=O)]")


def units_of(polymers: Polymers) -> list[Sequence[Unit]]:
    """Each polymer's units. An alternating chain has those that it was written with, or that it joins."""
    texts = polymers.table["written"].combine_chunks().fill_null(polymers.psmiles).to_pylist()
    units = [list(map(read_unit, units_in(text))) for text in texts]
    pairs = {pair for own in units for pair in combinations(sorted(unit.smiles for unit in own), 2)}
    joined = {chain[0]: list(map(read_unit, pair)) for pair in sorted(pairs) for chain in dyads(*pair)}
    return [own if own[1:] else joined.get(own[0].homopolymer[0], own) for own in units]


def series_of(polymers: Polymers) -> list[frozenset[str]]:
    """One name for each polymer, which all compositions and sequences of the same units share."""
    return [frozenset([" ".join(sorted({u.homopolymer[0] for u in own}))]) for own in units_of(polymers)]


def monomers_of(polymers: Polymers) -> list[frozenset[str]]:
    """The monomers of each polymer: its units, or for a step-growth unit the two of its best route."""
    units = units_of(polymers)
    made_from = {unit.smiles: _monomers(unit) for unit in {unit for own in units for unit in own}}
    return [frozenset().union(*(made_from[unit.smiles] for unit in own)) for own in units]


def _monomers(unit: Unit) -> frozenset[str]:
    routes = routes_of(unit.smiles)
    pair = routes[0].monomers if routes and len(routes[0].monomers) > 1 else ()
    return frozenset(map(_as_acid, pair)) or frozenset([unit.homopolymer[0]])


def _as_acid(monomer: str) -> str:
    """A diacid and its chloride are one monomer, since they leave the same residue."""
    molecule = Chem.MolFromSmiles(monomer)
    for (chlorine,) in molecule.GetSubstructMatches(_ACYL_CHLORINE):
        molecule.GetAtomWithIdx(chlorine).SetAtomicNum(8)
    Chem.SanitizeMol(molecule)
    return Chem.MolToSmiles(molecule)
