"""The rounds of a search: propose some choices, learn what the real models say of them, and propose again.

The first rounds predict homopolymers only, since a series is nearly determined by its units. A series is then
predicted at all of its compositions, so that each nomination has its best one and its true range.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from math import ceil

import numpy as np
from numpy.typing import NDArray

from polylib.designing.acquisition import Acquisition, StockValues
from polylib.designing.mixtures import MixtureSurrogate
from polylib.designing.space import ABSENT, Choices, Floats, Integers, Space, sizes_of
from polylib.designing.targets import requirements, targets_of
from polylib.designing.units import UnitSurrogate
from polylib.models.card import Card
from polylib.screening.recipe import Recipe

_FEWEST_ROUNDS, _USUAL_ROUNDS, _MOST_ROUNDS = 4, 12, 40
_SMALLEST_ROUND = 100  # polymers; a small budget is spent in fewer rounds
_UNITS_FIRST = 0.3  # the share of the budget that goes to homopolymers before any series
_LEADERS = 150  # a choice is promising if it may be among so many of the best
_VARIED = 0.15  # the share of each round that goes to the best series of other main units
_SCORED_PAIRS = 200_000  # a space with more homopolymers is sampled
_SCORED_SERIES = 30_000  # a space with more series is searched by a genetic algorithm
_GENERATIONS, _PARENTS = 4, 1_000  # of that algorithm, in each round
_OFFSPRING = 120_000  # compositions in a generation


class Search:
    """Call `propose` and `learn` in turn, until nothing is proposed.

    Args:
        space: What to search.
        recipe: What to search for.
        cards: Of the recipe's models.
        stock_values: The stock's columns that the recipe reads.
        budget: The most distinct polymers to predict.
        seed: For the first sample, and for the breeding of series.
    """

    def __init__(
        self,
        space: Space,
        recipe: Recipe,
        cards: Sequence[Card],
        stock_values: StockValues,
        budget: int,
        seed: int,
    ) -> None:
        self._space, self._recipe, self._budget = space, recipe, budget
        self._targets, self._generator = targets_of(recipe, cards), np.random.default_rng(seed)
        self._units = UnitSurrogate(space, len(self._targets))
        self._mixtures = MixtureSurrogate(space, self._targets, self._units)
        self._acquisition = Acquisition(space, recipe, self._targets, self._mixtures, stock_values)
        # Players that leave the same residue share a code, unless the route matters, as it does for a price.
        codes = np.random.default_rng(0).integers(2**59, size=len(space.family_of))
        self._codes = np.append(codes if recipe.pool_facts else codes[space.residue_of], 0)
        self._tried = self._population = space.homopolymers(np.empty((0, 2), np.int64))
        # For each tried choice, its best nominated value, signed so that more is better; NaN if it has none.
        self._merits = np.empty(0)
        self._worst, self._rounds, self._spent = np.inf, 0, 0
        rounds = int(np.clip(budget // _SMALLEST_ROUND, _FEWEST_ROUNDS, _USUAL_ROUNDS))
        self._round_size = ceil(budget / rounds)

    @property
    def columns(self) -> list[str]:
        """The columns of `candidates` that `learn` needs."""
        recipe = self._recipe
        needed = [target.column for target in self._targets] + [rule.column for rule in recipe.rules]
        needed += [bound.column for bound in requirements(recipe)]
        return list(dict.fromkeys([recipe.rank, *needed]))

    @property
    def best(self) -> float | None:
        """The ranked value of the best nomination so far."""
        return None if np.isnan(self._merits).all() else float(np.nanmax(self._merits)) * self._sign

    @property
    def is_exhausted(self) -> bool:
        """Whether every polymer of the space has been tried. It is only looked into for a small space."""
        return self._is_small and not any(len(self._untried(batch)) for batch in self._space.all_choices())

    @property
    def _is_small(self) -> bool:
        """Whether the budget may cover the space, once each polymer with several routes counts only once."""
        return self._space.size <= 4 * self._budget

    @property
    def _sign(self) -> int:
        return 1 if self._recipe.highest_first else -1

    def propose(self) -> Choices:
        """The next round's choices."""
        left = self._budget - self._spent
        # Another round is not worth its time for the last few, unless they may be the last of the space.
        if self._rounds == _MOST_ROUNDS or left <= (0 if self._is_small else self._budget / 200):
            return self._tried[:0]
        candidates = self._ranked() if self._rounds else self._first_sample()
        return self._next_round(candidates, left if left < 1.3 * self._round_size else self._round_size, left)

    def learn(self, choices: Choices, columns: Mapping[str, Floats], new_polymers: int) -> None:
        """Take in a round's results.

        Args:
            choices: As they were proposed.
            columns: A number for each of their polymers, in order, or NaN where the run has none.
            new_polymers: How many of them no earlier round had.
        """
        self._rounds, self._spent = self._rounds + 1, self._spent + new_polymers
        counts, recipe = self._space.row_counts(choices), self._recipe
        starts, single = counts.cumsum() - counts, (sizes_of(choices) == 1).all(axis=1)
        with np.errstate(all="ignore"):
            scaled = [
                np.log(columns[t.column]) if t.logarithmic else columns[t.column] for t in self._targets
            ]
        values = np.column_stack([np.empty((counts.sum(), 0)), *scaled])
        if single.any():
            self._units.learn(self._units.cells(*choices[single, :, 0].T), values[starts[single]])
        self._mixtures.learn(choices[~single], starts[~single], values)

        merits = columns[recipe.rank] * self._sign
        self._worst = np.fmin.reduce(merits, initial=self._worst)
        passes = [bound.holds(columns[bound.column]) for bound in requirements(recipe)]
        passes += [np.isfinite(merits), *(rule.passes(columns) for rule in recipe.rules)]
        nominated = np.fmax.reduceat(np.where(np.all(passes, axis=0), merits, np.nan), starts)
        self._tried, self._merits = np.vstack([self._tried, choices]), np.append(self._merits, nominated)

    def _first_sample(self) -> Choices:
        """Homopolymers at random, but with each monomer about as often as any other."""
        choices = self._untried_homopolymers()
        uses = np.bincount(self._space.residue_of[choices[:, :, 0]].ravel())
        weights = (1 / uses[self._space.residue_of[choices[:, :, 0]]]).sum(axis=1) ** 0.7
        return choices[np.argsort(self._generator.exponential(size=len(choices)) / weights)]

    def _untried_homopolymers(self) -> Choices:
        """The untried homopolymers; or if they are too many, a sample and some neighbours of the best."""
        space, sampled = self._space, max(_SCORED_PAIRS, 4 * self._round_size)
        if space.pairs <= sampled:
            return self._untried(space.pairs_at(np.arange(space.pairs)))
        choices = space.pairs_at(self._generator.integers(space.pairs, size=sampled))
        if self._rounds:
            best = space.homopolymers(self._tried[np.argsort(-self._merits, kind="stable")[:_LEADERS], :, 0])
            near = space.mutated(best.repeat(sampled // _LEADERS, axis=0), self._generator)
            choices = np.vstack([choices, near[(sizes_of(near) == 1).all(axis=1)]])
        return self._untried(choices)

    def _untried(self, choices: Choices, scored: Choices | None = None) -> Choices:
        """The distinct choices among these that have been neither tried nor scored."""
        keys, firsts = np.unique(self._keys(choices), return_index=True)
        met = self._tried if scored is None else np.vstack([self._tried, scored])
        return choices[np.sort(firsts[~np.isin(keys, self._keys(met))])]

    def _keys(self, choices: Choices) -> Integers:
        """A hash of each choice: the sum of its players' random codes. `ABSENT` has the last code, 0."""
        return self._codes[choices].sum(axis=(1, 2))

    def _ranked(self) -> Choices:
        """Untried choices, the most promising first."""
        space, nominated = self._space, np.sort(self._merits[~np.isnan(self._merits)])
        leaders = int(np.clip(self._budget // 20, 10, _LEADERS))
        worst = self._worst if self._worst < np.inf else 0.0
        to_beat = float(nominated[-leaders:][0] if len(nominated) else worst) * self._sign
        series = sum(space.series.values())
        if self._is_small or (series <= _SCORED_SERIES and space.pairs <= _SCORED_PAIRS):
            choices = self._untried(
                np.vstack(list(space.all_choices()) if series else [self._untried_homopolymers()])
            )
            return choices[self._order(*self._acquisition.scores(choices, to_beat))]

        choices = np.vstack([self._untried_homopolymers(), self._untried(self._population)])
        scores, main_units = self._acquisition.scores(choices, to_beat)
        for _ in range(_GENERATIONS if series else 0):
            offspring = self._untried(self._offspring(choices[self._order(scores, main_units)]), choices)
            own_scores, own_units = self._acquisition.scores(offspring, to_beat)
            choices = np.vstack([choices, offspring])
            scores, main_units = np.append(scores, own_scores), np.append(main_units, own_units)
        choices = choices[self._order(scores, main_units)]
        self._population = choices[(sizes_of(choices) > 1).any(axis=1)][: 2 * _PARENTS]
        return choices

    def _offspring(self, ranked: Choices) -> Choices:
        """Neighbours of promising choices, of the best that were tried, and of any that were."""
        # Series with more compositions take longer to score, and fewer of them fit into a round.
        generator, length = self._generator, self._space.series_length
        count = max(_OFFSPRING // min(length, 40), self._round_size // length) // 4
        best_tried = self._tried[np.argsort(-self._merits, kind="stable")[: 2 * _LEADERS]]
        groups = [ranked[:_PARENTS], ranked[:_PARENTS], best_tried, self._tried]
        # The square favours those at the front.
        parents = [own[(generator.random(count) ** 2 * len(own)).astype(int)] for own in groups if len(own)]
        return self._space.mutated(np.vstack(parents), generator)

    def _order(self, scores: Floats, main_units: Integers) -> Integers:
        """The order by score, with the best choice of each main unit moved forward for variety."""
        order = np.argsort(-scores, kind="stable")
        places = np.arange(len(order), dtype=float)
        firsts = np.sort(np.unique(main_units[order], return_index=True)[1])
        places[firsts] = np.minimum(places[firsts], np.arange(len(firsts)) / _VARIED)
        return order[np.argsort(places, kind="stable")]

    def _next_round(self, ranked: Choices, wanted: int, left: int) -> Choices:
        """The first choices that make about `wanted` polymers. A series waits until its units are known."""
        space, units = self._space, self._units
        too_early = self._spent < _UNITS_FIRST * self._budget and self._rounds > 0
        ranked = ranked[: 10 * wanted + _PARENTS]
        slots = np.array(list(product(range(ranked.shape[2]), repeat=2)))
        pairs = np.stack([ranked[:, 0, slots[:, 0]], ranked[:, 1, slots[:, 1]]], axis=2)
        present = (pairs != ABSENT).all(axis=2)
        cells = np.where(present, units.cells(pairs[:, :, 0], pairs[:, :, 1]), 0)
        unknown: NDArray[np.bool_] = present & ~units.known[cells]
        # The queue holds the unknown units of each choice, and then the choice itself if it is due. In the
        # last round, a series is due even if its units are unknown.
        due = ~unknown.any(axis=1) | ((present.sum(axis=1) > 1) & (wanted == left))
        if too_early and len(np.unique(cells[unknown])) >= wanted:
            due[:] = False
        owners, places = np.nonzero(unknown)
        firsts = np.sort(np.unique(cells[owners, places], return_index=True)[1])
        queue = np.vstack([space.homopolymers(pairs[owners, places][firsts]), ranked[due]])
        queue = queue[np.argsort(np.append(owners[firsts], np.flatnonzero(due)), kind="stable")]
        taken, total = [], 0
        for place, count in enumerate(space.row_counts(queue).tolist()):
            if total >= wanted:
                break
            if total + count <= left:
                taken.append(place)
                total += count
        return queue[taken]
