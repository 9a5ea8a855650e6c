"""Polymers with a name of their own, and names that stand for no single polymer. All are model-labelled."""

import re
from functools import cache
from typing import NamedTuple

from polylib.catalogue.spelling import either, name_key
from polylib.catalogue.tables import AMBIGUOUS, POLYMERS, listed, rows_of

_NYLON = re.compile(r"nylon (\S+)")
_BEFORE_ACID_LETTER = re.compile(r"(?<=\d)(?=[TI])")
_WHY_AMBIGUOUS = {
    "abbreviation": "an abbreviation with several meanings",
    "family": "the name of a family of polymers",
    "copolymer": "the name of a copolymer or blend whose composition varies",
    "network": "the name of a cross-linked resin, which has no repeat unit",
}
COPOLYMER_FORM = "its units and their mole fractions, as in *CC(*)C#N.*CC(*)c1ccccc1|0.3|0.7"
COPOLYMER_WITHOUT_COMPOSITION = (
    f"the name of a copolymer, which does not give its composition: give {COPOLYMER_FORM}"
)


class NamedPolymer(NamedTuple):
    name: str  # the one that it is best known by
    abbreviation: str
    smiles: str
    monomers: tuple[str, ...]  # their names in the catalogue; empty if no reaction rule makes it
    systematic_name: str
    other_names: tuple[str, ...]
    trade_names: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        names = (self.name, self.abbreviation, self.systematic_name, *self.other_names, *self.trade_names)
        return [name for name in names if name]


class AmbiguousName(NamedTuple):
    name: str
    kind: str
    candidates: tuple[str, ...]

    @property
    def reason(self) -> str:
        why = _WHY_AMBIGUOUS[self.kind]
        if self.kind == "network":
            return why
        advice = f"give {COPOLYMER_FORM}" if self.kind == "copolymer" else "give the repeat unit as SMILES"
        if self.candidates:
            return f"{why}: write {either(self.candidates)} if that is meant, or {advice}"
        return f"{why}: {advice}"


@cache
def all_polymers() -> tuple[NamedPolymer, ...]:
    return tuple(
        NamedPolymer(
            row["name"],
            row["abbreviation"],
            row["smiles"],
            listed(row["monomers"]),
            row["systematic_name"],
            listed(row["other_names"]),
            listed(row["trade_names"]),
        )
        for row in rows_of(POLYMERS)
    )


@cache
def ambiguous_names() -> tuple[AmbiguousName, ...]:
    return tuple(
        AmbiguousName(name, row["kind"], listed(row["candidates"]))
        for row in rows_of(AMBIGUOUS)
        for name in listed(row["names"])
    )


@cache
def entries_by_key() -> dict[str, NamedPolymer | AmbiguousName]:
    """What each name stands for. One that is declared ambiguous is so even if it is also a polymer's."""
    polymers = {name_key(name): polymer for polymer in all_polymers() for name in spellings_of(polymer)}
    return polymers | {name_key(entry.name): entry for entry in ambiguous_names()}


def spellings_of(polymer: NamedPolymer) -> list[str]:
    """Its names and, for a nylon, their other forms: nylon 6,6 is also nylon 66, PA66 and polyamide 6/6."""
    nylon = _NYLON.fullmatch(polymer.name)
    if not nylon:
        return polymer.names
    code = _BEFORE_ACID_LETTER.sub(",", nylon[1])
    codes = (code, code.replace(",", ""), code.replace(",", "/"))
    return polymer.names + [f"{word} {code}" for word in ("nylon", "PA", "polyamide") for code in codes]
