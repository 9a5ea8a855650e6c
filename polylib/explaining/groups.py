"""A repeat unit as chemical groups, and the polymers that remain when some are taken away.

The unit is cut at single bonds outside rings, and the pieces of one functional group, such as an amide's CO
and NH, stay or go together. A group that is taken away leaves plain saturated carbon where the backbone or
another group needs it, and hydrogen elsewhere. With none left, the chain is polyethylene.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rdkit import Chem

from polylib.explaining.functional_groups import functional_groups
from polylib.libraries.ends import stars_of

_SINGLE = Chem.BondType.SINGLE
_PLAIN_CARBON = Chem.MolFromSmarts("[CX4;R0;!$(*[F,Cl,Br,I,#1])]")
_LINK = Chem.MolFromSmarts("[!#1]-!@[!#1]")
_WITHIN_A_GROUP = Chem.MolFromSmarts("*-[D1;$([F,Cl,Br,I]-[R0]),-]")  # as in CF3 and nitro
_NAMES = {
    "c1ccccc1": "benzene ring", "c1ccsc1": "thiophene ring", "c1ccoc1": "furan ring",
    "c1ccncc1": "pyridine ring", "c1cc[nH]c1": "pyrrole ring", "c1ccc2ccccc2c1": "naphthalene",
    "C1CCCCC1": "cyclohexane ring", "c1ccc2c(c1)Cc1ccccc1-2": "fluorene",
    "c1ccc2c(c1)[nH]c1ccccc12": "carbazole", "O=C1NC(=O)c2ccccc21": "phthalimide",
    "O=c1[nH]c(=O)c2cc3c(=O)[nH]c(=O)c3cc12": "pyromellitic diimide",
    "C=O": "carbonyl", "C=S": "thiocarbonyl", "C#N": "nitrile", "C=C": "double bond", "C#C": "triple bond",
    "C=N": "imine", "N=N": "azo", "O=[NH+][O-]": "nitro", "O=[SH2]=O": "sulfonyl", "O=[SH2]": "sulfinyl",
    "O=[PH3]": "phosphoryl", "FCF": "difluoromethylene", "FC(F)F": "trifluoromethyl",
    "O": "oxygen", "N": "nitrogen", "S": "sulfur", "[SiH4]": "silicon",
    "F": "fluorine", "Cl": "chlorine", "Br": "bromine", "I": "iodine",
}  # fmt: skip
_NAMES = {Chem.CanonSmiles(smiles): name for smiles, name in _NAMES.items()}


@dataclass(frozen=True)
class Group:
    name: str
    backbone: bool
    atoms: tuple[int, ...]  # as RDKit numbers the unit's SMILES, stars included


class Unit:
    """A unit cut into pieces, which form a tree that is rooted at its first end.

    `groups` lists what can be taken away, which is all but the ends and the backbone's saturated carbons.
    """

    def __init__(self, psmiles: str) -> None:
        self._molecule = molecule = Chem.MolFromSmiles(psmiles)
        self._ends = [star.GetIdx() for star in stars_of(molecule)]
        path = Chem.GetShortestPath(molecule, *self._ends)
        plain = {atom for (atom,) in _matches(molecule, _PLAIN_CARBON)}
        alkyl, whole = plain - set(path), set(map(frozenset, _matches(molecule, _WITHIN_A_GROUP)))
        cuts = {frozenset(pair) for pair in _matches(molecule, _LINK)} - whole
        cuts = {pair for pair in cuts if not pair <= alkyl} | {frozenset(path[:2]), frozenset(path[-2:])}
        broken = Chem.RWMol(molecule)
        for pair in cuts:
            broken.RemoveBond(*pair)
        self._pieces: list[tuple[int, ...]] = list(Chem.GetMolFrags(broken))
        self._piece_of = {atom: piece for piece, atoms in enumerate(self._pieces) for atom in atoms}
        self._backbone = {self._piece_of[atom] for atom in path}

        self._links: list[tuple[int, int]] = []  # atoms of the parent and of the child; parents come first
        reached = [self._piece_of[path[0]]]
        for piece in reached:
            for here, there in sorted(ends for one, other in cuts for ends in ((one, other), (other, one))):
                if self._piece_of[here] == piece and self._piece_of[there] not in reached:
                    self._links.append((here, there))
                    reached.append(self._piece_of[there])

        fixed = {self._piece_of[atom] for atom in (*self._ends, *plain.intersection(path))}
        members = {piece: {piece} for piece in range(len(self._pieces)) if piece not in fixed}
        head, tail = self._piece_of[path[1]], self._piece_of[path[-2]]
        if head != tail and molecule.GetBondBetweenAtoms(*path[:2]).GetBondType() != _SINGLE:
            members[head] |= members.pop(tail)  # two halves of one multiple bond
        names = self._join_functional_groups(members)
        self._members, self._fixed = list(members.values()), fixed
        self.groups = [self._group(pieces, plain, names.get(first)) for first, pieces in members.items()]

    def _join_functional_groups(self, members: dict[int, set[int]]) -> dict[int, str]:
        """Merge the pieces of each functional group, but never a ring. Return the names by member."""
        names: dict[int, str] = {}
        for name, atoms in functional_groups(self._molecule):
            pieces = {self._piece_of[atom] for atom in atoms}
            open_chain = {piece for piece in pieces if not self._is_ring(piece)}
            first, *others = taken = sorted(open_chain or pieces)
            if all(members.get(piece) == {piece} and piece not in names for piece in taken):
                if open_chain:
                    members[first] = open_chain
                    for piece in others:
                        del members[piece]
                if open_chain or not others:
                    names[first] = name
        return names

    def _is_ring(self, piece: int) -> bool:
        return any(self._molecule.GetAtomWithIdx(atom).IsInRing() for atom in self._pieces[piece])

    def keeping(self, kept: Sequence[bool]) -> str:
        """The SMILES of the unit with only these groups."""
        present = self._fixed.union(
            *(pieces for pieces, keep in zip(self._members, kept, strict=True) if keep)
        )
        needed = present | self._backbone
        for parent, child in reversed(self._links):
            if self._piece_of[child] in needed:
                needed.add(self._piece_of[parent])

        unit = Chem.RWMol(self._molecule)
        unit.BeginBatchEdit()
        for parent, child in self._links:
            if self._piece_of[parent] in present and self._piece_of[child] not in needed:
                atom = unit.GetAtomWithIdx(parent)
                atom.SetNumExplicitHs(atom.GetNumExplicitHs() + 1)
        # A piece that is absent but needed becomes just enough carbon atoms to carry its links.
        sockets: dict[tuple[int, int], int] = {}
        links = [link for link in self._links if self._piece_of[link[1]] in needed]
        for piece in sorted(needed - present):
            outward = [link for link in links if self._piece_of[link[0]] == piece]
            chain = [unit.AddAtom(Chem.Atom(6)) for _ in range(max(-(-len(outward) // 3), len(outward) // 2))]
            for pair in pairwise(chain):
                unit.AddBond(*pair, _SINGLE)
            sockets |= {link: chain[min(place // 2, len(chain) - 1)] for place, link in enumerate(outward)}
            sockets |= {link[::-1]: chain[0] for link in links if self._piece_of[link[1]] == piece}
        for link in links:
            ends = (sockets.get(link, link[0]), sockets.get(link[::-1], link[1]))
            if ends != link:
                added = unit.AddBond(*ends, _SINGLE) - 1
                self._keep_geometry(unit, link, added)
        for atom, piece in self._piece_of.items():
            if piece not in present:
                unit.RemoveAtom(atom)
        unit.CommitBatchEdit()
        Chem.SanitizeMol(unit)
        return Chem.MolToSmiles(unit)

    def _keep_geometry(self, unit: Chem.RWMol, link: tuple[int, int], added: int) -> None:
        """A new bond takes the old one's slash, so that a double bond beside it stays cis or trans."""
        old = self._molecule.GetBondBetweenAtoms(*link)
        slash, slashes = old.GetBondDir(), [Chem.BondDir.ENDUPRIGHT, Chem.BondDir.ENDDOWNRIGHT]
        if slash in slashes:
            unit.GetBondWithIdx(added).SetBondDir(
                slashes[slashes.index(slash) ^ (old.GetBeginAtomIdx() != link[0])]
            )

    def _group(self, pieces: set[int], plain: set[int], function: str | None) -> Group:
        indices = tuple(sorted(atom for piece in pieces for atom in self._pieces[piece]))
        atoms = [self._molecule.GetAtomWithIdx(index) for index in indices]
        formula = _formula(atoms)
        ringed = any(atom.IsInRing() for atom in atoms)
        backbone = bool(pieces & self._backbone)
        if function and not ringed:
            return Group(function, backbone, indices)
        ring = f"cyclic {function}" if function else "ring system"
        kind = "alkyl" if plain.issuperset(indices) else ring if ringed else ""
        word = "hydroxyl" if formula == "OH" else _NAMES.get(self._alone(indices), kind)
        return Group(f"{word} ({formula})" if word else formula, backbone, indices)

    def _alone(self, indices: tuple[int, ...]) -> str:
        """The SMILES of these atoms, with hydrogen in place of the rest."""
        alone = Chem.RWMol(self._molecule)
        for atom in reversed(list(self._molecule.GetAtoms())):
            if atom.GetIdx() not in indices:
                alone.RemoveAtom(atom.GetIdx())
                continue
            cut = [bond for bond in atom.GetBonds() if bond.GetOtherAtomIdx(atom.GetIdx()) not in indices]
            hydrogens = atom.GetNumExplicitHs() + sum(int(bond.GetBondTypeAsDouble()) for bond in cut)
            alone.GetAtomWithIdx(atom.GetIdx()).SetNumExplicitHs(hydrogens)
        Chem.SanitizeMol(alone, catchErrors=True)
        return Chem.MolToSmiles(alone, isomericSmiles=False)


def _formula(atoms: Sequence[Chem.Atom]) -> str:
    """In Hill's order or, without carbon, with the central atom first, as in ``SO2`` and ``OH``."""
    elements = Counter(atom.GetSymbol() for atom in atoms)
    elements["H"] += sum(atom.GetTotalNumHs() for atom in atoms)
    first = ("C", "H") if "C" in elements else ("S", "P", "Si", "N", "O")
    symbols = dict.fromkeys([*first, *sorted(elements)])
    return "".join(
        f"{symbol}{count if count > 1 else ''}" for symbol in symbols if (count := elements[symbol])
    )


def _matches(molecule: Chem.Mol, pattern: Chem.Mol) -> tuple[tuple[int, ...], ...]:
    return molecule.GetSubstructMatches(pattern, maxMatches=10_000)
