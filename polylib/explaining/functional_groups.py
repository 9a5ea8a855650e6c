"""The functional groups of a repeat unit, also where its ends cut one in two, as they do nylon's amide."""

from collections.abc import Iterator

from rdkit import Chem

from polylib.libraries.ends import stars_of
from polylib.libraries.residues import pattern
from polylib.patterns.groups import GROUPS

# Where two overlap, the earlier one names the atoms.
_NAMES = (
    "carbonate", "urethane", "urea", "thiourea", "anhydride", "imide", "carboxylic acid", "ester",
    "thioester", "amide", "thioamide", "sulfate", "sulfonic acid", "sulfonamide", "sulfonate", "phosphate",
    "phosphonate", "phosphine oxide", "siloxane", "disulfide", "ketone", "aldehyde", "sulfone", "sulfoxide",
    "ether", "sulfide", "thiol", "amine",
)  # fmt: skip
_OWN_ATOM = Chem.MolFromSmarts("[!#6,$([#6]=[O,S])]")  # a pattern's other carbons are only its neighbours
_COPIES = 3  # a ring of fewer could not be closed if the unit has one backbone atom
_EVERY_MATCH = 100_000


def functional_groups(unit: Chem.Mol) -> Iterator[tuple[str, frozenset[int]]]:
    """The name and the atoms of each match on the endless chain. Matches may overlap."""
    chain, size = _closed_chain(unit), unit.GetNumAtoms()
    own = {atom for (atom,) in chain.GetSubstructMatches(_OWN_ATOM, maxMatches=_EVERY_MATCH)}
    for name in _NAMES:
        matches = chain.GetSubstructMatches(pattern(GROUPS[name]), maxMatches=_EVERY_MATCH)
        for atoms in dict.fromkeys(frozenset(atom % size for atom in own & set(match)) for match in matches):
            yield name, atoms


def _closed_chain(unit: Chem.Mol) -> Chem.Mol:
    """Copies of the unit, joined in a ring. The stars stay, unbonded, so that all are numbered alike."""
    size, chain = unit.GetNumAtoms(), Chem.RWMol()
    stars = stars_of(unit)
    head, tail = (star.GetNeighbors()[0].GetIdx() for star in stars)
    for copy in range(_COPIES):
        chain.InsertMol(unit)
        for star, end in zip(stars, (head, tail), strict=True):
            chain.RemoveBond(copy * size + star.GetIdx(), copy * size + end)
    for copy in range(_COPIES):
        chain.AddBond(
            copy * size + tail, (copy + 1) % _COPIES * size + head, stars[0].GetBonds()[0].GetBondType()
        )
    chain.UpdatePropertyCache(strict=False)
    return chain
