"""Source-based names, which name a polymer by its monomers: poly(4-chlorostyrene) and PMDA-ODA."""

import re
from functools import lru_cache
from typing import NamedTuple

from polylib.catalogue.monomers import Monomer, find_monomer, monomers_by_key
from polylib.catalogue.polymers import COPOLYMER_FORM, COPOLYMER_WITHOUT_COMPOSITION
from polylib.errors import PolyscreenError
from polylib.libraries.blocks import DASHES

_JOINT = re.compile(rf"[{DASHES}](?:co|alt)[{DASHES}]|[{DASHES}/+]", re.IGNORECASE)
_POLY = re.compile(r"poly\s*[(\[{](.*)[)\]}]", re.IGNORECASE)
# A class of polymer after the monomers, as in "PMDA-ODA polyimide", is the name of its reaction.
_CLASS = re.compile(r"(.*\S)\s+(poly[a-z-]+)", re.IGNORECASE)
_MAX_JOINTS = 24  # more dashes than any two of the catalogue's names have together
# The rules take these reagents for granted, and make their polymers of the other monomer alone.
_REACTION_OF_REAGENT = {
    "phosgene": "polycarbonate",
    "diphenyl carbonate": "polycarbonate",
    "sulfuryl fluoride": "polysulfate",
}


class Source(NamedTuple):
    monomers: tuple[Monomer, ...]
    reaction: str | None = None
    connective: str = ""  # co or alt, where one stands between the monomers


def source_named(text: str, key: str) -> Source | None:
    """The one or two monomers of the catalogue that the text names a polymer by. ``key`` is its name_key."""
    if key.startswith("poly") and (monomer := monomers_by_key().get(key.removeprefix("poly"))):
        return Source((monomer,))
    if "poly" not in key:
        return _pair(text)
    if found := _POLY.fullmatch(text):
        return _pair(found[1])
    if found := _CLASS.fullmatch(text):
        reaction = found[2].lower()
        if reaction in _REACTION_OF_REAGENT.values() and (monomer := find_monomer(found[1])):
            return Source((monomer,), reaction)
        if pair := _pair(found[1]):
            return pair._replace(reaction=reaction)
    return None


def _pair(text: str) -> Source | None:
    joints = list(_JOINT.finditer(text))
    for joint in joints if len(joints) <= _MAX_JOINTS else ():
        first = find_monomer(text[: joint.start()])
        second = first and find_monomer(text[joint.end() :])
        if first and second and first != second:
            for monomer, reagent in ((first, second), (second, first)):
                if reagent.name in _REACTION_OF_REAGENT:
                    return Source((monomer,), _REACTION_OF_REAGENT[reagent.name])
            return Source((first, second), connective=joint[0][1:-1].lower())
    return None


def repeat_unit_from(source: Source) -> str:
    """The one polymer that the reaction rules make of these monomers. None, or several, is an error."""
    made = _polymers_made(source)
    meant = [smiles for smiles, reaction in made if source.reaction in (None, reaction)]
    if len(meant) == 1:
        return meant[0]
    names = " and ".join(monomer.name for monomer in source.monomers)
    if made:
        choices = " or ".join(f"{smiles} ({reaction})" for smiles, reaction in made)
        fault = "more than one polymer" if meant else f"no {source.reaction}"
        raise PolyscreenError(f"the reactions make {fault} of {names}: write {choices}")
    if source.connective == "co":
        raise PolyscreenError(COPOLYMER_WITHOUT_COMPOSITION)
    if len(source.monomers) == 2:
        raise PolyscreenError(
            f"no known reaction joins {names}: give the repeat unit as SMILES or, for a copolymer, "
            f"{COPOLYMER_FORM}"
        )
    raise PolyscreenError(
        f"no known reaction makes a {source.reaction or 'polymer'} of {names} alone: "
        "give the repeat unit as SMILES"
    )


@lru_cache(maxsize=2**14)
def _polymers_made(source: Source) -> list[tuple[str, str]]:
    """Each polymer's repeat unit and reaction."""
    from polylib.libraries.monomers import Library  # RDKit loads only when it is needed
    from polylib.libraries.reactions import ALL_REACTIONS, REACTIONS

    reactions = ALL_REACTIONS if source.connective == "alt" else REACTIONS
    library = Library(sorted(monomer.smiles for monomer in source.monomers), reactions, tautomers=False)
    if len(source.monomers) == 2:
        return [(polymer.smiles, polymer.reaction) for polymer in library if polymer.monomer_2]
    return [
        (polymer.smiles, polymer.reaction)
        for polymer in library
        # A link comes from a reagent, which the name must imply: poly(bisphenol A) is no polycarbonate.
        if polymer.reaction == source.reaction or not REACTIONS[polymer.reaction].link
    ]
