"""Composition series: the random copolymers that a reaction gives with further monomers of the same kinds."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, pairwise, product
from math import comb, prod
from typing import TypeVar

from polylib.errors import PolyscreenError
from polylib.identity.compositions import composition_text
from polylib.libraries.fragments import Fragment
from polylib.libraries.monomers import Family, Library
from polylib.libraries.reactions import ALTERNATING
from polylib.libraries.residues import reactant
from polylib.libraries.rules import Role

MAX_COMONOMERS = 4
MAX_ROWS = 20_000_000

# A copolymer's text says how its units join only where their two ends differ. These have an aromatic carbon
# at both ends, and would be read as also joining azole to azole, or dibromide to dibromide.
_ALIKE_ENDS = {
    ("polybenzimidazole", 1),
    ("polybenzimidazole", 2),
    ("polybenzoxazole", 1),
    ("polybenzoxazole", 2),
    ("aryl-coupling", 2),
}

# Vinyl monomers give a random copolymer only if one mechanism adds them at comparable rates.
_VINYL_MECHANISMS = {
    "conjugated radical": "C=C[$(C=O),$(C#N),c,$(C=C)]",
    "unconjugated radical": "[$([CH2]=[CH2]),$(C=C[$(OC=O),F,Cl,Br,#7]),$([CH2]=[CH][$(C=O),$(C#N)])]",
    "coordination": "[$([CH2]=[CH2]),$([CH2]=[CH][CX4]),$(C1=CC2~*~*C1C2)]",
    "cationic": "[$([CH2]=[CH]O[CX4]),$([CH2]=C([CX4])[CX4]),$([CH2]=C([CH3])C=C)]",
}

T = TypeVar("T")
Sizes = tuple[int, ...]  # how many monomers a series has in each role
Row = tuple[str | float | None, ...]


def gives_copolymers(family: Family) -> bool:
    return family.reaction != ALTERNATING and (family.reaction, len(family.roles)) not in _ALIKE_ENDS


def compatible_players(family: Family, side: int) -> list[list[int]]:
    """The sets of one role's players that copolymerize with each other. The sets can overlap.

    An acid and its chloride are one comonomer, so only the first is in a set.
    """
    firsts: dict[Fragment, tuple[int, str]] = {}
    for index, (monomer, residue) in enumerate(family.players[side]):
        firsts.setdefault(min(residue.forwards, residue.backwards), (index, monomer))
    sets: dict[str, list[int]] = {}
    for index, monomer in firsts.values():
        for mechanism in _mechanisms(family.reaction, family.roles[side], monomer):
            sets.setdefault(mechanism, []).append(index)
    return list(sets.values())


def check_series(comonomers: int, step: int) -> None:
    if not 1 <= comonomers <= MAX_COMONOMERS:
        raise PolyscreenError(f"--comonomers is a whole number from 0 to {MAX_COMONOMERS}.")
    if not 1 <= step <= 50 or 100 % step:
        raise PolyscreenError("--step is a percentage that divides 100, such as 5, 10, 20, 25 or 50.")


class Series:
    """A library's polymers, and its copolymers with up to ``comonomers`` further monomers.

    Mole fractions go in steps of ``step`` percent. A row has the polymer, its reaction, its monomers, and
    each one's mole fraction among the monomers of its role.
    """

    def __init__(self, library: Library, comonomers: int, step: int) -> None:
        check_series(comonomers, step)
        self._library, self._steps = library, 100 // step
        self.monomer_columns, self.fraction_columns = series_columns(comonomers)
        self._series = count_series(library.families, comonomers, self._steps)
        self.copolymers = count_copolymers(self._series, self._steps)
        if self.copolymers > MAX_ROWS:
            raise PolyscreenError(
                f"These monomers make {self.copolymers:,} copolymers, and the limit is {MAX_ROWS:,}. "
                "Give fewer monomers, fewer --comonomers, a larger --step or one --reaction."
            )

    def __iter__(self) -> Iterator[Row]:
        width = len(self.monomer_columns)
        for smiles, reaction, first, second in self._library:
            yield homopolymer_row(smiles, reaction, [first, second] if second else [first], width)
        for place, sizes in self._series:
            family = self._library.families[place]
            for players in player_choices(family, sizes):
                yield from series_rows(family, players, self._steps, width)


def series_columns(comonomers: int) -> tuple[list[str], list[str]]:
    """The names of a row's monomer columns, and those of their mole fractions."""
    monomers = [f"monomer_{number}" for number in range(1, comonomers + 3)]
    return monomers, [f"{monomer}_mole_fraction" for monomer in monomers if comonomers]


