"""From a polymer's name to its repeat unit, and back. No name is ever guessed."""

import re
from functools import cache

from polylib.catalogue.monomers import Monomer, all_monomers, monomers_by_key
from polylib.catalogue.polymers import (
    COPOLYMER_WITHOUT_COMPOSITION,
    AmbiguousName,
    NamedPolymer,
    all_polymers,
    ambiguous_names,
    entries_by_key,
)
from polylib.catalogue.source_names import Source, repeat_unit_from, source_named
from polylib.catalogue.spelling import MAX_NAME_LENGTH, NearestNames, either, name_key
from polylib.errors import PolyscreenError

_WITH_GLOSS = re.compile(r"(.*\S)\s+\((.+)\)")  # as in "poly(ether ether ketone) (PEEK)"
_COPOLYMER = re.compile(r"\w[-‐‑–](?:co|ran|stat|block)[-‐‑–]\w")
_BETWEEN_POLYMERS = re.compile(r"[/+]|[-‐‑–](?:co|ran|r|stat|block|b|graft|g|alt|blend)[-‐‑–]")
_ADDS_ALONE = ("olefin", "halogenated olefin", "styrene", "acrylic", "other vinyl")  # families of monomer


def structure_named(text: str) -> str:
    """The repeat unit of the polymer with this name, abbreviation or trade name, as SMILES with two * ends.

    A polymer may also be named by monomers of the catalogue, as in ``poly(4-chlorostyrene)`` or ``PMDA-ODA``.
    An unknown name raises an error with the nearest ones, and an ambiguous one with what it could mean.
    """
    match _meaning(text):
        case NamedPolymer() as polymer:
            return polymer.smiles
        case Source() as source:
            return repeat_unit_from(source)
        case AmbiguousName() as ambiguous:
            raise PolyscreenError(ambiguous.reason)
        case Monomer() as monomer:
            raise PolyscreenError(_monomer_reason(monomer))
    if _COPOLYMER.search(text[:MAX_NAME_LENGTH]):
        raise PolyscreenError(COPOLYMER_WITHOUT_COMPOSITION)
    nearest = nearest_names(text)
    advice = f"did you mean {either(nearest)}? Otherwise give" if nearest else "give"
    raise PolyscreenError(f"not a known polymer name: {advice} the repeat unit as SMILES with two * ends")


def is_known_name(text: str) -> bool:
    """Whether the text names a polymer, even ambiguously. This runs no reaction and no search."""
    return isinstance(_meaning(text), NamedPolymer | Source | AmbiguousName)


def nearest_names(text: str) -> list[str]:
    """The names of polymers that are most like the text, if any is close."""
    return _nearest().to(text)


def name_of(polymer_id: str) -> str | None:
    """The best-known name of the polymer with this id, if it has a name of its own."""
    return names_by_id().get(polymer_id)


@cache
def names_by_id() -> dict[str, str]:
    from polylib.identity.polymers import identify  # it reads names, so it cannot be imported first

    ids = identify([polymer.smiles for polymer in all_polymers()]).ids.to_pylist()
    return {polymer_id: polymer.name for polymer_id, polymer in zip(ids, all_polymers(), strict=True)}


def _meaning(text: str) -> NamedPolymer | AmbiguousName | Source | Monomer | None:
    text = text.strip()
    if len(text) > MAX_NAME_LENGTH or "*" in text:
        return None
    key = name_key(text)
    listed = entries_by_key().get(key) or monomers_by_key().get(key)
    return listed or source_named(text, key) or _glossed(text) or _several_polymers(text)


def _several_polymers(text: str) -> AmbiguousName | None:
    """As in PS-b-PMMA or PC/PET, which give no composition."""
    parts = _BETWEEN_POLYMERS.split(text)
    are_polymers = len(parts) > 1 and all(name_key(part) in entries_by_key() for part in parts)
    return AmbiguousName(text, "copolymer", ()) if are_polymers else None


def _glossed(text: str) -> NamedPolymer | None:
    """The polymer that a name and the one in brackets after it agree on, as in "PEI (Ultem)"."""
    found = _WITH_GLOSS.fullmatch(text) if text.endswith(")") else None
    if not found:
        return None
    agreed = _could_mean(found[1]) & _could_mean(found[2])
    # Two ambiguous names settle nothing, since their candidates are only examples.
    certain = {entries_by_key().get(name_key(name)) for name in found.groups()}
    return next(iter(agreed & certain), None)


def _could_mean(name: str) -> set[NamedPolymer]:
    entry = entries_by_key().get(name_key(name))
    if isinstance(entry, AmbiguousName):
        return {polymer for candidate in entry.candidates for polymer in _could_mean(candidate)}
    return {entry} if entry else set()


def _monomer_reason(monomer: Monomer) -> str:
    made = [polymer.name for polymer in all_polymers() if monomer.name in polymer.monomers]
    made = sorted(made, key=len)[:3]
    if not made and monomer.family in _ADDS_ALONE:
        made = [f"poly({monomer.name})"]
    advice = f"did you mean {either(made)}?" if made else "name a polymer by its two monomers, as in PMDA-ODA"
    return f"{monomer.name} is a monomer, not a polymer: {advice}"


@cache
def _nearest() -> NearestNames:
    return NearestNames(
        [
            *(name for polymer in all_polymers() for name in polymer.names),
            *(entry.name for entry in ambiguous_names()),
            *(f"poly({monomer.name})" for monomer in all_monomers() if monomer.family in _ADDS_ALONE),
        ]
    )
