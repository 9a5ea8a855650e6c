"""A copolymer's text: its units, then their fractions, then its sequence, as in ``A.B|0.3|0.7|block``."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from polylib.errors import PolyscreenError
from polylib.identity.reasons import BLEND

RANDOM, BLOCK, ALTERNATING = SEQUENCES = ("random", "block", "alternating")
MAX_UNITS = 32
_ROUNDING, _MOST_ROUNDING = 0.005, 0.02  # of each fraction and of their sum, if they are whole percentages
_FRACTION = re.compile(r"(\d+\.?\d*(?:e-?\d{1,2})?|\.\d+)\s*(?:(mol|wt)?\.?\s*(%))?")
_EXAMPLE = "as in *CC*.*CC(*)C|0.3|0.7"


class Composition(NamedTuple):
    """As it was written, but that the fractions are numbers between 0 and 1."""

    units: tuple[str, ...]
    fractions: tuple[float, ...]
    by_weight: bool
    sequence: str


def is_composition(text: str) -> bool:
    return "|" in text or ("." in text and sum(part.count("*") == 2 for part in text.split(".")) > 1)


def read_composition(text: str) -> Composition:
    written, _, rest = text.partition("|")
    units = split_units(written)
    return Composition(units, *_amounts(rest, len(units)))


def units_in(psmiles: str) -> tuple[str, ...]:
    """A copolymer's units, or a homopolymer's one."""
    return read_composition(psmiles).units if is_composition(psmiles) else (psmiles,)


def composition_text(units: Iterable[str], fractions: Iterable[float], sequence: str = RANDOM) -> str:
    shares = "|".join(f"{fraction:g}" for fraction in fractions)
    return f"{'.'.join(units)}|{shares}{'' if sequence == RANDOM else f'|{sequence}'}"


@lru_cache(maxsize=2**12)
def split_units(written: str) -> tuple[str, ...]:
    """A piece without a * is a counter-ion of the unit before it, or of the first."""
    units, loose = list[str](), ""
    for piece in map(str.strip, written.split(".")):
        if "*" in piece:
            units.append(piece + loose)
            loose = ""
        elif units:
            units[-1] += f".{piece}"
        else:
            loose += f".{piece}"
    if len(units) > MAX_UNITS:
        raise PolyscreenError(f"too large: a copolymer of more than {MAX_UNITS} units")
    return tuple(units or [written])


@lru_cache(maxsize=2**12)
def _amounts(written: str, count: int) -> tuple[tuple[float, ...], bool, str]:
    fields = [field.strip().lower() for field in written.rstrip("| ").split("|")] if written.strip() else []
    sequence = _sequence(fields.pop()) if fields and fields[-1][:1].isalpha() else RANDOM
    if len(fields) < count:
        missing = "fractions are missing" if not fields else f"{count - len(fields)} of them lack a fraction"
        units = f"{count} units" if count > 1 else "one unit"
        joint = " whose" if not fields else ", and"
        raise PolyscreenError(f"{units}{joint} {missing}: give a mole fraction for each, {_EXAMPLE}")
    if len(fields) > count:
        raise PolyscreenError(f"more fractions ({len(fields)}) than units ({count})")
    parts = []
    for field in fields:
        if not (found := _FRACTION.fullmatch(field)):
            raise PolyscreenError(f"{field[:30]!r} is not a fraction, such as 0.7, 70% or 70 wt%")
        parts.append(found.groups())
    by_weight = {basis == "wt" for _, basis, _ in parts}
    if len(by_weight) > 1:
        raise PolyscreenError("some fractions are by weight and others are not: write wt% after all or none")
    return _whole([float(n) / (100 if percent else 1) for n, _, percent in parts]), by_weight.pop(), sequence


def _sequence(word: str) -> str:
    if word in SEQUENCES:
        return word
    if word == "blend":
        raise PolyscreenError(BLEND)
    raise PolyscreenError(
        f"{word[:30]!r} is not a sequence that is modelled: they are {', '.join(SEQUENCES)}"
    )


def _whole(fractions: Sequence[float]) -> tuple[float, ...]:
    total, slack = sum(fractions), min(_ROUNDING * len(fractions), _MOST_ROUNDING) + 1e-9
    for whole in (1, 100):
        if abs(total / whole - 1) <= slack:
            return tuple(fraction / whole for fraction in fractions)
    raise PolyscreenError(f"the fractions add up to {total:.4g}, and not to 1 or 100%")
