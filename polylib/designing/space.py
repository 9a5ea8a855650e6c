"""The polymers and copolymers of a library, addressed by their monomers and never written out.

A *player* is a monomer in one role of one family. A *choice* is one or more players for each role, and stands
for a homopolymer or for a whole composition series. Many choices are an array of (choices, 2 roles, slots).
Each role's players are in ascending order, followed by `ABSENT`. A family with one role has a blank player in
the second.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import comb

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polylib.errors import PolyscreenError
from polylib.libraries.monomers import Library
from polylib.libraries.reactions import ALL_REACTIONS
from polylib.libraries.series import (
    Row,
    Sizes,
    check_series,
    compatible_players,
    count_compositions,
    count_copolymers,
    count_series,
    gives_copolymers,
    homopolymer_row,
    player_choices,
    series_columns,
    series_rows,
)

ABSENT = -1
MAX_PAIRS = 20_000_000  # of monomers, since the surrogate holds a few numbers for each
Floats = NDArray[np.floating]
Integers = NDArray[np.int64]
Choices = NDArray[np.int64]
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
        if comonomers:
            check_series(comonomers, step)
        self.families, self.comonomers, self._both_chains = library.families, comonomers, both_chains
        self.monomer_columns, self.fraction_columns = series_columns(comonomers)
        self.steps = 100 // step if comonomers else 1
        self.series = count_series(self.families, comonomers, self.steps)
        self._number_players()

    def _number_players(self) -> None:
        """Give every player a number, and an entry in each of the arrays that describe players."""
        self.monomers: dict[str, int] = {}  # the number of each, by its SMILES
        # An acid and its chloride leave the same residue, so they make the same polymers.
        self.residues: dict[tuple[tuple[str, int], int, str], int] = {}  # by kind of chain, role and SMILES
        self.first_player = np.zeros((len(self.families), 2), np.int64)
        self.player_count = np.ones((len(self.families), 2), np.int64)
        players: list[tuple[int, ...]] = []
        for place, family in enumerate(self.families):
            kind = family.reaction, len(family.roles)
            two_ways = self._both_chains and not ALL_REACTIONS[family.reaction].grafts
            has_series = self.comonomers and gives_copolymers(family)
            for side, own in enumerate(family.players):
                self.first_player[place, side], self.player_count[place, side] = len(players), len(own)
                sets = list(map(set, compatible_players(family, side))) if has_series else []
                for index, (monomer, (forwards, backwards, directed)) in enumerate(own):
                    smiles = (forwards if directed else min(forwards, backwards)).smiles
                    residue = self.residues.setdefault((kind, side, smiles), len(self.residues))
                    number = self.monomers.setdefault(monomer, len(self.monomers))
                    # A bit for each set of players that copolymerize, set if this player is in it.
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
        homopolymers = sum(map(self._homopolymer_count, range(len(self.families))))
        return homopolymers + count_copolymers(self.series, self.steps)

    @property
    def series_length(self) -> int:
        """The most compositions that a series has."""
        return max((count_compositions(self.steps, sizes) for _, sizes in self.series), default=1)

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

    def homopolymers(self, pairs: Integers) -> Choices:
        """The choices that have just these players, which are (choices, 2 roles)."""
        choices = np.full((len(pairs), 2, self.comonomers + 1), ABSENT)
        choices[:, :, 0] = pairs
        return choices

    def pairs_at(self, indices: Integers) -> Choices:
        """The homopolymers with these numbers, which are below `pairs`.

        Where both monomers have the same role, a pair has two numbers, and one of them gives nothing.
        """
        counts = self.player_count.prod(axis=1)
        places = np.searchsorted(counts.cumsum(), indices, side="right")
        within = np.divmod(indices - (counts.cumsum() - counts)[places], self.player_count[places, 1])
        choices = self.homopolymers(self.first_player[places] + np.column_stack(within))
        return choices[self.contains(choices)]

    def contains(self, choices: Choices) -> NDArray[np.bool_]:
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

    def mutated(self, choices: Choices, generator: np.random.Generator) -> Choices:
        """Each choice with one random player added, replaced or removed, where that stays in the space."""
        mutated, rows, places = choices.copy(), np.arange(len(choices)), self.family_of[choices[:, 0, 0]]
        sides = generator.integers(2, size=len(rows)) * (self.player_count[places, 1] > 1)
        sizes = sizes_of(choices)
        own, has_room = sizes[rows, sides], sizes.sum(axis=1) - 2 < self.comonomers
        slots = generator.integers(own + has_room)
        players = self.first_player[places, sides] + generator.integers(self.player_count[places, sides])
        removed = (own > 1) & (generator.random(len(rows)) < 0.05)
        mutated[rows, sides, slots] = np.where(removed, ABSENT, players)
        mutated.view(np.uint64).sort(axis=2)  # as an unsigned number, ABSENT is the largest
        return mutated[self.contains(mutated)]

    def row_counts(self, choices: Choices) -> Integers:
        """How many polymers each choice stands for."""
        ways = np.array([0, *(comb(self.steps - 1, slot) for slot in range(self.comonomers + 1))])
        sizes, pairs = sizes_of(choices), choices[:, :, 0]
        two_chains = self._unsymmetric[pairs].all(axis=1) & ~self._directed[pairs].all(axis=1)
        return np.where((sizes == 1).all(axis=1), 1 + two_chains, ways[sizes].prod(axis=1))

    def tables(self, batches: Iterable[Choices]) -> Iterator[pa.Table]:
        """The polymers of these choices in order, with the columns that `enumerate` gives them."""
        texts = dict.fromkeys(["smiles", "reaction", *self.monomer_columns], pa.string())
        schema = pa.schema(texts | dict.fromkeys(self.fraction_columns, pa.float64()))
        rows = (row for choices in batches for choice in choices.tolist() for row in self.rows(choice))
        while batch := list(islice(rows, _BATCH_ROWS)):
            yield pa.table(list(zip(*batch, strict=True))[: len(schema)], schema=schema)

    def rows(self, choice: list[list[int]]) -> Iterator[Row]:
        """The polymers of one choice: a series, or the one or two regular chains of a homopolymer."""
        place = self.family_of[choice[0][0]]
        family, firsts = self.families[place], self.first_player[place].tolist()
        sides, width = range(len(family.roles)), len(self.monomer_columns)
        players = [[one - firsts[side] for one in choice[side] if one != ABSENT] for side in sides]
        if any(len(own) > 1 for own in players):
            yield from series_rows(family, players, self.steps, width)
            return
        indices = [index for (index,) in players]
        monomers = [family.players[side][indices[side]].monomer for side in sides]
        for polymer in family.polymers(*indices)[: 1 + self._both_chains]:
            yield homopolymer_row(polymer.smiles, family.reaction, monomers, width)


def check_searchable(space: Space) -> None:
    if space.pairs > MAX_PAIRS:
        raise PolyscreenError(
            f"These monomers make {space.pairs:,} homopolymers, and a search takes at most {MAX_PAIRS:,}. "
            "Give fewer monomers, or one --reaction at a time."
        )


def sizes_of(choices: Choices) -> Integers:
    """How many players each choice has in each role: (choices, 2)."""
    return (choices != ABSENT).sum(axis=2)


def by_sizes(choices: Choices) -> Iterator[tuple[Sizes, Integers]]:
    """Group the choices by their sizes, and give the rows of each group."""
    base = choices.shape[2] + 1
    codes = sizes_of(choices) @ [base, 1]
    for code in np.flatnonzero(np.bincount(codes)).tolist():
        yield divmod(code, base), np.flatnonzero(codes == code)
