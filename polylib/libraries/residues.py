"""What is left of a monomer in the chain. This is the only step of enumeration that runs RDKit."""

import re
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from rdkit import Chem, rdBase
from rdkit.Chem import rdChemReactions
from rdkit.Chem.MolStandardize import rdMolStandardize

from polylib.errors import PolyscreenError
from polylib.libraries.ends import bare, written_from
from polylib.libraries.fragments import GRAFT_ELEMENT, Fragment, fragment
from polylib.libraries.rules import Obstacle, Role, Rule

MAX_MONOMER_LENGTH = 1_000  # characters of SMILES
INVALID_SMILES = "not a valid SMILES"
STEREO_MARKS = re.compile(r"[@/\\]")
Matches = tuple[tuple[int, ...], ...]


class Residue(NamedTuple):
    forwards: Fragment
    backwards: Fragment
    directed: bool = False  # it adds head to tail


class Reactant:
    """A parsed monomer, which remembers its groups and its residues."""

    def __init__(self, mol: Chem.Mol) -> None:
        self.mol = mol
        self.smiles = Chem.MolToSmiles(mol)
        self._sites: dict[str, Matches] = {}
        self._residues: dict[tuple[Rule, ...], tuple[Residue, ...]] = {}
        self._by_role: dict[Role, tuple[Residue, ...]] = {}

    def sites(self, smarts: str) -> Matches:
        if smarts not in self._sites:
            self._sites[smarts] = self.mol.GetSubstructMatches(pattern(smarts), useChirality="/" in smarts)
        return self._sites[smarts]

    def groups(self, rules: tuple[Rule, ...]) -> list[Rule]:
        """The rule of each group that the monomer has."""
        return [rule for rule in rules for _ in self.sites(rule.in_monomer)]

    def openings(self, rules: tuple[Rule, ...]) -> list[Rule]:
        """The rule of its most reactive group, once for each such group that would react."""
        for rule in rules:
            if sites := self.sites(rule.in_monomer):
                relaxed = rule.shares_ring and all(self._one_ring_system(sites[0][0], s[0]) for s in sites)
                return [rule] * (1 if relaxed else len(sites))
        return []

    def steps(self, role: Role) -> tuple[Rule, ...]:
        """The rules that make its residue, if it has just the groups that the role needs."""
        steps: list[Rule] = []
        for rules in dict.fromkeys(role.ends):
            found = self.groups(rules)
            if len(found) != role.ends.count(rules):
                return ()
            steps += found
        if role.openings:
            found = self.openings(role.openings)
            return (*steps, *found) if len(found) == 1 else ()
        return tuple(steps)

    def obstacle(self, role: Role) -> Obstacle | None:
        return next((obstacle for obstacle in role.obstacles if self.sites(obstacle.smarts)), None)

    def residues(self, role: Role) -> tuple[Residue, ...]:
        """None unless it can play the role, and more than one only for tautomers."""
        if role not in self._by_role:
            self._by_role[role] = self._residues_as(role)
        return self._by_role[role]

    def _residues_as(self, role: Role) -> tuple[Residue, ...]:
        steps = self.steps(role)
        if not steps or self.obstacle(role):
            return ()
        if steps not in self._residues:
            with rdBase.BlockLogs():
                self._residues[steps] = self._prepare(steps, grafted=bool(role.ends and role.openings))
        return self._residues[steps]

    def _prepare(self, steps: tuple[Rule, ...], *, grafted: bool) -> tuple[Residue, ...]:
        units = [self.mol]
        for step, rule in enumerate(steps):
            most = 4 if rule.tautomers else 1
            units = [product for unit in units for product in products(unit, rule.forwards, most)]
            if grafted and step == 0:
                for star in (star for unit in units for star in _stars(unit)):
                    star.SetAtomicNum(GRAFT_ELEMENT)
                    star.SetIsotope(0)
        if STEREO_MARKS.search(self.smiles):  # reading it again drops the marks that no longer mean anything
            units = [Chem.MolFromSmiles(Chem.MolToSmiles(unit)) for unit in units]
        residues = [_residue(unit, steps[-1].head_to_tail) for unit in units if unit is not None]
        distinct = {min(piece.forwards, piece.backwards): piece for piece in residues if piece}
        return tuple(distinct[key] for key in sorted(distinct))

    def _one_ring_system(self, first: int, second: int) -> bool:
        if first == second:
            return True
        path = Chem.GetShortestPath(self.mol, first, second)
        return bool(path) and all(self.mol.GetBondBetweenAtoms(a, b).IsInRing() for a, b in pairwise(path))


