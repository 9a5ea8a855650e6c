"""The identity of a copolymer: its units' homopolymers, their junctions, their fractions and its sequence."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from polylib.errors import PolyscreenError
from polylib.identity.compositions import ALTERNATING, composition_text, read_composition
from polylib.identity.homopolymers import Chain, hashed
from polylib.identity.junctions import Unit, dyads, read_unit

DECIMALS = 3  # two compositions are the same if their mole fractions agree to so many
_HALF_STEP = 0.5 * 10**-DECIMALS


class Copolymer(NamedTuple):
    """Distinct units in their canonical order, with mole fractions that are rounded and above 0."""

    units: tuple[Unit, ...]
    fractions: tuple[float, ...]
    sequence: str

    @classmethod
    def read(cls, text: str) -> Copolymer:
        written = read_composition(text)
        units, places = _distinct_units(written.units)
        moles = [0.0] * len(units)
        for place, fraction in zip(places, written.fractions, strict=True):
            moles[place] += fraction / units[place].mass if written.by_weight else fraction
        fractions = _rounded(moles, exact=written.by_weight)
        if not all(fractions):
            units = tuple(unit for unit, fraction in zip(units, fractions, strict=True) if fraction)
            fractions = _rounded([fraction for fraction in fractions if fraction], exact=False)
        return cls(units, fractions, written.sequence)

    @property
    def spellings(self) -> tuple[str, ...]:
        return tuple(unit.smiles for unit in self.units)

    @property
    def text(self) -> str:
        return composition_text(self.spellings, self.fractions, self.sequence)

    @property
    def periodic_chain(self) -> Chain | None:
        """The strictly periodic chain that it is, if any."""
        first, *others = self.units
        if all(other.homopolymer[0] == first.homopolymer[0] for other in others):
            return first.homopolymer
        if self.sequence == ALTERNATING and self.fractions == (0.5, 0.5):
            return dyads(*self.spellings)[0]
        return None

    @property
    def polymer_id(self) -> str:
        return hashed(f"{series_id(self.spellings)} {self.fractions} {self.sequence}".encode())


@lru_cache(maxsize=2**12)
def series_id(spellings: tuple[str, ...]) -> str:
    """What all compositions of these units share. No spelling of RDKit's enters it."""
    units = [f"{unit.homopolymer[0]}:{unit.atoms}" for unit in map(read_unit, spellings)]
    junctions = [chain[0] for pair in combinations(spellings, 2) for chain in dyads(*pair)]
    return hashed(" ".join(units + junctions).encode())


@lru_cache(maxsize=2**12)
def _distinct_units(texts: tuple[str, ...]) -> tuple[tuple[Unit, ...], tuple[int, ...]]:
    """In canonical order, and the place of each text among them."""
    units = []
    for number, text in enumerate(texts, 1):
        try:
            units.append(read_unit(text))
        except PolyscreenError as error:
            raise PolyscreenError(f"unit {number}: {error}" if texts[1:] else str(error)) from error
    by_smiles = {unit.smiles: unit for unit in sorted(units, key=_order)}
    return tuple(by_smiles.values()), tuple(list(by_smiles).index(unit.smiles) for unit in units)


def _order(unit: Unit) -> tuple[str, int, str]:
    return unit.homopolymer[0], unit.atoms, unit.smiles


def _rounded(amounts: Sequence[float], exact: bool) -> tuple[float, ...]:
    """A sum that is off only by this rounding is left alone, so that rounding again changes nothing."""
    total = sum(amounts)
    if not exact and abs(total - 1) <= _HALF_STEP * len(amounts) + 1e-9:
        total = 1
    # The nudge makes 0.1235 and 12.35% round alike, whichever side of the tie their binary forms lie.
    return tuple(round(amount / total + 1e-9, DECIMALS) for amount in amounts)
