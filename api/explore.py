"""Try other thresholds and filters on a finished run, without a new prediction."""

from __future__ import annotations

import math
from dataclasses import replace
from threading import Lock
from typing import Any

import pyarrow.compute as pc

from polylib.api.arguments import Names, StoreLocation, listed
from polylib.api.explore_changes import (
    Limits,
    fraction,
    with_filters,
    with_moved_bounds,
    with_similarity,
    with_waivers,
)
from polylib.api.explore_columns import RunColumns
from polylib.api.explore_grid import Grid, Scale
from polylib.api.explore_view import View
from polylib.errors import PolyscreenError
from polylib.screening.recipe import FactKind, Recipe
from polylib.storage.catalog import Catalog
from polylib.storage.runs import Run, find_run_id
from polylib.storage.sql.exploring import Candidates, asking
from polylib.storage.store import Store

MOST_CANDIDATES = 10_000_000  # of all the runs in memory; a million take about 300 MB
_MOST_RUNS = 8
_open: dict[tuple[str, str], Explorer] = {}  # a cache, with the most recently used run last
_opening = Lock()


def explore(run: str | None = None, *, store: StoreLocation = None) -> Explorer:
    """Hold a run's candidates in memory, to see what other thresholds and filters would nominate.

    Args:
        run: A run's id, or its start or end; by default the latest.
        store: Where the run is.

    Returns:
        The run, whose ``view`` gives the result of each change.

    Example:
        >>> view = polylib.explore().view(at_least={"bandgap": 4.5}, lacks="PFAS")
        >>> view.nominations, view.save_recipe("stricter.toml")
    """
    store = Store(store)
    key = store.url, find_run_id(store, Catalog.load(store), run)
    with _opening:
        _open[key] = _open.pop(key) if key in _open else _opened(store, Run.load(store, key[1]))
        return _open[key]


def _opened(store: Store, run: Run) -> Explorer:
    room = MOST_CANDIDATES - run.counts["polymers"]
    if room < 0:
        raise PolyscreenError(
            f"This run has {run.counts['polymers']:,} candidates, and at most {MOST_CANDIDATES:,} can be "
            "explored. Query it with SQL."
        )
    while len(_open) >= _MOST_RUNS or sum(own.run.counts["polymers"] for own in _open.values()) > room:
        del _open[next(iter(_open))]
    return Explorer(store, run)


class Explorer:
    """A run whose candidates are in memory. Several threads may use it."""

    def __init__(self, store: Store, run: Run) -> None:
        self._columns = RunColumns(store, run)
        self.store, self.run, self.cards = store, run, self._columns.cards
        self.conditions = self._columns.conditions
        self._lock = Lock()
        self._latest: View | None = None
        self._grids: dict[str, tuple[object, Grid]] = {}

    def view(
        self,
        *,
        at_least: Limits | None = None,
        at_most: Limits | None = None,
        min_probability: float | None = None,
        confident: bool | None = None,
        contains: Names | None = None,
        lacks: Names | None = None,
        route: Names | None = None,
        similar_to: str | None = None,
        min_similarity: float = 0.5,
        allow_training: bool | None = None,
        allow_out_of_domain: bool | None = None,
        allow_unstable: bool | None = None,
        seconds: float = math.inf,
    ) -> View:
        """What `screen` would give with these changes to the recipe. All else stays as in the run.

        Args:
            at_least: By column, a new value for its ``min``: in the model's unit, or a text with a unit.
            at_most: The same for ``max``.
            min_probability: The least chance of meeting every bound.
            confident: Whether the whole 95% interval must meet each bound.
            contains: Named groups or SMARTS, in place of the recipe's.
            lacks: The same.
            route: ``"any"``, ``"catalogue"``, or ``""`` for no such filter.
            similar_to: A polymer's name or repeat unit, as one more filter.
            min_similarity: To that polymer.
            allow_training: Nominate polymers whose value is known.
            allow_out_of_domain: Nominate those outside the models' domain.
            allow_unstable: Nominate those with an unstable link.
            seconds: The most time to spend on finding routes and SA scores for filters. The view counts the
                candidates that are left as ``unchecked``, and the next call goes on with them.

        Returns:
            Its ``counts``, ``nominations`` and ``recipe``, with ``export`` and ``save_recipe``.
        """
        recipe = with_moved_bounds(self.run.recipe, self.cards, at_least or {}, at_most or {})
        for kind, own in {FactKind.CONTAINS: contains, FactKind.LACKS: lacks, FactKind.ROUTE: route}.items():
            if own is not None:
                recipe = with_filters(recipe, self.cards, kind, listed(own))
        if similar_to:
            recipe = with_similarity(recipe, self.cards, similar_to, min_similarity)
        if min_probability is not None:
            recipe = replace(recipe, min_probability=fraction(min_probability, "least chance"))
        if confident is not None:
            recipe = replace(recipe, confident=confident)
        waivers = {
            "allow_training": allow_training,
            "allow_out_of_domain": allow_out_of_domain,
            "allow_unstable": allow_unstable,
        }
        return self._judged(with_waivers(recipe, waivers), seconds)

    def scale(self, column: str) -> Scale:
        """The least and the greatest value of a column among the candidates."""
        return Scale.over(self._columns.stored.numbers(column))

    def candidate(self, psmiles: str) -> dict[str, Any] | None:
        """The stored columns of the candidate with this canonical repeat unit, if the run has it."""
        table = self._columns.stored.table
        row = pc.index(table["psmiles"], psmiles).as_py()
        return table.slice(row, 1).to_pylist()[0] if row >= 0 else None

    def _judged(self, recipe: Recipe, seconds: float) -> View:
        with self._lock:
            if not self._latest or self._latest.recipe != recipe or self._latest.unchecked:
                with asking(self.store) as ask:
                    candidates, unchecked = self._columns.for_recipe(ask, recipe, seconds)
                    standings = candidates.standings(ask, recipe)
                self._latest = View(recipe, unchecked, self._columns, candidates, standings, self._grid)
            return self._latest

    def _grid(self, candidates: Candidates, column: str) -> Grid:
        """The grid is cached until a bound on a pool's column selects other rows, with other values."""
        rank = self.run.recipe.rank
        if all(estimate.column != column for estimate in self.run.recipe.estimates):
            raise PolyscreenError(f"The run has no predicted or derived column {column!r}.")
        if column not in self._grids or self._grids[column][0] is not candidates.order:
            grid = Grid(candidates.numbers(column), candidates.numbers(rank), column == rank)
            self._grids[column] = candidates.order, grid
        return self._grids[column][1]
