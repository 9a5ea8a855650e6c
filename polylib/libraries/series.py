"""Composition series: the random copolymers that a reaction gives with further monomers of the same kinds."""

from collections.abc import Iterator, Sequence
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
Feed = Sequence[tuple[int, float]]  # players of one role, each with its mole fraction among them
Row = tuple[str | float | None, ...]


def copolymer(family: Family, *feeds: Feed) -> str:
    """The random copolymer of a feed for each of the family's roles, as ``A.B|0.3|0.7``.

    Each unit is cut at the reaction's own link, so the junctions are that link too.
    """
    players = [[index for index, _ in feed] for feed in feeds]
    return _text(_units(family, players), [[fraction for _, fraction in feed] for feed in feeds])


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
        self.monomer_columns = [f"monomer_{number}" for number in range(1, comonomers + 3)]
        self.fraction_columns = [f"{monomer}_mole_fraction" for monomer in self.monomer_columns]
        counts = {
            (place, sizes): self._count(family, sizes)
            for place, family in enumerate(library.families)
            for sizes in product(range(1, comonomers + 2), repeat=len(family.roles))
            if gives_copolymers(family) and 0 < sum(sizes) - len(sizes) <= comonomers
        }
        self._mixes = [(library.families[place], sizes) for (place, sizes), count in counts.items() if count]
        self.copolymers = sum(counts.values())
        if self.copolymers > MAX_ROWS:
            raise PolyscreenError(
                f"These monomers make {self.copolymers:,} copolymers, and the limit is {MAX_ROWS:,}. "
                "Give fewer monomers, fewer --comonomers, a larger --step or one --reaction."
            )

    def __iter__(self) -> Iterator[Row]:
        for smiles, reaction, first, second in self._library:
            named = [first, second] if second else [first]
            yield smiles, reaction, *self._padded(named), *self._padded([1.0] * len(named))
        for family, sizes in self._mixes:
            compositions = list(product(*(mole_fractions(self._steps, size) for size in sizes)))
            columns = [self._padded(interleaved(fractions)) for fractions in compositions]
            for players in player_choices(family, sizes):
                units = _units(family, players)
                sides = zip(family.players, players, strict=True)
                monomers = self._padded(
                    interleaved([[side[i].monomer for i in chosen] for side, chosen in sides])
                )
                for fractions, shown in zip(compositions, columns, strict=True):
                    yield _text(units, fractions), family.reaction, *monomers, *shown

    def _count(self, family: Family, sizes: tuple[int, ...]) -> int:
        return prod(
            count_within(compatible_players(family, side), size) * comb(self._steps - 1, size - 1)
            for side, size in enumerate(sizes)
        )

    def _padded(self, values: Sequence[str | float]) -> Row:
        return *values, *[None] * (len(self.monomer_columns) - len(values))


def _units(family: Family, players: Sequence[Sequence[int]]) -> list[str]:
    return [family.polymers(*indices)[0].smiles for indices in product(*players)]


def _text(units: list[str], fractions: Sequence[Sequence[float]]) -> str:
    return composition_text(units, map(prod, product(*fractions))) if units[1:] else units[0]


def _mechanisms(reaction: str, role: Role, monomer: str) -> list[str]:
    if reaction == "vinyl":
        return [name for name, smarts in _VINYL_MECHANISMS.items() if reactant(monomer).sites(smarts)]
    if reaction == "ring-opening":  # lactones go with lactones, and epoxides with epoxides
        return [reactant(monomer).steps(role)[0].group]
    return [reaction]


def player_choices(family: Family, sizes: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], ...]]:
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


def count_within(sets: list[list[int]], size: int) -> int:
    """How many choices of so many players lie within one of the sets, by inclusion and exclusion."""
    return sum(
        (1 if count % 2 else -1) * comb(len(set(first).intersection(*others)), size)
        for count in range(1, len(sets) + 1)
        for first, *others in combinations(sets, count)
    )


def mole_fractions(steps: int, size: int) -> list[tuple[float, ...]]:
    """The ways to share the steps among so many monomers, each of which gets at least one."""
    bounds = combinations(range(1, steps), size - 1)
    return [tuple((high - low) / steps for low, high in pairwise((0, *inner, steps))) for inner in bounds]


def interleaved(sides: Sequence[Sequence[T]]) -> list[T]:
    """The first of each role, as in a homopolymer's row, and then the comonomers."""
    return [side[0] for side in sides] + [value for side in sides for value in side[1:]]
