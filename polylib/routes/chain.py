"""An endless chain, and the pieces that cutting its backbone gives.

The bonds that can be cut are those of the backbone outside rings. They are numbered along the chain, so bond
``i`` and bond ``i + chain.period`` are the same bond in neighbouring units.
"""

import re
from functools import cache, reduce
from itertools import pairwise
from typing import NamedTuple

from rdkit import Chem

from polylib.libraries.fragments import fragment, join
from polylib.libraries.residues import pattern
from polylib.libraries.rules import STAR

_ATOM = re.compile(r"\[[^\]]*\]|Cl|Br|[A-Za-z*]")
_CONTEXT = 8  # bonds in the oligomer that patterns are matched on, so that a short unit shows whole groups
_AS_WRITTEN = Chem.SmilesParserParams()
_AS_WRITTEN.removeHs = False  # so that the atoms are numbered as they stand in the text


class Ends(NamedTuple):
    """The bonds, within one period, at which a residue can begin and at which it can end."""

    heads: frozenset[int]
    tails: frozenset[int]


class Chain:
    """The chain of a canonical repeat unit. Raises ValueError for a unit that RDKit cannot read."""

    def __init__(self, psmiles: str) -> None:
        parts = psmiles.split(".")
        self._ions = [part for part in parts if "*" not in part]
        self._unit = fragment(next(part for part in parts if "*" in part))
        self._texts: dict[int, tuple[str, list[int]]] = {}
        self._ends: dict[str, Ends] = {}

        dimer = self._parsed(2)
        self._unit_atoms = dimer.GetNumAtoms() // 2 - 1
        path = Chem.GetShortestPath(dimer, 0, 1 + self._unit_atoms)
        bonds = enumerate(pairwise(path[:-1]))
        cuts = [(depth, bond) for depth, bond in bonds if not dimer.GetBondBetweenAtoms(*bond).IsInRing()]
        self.period = len(cuts)
        self._length = len(path) - 2
        self._depths = [depth for depth, _ in cuts]
        self._first_atoms = [atom for _, (_, atom) in cuts]

        copies = max(2, -(-_CONTEXT // self.period))
        self._oligomer = dimer if copies == 2 else self._parsed(copies)
        before = [path[-2] - self._unit_atoms, *(atom for _, (atom, _) in cuts[1:])]
        self._bonds = {
            (before[bond % self.period] + bond // self.period * self._unit_atoms, self._atom(bond)): bond
            for bond in range(1, copies * self.period)
        }

    def ends(self, smarts: str) -> Ends:
        """Where the stars of a rule's chain side can lie on bonds that can be cut."""
        if smarts not in self._ends:
            heads, tails = set(), set()
            for query, stars in _queries(smarts):
                for match in self._oligomer.GetSubstructMatches(query, uniquify=False, maxMatches=10_000):
                    for star, inner in stars:
                        if bond := self._bonds.get((match[star], match[inner])):
                            heads.add(bond % self.period)
                        elif bond := self._bonds.get((match[inner], match[star])):
                            tails.add(bond % self.period)
            self._ends[smarts] = Ends(frozenset(heads), frozenset(tails))
        return self._ends[smarts]

    def length(self, first: int, last: int) -> int:
        """The atoms on the shortest way along the backbone between two bonds."""
        periods = last // self.period - first // self.period
        return periods * self._length + self._depths[last % self.period] - self._depths[first % self.period]

    def piece(self, first: int, last: int) -> str:
        """The SMILES of what lies between two bonds, with a star for each, and with its counter-ions."""
        first, last = first % self.period, last - first // self.period * self.period
        text, starts = self._text(last // self.period + 1)
        head, tail = self._atom(first), self._atom(last)
        start = starts[head] - (text[starts[head] - 1] in "/\\=#")
        # A canonical unit is written along its backbone, so a piece of chain is a stretch of the text.
        piece = f"*{text[start : starts[tail]]}*"
        return ".".join([piece, *self._counter_ions(piece)]) if self._ions else piece

    def _atom(self, bond: int) -> int:
        """The atom that follows a bond."""
        return self._first_atoms[bond % self.period] + bond // self.period * self._unit_atoms

    def _counter_ions(self, piece: str) -> list[str]:
        charge = _charge(piece)
        for ions in (self._ions[:1], self._ions):
            theirs = sum(map(_charge, ions))
            if charge * theirs < 0 and charge % theirs == 0:
                return ions * (-charge // theirs)
        return []

    def _parsed(self, copies: int) -> Chem.Mol:
        mol = Chem.MolFromSmiles(self._text(copies)[0], _AS_WRITTEN)
        if mol is None:
            raise ValueError(f"RDKit cannot read {self._unit.smiles}")
        return mol

    def _text(self, copies: int) -> tuple[str, list[int]]:
        """An oligomer's SMILES, and where each atom starts in it."""
        if copies not in self._texts:
            text = reduce(join, [self._unit] * copies).smiles
            self._texts[copies] = text, [atom.start() for atom in _ATOM.finditer(text)]
        return self._texts[copies]


def open_query(smarts: str) -> tuple[Chem.Mol, list[tuple[int, int]]]:
    """A pattern whose stars match any atom, and the index of each star with that of its neighbour."""
    query = pattern(STAR.sub(r"[*:9\1]", smarts))
    stars = [atom for atom in query.GetAtoms() if atom.GetAtomMapNum() > 90]
    return query, [(star.GetIdx(), star.GetNeighbors()[0].GetIdx()) for star in stars]


@cache
def _queries(smarts: str) -> list[tuple[Chem.Mol, list[tuple[int, int]]]]:
    """The two ends of an opened ring are separate patterns."""
    return [open_query(part) for part in (smarts[1:-1].split(".") if smarts[0] == "(" else [smarts])]


def _charge(smiles: str) -> int:
    mol = Chem.MolFromSmiles(smiles, sanitize=False)
    return Chem.GetFormalCharge(mol)
