"""How hard a polymer's chemistry is to make: the score of Ertl and Schuffenhauer, as RDKit contributes it."""

from itertools import pairwise

from rdkit import Chem
from rdkit.Contrib.SA_Score import sascorer

from polylib.identity.compositions import is_composition, read_composition
from polylib.libraries.ends import stars_of

_FEWEST_ATOMS = 12


def synthetic_accessibility(psmiles: str) -> float:
    """From 1 (easy) to 10 (hard), of a short chain with carbon at both ends.

    The score counts a * as an unheard-of fragment, and hydrogen in its place would make an ester an aldehyde
    and an alcohol. Two or more units also show it the bond between them, which may be a peroxide.
    A copolymer has the score of its hardest unit.
    """
    if is_composition(psmiles):
        return max(map(synthetic_accessibility, read_composition(psmiles).units))
    unit = Chem.MolFromSmiles(psmiles)
    Chem.RemoveStereochemistry(unit)
    stars = stars_of(unit)
    (start, end), size = (star.GetIdx() for star in stars), unit.GetNumAtoms()
    head, tail = (star.GetNeighbors()[0].GetIdx() for star in stars)
    offsets = range(0, size * max(2, -(-_FEWEST_ATOMS // (size - 2))), size)
    chain = Chem.RWMol()
    for _ in offsets:
        chain.InsertMol(unit)
    for cap in (start, offsets[-1] + end):
        chain.ReplaceAtom(cap, Chem.Atom(6))
    for left, right in pairwise(offsets):
        chain.AddBond(left + tail, right + head, stars[0].GetBonds()[0].GetBondType())
    inner_stars = [left + end for left in offsets[:-1]] + [right + start for right in offsets[1:]]
    for star in sorted(inner_stars, reverse=True):
        chain.RemoveAtom(star)
    Chem.SanitizeMol(chain)
    return sascorer.calculateScore(chain)
