"""What a header says of a copolymer: which unit or monomer its column holds, or whose fraction."""

import re
from dataclasses import dataclass
from typing import Literal

Basis = Literal["mol", "wt", "vol"]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d{1,3}|%|[^\W\d_]+")
_JOINED = re.compile(r"(?i)(mole?|wt|weight|mass|vol|\bco)(frac|pct|perc|ratio|di)")
# By custom f1 is of the feed and F1 of the polymer. Side by side, the second is named as a repeat.
_SYMBOL = re.compile(r"([cfF])[_ ]?(\d{1,2})(?:_2)?")
_INDEX = {"first": 1, "second": 2, "third": 3, "fourth": 4} | {a: n for n, a in enumerate("abcde", 1)}
_NOTATION = {"smiles", "psmiles", "bigsmiles", "cxsmiles", "smi", "big", "cx", "canonical", "structure"}
_UNIT = {"unit", "units", "repeat", "repeating", "ru", "cru", "polymer", "component", "block", "segment"}
_MONOMER = {"monomer", "monomers", "mono", "mon", "m", "reactant", "reactants", "comonomer", "comonomers"}
_ROLE = re.compile(
    r"(?:di|bis|tetra)?(?:anhydride|amine|acid|phenol|isocyanate|isothiocyanate|halide|chloride|thiol)"
    r"|di(?:ol|ester|fluoride|bromide|carboxylic|acyl)|glycol|polyol|extender|lactone|lactam|epoxide|olefin"
)
_BASES: dict[str, Basis] = {
    **dict.fromkeys(("mol", "mole", "molar", "x"), "mol"),
    **dict.fromkeys(("wt", "weight", "mass", "w"), "wt"),
    **dict.fromkeys(("vol", "volume", "phi", "φ", "v"), "vol"),
}
_PERCENT = {"%", "pct", "percent", "percentage", "perc"}
_FRACTION = {"fraction", "fractions", "frac", "fracs"}
_PARTS = {"ratio", "ratios", "parts", "equiv", "eq", "equivalents", "mmol", "stoichiometry"}
_AMOUNT = _PERCENT | _FRACTION | _PARTS | {"composition", "comp", "content", "share", "amount", "proportion"}
_FILLER = {"of", "in", "by", "the", "blend", "copolymer", "co"}
_SEQUENCE = re.compile(
    r"(?:(?:co)?poly(?:mer)?|chain)?(?:sequence|arch(?:itecture)?|arrangement|topology)(?:type)?"
)
_TYPE = re.compile(r"(?:(?:co)?poly(?:mer)?|chain|material|sample)?(?:type|kind|class)")


@dataclass(frozen=True)
class Owner:
    """Which unit a header speaks of."""

    role: str = ""  # such as diamine or comonomer; empty for any unit
    index: int | None = None


@dataclass(frozen=True)
class UnitHeader:
    owner: Owner
    stem: tuple[str, ...]  # its words, without the index
    says_monomer: bool

    @property
    def says_block(self) -> bool:
        return not {"block", "segment"}.isdisjoint(self.stem)

    @property
    def says_whole_polymer(self) -> bool:
        """As ``polymer A`` does, which heads a blend's component as often as a copolymer's unit."""
        return self.owner.index is not None and set(self.stem) - _NOTATION - {"name"} == {"polymer"}


@dataclass(frozen=True)
class FractionHeader:
    owner: Owner
    basis: Basis
    scale: Literal["percent", "fraction", "parts", ""]
    is_feed: bool  # what went into the reactor, which the polymer's own composition overrules


def unit_header(header: str) -> UnitHeader | None:
    """As in ``smiles_1``, ``Monomer B``, ``comonomer_unit`` or ``diamine 2 SMILES``."""
    owner, words = _owner(_words(header))
    if not set(words) <= _NOTATION | _UNIT | _MONOMER | _FILLER | {"name"}:
        return None
    if not owner.role and not set(words) - _FILLER - {"name"} - ({"m"} if owner.index is None else set()):
        return None
    return UnitHeader(owner, tuple(words), bool(owner.role or _MONOMER.intersection(words)))


