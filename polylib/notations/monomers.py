"""A row of monomers as its polymer, by the reaction rules that make libraries."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

from rdkit import Chem, rdBase
from rdkit.Chem.Descriptors import MolWt

from polylib.catalogue.monomers import is_abbreviation, monomer_named
from polylib.errors import PolyscreenError
from polylib.identity.compositions import MAX_UNITS
from polylib.identity.reasons import MAX_CHARACTERS, TOO_LONG
from polylib.libraries.monomers import polymers_of
from polylib.libraries.reactions import ALL_REACTIONS, ALTERNATING

_ROUNDING = 0.02  # of a sum of fractions


@dataclass(frozen=True)
class Feed:
    """The monomers of one row, as SMILES or names, and what the row says of their amounts."""

    monomers: Sequence[str]
    fractions: Sequence[float | None]
    ratio: Sequence[float] = ()  # of the monomers that take each other's place, whichever those are
    by_weight: bool = False


def units_made(feed: Feed, reactions: tuple[str, ...] = ()) -> list[tuple[str, float]]:
    """The polymer's repeat units with their mole fractions. Without `reactions`, exactly one must fit."""
    if len(feed.monomers) > MAX_UNITS:
        raise PolyscreenError(f"too large: more than {MAX_UNITS} monomers")
    structures = [monomer_smiles(text) for text in feed.monomers]
    # A monomer is listed with a fraction of 0 at the end of a series.
    used = tuple(dict.fromkeys(s for s, own in zip(structures, feed.fractions, strict=True) if own != 0))
    fits = _fitting_reactions(used, reactions)
    if ALTERNATING in fits and len(fits) > 1:  # the user named both, so the row decides
        has_amounts = bool(feed.ratio) or any(fraction is not None for fraction in feed.fractions)
        fits = {name: sides for name, sides in fits.items() if (name == ALTERNATING) != has_amounts}
    if not fits:
        which = f"the reaction {' or '.join(reactions)} does not join" if reactions else "no reaction joins"
        raise PolyscreenError(
            f"{which} these monomers in a linear chain{_advice_to_alternate(used)}"
            if len(used) > 1
            else "this monomer makes no polymer alone: add its partner, or name a --reaction"
        )
    if len(fits) > 1:
        raise PolyscreenError(
            f"more than one reaction fits these monomers ({', '.join(fits)}): choose one, as with "
            f"--reaction {next(iter(fits))!r}"
        )
    ((reaction, sides),) = fits.items()
    shares = [_shares(side, sides, structures, feed) for side in sides]
    if len(sides) == 1:
        return [(_unit((one,), reaction, reactions), share) for one, share in shares[0].items()]
    return [
        (_unit((one, other), reaction, reactions), share * other_share)
        for one, share in shares[0].items()
        for other, other_share in shares[1].items()
    ]


@lru_cache(maxsize=2**12)
def monomer_smiles(text: str) -> str:
    """Canonical SMILES, so that a monomer is the same under its name and under every spelling."""
    if len(text) > MAX_CHARACTERS:
        raise PolyscreenError(TOO_LONG)
    if "*" in text:
        raise PolyscreenError(f"{text[:40]!r} is a repeat unit, in a table of monomers")
    with rdBase.BlockLogs():
        is_one_word = text.isascii() and len(text.split()) == 1
        molecule = Chem.MolFromSmiles(text) if is_one_word and not is_abbreviation(text) else None
    try:
        return Chem.MolToSmiles(molecule or Chem.MolFromSmiles(monomer_named(text).smiles))
    except PolyscreenError as error:
        raise PolyscreenError(f"{text[:40]!r} is not valid SMILES, and {error}") from error


def _advice_to_alternate(monomers: Sequence[str]) -> str:
    can_alternate = len(monomers) == 2 and _units(tuple(sorted(monomers)), (ALTERNATING,))
    return f"; if they alternate, give --reaction {ALTERNATING!r}" if can_alternate else ""


def _unit(monomers: tuple[str, ...], reaction: str, reactions: tuple[str, ...]) -> str:
    first, *others = _units(tuple(sorted(monomers)), reactions)[reaction]
    if others:
        raise PolyscreenError(
            f"these monomers join in more than one way: give the repeat unit, {' or '.join([first, *others])}"
        )
    return first


@lru_cache(maxsize=2**14)
def _units(monomers: tuple[str, ...], reactions: tuple[str, ...]) -> dict[str, list[str]]:
    """The units that each reaction makes of one or two monomers."""
    units: dict[str, list[str]] = {}
    for polymer in polymers_of(monomers, reactions):
        # A diol alone is no polycarbonate, unless the user says that the linking reagent is meant.
        if reactions or len(monomers) > 1 or not ALL_REACTIONS[polymer.reaction].link:
            units.setdefault(polymer.reaction, []).append(polymer.smiles)
    return units


@lru_cache(maxsize=2**12)
def _fitting_reactions(monomers: tuple[str, ...], reactions: tuple[str, ...]) -> dict[str, list[list[str]]]:
    """For each reaction that uses them all, the groups of monomers that take each other's place.

    There is one group if each monomer polymerizes alone, and two if they do as diacids and diamines do.
    """
    alone = [_units((monomer,), reactions) for monomer in monomers]
    pairs = {frozenset(pair): _units(pair, reactions) for pair in combinations(sorted(monomers), 2)}
    fits = {}
    for reaction in ALL_REACTIONS if monomers else ():
        joined = {pair for pair, units in pairs.items() if reaction in units}
        partners = [other for other in monomers if frozenset((monomers[0], other)) in joined]
        rest = [monomer for monomer in monomers if monomer not in partners]
        if all(reaction in units for units in alone):
            fits[reaction] = [list(monomers)]
        elif partners and joined == {frozenset((one, other)) for one in rest for other in partners}:
            fits[reaction] = [rest, partners]
    return fits


def _shares(side: list[str], sides: list[list[str]], structures: list[str], feed: Feed) -> dict[str, float]:
    """Each monomer's mole fraction among those that take its place."""
    if len(side) == 1:
        return {side[0]: 1.0}
    places = [place for place, structure in enumerate(structures) if structure in side]
    amounts = [feed.fractions[place] for place in places]
    if feed.ratio:
        if len(feed.ratio) != len(places) or sum(len(own) > 1 for own in sides) > 1:
            raise PolyscreenError("it is unclear which of the monomers the ratio is of")
        amounts = list(feed.ratio)
    known = [amount for amount in amounts if amount is not None]
    others = [own for place, own in enumerate(feed.fractions) if place not in places and own is not None]
    is_whole_feed = len(others) + len(places) == len(structures) and 0 < sum(others) < 1 - _ROUNDING
    whole = 1 - sum(others) if is_whole_feed else 1
    if len(known) < len(amounts) - 1:
        advice = "give a ratio such as 70:30, or a column such as fraction_1"
        advice += _advice_to_alternate(side) if len(sides) == 1 else ""
        raise PolyscreenError(f"a copolymer whose monomers' fractions are missing: {advice}")
    rest = whole - sum(known)
    if rest < -_ROUNDING or (len(known) == len(amounts) and rest > _ROUNDING):
        raise PolyscreenError(f"the monomers' fractions add up to {sum(known):.4g}, and not to {whole:.4g}")
    moles = dict.fromkeys(side, 0.0)
    for place, amount in zip(places, amounts, strict=True):
        mass = MolWt(Chem.MolFromSmiles(structures[place])) if feed.by_weight else 1
        moles[structures[place]] += (max(rest, 0) if amount is None else amount) / mass
    return {structure: amount / (sum(moles.values()) or 1) for structure, amount in moles.items()}