@lru_cache(maxsize=1 << 11)
def reactant(smiles: str) -> Reactant:
    """The monomer, or an error that says why the text is none."""
    with rdBase.BlockLogs():
        return Reactant(parse_monomer(smiles))


def parse_monomer(smiles: str) -> Chem.Mol:
    """The monomer without its water of hydration or the acid of its amine salt. Other counter-ions stay."""
    if len(smiles) > MAX_MONOMER_LENGTH:
        raise PolyscreenError(f"longer than the limit of {MAX_MONOMER_LENGTH:,} characters")
    if len(smiles.split()) > 1:
        raise PolyscreenError(f"{INVALID_SMILES}: it has a line break or a space inside")
    mol = Chem.MolFromSmiles(smiles) if smiles.isascii() and smiles.strip() else None
    if mol is None:
        raise PolyscreenError(INVALID_SMILES)
    if "*" in smiles:
        raise PolyscreenError("has * ends, so it is a repeat unit already")
    if mol.HasSubstructMatch(pattern("[N+;!H0]")):
        mol = rdMolStandardize.Uncharger().uncharge(mol)
    if "." not in smiles:
        return mol
    parts = Chem.GetMolFrags(mol, asMols=True)
    organic = {Chem.MolToSmiles(part): part for part in parts if part.HasSubstructMatch(pattern("[#6]"))}
    neutral = [part for part in organic.values() if not Chem.GetFormalCharge(part)]
    if neutral and len(organic) > 1:
        raise PolyscreenError("a mixture: give each monomer its own row")
    if neutral:
        return neutral[0]
    ions = [Chem.MolToSmiles(part) for part in parts if Chem.GetFormalCharge(part)]
    return Chem.MolFromSmiles(".".join(ions))


def products(mol: Chem.Mol, smarts: str, most: int) -> list[Chem.Mol]:
    """The valid products of a reaction, each with the molecule's counter-ions."""
    made = [found[0] for found in _reaction(smarts).RunReactants((mol,), maxProducts=most)]
    made = [product for product in made if not Chem.SanitizeMol(product, catchErrors=True)]
    if not made or len(parts := Chem.GetMolFrags(mol)) == 1:
        return made
    # A reaction returns only what is bonded to its site.
    site = mol.GetSubstructMatch(_reaction(smarts).GetReactantTemplate(0))[0]
    ions = [Chem.MolFragmentToSmiles(mol, atoms) for atoms in parts if site not in atoms]
    salts = (Chem.MolFromSmiles(".".join([Chem.MolToSmiles(product), *ions])) for product in made)
    return [salt for salt in salts if salt is not None]


def _residue(unit: Chem.Mol, directed: bool) -> Residue | None:
    stars = sorted(_stars(unit), key=Chem.Atom.GetIsotope)
    if len(stars) == 1:  # a side group, which has no way to carry a counter-ion along
        text = bare(Chem.MolToSmiles(unit, rootedAtAtom=stars[0].GetIdx()))
        return None if "." in text else Residue(fragment(f"{text}*"), fragment(f"{text}*"))
    if len(stars) != 2 or not Chem.GetShortestPath(unit, stars[0].GetIdx(), stars[1].GetIdx()):
        return None
    head, tail = stars
    return Residue(
        fragment(written_from(unit, head, tail)), fragment(written_from(unit, tail, head)), directed
    )


def _stars(unit: Chem.Mol) -> list[Chem.Atom]:
    return [unit.GetAtomWithIdx(index) for (index,) in unit.GetSubstructMatches(pattern("[#0]"))]


@cache
def pattern(smarts: str) -> Chem.Mol:
    return Chem.MolFromSmarts(smarts)


@cache
def _reaction(smarts: str) -> rdChemReactions.ChemicalReaction:
    reaction = rdChemReactions.ReactionFromSmarts(smarts)
    reaction.Initialize()  # here, and not on first use, since threads share it
    return reaction
