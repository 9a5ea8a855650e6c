"""Source-based names, which name a polymer by its monomers: poly(4-chlorostyrene) and PMDA-ODA."""

import re
from functools import lru_cache
from typing import NamedTuple

from polylib.catalogue.monomers import Monomer, find_monomer, monomers_by_key
from polylib.catalogue.polymers import COPOLYMER_ADVICE
from polylib.errors import PolyscreenError
from polylib.libraries.blocks import DASHES

_JOINT = re.compile(rf"[{DASHES}](?:co|alt)[{DASHES}]|[{DASHES}/+]", re.IGNORECASE)
_POLY = re.compile(r"poly\s*[(\[{](.*)[)\]}]", re.IGNORECASE)
# A class of polymer after the monomers, as in "PMDA-ODA polyimide", is the name of its reaction.
_CLASS = re.compile(r"(.*\S)\s+(poly[a-z-]+)", re.IGNORECASE)
_MAX_JOINTS = 12  # two of the catalogue's names have fewer dashes than this


class Source(NamedTuple):
    monomers: tuple[Monomer, ...]
    reaction: str | None = None


def source_named(text: str, key: str) -> Source | None:
    """The one or two monomers of the catalogue that the text names a polymer by. ``key`` is its name_key."""
    if key.startswith("poly") and (monomer := monomers_by_key().get(key.removeprefix("poly"))):
        return Source((monomer,))
    if "poly" not in key:
        return _pair(text)
    if found := _POLY.fullmatch(text):
        return _pair(found[1])
    if (found := _CLASS.fullmatch(text)) and (pair := _pair(found[1])):
        return Source(pair.monomers, found[2].lower())
    return None


def _pair(text: str) -> Source | None:
    joints = list(_JOINT.finditer(text))
    for joint in joints if len(joints) <= _MAX_JOINTS else ():
        if (first := find_monomer(text[: joint.start()])) and (second := find_monomer(text[joint.end() :])):
            return Source((first, second)) if first != second else None
    return None


def repeat_unit_from(source: Source) -> str:
    """The one polymer that the reaction rules make of these monomers. None, or several, is an error."""
    made = _polymers_made(source.monomers)
    names = " and ".join(monomer.name for monomer in source.monomers)
    if not made and len(source.monomers) == 1:
        raise PolyscreenError(
            f"no known reaction makes a polymer of {names} alone: give the repeat unit as SMILES"
        )
    if not made:
        raise PolyscreenError(f"no known reaction joins {names} in turn: for a copolymer, {COPOLYMER_ADVICE}")
    meant = [smiles for smiles, reaction in made if source.reaction in (None, reaction)]
    if len(meant) == 1:
        return meant[0]
    choices = " or ".join(f"{smiles} ({reaction})" for smiles, reaction in made)
    fault = "more than one polymer" if meant else f"no {source.reaction}"
    raise PolyscreenError(f"the reactions make {fault} of {names}: write {choices}")


@lru_cache(maxsize=2**14)
def _polymers_made(monomers: tuple[Monomer, ...]) -> list[tuple[str, str]]:
    """Each polymer's repeat unit and reaction."""
    from polylib.libraries.monomers import polymers_of  # RDKit loads only when it is needed
    from polylib.libraries.reactions import REACTIONS

    return [
        (polymer.smiles, polymer.reaction)
        for polymer in polymers_of(monomer.smiles for monomer in monomers)
        # A link comes from a reagent that the name does not mention: poly(bisphenol A) is no polycarbonate.
        if polymer.monomer_2 or not REACTIONS[polymer.reaction].link
    ]
