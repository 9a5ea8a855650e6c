"""From a piece of chain to the monomer that leaves it: the rules, run backwards."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from rdkit import Chem

from polylib.errors import PolyscreenError
from polylib.libraries.residues import pattern, products, reactant
from polylib.libraries.rules import Role, Rule
from polylib.routes.chain import open_query

_MOST_PRODUCTS = 8  # a piece has two stars, and a symmetric group matches each in several ways
_USUAL_RING = 8  # atoms

# Groups that the rules can draw, but that nobody can put in a bottle.
_FLEETING = (
    "[OX2H1,SX2H1,NX3H2][CX3;!$(C=C[$(C=O),$(C#N)])]=[CX3]",  # enols and enamines
    "[NX3H1;!$(NC=O)]([CX4])[CX3;!$(C=C[$(C=O),$(C#N)])]=[CX3]",
    # Gem-diols, hemiacetals, aminals and their kin.
    "[OX2H1,SX2H1,NX3H2,$([NX3H1;!$(NC=O)])][CX4;!R][OX2,SX2,NX3,F,Cl,Br,I;!$(NC=O)]",
    "[NX3H2][CX4;!R][NX3]",
    "[OX2H1,SX2H1,NX3H2][CX4;R][OX2H1,NX3H2,F,Cl,Br,I]",
    "[OX2H1,SX2H1,NX3H2][CX2]",  # ynols and ynamines
    "[OX2H1]C(=[O,S])[#7,#8,#16]",  # carbamic and carbonic acids
    "[#6]=C=[O,S,#6]",  # ketenes and allenes
    "[CX3](=O)[Cl,Br].[$([OX2H1][#6;!$(C=O)]),$([NX3H2][#6;!$(C=O)])]",  # it would react with itself
    "[$([OX2H1,NX3H2]c1[o,s][c;R1][cH][cH]1),$([#6]C(=S)[#6]),$([C;R]=S)]",  # aminothiophenes, and thiones
    "O=[C;r4][C;r4]=O",
    "[C;r3]=O",  # cyclopropanones, then alkenes under too much strain
    "[CX3;r3,r4]=[CX3;R2;r3,r4]",
    "[CX3;r4]1=[CX3][CX3]=[CX3]1",
    "C=C1C=CC(=C)C=C1",  # quinodimethanes
)


@lru_cache(maxsize=1 << 14)
def monomers_leaving(piece: str, role: Role) -> tuple[str, ...]:
    """The monomers that can play the role and could leave this piece, each in its plainest form."""
    mol = Chem.MolFromSmiles(piece)
    if mol is None:
        return ()
    if role.openings:
        return tuple(
            dict.fromkeys(_playing(role, [one for rule in role.openings for one in _undo(mol, rule)]))
        )
    # Like ends come first: a diacid, then its dichloride, and only then the half chloride.
    for first, second in sorted(product(*role.ends), key=lambda rules: rules[0] is not rules[1]):
        most = 1 if first is second else _MOST_PRODUCTS
        whole = [one for half in _undo(mol, first, most) for one in _undo(half, second, 1)]
        if found := next(_playing(role, whole), None):
            return (found,)
    return ()


def grafted_monomers(piece: str, backbone: Role, side_group: Role) -> Iterator[tuple[str, str]]:
    """The pairs of monomers of which the first gives the piece's backbone, and the second its side group."""
    ((site,),), ((anchor,),), (opening,) = backbone.ends, side_group.ends, backbone.openings
    query, (bond,) = open_query(site.in_chain)
    mol = Chem.MolFromSmiles(piece)
    for whole in _undo(mol, opening) if mol else ():
        for match in whole.GetSubstructMatches(query):
            cut = whole.GetBondBetweenAtoms(match[bond[0]], match[bond[1]])
            if cut.IsInRing():
                continue
            parts = Chem.MolToSmiles(Chem.FragmentOnBonds(whole, [cut.GetIdx()], dummyLabels=[(0, 0)]))
            halves = [half for half in map(Chem.MolFromSmiles, parts.split(".")) if half]
            firsts = _playing(backbone, [one for half in halves for one in _undo(half, site)])
            seconds = _playing(side_group, [one for half in halves for one in _undo(half, anchor)])
            yield from product(firsts, seconds)


def is_isolable(smiles: str, role: Role) -> bool:
    """Whether a chemist could expect to make and keep a monomer that no list holds."""
    monomer = reactant(smiles)
    if any(monomer.sites(smarts) for smarts in _FLEETING):
        return False
    closes_ring = any(rule.in_chain.startswith("(") for rule in monomer.steps(role))
    return not closes_ring or _has_usual_rings(monomer.mol)


def _has_usual_rings(mol: Chem.Mol) -> bool:
    """No ring bridges an arene, and a large one is a plain lactone, lactam or cycloalkene."""
    rings = [[mol.GetAtomWithIdx(index) for index in ring] for ring in mol.GetRingInfo().AtomRings()]
    for ring in rings:
        if 2 < sum(atom.GetIsAromatic() for atom in ring) < len(ring):
            return False
        if len(ring) > _USUAL_RING and (len(rings) > 1 or sum(a.GetAtomicNum() != 6 for a in ring) > 1):
            return False
    return True


def _undo(mol: Chem.Mol, rule: Rule, most: int = _MOST_PRODUCTS) -> list[Chem.Mol]:
    return products(mol, rule.backwards, most)


def _playing(role: Role, mols: list[Chem.Mol]) -> Iterator[str]:
    for smiles in dict.fromkeys(
        Chem.MolToSmiles(m) for m in mols if not m.HasSubstructMatch(pattern("[#0]"))
    ):
        try:
            if (monomer := reactant(smiles)).residues(role):
                yield monomer.smiles
        except PolyscreenError:  # past the limit on a monomer's length
            continue
