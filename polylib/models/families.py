"""What the labelled polymers are made from, so that a whole series or monomer can be held out."""

from collections.abc import Sequence
from itertools import combinations

from polylib.identity.compositions import is_composition, read_composition
from polylib.identity.junctions import Unit, dyads, read_unit
from polylib.identity.polymers import Polymers


def units_of(polymers: Polymers) -> list[Sequence[Unit]]:
    """Each polymer's units. An alternating chain has those that it was written with, or that it joins."""
    texts = polymers.table["written"].combine_chunks().fill_null(polymers.psmiles).to_pylist()
    units = [
        [read_unit(unit) for unit in (read_composition(text).units if is_composition(text) else [text])]
        for text in texts
    ]
    pairs = {pair for own in units for pair in combinations(sorted(unit.smiles for unit in own), 2)}
    joined = {chain[0]: list(map(read_unit, pair)) for pair in sorted(pairs) for chain in dyads(*pair)}
    return [own if own[1:] else joined.get(own[0].homopolymer[0], own) for own in units]


def series_of(polymers: Polymers) -> list[frozenset[str]]:
    """One name for each polymer, which all compositions and sequences of the same units share."""
    return [frozenset([" ".join(sorted({u.homopolymer[0] for u in own}))]) for own in units_of(polymers)]


def monomers_of(polymers: Polymers) -> list[frozenset[str]]:
    """Each unit, and the monomers of its best route, such as a polyimide's dianhydride and diamine."""
    units = units_of(polymers)
    made_from = {unit.smiles: _monomers(unit) for unit in {unit for own in units for unit in own}}
    return [frozenset().union(*(made_from[unit.smiles] for unit in own)) for own in units]


def _monomers(unit: Unit) -> frozenset[str]:
    return frozenset([unit.homopolymer[0]])
