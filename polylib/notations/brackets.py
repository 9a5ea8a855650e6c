"""Repeat-unit brackets, as CXSMILES and molfiles have them. RDKit reads them as substance groups."""

import re
from collections.abc import Sequence

from rdkit import Chem

from polylib.errors import PolyscreenError
from polylib.identity.reasons import BY_CODE, MAX_ATOMS, TOO_LARGE
from polylib.notations.placeholders import with_star_ends

_PARSER = Chem.SmilesParserParams()
_PARSER.sanitize = _PARSER.removeHs = _PARSER.parseName = False
# A stereocentre next to two * looks symmetric to RDKit, though it is not in the chain.
_WRITER = Chem.SmilesWriteParams()
_WRITER.canonical = _WRITER.cleanStereo = False

_ONLY_DRAWING = {"SUP", "MUL", "DAT"}  # abbreviations and multiples, whose atoms are all there, and captions
_SEQUENCES = {"RAN": "random", "BLO": "block", "ALT": "alternating"}
_NOT_HONOURED = {
    **dict.fromkeys(("MIX", "COM", "FOR"), "a mixture, and blends are not modelled"),
    **dict.fromkeys(("MON", "MER"), "a monomer, and not a repeat unit"),
    "CRO": "a cross-link, so this is no linear chain",
    "GRA": "a graft, so this is no linear chain",
    "MOD": "a partly modified unit, whose fraction is missing",
}
_END_LABEL = re.compile(r"(?i)|\*|star_e|pol_p|_AP\d*|_?R[\d#']*|[AQXZ]H?(?:_[ep])?")
_COUNT = re.compile(r"\d+(?:\.\d+)?")
_SHORTEST_POLYMER = 10  # repeats; a bracket with a smaller count stands for one definite molecule


def from_cxsmiles(smiles: str, fields: str) -> str:
    smiles = with_star_ends(smiles)
    molecule = Chem.MolFromSmiles(f"{smiles} {fields}", _PARSER) if (smiles + fields).isascii() else None
    if molecule is None:
        raise PolyscreenError("not valid CXSMILES: a fault in the SMILES, or in the fields between the bars")
    return from_molecule(molecule)


def from_molecule(drawn: Chem.Mol) -> str:
    """The unit in the brackets, or the copolymer of several. Without brackets, it is the whole drawing."""
    if drawn.GetNumHeavyAtoms() > MAX_ATOMS:
        raise PolyscreenError(BY_CODE[TOO_LARGE])
    groups = [group for group in Chem.GetMolSubstanceGroups(drawn) if _kind(group) not in _ONLY_DRAWING]
    molecule = _with_bare_stars(drawn)
    for group in groups:
        if _kind(group) not in ("SRU", "COP"):
            meaning = _NOT_HONOURED.get(_kind(group), "something other than a repeat unit")
            raise PolyscreenError(f"the brackets mark {meaning}")
        if _text(group, "CONNECT").upper().startswith("HH"):
            raise PolyscreenError("the brackets join units head to head: write two units as one, with * ends")
    if not groups:
        return Chem.MolToSmiles(molecule, _WRITER)
    atoms = [{a for a in group.GetAtoms() if molecule.GetAtomWithIdx(a).GetAtomicNum()} for group in groups]
    # A copolymer's own bracket encloses those of its units.
    places = [
        place
        for place, group in enumerate(groups)
        if _kind(group) == "SRU" or not any(other < atoms[place] for other in atoms)
    ]
    inside = set[int]().union(*atoms)
    if sum(len(atoms[place]) for place in places) != len(inside):
        raise PolyscreenError("brackets within brackets: a graft or segmented polymer, which is not modelled")
    bonds = [{bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()} for bond in molecule.GetBonds()]
    _check_end_groups(molecule, bonds, inside)
    units = [_unit(molecule, bonds, atoms[place], with_ions=len(places) == 1) for place in places]
    labels = [_text(groups[place], "LABEL") for place in places]
    sequences = {_SEQUENCES.get(_text(group, "SUBTYPE")) for group in groups} - {None}
    if len(units) > 1:
        return _copolymer(units, labels, sequences.pop() if len(sequences) == 1 else None)
    if _kind(groups[places[0]]) == "COP" and sequences != {"alternating"}:
        raise PolyscreenError("the brackets mark a copolymer, whose units and fractions are missing")
    if labels[0].isdecimal() and int(labels[0][:9]) < _SHORTEST_POLYMER:
        raise PolyscreenError(f"the brackets repeat only {labels[0]} times: an oligomer, and not a polymer")
    return units[0]


