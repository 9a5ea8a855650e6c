"""A monomer as something to edit: its reactive groups, the path between them, and its symmetry."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from rdkit import Chem

from polylib.analogues.columns import Kind
from polylib.libraries.ends import stars_of
from polylib.libraries.residues import pattern

Atoms = tuple[int, ...]
Site = tuple[Atoms, Atoms]  # the atoms that a piece is bonded to, and the piece's own atoms
T = TypeVar("T")
ANHYDRIDE = "~[#6](=O)~[#8]~[#6](=O)~"  # SMARTS for the bridge between two atoms of a ring


class Edit(NamedTuple):
    smiles: str  # empty if the result is no molecule
    kind: Kind
    words: str
    only_if_listed: bool = False  # it is hard to make, as is a change to one half of a symmetric monomer


class Skeleton:
    """A monomer, given the atoms of each of its reactive groups.

    Attributes:
        tips: One atom of each reactive group, which is a heteroatom if the group has any.
        classes: For each atom, a number that it shares with the atoms that are equivalent by symmetry.
        backbone: The atoms on the shortest path between the two groups.
    """

    def __init__(self, mol: Chem.Mol, groups: Sequence[Atoms]) -> None:
        self.mol = mol
        self.reactive = {index for group in groups for index in group}
        self.tips = [max(group, key=lambda index: self.atom(index).GetAtomicNum() != 6) for group in groups]
        self.distances = Chem.GetDistanceMatrix(mol)
        self.classes = list(Chem.CanonicalRankAtoms(mol, breakTies=False, includeChirality=False))
        # A vinyl monomer or a ring that opens has one group, and so no backbone of its own.
        two_ends = len(set(self.tips)) == 2
        self.backbone = set(Chem.GetShortestPath(mol, *self.tips)) if two_ends else set()
        self.is_symmetric = two_ends and len({self.classes[tip] for tip in self.tips}) == 1
        self.benzene_rings = [
            ring for ring in self.find("c1ccccc1") if not self.backbone or self.backbone.intersection(ring)
        ]

    def atom(self, index: int) -> Chem.Atom:
        return self.mol.GetAtomWithIdx(index)

    def find(self, smarts: str) -> list[Atoms]:
        return list(self.mol.GetSubstructMatches(pattern(smarts)))

    def pieces(self, smiles: str) -> list[Site]:
        """Every site of a piece such as ``*C(=O)*``, unless it is reactive or held by a ring's bonds."""
        query, stars = _exact_query(smiles), _stars(smiles)
        found = []
        for match in self.mol.GetSubstructMatches(query):
            own = tuple(index for place, index in enumerate(match) if place not in stars)
            bonds = (query.GetAtomWithIdx(star).GetBonds()[0] for star in stars)
            ends = ((match[bond.GetBeginAtomIdx()], match[bond.GetEndAtomIdx()]) for bond in bonds)
            if not self.reactive.intersection(own) and not any(self.in_ring(*pair) for pair in ends):
                found.append((tuple(match[star] for star in stars), own))
        return found

    def in_ring(self, one: int, other: int) -> bool:
        return bool(self.mol.GetBondBetweenAtoms(one, other).IsInRing())

    def branches(self, ring: Atoms) -> list[tuple[int, int]]:
        """Each substituted ring atom with its neighbour outside, the nearest to a reactive group first."""
        pairs = ((own, other.GetIdx()) for own in ring for other in self.atom(own).GetNeighbors())
        return sorted((pair for pair in pairs if pair[1] not in ring), key=lambda pair: self.depth(pair[1]))

    def depth(self, index: int) -> float:
        """The number of bonds to the nearest reactive group."""
        return float(min(self.distances[index, tip] for tip in self.tips))

    def equivalent(self, sites: Iterable[T], atoms_of: Callable[[T], Atoms]) -> list[list[T]]:
        """The sites, in sets that the monomer's symmetry maps onto each other."""
        sets = defaultdict(list)
        for site in sites:
            sets[tuple(sorted(self.classes[index] for index in atoms_of(site)))].append(site)
        return [sets[key] for key in sorted(sets)]

    def one_in_each_half(self, equivalent: Sequence[int]) -> list[int]:
        """Two atoms that lie opposite, as in 2,5-dimethyl; one if the monomer has no two like halves."""
        first = equivalent[0]
        opposite = max(equivalent, key=lambda other: self.distances[first, other])
        return sorted({first, opposite}) if self.is_symmetric else [first]


class Draft:
    """A copy of a monomer under edit. Its atoms keep their numbers until `smiles` is asked for."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._mol = Chem.RWMol(skeleton.mol)
        self._removed: set[int] = set()
        self._moved: dict[int, int] = {}

    def put(self, piece: str, anchors: Atoms, in_place_of: Atoms = ()) -> None:
        """Bond a piece's stars to the anchors. An empty piece leaves a hydrogen, and ``**`` a plain bond."""
        self._removed.update(in_place_of)
        if len(anchors) == 2:
            self._mol.RemoveBond(*anchors)
        if piece == "**":
            self._mol.AddBond(*anchors, Chem.BondType.SINGLE)
        elif piece:
            offset = self._mol.GetNumAtoms()
            self._mol.InsertMol(_molecule(piece))
            for star, anchor in zip(_stars(piece), anchors, strict=True):
                (first,) = self._mol.GetAtomWithIdx(offset + star).GetNeighbors()
                self._mol.AddBond(anchor, first.GetIdx(), Chem.BondType.SINGLE)
                self._removed.add(offset + star)

    def move(self, branch: int, old: int, new: int) -> None:
        branch = self._moved.get(branch, branch)  # both ends of a biaryl bond may move
        self._mol.RemoveBond(branch, old)
        self._mol.AddBond(branch, new, Chem.BondType.SINGLE)
        self._moved[old] = new

    def smiles(self) -> str:
        for index in sorted(self._removed, reverse=True):
            self._mol.RemoveAtom(index)
        if Chem.SanitizeMol(self._mol, catchErrors=True):
            return ""
        if any(atom.GetNumRadicalElectrons() for atom in self._mol.GetAtoms()):
            return ""
        return str(Chem.CanonSmiles(Chem.MolToSmiles(self._mol)))


def times(count: int, what: str) -> str:
    return f"{count} × {what}" if count > 1 else what


@cache
def _molecule(smiles: str) -> Chem.Mol:
    return Chem.MolFromSmiles(smiles)


@cache
def _stars(smiles: str) -> Atoms:
    return tuple(star.GetIdx() for star in stars_of(_molecule(smiles)))


@cache
def _exact_query(smiles: str) -> Chem.Mol:
    """The stars match any atom, and no other atom may bear more than is drawn."""
    settings = Chem.AdjustQueryParameters.NoAdjustments()
    settings.makeDummiesQueries = settings.adjustDegree = True
    settings.adjustDegreeFlags = Chem.ADJUST_IGNOREDUMMIES
    return Chem.AdjustQueryProperties(_molecule(smiles), settings)