def fraction_header(header: str) -> FractionHeader | None:
    """As in ``fraction_1``, ``mol% A``, ``w2``, ``comonomer content (wt%)`` or ``diamine ratio``."""
    if symbol := _SYMBOL.fullmatch(header):
        return FractionHeader(Owner("", int(symbol[2])), "mol", "fraction", is_feed=symbol[1] == "f")
    owner, listed = _owner(_words(header))
    words = set(listed)
    bases = {_BASES[word] for word in words & _BASES.keys()}
    known = _AMOUNT | _BASES.keys() | _NOTATION | _UNIT | _MONOMER | _FILLER | {"f", "feed"}
    is_symbol = owner != Owner() and len(words) == 1 and bool(bases or "f" in words)
    # Two bases make a molar mass, as in "mol wt".
    if not words <= known or len(bases) > 1 or not (words & _AMOUNT or is_symbol):
        return None
    is_fraction = bool(words & _FRACTION or words <= {"f", "x", "w", "phi", "φ"})
    scale = (
        "percent" if words & _PERCENT else "parts" if words & _PARTS else "fraction" if is_fraction else ""
    )
    return FractionHeader(owner, bases.pop() if bases else "mol", scale, "feed" in words)  # type: ignore[arg-type]


def may_be_fraction(header: str) -> bool:
    """Whether it speaks of an amount, even of one that cannot be assigned to a unit."""
    return bool(_AMOUNT.intersection(_words(header)) or fraction_header(header))


def basis_in(cell: str) -> Basis | None:
    """What a cell such as ``wt%``, ``by weight`` or ``mole fraction`` says that fractions are by."""
    words = set(_words(cell)) - _PERCENT - _FRACTION - {"by", "ratio", "basis"}
    return _BASES.get(words.pop()) if len(words) == 1 and len(cell) > 1 else None


def is_basis_header(header: str) -> bool:
    """As in ``basis``, ``composition unit`` or ``fraction_type``. A bare ``unit`` may be a property's."""
    words = set(_words(header))
    return "basis" in words or bool(words & _AMOUNT and words & {"unit", "units", "type", "kind", "by"})


def is_sequence_header(header: str) -> bool:
    return bool(_SEQUENCE.fullmatch("".join(_words(header))))


def is_type_header(header: str) -> bool:
    """It may give the sequence, or any other class of a sample."""
    return bool(_TYPE.fullmatch("".join(_words(header))))


def says_blend(header: str) -> bool:
    words = _words(header)
    return bool({"blend", "blends", "blended"}.intersection(words)) or words == ["mixture"]


def _words(header: str) -> list[str]:
    text = re.sub(r"(?i)\bco[\W_]?monomer", "comonomer", _JOINED.sub(r"\1 \2", header[:200]))
    text = re.sub(r"(?i)w/w", "wt", re.sub(r"(?i)(smiles)([a-e])\b", r"\1 \2", text))
    text = re.sub(r"(?i)chain[\W_]?extender", "extender", text).replace("g/g", "wt")
    return [word.lower() for word in _WORD.findall(text)]


def _owner(words: list[str]) -> tuple[Owner, list[str]]:
    """The owner, and the words that are left."""
    indices = [word for word in words if word.isdecimal() or word in _INDEX]
    roles = [
        word for word in words if word.startswith("comonomer") or _ROLE.fullmatch(word.removesuffix("s"))
    ]
    if len(indices) > 1:
        indices = []
    index = None if not indices else _INDEX.get(indices[0]) or int(indices[0])
    if index is None and roles and "co" in words:  # a co-diamine is the second diamine
        index = 2
    owner = Owner(" ".join(role.removesuffix("s") for role in roles), index)
    return owner, [word for word in words if word not in indices and word not in roles]
