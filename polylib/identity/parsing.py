"""SMILES to flat arrays. RDKit parses and checks; its binary form leaves it in one call."""

import numpy as np
from rdkit import Chem, rdBase

from polylib.errors import PolyscreenError
from polylib.identity import reasons
from polylib.identity.reasons import EXOTIC, MAX_ATOMS, MAX_NEIGHBOURS, OK, TOO_LARGE
from polylib.identity.records import AROMATIC, ATOM, LINK, TETRAHEDRAL
from polylib.jit import as_int, inner_kernel, kernel

_PARSER = Chem.SmilesParserParams()
_PARSER.sanitize = _PARSER.removeHs = _PARSER.parseName = _PARSER.allowCXSMILES = False

# Aromaticity and stereo are perceived later on the periodic graph, where RDKit's view of * would mislead.
_CHECKS = Chem.SanitizeFlags.SANITIZE_CLEANUP | Chem.SanitizeFlags.SANITIZE_PROPERTIES

_BINARY_FORMAT = 16
if Chem.Mol().ToBinary()[8] != _BINARY_FORMAT:
    raise PolyscreenError(f"RDKit {rdBase.rdkitVersion} is newer than this polyscreen: upgrade polyscreen")


def parse(smiles: str) -> Chem.Mol:
    """A structure with possible valences and two ends, or an error that gives the reason."""
    ends = smiles.count("*")
    # RDKit stops at a line break without a word. Joining the lines would be a guess: the next may be a name.
    molecule = Chem.MolFromSmiles(smiles, _PARSER) if smiles.isascii() and "\n" not in smiles else None
    if molecule is None:
        raise PolyscreenError(reasons.WHITE_SPACE if ends and len(smiles.split()) > 1 else reasons.SYNTAX)
    if ends != 2:
        raise PolyscreenError(reasons.MANY_ENDS if ends > 2 else (reasons.MOLECULE, reasons.ONE_END)[ends])
    if molecule.GetNumHeavyAtoms() > MAX_ATOMS:
        raise PolyscreenError(reasons.BY_CODE[TOO_LARGE])
    if "[H" in smiles:
        molecule = Chem.RemoveHs(molecule, sanitize=False)
    if Chem.SanitizeMol(molecule, _CHECKS, True):
        raise PolyscreenError(reasons.VALENCE)
    return molecule


def flatten(molecule: Chem.Mol, kekulize: bool = False) -> np.ndarray:
    """RDKit's binary form, for `decode`."""
    if kekulize and Chem.SanitizeMol(molecule, Chem.SanitizeFlags.SANITIZE_KEKULIZE, True):
        raise PolyscreenError(reasons.AROMATICITY)
    return np.frombuffer(molecule.ToBinary(0), np.uint8)


@kernel
def decode(binary: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
    """A reason code, the atoms and their links, from the layout that RDKit's MolPickler writes."""
    atoms = np.zeros(_integer(binary, 20, 4), ATOM)
    links = np.zeros((len(atoms), MAX_NEIGHBOURS), LINK)
    at = 30
    for index in range(len(atoms)):
        at = _decode_atom(binary, at, atoms[index])
        if at < 0:
            return EXOTIC, atoms, links
    at += 1
    bonds, minor_format = _integer(binary, 24, 4), binary[12]
    width = 4 if len(atoms) > 255 or (bonds > 255 and minor_format >= 4) else 1
    for _ in range(bonds):
        first, second = _integer(binary, at, width), _integer(binary, at + width, width)
        flags = binary[at + 2 * width]
        at += 2 * width + 1
        order, side = 1, 0
        if flags & 8:
            order = AROMATIC if binary[at] == 12 else binary[at] if binary[at] <= 3 else 0
            at += 1
        if flags & 4:
            side = 1 if binary[at] == 4 else -1  # written / or \
            at += 1
        if flags & 0b10011 or order == 0 or first == second or max(first, second) >= len(atoms):
            return EXOTIC, atoms, links
        if max(atoms[first].degree, atoms[second].degree) == MAX_NEIGHBOURS:
            return EXOTIC, atoms, links
        for here, there, sign in ((first, second, 1), (second, first, -1)):
            link = links[here, atoms[here].degree]
            link.to, link.back, link.order, link.side = there, atoms[there].degree, order, sign * side
        for here in (first, second):
            atoms[here].degree += 1
            atoms[here].valence += 1 if order == AROMATIC else order
    return OK, atoms, links


@inner_kernel
def _decode_atom(binary: np.ndarray, at: int, atom: np.record) -> int:
    """Fill in one atom and return where the next begins, or -1 for an atom that is not supported."""
    atom.element, flags, present = binary[at], binary[at + 1], _integer(binary, at + 2, 4)
    atom.aromatic = flags & 64 > 0
    at += 6
    for field in range(1, 8):
        if present & (1 << field):
            value = np.int8(binary[at])
            at += 1
            if field == 1:
                atom.charge = value
            elif field == 2:
                if value > 2:
                    return -1
                atom.stereo, atom.hand = TETRAHEDRAL, 1 if value == 1 else -1
            elif field == 4 or field == 6:  # explicit and implicit
                atom.hydrogens += value
    if present & (1 << 8):
        atom.isotope = _integer(binary, at, 4)
        at += 4
    if flags & 16:  # a query
        return -1
    if flags & 8:  # an atom map number
        at += 6 if binary[at + 1] == 255 else 2
    if flags & 4:  # the label of a *
        at += 5 + _integer(binary, at + 1, 4)
    return at


@inner_kernel
def _integer(binary: np.ndarray, at: int, width: int) -> int:
    value = 0
    for byte in range(width):
        value |= as_int(binary[at + byte]) << (8 * byte)
    return value
