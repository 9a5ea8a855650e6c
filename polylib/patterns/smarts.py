"""SMARTS as small immutable records. RDKit parses it, and its JSON form gives the tree of each query."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from typing import Any

from rdkit import Chem, rdBase

from polylib.errors import PolyscreenError
from polylib.identity.records import AROMATIC

MAX_CHARACTERS = 2_000
MAX_ATOMS = 250  # with those of recursive SMARTS
MAX_NESTING = 50  # of operators and recursive SMARTS in one another

_TOO_DEEP = "the conditions on one atom or bond are too many, or nested too deeply"
_Json = dict[str, Any]
_AROMATIC_TYPE = 1000  # RDKit adds it to the atomic number of an aromatic atom
_RDKIT_ORDERS = {1: 1, 2: 2, 3: 3, 12: AROMATIC}
_ANY_BOND = frozenset((order, in_ring) for order in _RDKIT_ORDERS.values() for in_ring in (False, True))

# RDKit's name for a primitive, and the array of `Chains` that it reads.
_COUNTS = {
    "AtomAtomicNum": "element",
    "AtomFormalCharge": "charge",
    "AtomIsAromatic": "aromatic",
    "AtomTotalValence": "valence",
    "AtomExplicitDegree": "degree",
    "AtomNonHydrogenDegree": "degree",  # RDKit counts deuterium as a heavy atom here
    "AtomTotalDegree": "connections",
    "AtomHCount": "hydrogens",
    "AtomImplicitHCount": "implicit_hydrogens",
    "AtomRingBondCount": "ring_bonds",
    "AtomMinRingSize": "smallest_ring",
    "AtomInNRings": "rings",
    "AtomNumHeteroatomNeighbors": "hetero_neighbours",
    "AtomNumAliphaticHeteroatomNeighbors": "aliphatic_hetero_neighbours",
}
_AT_LEAST_ONE = {
    "AtomInRing": "rings",
    "AtomHasRingBond": "ring_bonds",
    "AtomHasImplicitH": "implicit_hydrogens",
    "AtomHasHeteroatomNeighbors": "hetero_neighbours",
    "AtomHasAliphaticHeteroatomNeighbors": "aliphatic_hetero_neighbours",
}
_UNSUPPORTED = {
    "AtomIsotope": "isotopes are not matched: leave out the mass number",
    "AtomHybridization": "hybridization (^) is not matched: count the connections with X, as in [CX4]",
    "AtomRingSize": "k is not matched: use r, the size of the atom's smallest ring",
}


@dataclass(frozen=True)
class Between:
    """An array of `Chains` lies within these bounds, which are included."""

    array: str
    least: float
    most: float


@dataclass(frozen=True)
class Not:
    test: AtomTest


@dataclass(frozen=True)
class AllOf:
    tests: tuple[AtomTest, ...]


@dataclass(frozen=True)
class AnyOf:
    tests: tuple[AtomTest, ...]


@dataclass(frozen=True)
class Bond:
    first: int
    second: int
    kinds: frozenset[tuple[int, bool]]  # each order that it allows, with whether that lies in a ring


@dataclass(frozen=True)
class Fragment:
    """A connected pattern. As the test of an atom it is a recursive SMARTS, which starts at that atom."""

    atoms: tuple[AtomTest, ...]
    bonds: tuple[Bond, ...]


AtomTest = Between | Not | AllOf | AnyOf | Fragment


class NotSmartsError(PolyscreenError):
    """The text is no SMARTS at all, so it may be a misspelt name."""


def parse_smarts(smarts: str) -> tuple[Fragment, ...]:
    """The parts between the dots. An error says what is wrong, without quoting the text."""
    if len(smarts) > MAX_CHARACTERS:
        raise PolyscreenError(f"it has more than {MAX_CHARACTERS:,} characters")
    # RDKit would take what follows a space for a title, and drop it.
    is_one_word = smarts.isascii() and smarts.isprintable() and len(smarts.split()) == 1
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmarts(smarts, mergeHs=True) if is_one_word else None
    if molecule is None:
        raise NotSmartsError("it is not valid SMARTS")
    if "/" in smarts or "\\" in smarts or _has_chirality(smarts):
        raise PolyscreenError("stereochemistry is not matched: leave out /, \\ and the @ of atoms")
    reader = _Reader()
    parts = Chem.GetMolFrags(molecule, asMols=True, sanitizeFrags=False)
    try:
        with rdBase.BlockLogs():
            return tuple(reader.fragment(json.loads(Chem.MolToJSON(p))["molecules"][0], 0) for p in parts)
    except RecursionError:
        raise PolyscreenError(_TOO_DEEP) from None


def _has_chirality(smarts: str) -> bool:
    """Whether an @ stands directly in an atom's brackets. Elsewhere it is a ring bond."""
    opened = []
    for character in smarts:
        if character in "[(":
            opened.append(character)
        elif character in "])":
            opened.pop()
        elif character == "@" and opened[-1:] == ["["]:
            return True
    return False