def _kind(group: Chem.SubstanceGroup) -> str:
    return _text(group, "TYPE")


def _text(owner: Chem.SubstanceGroup | Chem.Atom, name: str) -> str:
    return owner.GetProp(name).strip() if owner.HasProp(name) else ""


def _with_bare_stars(drawn: Chem.Mol) -> Chem.RWMol:
    """A copy with a plain * for each R group, attachment point or query atom."""
    if drawn.HasProp("_molLinkNodes") or any(b.HasProp("_MolFileBondEndPts") for b in drawn.GetBonds()):
        raise PolyscreenError("a group with a variable position or count: draw one definite repeat unit")
    if any(g.GetGroupType() != Chem.StereoGroupType.STEREO_ABSOLUTE for g in drawn.GetStereoGroups()):
        raise PolyscreenError(
            "racemic or relative stereo groups, which leave the tacticity open: remove the stereo marks for "
            "an atactic chain, or the groups for a regular one"
        )
    molecule = Chem.RWMol(drawn)
    Chem.ClearMolSubstanceGroups(molecule)
    for atom in drawn.GetAtoms():
        if not atom.GetAtomicNum() or atom.HasQuery():
            label = _text(atom, "atomLabel") or _text(atom, "molFileAlias") or _text(atom, "dummyLabel")
            if not _END_LABEL.fullmatch(label):
                name = label.removesuffix("_p")[:30]
                raise PolyscreenError(f"the atom {name!r} is an abbreviation: write out the group's atoms")
            if atom.GetAtomicNum() and not label:
                raise PolyscreenError("a query atom, which leaves the structure open: draw a definite atom")
            molecule.ReplaceAtom(atom.GetIdx(), Chem.Atom(0))
    return molecule


def _check_end_groups(molecule: Chem.Mol, bonds: list[set[int]], inside: set[int]) -> None:
    """What lies outside the brackets is left out, which is right only for the two ends of the chain."""
    outside = Chem.RWMol(molecule)
    crossing = [bond for bond in bonds if len(bond & inside) == 1]
    for bond in crossing:
        outside.RemoveBond(*bond)
    for piece in filter(inside.isdisjoint, Chem.GetMolFrags(outside)):
        stars = [atom for atom in piece if not molecule.GetAtomWithIdx(atom).GetAtomicNum()]
        links = [bond for bond in crossing if bond & set(piece)]
        if (stars and len(piece) > 1) or len(links) > 1:
            raise PolyscreenError(
                "the brackets hold only a part of the chain: put the whole repeat unit within one pair"
            )


def _unit(molecule: Chem.Mol, bonds: list[set[int]], inside: set[int], *, with_ions: bool) -> str:
    """The atoms within one pair of brackets, with a * on each bond that crosses them."""
    ends = [end for bond in bonds if len(end := bond - inside) == 1]
    if len(ends) != 2:
        raise PolyscreenError(f"{len(ends)} bonds cross the brackets, and a linear repeat unit has two")
    loose = {atom for piece in Chem.GetMolFrags(molecule) if inside.isdisjoint(piece) for atom in piece}
    if loose and not with_ions and any(molecule.GetAtomWithIdx(a).GetFormalCharge() for a in inside):
        raise PolyscreenError("a counter-ion lies outside the brackets of its unit")
    stars, unit = ends[0] | ends[1], Chem.RWMol(molecule)
    for star in stars:
        unit.ReplaceAtom(star, Chem.Atom(0))
    unit.BeginBatchEdit()
    for atom in set(range(unit.GetNumAtoms())) - inside - stars - (loose if with_ions else set()):
        unit.RemoveAtom(atom)
    if len(stars) == 2:
        unit.RemoveBond(*stars)
    unit.CommitBatchEdit()
    return Chem.MolToSmiles(unit, _WRITER)


def _copolymer(units: Sequence[str], labels: Sequence[str], sequence: str | None) -> str:
    """The numbers at the brackets are the units' proportions."""
    counts = [float(label) for label in labels if _COUNT.fullmatch(label)]
    if sequence == "alternating" and not counts:
        counts = [1.0] * len(units)
    if len(counts) < len(units) or not any(counts):
        raise PolyscreenError(
            f"the brackets mark a copolymer of {len(units)} units whose fractions are missing: put a number "
            "at each bracket, or write it as in *CC*.*CCO*|0.3|0.7"
        )
    if sequence is None:
        raise PolyscreenError("the brackets do not say whether the copolymer is random, block or alternating")
    return "|".join([".".join(units), *(f"{count / sum(counts):.6g}" for count in counts), sequence])
