"""The acquisition function: expected improvement, times the probability of meeting the recipe.

Both use a logistic curve in place of the normal distribution. A series scores as its best composition does.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from polylib.designing.mixtures import MixtureSurrogate, players_of, sampled_compositions
from polylib.designing.space import ABSENT, Choices, Floats, Integers, Space, by_sizes
from polylib.designing.targets import Target, requirements
from polylib.libraries.series import Sizes
from polylib.screening.expressions import evaluate
from polylib.screening.recipe import Recipe

# For a column such as ``monomer_2_price``: which monomer it is of, from 0, and its value by `Space.monomers`.
StockValues = Mapping[str, tuple[int, Floats]]
Estimates = dict[str, tuple[Floats, Floats]]  # by column: the mean and the standard deviation

_LOGISTIC = 1.7  # a logistic curve of this slope follows the normal distribution, but has heavier tails
_HOPELESS = -1e9
_CHOICES_AT_ONCE = 4_096


class Acquisition:
    """Scores choices by a recipe, from what the surrogate says of them."""

    def __init__(
        self,
        space: Space,
        recipe: Recipe,
        targets: Sequence[Target],
        surrogate: MixtureSurrogate,
        stock_values: StockValues,
    ) -> None:
        self._space, self._recipe, self._targets = space, recipe, targets
        self._surrogate, self._stock_values = surrogate, stock_values
        self._logarithmic = {target.column for target in targets if target.logarithmic}

    def scores(self, choices: Choices, to_beat: float) -> tuple[Floats, Integers]:
        """The logarithm of each choice's score, and the cell of the main unit of its best composition."""
        scores, main_units = np.empty(len(choices)), np.empty(len(choices), np.int64)
        for sizes, all_rows in by_sizes(choices):
            main_unit = sampled_compositions(self._space.steps, sizes).of_units.argmax(axis=1)
            for rows in np.array_split(all_rows, -(-len(all_rows) // _CHOICES_AT_ONCE)):
                cells = self._surrogate.cells(choices[rows], sizes)
                with np.errstate(all="ignore"):
                    each = self._scores(self._estimates(choices[rows], sizes), to_beat)
                each = np.broadcast_to(each, (len(rows), len(main_unit)))
                scores[rows] = each.max(axis=1)
                main_units[rows] = cells[np.arange(len(rows)), main_unit[each.argmax(axis=1)]]
        return scores, main_units

    def _scores(self, estimates: Estimates, to_beat: float) -> Floats:
        margin, deviation = self._margin(estimates, self._recipe.rank, to_beat, self._recipe.highest_first)
        gain = np.where(margin < -15, margin, np.log(_softplus(margin)))
        scores = np.nan_to_num(gain + np.log(deviation), nan=_HOPELESS)
        for bound in requirements(self._recipe):
            margin, _ = self._margin(estimates, bound.column, bound.value, bound.side == "min")
            scores = scores - np.nan_to_num(_softplus(-margin), nan=-_HOPELESS)
        return scores

    def _margin(self, estimates: Estimates, column: str, limit: float, above: bool) -> tuple[Floats, Floats]:
        """By how much the limit is cleared, in units of the logistic curve; and the standard deviation."""
        mean, deviation = estimates[column]
        if column in self._logarithmic:
            limit = np.log(max(limit, 1e-300))
        slack = 1e-6 * abs(limit) + 1e-20  # so that a known value on its limit meets it
        deviation = deviation + slack / 10
        return _LOGISTIC * ((mean - limit if above else limit - mean) + slack) / deviation, deviation

    def _estimates(self, choices: Choices, sizes: Sizes) -> Estimates:
        """Every column that the recipe reads. A derived one gets its error by first-order propagation."""
        columns = [target.column for target in self._targets]
        estimates = dict(
            zip(columns, zip(*self._surrogate.predict(choices, sizes), strict=True), strict=True)
        )
        for fact in self._recipe.pool_facts:
            estimates[fact.column] = self._pool_values(fact.subject, choices, sizes), np.zeros((1, 1))
        for derived in self._recipe.derived:
            if estimates.keys() >= set(derived.inputs):
                inputs = {own: self._plain(own, estimates[own][0]) for own in derived.inputs}
                value, variance = evaluate(derived.steps, inputs), np.zeros((1, 1))
                for own in derived.inputs:
                    moved = inputs | {own: self._plain(own, np.add(*estimates[own]))}
                    variance = variance + np.nan_to_num(evaluate(derived.steps, moved) - value) ** 2
                estimates[derived.column] = value, np.sqrt(variance)
        return estimates

    def _plain(self, column: str, values: Floats) -> Floats:
        return np.exp(values.astype(np.float64)) if column in self._logarithmic else values

    def _pool_values(self, column: str, choices: Choices, sizes: Sizes) -> Floats:
        """A column of the pool, which is known before any prediction. It is NaN without such a monomer."""
        space, players = self._space, players_of(choices, sizes)
        # A row names the first monomer of each role, and then the comonomers. A blank player is left out.
        order = np.array([0, sizes[0], *range(1, sizes[0]), *range(sizes[0] + 1, sum(sizes))])
        is_fraction = column in space.fraction_columns
        number, values = (
            (space.fraction_columns.index(column), None) if is_fraction else self._stock_values[column]
        )
        one_role: NDArray[np.bool_] = space.monomer_of[players[:, sizes[0]]] == ABSENT
        places = number + (one_role & (number > 0))
        slots = order[places.clip(max=len(order) - 1)]
        if values is None:
            found = sampled_compositions(space.steps, sizes).of_players.T[slots]
        else:
            found = values[space.monomer_of[players[np.arange(len(players)), slots]], None]
        return np.where((places < len(order))[:, None], found, np.nan)


def _softplus(values: Floats) -> Floats:
    """As ``np.logaddexp(0, values)``, which is several times slower."""
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values).clip(max=60)))