class _Reader:
    def __init__(self) -> None:
        self._atoms = 0

    def fragment(self, molecule: _Json, depth: int) -> Fragment:
        self._atoms += len(molecule["atoms"])
        if self._atoms > MAX_ATOMS:
            raise PolyscreenError(f"it has more than {MAX_ATOMS} atoms")
        queries = next(part for part in molecule["extensions"] if part["name"] == "rdkitQueries")
        atoms = tuple(self._atom_test(query, depth) for query in queries["atomQueries"])
        bonds = tuple(
            Bond(bond["atoms"][0], bond["atoms"][1], _bond_kinds(query))
            for bond, query in zip(molecule["bonds"], queries.get("bondQueries", []), strict=True)
        )
        fragment = Fragment(atoms, bonds)
        if len(walk(fragment, 0)) < len(atoms):
            raise PolyscreenError("a recursive SMARTS, $(...), cannot have a dot in it")
        return fragment

    def _atom_test(self, query: _Json, depth: int) -> AtomTest:
        if depth > MAX_NESTING:
            raise PolyscreenError(_TOO_DEEP)
        test: AtomTest
        if query["descr"] == "RecursiveStructure":
            test = self.fragment(query["subquery"], depth + 1)
        elif query["descr"] in ("AtomAnd", "AtomOr"):
            tests = tuple(self._atom_test(child, depth + 1) for child in _operands(query))
            test = AllOf(tests) if query["descr"] == "AtomAnd" else AnyOf(tests)
        else:
            test = _primitive(query)
        return Not(test) if query.get("negated") else test


def _operands(query: _Json) -> list[_Json]:
    """RDKit nests a,b,c as (a,b),c. This gives the plain list."""
    operands = list(query["children"])
    while operands[0]["descr"] == query["descr"] and not operands[0].get("negated"):
        operands[:1] = operands[0]["children"]
    return operands


def _primitive(query: _Json) -> AtomTest:
    comparison, _, name = query["descr"].rpartition("_")
    value = query.get("val", 0)
    if name == "AtomNull":
        return AllOf(())
    if name == "AtomType":
        aromatic, element = divmod(value, _AROMATIC_TYPE)
        return AllOf((Between("element", element, element), Between("aromatic", aromatic, aromatic)))
    if name == "AtomIsAliphatic":
        return Between("aromatic", 0, 0)
    if name in _AT_LEAST_ONE:
        return Between(_AT_LEAST_ONE[name], 1, math.inf)
    if name not in _COUNTS:
        raise PolyscreenError(_UNSUPPORTED.get(name, f"RDKit's {name} is not matched"))
    if name == "AtomInNRings" and value == -1:
        return Between("rings", 1, math.inf)
    if comparison == "range":
        return Between(_COUNTS[name], query["lower"], query["upper"])
    # RDKit puts the bound on the left: "less" says that the bound is at most the atom's value.
    least, most = {"": (value, value), "less": (value, math.inf), "greater": (-math.inf, value)}[comparison]
    return Between(_COUNTS[name], least, most)


def _bond_kinds(query: _Json) -> frozenset[tuple[int, bool]]:
    children = [_bond_kinds(child) for child in query.get("children", [])]
    match query["descr"]:
        case "BondAnd":
            kinds = _ANY_BOND.intersection(*children)
        case "BondOr":
            kinds = frozenset().union(*children)
        case "BondNull":
            kinds = _ANY_BOND
        case "BondInRing":
            kinds = frozenset(kind for kind in _ANY_BOND if kind[1])
        case "SingleOrAromaticBond":
            kinds = frozenset(kind for kind in _ANY_BOND if kind[0] in (1, AROMATIC))
        case "BondOrder":
            kinds = frozenset(kind for kind in _ANY_BOND if kind[0] == _RDKIT_ORDERS.get(query["val"]))
        case other:
            raise PolyscreenError(f"RDKit's {other} is not matched")
    return _ANY_BOND - kinds if query.get("negated") else kinds


def walk(fragment: Fragment, root: int) -> list[int]:
    """The atoms that bonds lead to from the root, nearest first."""
    neighbours: list[list[int]] = [[] for _ in fragment.atoms]
    for bond in fragment.bonds:
        neighbours[bond.first].append(bond.second)
        neighbours[bond.second].append(bond.first)
    reached = [root]
    for here in reached:
        reached += [there for there in neighbours[here] if there not in reached]
    return reached
