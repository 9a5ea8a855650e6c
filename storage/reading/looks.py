"""Tell what a cell holds by its look alone. Only the identity stage parses it."""

import re
from collections.abc import Callable
from typing import Literal

from polylib.catalogue.monomers import find_monomer, is_abbreviation
from polylib.identity.reasons import MAX_CHARACTERS
from polylib.libraries.blocks import BLOCKS, DASHES
from polylib.notations.names import is_name
from polylib.notations.placeholders import PLACEHOLDER, has_placeholder_ends
from polylib.notations.plain import CXSMILES_FIELDS
from polylib.notations.refusals import is_refusal

# A substance is a monomer or any name. It is looked for only in a table that has no other structures.
Kind = Literal["polymer", "monomer", "substance"]

# These patterns run in linear time, and those that make up IN_LINE also run in Arrow.
_BRACKET_ATOM = r"\[\d*[A-Za-z][A-Za-z0-9@+:'-]*\]"
_TOKEN = rf"(?:Cl|Br|[BCNOPSFIbcnops0-9()=#$:/\\.%+-]|{_BRACKET_ATOM})"
_STAR = r"(?:\*|\[\d*\*[H0-9:+-]*\])"
_BLOCK = "(?i:{})".format(
    "|".join(re.sub(r"\d", lambda digit: f"[{digit[0]}{chr(0x2080 + int(digit[0]))}]", n) for n in BLOCKS)
)
_DASH = f"[ \u00a0]*[{DASHES}][ \u00a0]*"
_SEQUENCE = rf"(?:{_DASH})?{_BLOCK}{_DASH}(?:{_BLOCK}(?:{_DASH}{_BLOCK})*(?:{_DASH})?)?"
_UNIT = rf"{_TOKEN}*{_STAR}{_TOKEN}+{_STAR}(?:{_TOKEN}|{_STAR})*"
_COMPOSITION = r"(?> ?\| ?\.?\d[\d.:/e-]*+(?: ?(?:mol|wt)?\.? ?%)?)+(?: ?\| ?(?:[A-Za-z]+|<[\d<:.~-]+))?"
_MONOMER = rf"(?:(?:Cl|Br|[BCNOPSFIcnos]|{_BRACKET_ATOM}){_TOKEN}{{2,}})"
_EDGE = '[\\s,;|"\ufeff\u00a0]'

# Python keeps a note for every token that it matches, so it is spared absurdly long cells.
_SHORT = "(?!.{100000})"
# After one unit, a bar and a number other than 1 are the next cell of a table.
_SEVERAL_OR_WHOLE = r"(?=(?:[^*|]*+\*){4}|[^|]*+\| ?1(?:\.0*)?(?:\||$))"
_COPOLYMER = rf"{_SEVERAL_OR_WHOLE}(?>{_UNIT})(?:, (?>{_UNIT}))*(?:{_COMPOSITION})?"
_PLAIN = re.compile(rf"{_SHORT}(?:{_UNIT}|{_SEQUENCE}|{_COPOLYMER})")
_SMILES = re.compile(rf"{_SHORT}{_TOKEN}+")
_MOLECULE = re.compile(_SHORT + _MONOMER)
_OBJECT = r"\{(?=[^{}]*[$<>])(?:[^\"\s]|(?<=[,;]) )*\}"
_BIGSMILES = re.compile(rf"{_SHORT}(?:{_STAR}|{_TOKEN})*+{_OBJECT}{_TOKEN}*(?:{_COMPOSITION})?")
_CURLY = re.compile(rf"{_SHORT}{_TOKEN}+\{{-\}}(?:{_TOKEN}|\{{[^{{}}\s]*\}})+")
_CXSMILES = re.compile(rf"{_SHORT}((?:{_STAR}|{_TOKEN})++) ?({CXSMILES_FIELDS})")
_SEVERAL_MONOMERS = re.compile(r"\s[+/]\s|;|,\s")
_ION = re.compile(r"\[[A-Za-z]{1,3}\d?[+-]+\d?\]")

# How tables write an empty cell. In a column of units, a 0 says so too.
MISSING = re.compile(r"(?i)|[-–—]+|n/?a|nan|none|null")
NOTHING = re.compile(rf"{MISSING.pattern}|0")

