"""Linear BigSMILES (Lin et al. 2019, doi:10.1021/acscentsci.9b00476), with or without square brackets."""

import re

from polylib.errors import PolyscreenError
from polylib.notations.joining import joined

_OBJECT = re.compile(r"([^{}]*)\{([^{}]*)\}([^{}]*)")
_TERMINAL = r"\[(?:[$<>]\d*)?\]"
_WITHIN_TERMINALS = re.compile(rf"{_TERMINAL}(.*){_TERMINAL}")
_DESCRIPTOR = re.compile(r"\[([$<>]\d*)\]|([$<>])")
_PARTNERS = str.maketrans("<>", "><")


def from_bigsmiles(text: str) -> str:
    """The repeat unit, or a copolymer's units with dots between them. End groups are left out."""
    found = _OBJECT.fullmatch("".join(text.split()))
    if _DESCRIPTOR.search(text) and text.count("{") > text.count("}"):
        raise PolyscreenError("BigSMILES whose brace is not closed: in a CSV file, quote a cell with commas")
    if not _DESCRIPTOR.search(text) or text.count("{") != text.count("}"):
        raise PolyscreenError("braces that are neither BigSMILES nor a repeat unit of CurlySMILES")
    if re.search(r"\{[^}]*\{", text) or "*" in text:
        raise PolyscreenError("BigSMILES of a graft or segmented polymer: one chain lies within another")
    if not found:
        raise PolyscreenError(
            "BigSMILES of several blocks, whose fractions are missing: write as in *CC*.*CCO*|0.3|0.7|block"
        )
    units = _repeat_units(found[2])
    ends = [[new or old for new, old in _DESCRIPTOR.findall(unit)] for unit in units]
    if any(len(own) > 2 or "[[" in unit for own, unit in zip(ends, units, strict=True)):
        raise PolyscreenError("BigSMILES of a branched, ladder or network polymer, not a linear chain")
    if any(len(own) < 2 for own in ends):
        raise PolyscreenError("a repeat unit of this BigSMILES lacks one of its two bonding descriptors")
    smiles = [_DESCRIPTOR.sub("*", unit) for unit in units]
    if all(_bonds(*own) for own in ends):
        return ".".join(smiles)
    if len(units) == 2 and not any(_bonds(*own) for own in ends):
        return _alternating(smiles, ends)
    if len(units) == 1:
        raise PolyscreenError("the bonding descriptors of this BigSMILES do not let its unit join itself")
    raise PolyscreenError(
        "BigSMILES of a copolymer whose fractions are missing: write it as in *CC*.*CCO*|0.3|0.7"
    )


def _repeat_units(inside: str) -> list[str]:
    """Since version 1.1, a descriptor at each side of the object says how it bonds to what lies outside."""
    within = _WITHIN_TERMINALS.fullmatch(inside)
    units = inside.partition(";")[0].split(",")
    if within:
        inner = within[1].partition(";")[0].split(",")
        if "[]" in inside or all(len(_DESCRIPTOR.findall(unit)) >= 2 for unit in inner):
            units = inner
    return list(dict.fromkeys(units))


def _bonds(one: str, other: str) -> bool:
    return one.translate(_PARTNERS) == other


def _alternating(smiles: list[str], ends: list[list[str]]) -> str:
    """Two pieces that bond only to each other, such as a diacid and a diamine."""
    (head, tail), (other_head, other_tail) = ends
    if _bonds(tail, other_head) and _bonds(other_tail, head):
        return joined(*smiles)
    if _bonds(tail, other_tail) and _bonds(other_head, head):
        return joined(*smiles, turned=True)
    raise PolyscreenError("the bonding descriptors of this BigSMILES do not let its units join in a chain")
