"""Write a piece of chain from each of its two ends."""

import re

from rdkit import Chem, rdBase

_END = re.compile(r"\[\d*\*(?::\d+)?\]")


def stars_of(mol: Chem.Mol) -> list[Chem.Atom]:
    """The * atoms, in the order in which they were written."""
    return [atom for atom in mol.GetAtoms() if not atom.GetAtomicNum()]


def both_directions(smiles: str) -> tuple[str, str] | None:
    """The piece read from its first star and from its second; equal if it is symmetric.

    None unless it is valid, with two stars on single bonds and atoms between them.
    """
    with rdBase.BlockLogs():  # RDKit would read only as far as the first white space
        mol = Chem.MolFromSmiles(smiles) if smiles.isascii() and len(smiles.split()) == 1 else None
    if mol is None:
        return None
    stars = stars_of(mol)
    if len(stars) != 2 or any(
        [bond.GetBondType() for bond in star.GetBonds()] != [Chem.BondType.SINGLE] for star in stars
    ):
        return None
    if len(Chem.GetShortestPath(mol, stars[0].GetIdx(), stars[1].GetIdx())) < 3:
        return None
    return written_from(mol, *stars), written_from(mol, *stars[::-1])


def written_from(mol: Chem.Mol, head: Chem.Atom, tail: Chem.Atom) -> str:
    for label, star in enumerate((head, tail), 1):  # labels keep the two ends apart in the canonical order
        star.SetAtomMapNum(0)
        star.SetIsotope(label)
    mol.ClearComputedProps(includeRings=False)
    parts = Chem.MolToSmiles(mol, rootedAtAtom=head.GetIdx()).split(".")
    return bare(".".join(sorted(parts, key=lambda part: "*" not in part)))  # counter-ions last


def bare(smiles: str) -> str:
    """The SMILES without labels on its stars."""
    return _END.sub("*", smiles)