def count_series(families: Sequence[Family], comonomers: int, steps: int) -> dict[tuple[int, Sizes], int]:
    """The number of series, by the family's place and by the number of monomers in each role."""
    counts = {}
    for place, family in enumerate(families):
        if comonomers and gives_copolymers(family):
            sets = [compatible_players(family, side) for side in range(len(family.roles))]
            for sizes in product(range(1, min(comonomers + 1, steps) + 1), repeat=len(sets)):
                if 0 < sum(sizes) - len(sizes) <= comonomers:
                    counts[place, sizes] = prod(map(_count_within, sets, sizes))
    return counts


def count_copolymers(series: Mapping[tuple[int, Sizes], int], steps: int) -> int:
    """The number of compositions in all the series that `count_series` found."""
    return sum(count * count_compositions(steps, sizes) for (_, sizes), count in series.items())


def count_compositions(steps: int, sizes: Sizes) -> int:
    return prod(comb(steps - 1, size - 1) for size in sizes)


@cache
def compositions(steps: int, sizes: Sizes) -> list[tuple[tuple[float, ...], ...]]:
    """For each composition of a series, the mole fractions within each role."""
    return list(product(*(_mole_fractions(steps, size) for size in sizes)))


def homopolymer_row(smiles: str, reaction: str, monomers: Sequence[str], width: int) -> Row:
    """A row with `width` columns for monomers, and as many for their mole fractions."""
    blanks = [None] * (width - len(monomers))
    return smiles, reaction, *monomers, *blanks, *[1.0] * len(monomers), *blanks


def series_rows(family: Family, players: Sequence[Sequence[int]], steps: int, width: int) -> Iterator[Row]:
    """A row for each random copolymer of these players of each role, written as ``A.B|0.3|0.7``.

    Each unit is cut at the reaction's own link, so the junctions are that link too.
    """
    units = [family.polymers(*indices)[0].smiles for indices in product(*players)]
    sides = zip(family.players, players, strict=True)
    monomers = _interleaved([[side[index].monomer for index in chosen] for side, chosen in sides])
    blanks = [None] * (width - len(monomers))
    for fractions in compositions(steps, tuple(map(len, players))):
        text = composition_text(units, map(prod, product(*fractions)))
        yield text, family.reaction, *monomers, *blanks, *_interleaved(fractions), *blanks


def _mechanisms(reaction: str, role: Role, monomer: str) -> list[str]:
    if reaction == "vinyl":
        return [name for name, smarts in _VINYL_MECHANISMS.items() if reactant(monomer).sites(smarts)]
    if reaction == "ring-opening":  # lactones go with lactones, and epoxides with epoxides
        return [reactant(monomer).steps(role)[0].group]
    return [reaction]


def player_choices(family: Family, sizes: Sizes) -> Iterator[tuple[tuple[int, ...], ...]]:
    """Each choice of so many players for each role, without holding the choices in memory."""
    sets = [compatible_players(family, side) for side in range(len(sizes))]
    for first in _within(sets[0], sizes[0]):
        if len(sizes) == 1:
            yield (first,)
        else:
            yield from ((first, second) for second in _within(sets[1], sizes[1]))


def _within(sets: list[list[int]], size: int) -> Iterator[tuple[int, ...]]:
    """Each choice of so many players from one of the sets, once."""
    for place, players in enumerate(sets):
        earlier = [set(other) for other in sets[:place]]
        for chosen in combinations(players, size):
            if not any(other.issuperset(chosen) for other in earlier):
                yield chosen


def _count_within(sets: list[list[int]], size: int) -> int:
    """How many choices of so many players lie within one of the sets, by inclusion and exclusion."""
    return sum(
        (1 if count % 2 else -1) * comb(len(set(first).intersection(*others)), size)
        for count in range(1, len(sets) + 1)
        for first, *others in combinations(sets, count)
    )


def _mole_fractions(steps: int, size: int) -> list[tuple[float, ...]]:
    """The ways to share the steps among so many monomers, each of which gets at least one."""
    bounds = combinations(range(1, steps), size - 1)
    return [tuple((high - low) / steps for low, high in pairwise((0, *inner, steps))) for inner in bounds]


def _interleaved(sides: Sequence[Sequence[T]]) -> list[T]:
    """The first of each role, as in a homopolymer's row, and then the comonomers."""
    return [side[0] for side in sides] + [value for side in sides for value in side[1:]]
