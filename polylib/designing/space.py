"""The polymers and copolymers of a library, addressed by their monomers and never written out.

A *player* is a monomer in one role of one family. A *choice* is one or more players for each role, and stands
for a homopolymer or for a whole composition series. Many choices are an array of (choices, 2 roles, slots).
Each role's players are in ascending order, followed by `ABSENT`. A family with one role has a blank player in
the second.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, product
from math import comb, prod

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polylib.errors import PolyscreenError
from polylib.libraries.monomers import Family, Library
from polylib.libraries.reactions import ALL_REACTIONS
from polylib.libraries.series import (
    Row,
    Series,
    compatible_players,
    copolymer,
    count_within,
    gives_copolymers,
    interleaved,
    mole_fractions,
    player_choices,
)

ABSENT = -1
MAX_PAIRS = 20_000_000  # of monomers, since the surrogate holds a few numbers for each
Choices = NDArray[np.int64]
Sizes = tuple[int, ...]  # how many players each role has
_BATCH_ROWS = 1 << 15


class Space:
    """What `enumerate` would write for a library, with up to `comonomers` further monomers.

    Args:
        library: The monomers, by family.
        comonomers: The most monomers that a copolymer has beyond those of a homopolymer.
        step: Of the mole fractions, in percent.
        both_chains: Whether two unsymmetric monomers give both of their regular chains.
    """

    def __init__(self, library: Library, comonomers: int, step: int, both_chains: bool = True) -> None:
        self.families, self.comonomers, self._both_chains = library.families, comonomers, both_chains
        self.monomer_columns, self.fraction_columns = ["monomer_1", "monomer_2"], []
        if comonomers:
            series = Series(Library(()), comonomers, step)  # it checks both numbers
            self.monomer_columns, self.fraction_columns = series.monomer_columns, series.fraction_columns
        self.steps = 100 // step if comonomers else 1
        self._number_players()
        # The number of series of each family and size.
        self.series = {
            (place, sizes): prod(map(count_within, self._compatible[place], sizes))
            for place, family in enumerate(self.families)
            for sizes in product(range(1, min(comonomers + 1, self.steps) + 1), repeat=len(family.roles))
            if gives_copolymers(family) and 0 < sum(sizes) - len(sizes) <= comonomers
        }

    def _number_players(self) -> None:
        """Give every player a number, and an entry in each of the arrays that describe players."""
        self._compatible: list[list[list[list[int]]]] = [
            [compatible_players(family, side) for side in range(len(family.roles))]
            if self.comonomers and gives_copolymers(family)
            else [[]] * len(family.roles)
            for family in self.families
        ]
        self.monomers: dict[str, int] = {}
        # An acid and its chloride leave the same residue, so they make the same polymers.
        self.residues: dict[tuple[tuple[str, int], int, str], int] = {}  # by kind of chain, role and SMILES
        self.first_player = np.zeros((len(self.families), 2), np.int64)
        self.player_count = np.ones((len(self.families), 2), np.int64)
        players: list[tuple[int, ...]] = []
        for place, family in enumerate(self.families):
            kind = family.reaction, len(family.roles)
            two_ways = self._both_chains and not ALL_REACTIONS[family.reaction].grafts
            for side, own in enumerate(family.players):
                self.first_player[place, side], self.player_count[place, side] = len(players), len(own)
                sets = list(map(set, self._compatible[place][side]))
                for index, (monomer, (forwards, backwards, directed)) in enumerate(own):
                    smiles = (forwards if directed else min(forwards, backwards)).smiles
                    residue = self.residues.setdefault((kind, side, smiles), len(self.residues))
                    number = self.monomers.setdefault(monomer, len(self.monomers))
                    mixes = sum(1 << bit for bit, members in enumerate(sets) if index in members)
                    players.append(
                        (place, number, residue, mixes, two_ways and forwards != backwards, directed)
                    )
            if len(family.roles) == 1:
                self.first_player[place, 1] = len(players)
                blank = self.residues.setdefault((kind, 1, ""), len(self.residues))
                players.append((place, ABSENT, blank, 1, False, False))
        columns = np.array(players, np.int64).T
        self.family_of, self.monomer_of, self.residue_of, self._mixes = columns[:4]
        self._unsymmetric, self._directed = columns[4:].astype(bool)
        self._same_roles = np.array([own.roles[1:] == own.roles[:1] for own in self.families])

    @property
    def pairs(self) -> int:
        """How many ways there are to take one player for each role."""
        return int(self.player_count.prod(axis=1).sum())

    @property
    def size(self) -> int:
        """The exact number of rows that `enumerate` would write. A polymer counts once for each route."""
        copolymers = sum(count * self._composition_count(sizes) for (_, sizes), count in self.series.items())
        return copolymers + sum(map(self._homopolymer_count, range(len(self.families))))

    @property
    def series_length(self) -> int:
        """The most compositions that a series has."""
        return max((self._composition_count(sizes) for _, sizes in self.series), default=1)

    def _composition_count(self, sizes: Sizes) -> int:
        return prod(comb(self.steps - 1, size - 1) for size in sizes)

    def _homopolymer_count(self, place: int) -> int:
        sides = list(map(slice, self.first_player[place], (self.first_player + self.player_count)[place]))

        def pairs_among(chosen: NDArray[np.bool_]) -> int:
            first, second = (int(chosen[side].sum()) for side in sides)
            return comb(first, 2) if self._same_roles[place] else first * second

        second_chains = pairs_among(self._unsymmetric) - pairs_among(self._unsymmetric & self._directed)
        return pairs_among(self.family_of == place) + second_chains

    def all_choices(self) -> Iterator[Choices]:
        """Every choice, a batch at a time, with the homopolymers first."""
        for place, family in enumerate(self.families):
            yield from self._numbered(place, ([[index] for index in own] for own in family.indices()))
        for place, sizes in self.series:
            yield from self._numbered(place, player_choices(self.families[place], sizes))

    def _numbered(self, place: int, choices: Iterator[Sequence[Sequence[int]]]) -> Iterator[Choices]:
        while batch := list(islice(choices, _BATCH_ROWS)):
            numbered = self.homopolymers(np.tile(self.first_player[place], (len(batch), 1)))
            for side, indices in enumerate(zip(*batch, strict=True)):
                numbered[:, side, : len(indices[0])] = np.array(indices) + self.first_player[place, side]
            yield numbered

    def homopolymers(self, pairs: NDArray[np.int64]) -> Choices:
        """From a player for each role, (choices, 2)."""
        choices = np.full((len(pairs), 2, self.comonomers + 1), ABSENT)
        choices[:, :, 0] = pairs
        return choices

    def pairs_at(self, indices: NDArray[np.int64]) -> Choices:
        """The homopolymers with these numbers below `pairs`. Two of the same role count in one order only."""
        counts = self.player_count.prod(axis=1)
        places = np.searchsorted(counts.cumsum(), indices, side="right")
        within = np.divmod(indices - (counts.cumsum() - counts)[places], self.player_count[places, 1])
        choices = self.homopolymers(self.first_player[places] + np.column_stack(within))
        return choices[self.holds(choices)]

    def holds(self, choices: Choices) -> NDArray[np.bool_]:
        """Whether each choice of one family's players is in the space."""
        sizes, places = sizes_of(choices), self.family_of[choices[:, 0, 0]]
        first, second = (choices[:, :, 0] - self.first_player[places]).T
        homopolymer = (sizes == 1).all(axis=1) & ((first < second) | ~self._same_roles[places])
        shared = np.bitwise_and.reduce(np.where(choices == ABSENT, -1, self._mixes[choices]), axis=2)
        repeated = ((choices[:, :, 1:] == choices[:, :, :-1]) & (choices[:, :, 1:] != ABSENT)).any(
            axis=(1, 2)
        )
        fits = (sizes >= 1).all(axis=1) & (sizes <= self.steps).all(axis=1)
        fits &= sizes.sum(axis=1) - 2 <= self.comonomers
        return homopolymer | (fits & shared.all(axis=1) & ~repeated)

    def changed(self, choices: Choices, generator: np.random.Generator) -> Choices:
        """Each choice with one random player added, replaced or removed, where that stays in the space."""
        changed, rows, places = choices.copy(), np.arange(len(choices)), self.family_of[choices[:, 0, 0]]
        sides = generator.integers(2, size=len(rows)) * (self.player_count[places, 1] > 1)
        sizes = sizes_of(choices)
        own, has_room = sizes[rows, sides], sizes.sum(axis=1) - 2 < self.comonomers
        slots = generator.integers(own + has_room)
        players = self.first_player[places, sides] + generator.integers(self.player_count[places, sides])
        removed = (own > 1) & (generator.random(len(rows)) < 0.05)
        changed[rows, sides, slots] = np.where(removed, ABSENT, players)
        changed.view(np.uint64).sort(axis=2)  # as an unsigned number, ABSENT is the largest
        return changed[self.holds(changed)]

    def row_counts(self, choices: Choices) -> NDArray[np.int64]:
        """How many polymers each choice stands for."""
        ways = np.array([0, *(comb(self.steps - 1, slot) for slot in range(self.comonomers + 1))])
        sizes, pairs = sizes_of(choices), choices[:, :, 0]
        two_chains = self._unsymmetric[pairs].all(axis=1) & ~self._directed[pairs].all(axis=1)
        return np.where((sizes == 1).all(axis=1), 1 + two_chains, ways[sizes].prod(axis=1))

    def tables(self, batches: Iterable[Choices]) -> Iterator[pa.Table]:
        """The polymers of these choices in order, with the columns that `enumerate` gives them."""
        texts = dict.fromkeys(["smiles", "reaction", *self.monomer_columns], pa.string())
        schema = pa.schema(texts | dict.fromkeys(self.fraction_columns, pa.float64()))
        rows = (row for choices in batches for choice in choices.tolist() for row in self._rows(choice))
        while batch := list(islice(rows, _BATCH_ROWS)):
            yield pa.table(list(zip(*batch, strict=True))[: len(schema)], schema=schema)

    def _rows(self, choice: list[list[int]]) -> Iterator[Row]:
        place = self.family_of[choice[0][0]]
        family, firsts = self.families[place], self.first_player[place].tolist()
        players = [[one - firsts[side] for one in choice[side] if one != ABSENT] for side in _sides(family)]
        names = [[family.players[side][index].monomer for index in players[side]] for side in _sides(family)]
        monomers = interleaved(names)
        blanks = [None] * (len(self.monomer_columns) - len(monomers))
        for fractions in compositions(self.steps, tuple(map(len, players))):
            if len(monomers) > len(players):
                feeds = (list(zip(*own, strict=True)) for own in zip(players, fractions, strict=True))
                texts = [copolymer(family, *feeds)]
            else:
                made = family.polymers(*(index for (index,) in players))
                texts = [polymer.smiles for polymer in made[: 1 + self._both_chains]]
            for text in texts:
                yield text, family.reaction, *monomers, *blanks, *interleaved(fractions), *blanks


def check_searchable(space: Space) -> None:
    if space.pairs > MAX_PAIRS:
        raise PolyscreenError(
            f"These monomers make {space.pairs:,} homopolymers, and a search takes at most {MAX_PAIRS:,}. "
            "Give fewer monomers, or one --reaction at a time."
        )


def _sides(family: Family) -> range:
    return range(len(family.roles))


@cache
def compositions(steps: int, sizes: Sizes) -> list[tuple[tuple[float, ...], ...]]:
    """For each composition of a series, the mole fractions within each role."""
    return list(product(*(mole_fractions(steps, size) for size in sizes)))


def sizes_of(choices: Choices) -> NDArray[np.int64]:
    return (choices != ABSENT).sum(axis=2)


def by_sizes(choices: Choices) -> Iterator[tuple[Sizes, NDArray[np.int64]]]:
    """Each number of players for the two roles that occurs, and the choices that have it."""
    base = choices.shape[2] + 1
    codes = sizes_of(choices) @ [base, 1]
    for code in np.flatnonzero(np.bincount(codes)).tolist():
        yield divmod(code, base), np.flatnonzero(codes == code)