# What a line must have if it is to hold a structure.
IN_LINE: dict[Kind, str] = {
    "polymer": rf"(?:^|{_EDGE})(?:{_UNIT}|{_SEQUENCE})(?:$|{_EDGE})|{PLACEHOLDER}.+{PLACEHOLDER}"
    r"|\{[^\"]*[$<>].*\}|\{-\}|Sg:",
    "monomer": rf"(?:^|{_EDGE}){_MONOMER}(?:$|{_EDGE})",
    "substance": r"\w",
}
# Chemistry, though perhaps broken: the mark of a data row, where a header has words.
CHEMISTRY = re.compile(
    rf"(?=.*[A-Za-z])[BCNOPSFIHbcnopslr0-9()=#$:/\\.%+@\[\]-]{{2,}}|[^\s*]*\*\S*|\{{.*|{_BLOCK}{_DASH}\S*"
)
_STRUCTURE_HEADER = re.compile(
    r"(?:canonical|isomeric|polymer|monomer|repeat(?:ing)?unit|\d*block|p|big|cx|curly)?"
    r"(?:smiles|smi|polymer|structure|sequence|monomer|(?:repeat(?:ing)?)?unit|input)s?"
)
_NAME_HEADER = re.compile(
    r"(?:polymer|monomer|material|sample|trade|common|chemical|iupac)?(?:name|abbreviation|acronym)s?"
    r"|materials?|resins?"
)


def is_plain_polymer(cell: str) -> bool:
    """SMILES with * ends, a copolymer of such units, or a block sequence."""
    return bool(_PLAIN.fullmatch(cell))


def is_polymer(cell: str) -> bool:
    """A polymer in any notation, other than by its name."""
    if cell.lstrip("-")[:1].isdigit() or not cell:  # most cells of most tables
        return is_refusal(cell)
    if _PLAIN.fullmatch(cell):
        return True
    if "|" in cell:
        if found := _CXSMILES.fullmatch(cell):
            return "Sg:" in found[2] or is_polymer(found[1])
        if is_refusal(cell):
            return True
    if "{" in cell:
        return bool(_BIGSMILES.fullmatch(cell) or _CURLY.fullmatch(cell))
    return "[" in cell and bool(_SMILES.fullmatch(cell)) and has_placeholder_ends(cell)


def is_molecule(cell: str) -> bool:
    """SMILES without ends. An abbreviation such as BPS is none, though it is valid."""
    return bool(_MOLECULE.fullmatch(cell)) and not is_abbreviation(cell)


def is_polymer_name(cell: str) -> bool:
    """A name in the catalogue, or a copolymer of such."""
    if "|" in cell and re.search(rf"{_COMPOSITION}$", cell[:1000]):
        return all(map(is_name, cell.partition("|")[0].split(".")))
    return any(map(str.isalpha, cell[:20])) and is_name(cell)


def is_monomer(cell: str) -> bool:
    """One or several, as SMILES or by name."""
    if len(cell) > MAX_CHARACTERS or not any(map(str.isalpha, cell[:20])):
        return False
    return all(is_molecule(part) or find_monomer(part) for part in monomers_in(cell) or [""])


def is_any_name(cell: str) -> bool:
    return "*" not in cell and any(map(str.isalpha, cell[:20])) and bool(is_name(cell) or find_monomer(cell))


def is_substance(cell: str) -> bool:
    return is_monomer(cell) or is_polymer_name(cell)


def monomers_in(cell: str) -> list[str]:
    """Dots part SMILES, though an ion stays with its monomer. Names are parted by + or / or ; or a comma."""
    monomers: list[str] = []
    for part in [cell] if find_monomer(cell) else map(str.strip, _SEVERAL_MONOMERS.split(cell)):
        pieces = [part]
        if not find_monomer(part):
            pieces = part.split(".") if "=" in part or _SMILES.fullmatch(part) else re.split(r"[./+]", part)
        for piece in filter(None, map(str.strip, pieces)):
            if monomers and (_ION.fullmatch(piece) or _ION.fullmatch(monomers[-1])):
                monomers[-1] += f".{piece}"
            else:
                monomers.append(piece)
    return monomers


HOLDS: dict[Kind, Callable[[str], bool]] = {
    "polymer": is_polymer,
    "monomer": is_molecule,
    "substance": is_substance,
}
# In a column of structures, a row may also give a name.
IS_NAME: dict[Kind, Callable[[str], bool]] = {
    "polymer": is_polymer_name,
    "monomer": is_monomer,
    "substance": is_substance,
}


def is_structure_header(cell: str) -> bool:
    return bool(_STRUCTURE_HEADER.fullmatch(re.sub(r"[\W_]", "", cell.lower())))


def is_name_header(cell: str) -> bool:
    return bool(_NAME_HEADER.fullmatch(re.sub(r"[\W_]", "", cell.lower())))


def squashed(name: str) -> str:
    """A column's name without case, spacing or underscores."""
    return re.sub(r"[\s_]+", "", name).casefold()


def is_nonzero_number(cell: str) -> bool:
    """A 0 does not count, since tables also write it for a unit that is absent."""
    return cell != "0" and bool(re.fullmatch(r"[\d.,]+", cell))
