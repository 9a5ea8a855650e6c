"""A run under a changed recipe."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import tomli_w

from polylib.api.explore_columns import RunColumns
from polylib.api.explore_grid import Grid
from polylib.api.recipe_document import recipe_document
from polylib.errors import PolyscreenError
from polylib.plots.naming import Names
from polylib.screening.eligibility import RULES
from polylib.screening.filtering import front_and_slow_facts
from polylib.screening.recipe import Recipe
from polylib.screening.selection import OTHER_COMPOSITION, meets, nominations_query
from polylib.storage.runs import Run
from polylib.storage.sql.analogues import is_of_analogues, with_changes
from polylib.storage.sql.diagnosis import Diagnosis, diagnose_with
from polylib.storage.sql.exploring import NOMINATED, Candidates, Standings, asking
from polylib.storage.sql.queries import query
from polylib.storage.sql.shortlists import with_inputs, with_routes
from polylib.storage.sql.summaries import funnel_query, inputs_query
from polylib.storage.sql.views import view_definitions
from polylib.storage.writing.exports import TABLE_SUFFIXES, write_batches
from polylib.storage.writing.outputs import checked_output, replacing

_EXPORTED_ROUTES = 100  # a search takes milliseconds for each polymer
_BATCH = 65_536


@dataclass(frozen=True, repr=False, eq=False)
class View:
    """What `screen` would give for the run's pool and models with `recipe`.

    Attributes:
        recipe: The run's, with the changes.
        unchecked: How many candidates still wait for a route or an SA score, and so are not yet nominated.
            It is 0 unless the view was given a limit of time.
    """

    recipe: Recipe
    unchecked: int
    _columns: RunColumns
    _candidates: Candidates
    _standings: Standings
    _grid: Callable[[Candidates, str], Grid]

    def __repr__(self) -> str:
        return f"View({self._columns.run.run_id}, {self.counts})"

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many candidates are ``nominated``, and how many each first obstacle keeps out."""
        return {NOMINATED: 0} | self._standings.counts

    @cached_property
    def names(self) -> Names:
        return Names(self.recipe, self._columns.cards)

    @property
    def conditions(self) -> dict[str, str]:
        return self._columns.conditions

    @property
    def nominations(self) -> pd.DataFrame:
        return self._all_nominations().to_pandas()

    def best(self, count: int) -> pa.Table:
        """The first rows of `nominations`, with ``pareto`` left empty: it takes longer than all the rest."""
        return self._nominations(self._nominated[:count])

    def leaders(self, count: int) -> pa.Table:
        """The stored columns of the first nominations, which need no query."""
        return self._candidates.take(self._nominated[:count])

    def inputs(self, polymer_ids: Iterable[str]) -> pa.Table:
        """The pool's own rows of these polymers."""
        return query(self._columns.store, inputs_query(polymer_ids), self._run.run_id)

    def funnel(self) -> dict[str, int]:
        """The count at each step from the pool's rows to the nominations."""
        totals = pa.Table.from_pylist([{"run_id": self._run.run_id, **self._run.counts}])
        return self._ask(funnel_query(self._run), runs=totals).to_pylist()[0]

    def diagnosis(self) -> Diagnosis | None:
        """Why nothing is nominated, and what to try."""
        if self.counts[NOMINATED]:
            return None
        return diagnose_with(self._ask, self._run, self._columns.cards, self.names)

    def landscape(self, column: str) -> pd.DataFrame:
        """The candidates in the cells of a grid: the ranked column against this one."""
        return self._grid(self._candidates, column).cells(self._standings)

    def nearest(self, column: str, x: float, y: float) -> str:
        """The repeat unit of the candidate that lies closest to a point of that landscape."""
        return self._candidates.table["psmiles"][self._grid(self._candidates, column).nearest(x, y)].as_py()

    @property
    def toml(self) -> str:
        """The recipe as the text of its file."""
        return tomli_w.dumps(recipe_document(self.recipe, self._columns.cards))

    def save_recipe(self, output: str | Path) -> None:
        """Write a TOML file for ``screen --recipe``."""
        with replacing(checked_output(output, [".toml"], store=self._columns.store)) as partial_file:
            partial_file.write_text(self.toml, "utf-8")

    def export(self, output: str | Path) -> int:
        """Write and count the nominations, with the pool's own columns, and routes for the best 100."""
        store, run = self._columns.store, self._run
        path = checked_output(output, TABLE_SUFFIXES, store=store)
        nominations, inputs = self._all_nominations(), self._inputs_view()
        select = f"WITH inputs AS ({inputs}) FROM ({with_inputs(store, run, 'FROM nominations')})"
        with asking(store) as ask:
            table = ask(select, nominations=nominations, candidates=nominations)
        batches = (table.slice(start, _BATCH) for start in range(0, max(len(table), 1), _BATCH))
        return write_batches(with_routes(batches, _EXPORTED_ROUTES), path)

    @cached_property
    def _nominated(self) -> np.ndarray:
        return self._candidates.best_first(self._standings.of(NOMINATED))

    @cached_property
    def _run(self) -> Run:
        """The manifest that a screen with this view's recipe would have."""
        failing = {rule.name: self.counts.get(rule.label, 0) for rule in RULES if rule in self.recipe.rules}
        counts = {
            "eligible": len(self._candidates) - sum(failing.values()),
            NOMINATED: self.counts[NOMINATED],
        }
        return replace(
            self._columns.run, recipe=self.recipe, counts=self._columns.run.counts | failing | counts
        )

    def _ask(self, sql: str, **tables: pa.Table) -> pa.Table:
        """Run a query in which ``candidates`` is judged by this view's recipe."""
        judged = self._candidates.table.append_column(NOMINATED, pa.array(self._standings.of(NOMINATED)))
        candidates = f"SELECT *, {meets(self.recipe)} AS meets FROM judged"
        with asking(self._columns.store) as ask:
            return ask(f"WITH candidates AS ({candidates}) FROM ({sql})", judged=judged, **tables)

    def _inputs_view(self) -> str:
        return view_definitions(self._columns.store, self._run.run_id)["inputs"]()

    def _all_nominations(self) -> pa.Table:
        if self.unchecked:
            raise PolyscreenError(
                f"{self.unchecked:,} candidates are not checked yet. Ask for the view again."
            )
        recipe, numbers = self.recipe, self._candidates.numbers
        judged = {
            *recipe.objectives,
            *(bound.column for bound in (*recipe.bounds, *recipe.filters, *recipe.sweep)),
        }
        columns = {column: numbers(column) for column in (*judged, *(rule.column for rule in recipe.rules))}
        units = self._candidates.table["psmiles"].to_pylist() if recipe.lazy_facts else []
        return self._nominations(self._nominated, front_and_slow_facts(recipe, columns, units)[0])

    def _nominations(self, chosen: np.ndarray, front: np.ndarray | None = None) -> pa.Table:
        """These rows as `nominations` shows them. Their series' other compositions give the ranges."""
        rows, series = chosen, self._candidates.series
        if series is not None:
            others = np.flatnonzero(self._standings.of(OTHER_COMPOSITION))
            rows = np.concatenate([chosen, others[np.isin(series[others], series[chosen])]])
        taken = self._candidates.take(rows)
        chances = np.zeros(len(rows), np.float32)
        chances[: len(chosen)] = self._columns.chances(self._candidates, self.recipe, chosen)
        columns = {"run_id": pa.repeat(self._run.run_id, len(rows))}
        columns |= {column: taken[column] for column in taken.column_names}
        columns |= {"probability": chances, "meets": np.ones(len(rows), bool)}
        columns |= {NOMINATED: np.arange(len(rows)) < len(chosen)}
        columns |= {"pareto": pa.nulls(len(rows), pa.bool_()) if front is None else front[rows]}
        select = nominations_query(self.recipe, series is not None)
        if is_of_analogues(self._run):
            select = f"FROM ({with_changes(self._run, select, self._inputs_view())}) ORDER BY rank"
        with asking(self._columns.store) as ask:
            return ask(select, candidates=pa.table(columns))
