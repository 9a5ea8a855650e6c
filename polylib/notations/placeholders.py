"""Atoms in square brackets that are not what SMILES takes them for: ends of the chain, and abbreviations."""

import re

from polylib.errors import PolyscreenError

# Programs that cannot handle * put one of these at each end. None is a usual end of an organic molecule,
# as the sodium of a salt or the lithium of a reagent is.
_ELEMENTS = "3H He Ne Kr Xe Rn Mg Cu Au Bi Po At Fr Ra La Ce Nd Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Th Pa U Pu Lr"
_LETTERS = r"R\d{0,2}'{0,2}|[AQXZ]\d?|[detg]"  # the small ones mark the four ends of a ladder
PLACEHOLDER = rf"\[(?:{'|'.join(_ELEMENTS.split())}|{_LETTERS})(?::\d+)?\]"
_LETTER = re.compile(rf"\[(?:{_LETTERS})(?::\d+)?\]")
_TERMINAL = re.compile(rf"(?:^|(?<=\.)){PLACEHOLDER}(?![(\d.]|$)|(?<=[^.]){PLACEHOLDER}(?=[).]|$)")

_ABBREVIATIONS = {
    "Ac": ("actinium", "acetyl"),
    "Am": ("americium", "amyl"),
    "Ar": ("argon", "aryl"),
    "Np": ("neptunium", "naphthyl or neopentyl"),
    "Pr": ("praseodymium", "propyl"),
    "Ts": ("tennessine", "tosyl"),
}
_GROUPS = "Me Et iPr Bu nBu tBu iBu Ph Bn Bz Cy Py Tf Ms Boc Cbz Fmoc TMS OMe OEt OAc CF3 NO2 CN COOH"
_NO_ATOM = re.compile(
    rf"\[(?![*\d]|C@|[NO][+-])({'|'.join([*_ABBREVIATIONS, *_GROUPS.split(), _LETTERS])})\]"
)


def with_star_ends(smiles: str) -> str:
    """The SMILES with * for its placeholder ends. Beside two *, a metal is a real atom."""
    stars = smiles.count("*")
    if stars < 2 and "[" in smiles:
        smiles = _replace_placeholders(smiles, stars)
        stars = smiles.count("*")
    if stars and (found := _NO_ATOM.search(smiles)):
        _refuse_groups(smiles, found.start())
    return smiles


def has_placeholder_ends(smiles: str) -> bool:
    return "*" not in smiles and "[" in smiles and _replace_placeholders(smiles, 0).count("*") >= 2


def _replace_placeholders(smiles: str, stars: int) -> str:
    ends = _TERMINAL.findall(smiles)
    letters = len(list(filter(_LETTER.fullmatch, ends)))
    if letters and letters + stars >= 2:
        return _TERMINAL.sub(lambda end: "*" if _LETTER.fullmatch(end[0]) else end[0], smiles)
    return _TERMINAL.sub("*", smiles) if len(ends) >= 2 and not stars else smiles


def _refuse_groups(smiles: str, start: int) -> None:
    for found in _NO_ATOM.finditer(smiles, start):
        symbol = found[1]
        is_terminal = not found.start() or smiles[found.end() : found.end() + 1] in ("", ")", ".")
        if symbol == "Pr" and not is_terminal:
            continue  # propyl has one bond, so this is the metal
        if symbol in _ABBREVIATIONS:
            element, group = _ABBREVIATIONS[symbol]
            raise PolyscreenError(
                f"[{symbol}] is {element} in SMILES, but is likely an abbreviation for {group}: "
                "write out the group's atoms"
            )
        what = "stands for an unspecified group" if _LETTER.fullmatch(found[0]) else "is an abbreviation"
        raise PolyscreenError(f"[{symbol}] {what}: write out the group's atoms")
