"""From any notation that is read to the plain one: SMILES with two * ends, or a copolymer of such units."""

import re
from functools import lru_cache

from polylib.errors import PolyscreenError
from polylib.libraries.blocks import as_smiles
from polylib.notations.bigsmiles import from_bigsmiles
from polylib.notations.chemprop import from_chemprop
from polylib.notations.curly import REPEAT_MARK, from_curly
from polylib.notations.names import from_name, is_name
from polylib.notations.placeholders import with_star_ends
from polylib.notations.refusals import raise_refusal

# After its SMILES, CXSMILES has fields between two bars. None begins with a number, as a fraction does.
CXSMILES_FIELDS = r"\|(?:[$(]|[A-Za-z&^]\w*:|[rf]\b)[^|\t]*\|"
_CXSMILES = re.compile(rf"([^\s|]+)\s*({CXSMILES_FIELDS})(.*)", re.DOTALL)
_LIST_SEPARATOR = re.compile(r"[,;]|\s[+/]\s")
_DOT_OUTSIDE_BRACES = re.compile(r"\.(?![^{}]*\})")
_DOT_IN_A_NAME = re.compile(r"[A-Za-z -]+\d+\.\d+")  # as in "nylon 6.17"
_NUMBER = r"\d+(?:\.\d+)?"
_RATIO = re.compile(rf"{_NUMBER}(?:\s*[:/]\s*{_NUMBER})+")


def plain_notation(text: str) -> str:
    """The text as `identify` parses it. What cannot be honoured raises an error with the reason.

    Text in no known notation is returned as it is, for the SMILES parser to say what is wrong with it.
    """
    text = text.strip()
    if "*" in text and "|" not in text and "{" not in text and "," not in text and " " not in text:
        return with_star_ends(text) if "[" in text else text
    if "|" not in text:
        return _plain_units(text)
    raise_refusal(text)
    if found := _CXSMILES.fullmatch(text):
        from polylib.notations.brackets import from_cxsmiles  # RDKit, which reading a table does not need

        return from_cxsmiles(found[1], found[2]) + found[3]
    written, *fields = map(str.strip, text.split("|"))
    if fields[-1].startswith("<"):
        return from_chemprop(written, fields[:-1], fields[-1])
    if len(fields) == 1 or not fields[1][:1].isdigit():  # in 1/3|2/3, neither is the ratio of the units
        fields[:1] = _fractions_of_ratio(fields[0]) or fields[:1]
    return "|".join([_remembered_units(written), *fields])


def _fractions_of_ratio(field: str) -> list[str]:
    ratio = field.lower().rstrip("% .")
    by_weight = ratio.endswith("wt")
    shares = ratio_shares(ratio.removesuffix("wt").removesuffix("mol").rstrip())
    return [f"{100 * share:.6g} wt%" if by_weight else f"{share:.6g}" for share in shares]


def ratio_shares(text: str) -> list[float]:
    """The fractions that a ratio such as ``70:30`` or ``3/1`` stands for; none for any other text."""
    parts = [float(part) for part in re.findall(_NUMBER, text)] if _RATIO.fullmatch(text) else []
    return [part / sum(parts) for part in parts] if any(parts) else []


@lru_cache(maxsize=2**12)  # a series of compositions has the same units
def _remembered_units(text: str) -> str:
    return _plain_units(text)


def _plain_units(text: str) -> str:
    """One unit, or several with dots between them. Each may have a notation of its own."""
    if "*" in text and "{" not in text:
        listed = _LIST_SEPARATOR.split(text)
        if all(part.count("*") >= 2 for part in listed):
            text = ".".join(map(str.strip, listed))
    if "." not in text or is_name(text) or _DOT_IN_A_NAME.fullmatch(text):
        return _plain_unit(text)
    pieces = _DOT_OUTSIDE_BRACES.split(text) if "{" in text else text.split(".")
    return ".".join(_plain_unit(piece.strip()) for piece in pieces)


def _plain_unit(text: str) -> str:
    if "{" in text:
        if REPEAT_MARK.search(text):
            return from_curly(text)
        if "poly" not in text.lower():
            return with_star_ends(from_bigsmiles(text))
    if "*" in (text := with_star_ends(text)):
        return text
    try:
        unit = as_smiles(text)
    except PolyscreenError:
        if not is_name(text):
            raise
        unit = text
    return unit if "*" in unit else from_name(text)
