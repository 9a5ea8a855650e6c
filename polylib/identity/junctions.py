"""The units of a copolymer, and the ways in which two of them join."""

from __future__ import annotations

from functools import lru_cache
from math import fsum
from typing import NamedTuple

from rdkit import Chem

from polylib.errors import PolyscreenError
from polylib.identity.homopolymers import Chain, identify_chain
from polylib.libraries.ends import stars_of, written_from
from polylib.libraries.fragments import Fragment, fragment, join

_REMEMBERED = 2**13  # a library of millions of copolymers has far fewer units, and pairs of them


class End(NamedTuple):
    """The atom at one end of a unit."""

    kind: tuple[int, bool, bool]  # its element, whether it is aromatic, and whether it is an acyl or the like
    hydrogens: int


class Unit(NamedTuple):
    """A repeat unit with the cut that it was given, read in the direction that sorts last."""

    smiles: str
    homopolymer: Chain
    forwards: Fragment
    backwards: Fragment
    head: End
    tail: End
    bond_order: float  # of its two end bonds
    atoms: int
    mass: float  # g/mol


@lru_cache(maxsize=_REMEMBERED)
def read_unit(text: str) -> Unit:
    homopolymer, molecule = identify_chain(text), Chem.MolFromSmiles(text)
    stars = stars_of(molecule) if molecule else []
    if not stars or any(star.GetFormalCharge() or star.GetTotalNumHs() for star in stars):
        raise PolyscreenError("its bonding is too unusual to be joined to other units")
    forwards, backwards = written_from(molecule, *stars), written_from(molecule, *stars[::-1])
    if backwards > forwards:  # so a vinyl unit begins with its CH2
        forwards, backwards, stars = backwards, forwards, stars[::-1]
    head, tail = (_end(star.GetNeighbors()[0]) for star in stars)
    hydrogen = Chem.GetPeriodicTable().GetAtomicWeight(1)
    atoms = [atom for atom in molecule.GetAtoms() if atom.GetAtomicNum()]
    return Unit(
        smiles=forwards,
        homopolymer=homopolymer,
        forwards=fragment(forwards),
        backwards=fragment(backwards),
        head=head,
        tail=tail,
        bond_order=stars[0].GetBonds()[0].GetBondTypeAsDouble(),
        atoms=len(atoms),
        mass=fsum(atom.GetMass() + hydrogen * atom.GetTotalNumHs() for atom in atoms),
    )


def _end(atom: Chem.Atom) -> End:
    acyl = any(other.GetAtomicNum() in (8, 16) and _bare(other) for other in atom.GetNeighbors())
    return End((atom.GetAtomicNum(), atom.GetIsAromatic(), acyl), atom.GetTotalNumHs())


def _bare(atom: Chem.Atom) -> bool:
    return atom.GetDegree() == 1 and not atom.GetTotalNumHs()


@lru_cache(maxsize=_REMEMBERED)
def dyads(first: str, second: str) -> tuple[Chain, ...]:
    """The alternating chains of two units, in the order of their ids: one for each way that they join."""
    one, other = read_unit(first), read_unit(second)
    if one.bond_order != other.bond_order:
        raise PolyscreenError("the units' end bonds differ in order, so the units cannot join each other")
    preference = _preference(one, other)
    directions = [other.forwards] * (preference >= 0) + [other.backwards] * (preference <= 0)
    spellings = {join(one.forwards, direction).smiles for direction in directions}
    return tuple(sorted({chain[0]: chain for chain in map(identify_chain, spellings)}.values()))


def _preference(one: Unit, other: Unit) -> int:
    """Above 0 if both are best read forwards, below 0 if one is best turned round, and 0 if neither is.

    Units join so that their links resemble those of their homopolymers: an acyl end to an oxygen, and not to
    another acyl. Where all four ends are of one kind, as in vinyl units, they join head to tail.
    """
    if len({one.head.kind, one.tail.kind, other.head.kind, other.tail.kind}) == 1:
        return (one.head.hydrogens - one.tail.hydrogens) * (other.head.hydrogens - other.tail.hydrogens)
    forwards = _likeness(one.head, other.head) + _likeness(one.tail, other.tail)
    return forwards - _likeness(one.head, other.tail) - _likeness(one.tail, other.head)


def _likeness(one: End, other: End) -> int:
    (element, aromatic, acyl), (other_element, other_aromatic, other_acyl) = one.kind, other.kind
    if element != other_element:
        return 0
    return 1 + 2 * (acyl == other_acyl) + (aromatic == other_aromatic)
