"""A run's candidates in memory, judged again by the same SQL that judges them in a screen."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polylib.errors import PolyscreenError
from polylib.screening.eligibility import STABLE
from polylib.screening.recipe import Recipe
from polylib.screening.selection import OTHER_COMPOSITION, meets, ranking, standing
from polylib.screening.series import SERIES
from polylib.storage.catalog import Catalog
from polylib.storage.runs import Run
from polylib.storage.sql.database import database, scan
from polylib.storage.sql.views import NOT_IN_FORMAT_1, view_definitions
from polylib.storage.store import Store

NOMINATED = "nominated"
_FEW_ROWS = 500
_OUTCOME = re.compile(r"(?<=THEN |ELSE )'([^']*)'")  # of a CASE
Rows = NDArray[np.int64]
Ask = Callable[..., pa.Table]  # takes a query, and by keyword the tables that it names


@contextmanager
def asking(store: Store) -> Iterator[Ask]:
    """Gives a function that runs SQL over Arrow tables in memory."""
    with database(store) as connection:

        def ask(sql: str, **tables: pa.Table) -> pa.Table:
            for table_name, table in tables.items():
                connection.register(table_name, table)
            return connection.sql(sql).to_arrow_table()

        yield ask


@dataclass(frozen=True)
class Standings:
    """Whether each candidate is nominated, or else what keeps it out."""

    kinds: list[str]
    codes: NDArray[np.int32]  # places in `kinds`

    def of(self, *kinds: str) -> NDArray[np.bool_]:
        return np.array([kind in kinds for kind in self.kinds])[self.codes]

    @property
    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.codes, minlength=len(self.kinds)).tolist()
        return {kind: count for kind, count in zip(self.kinds, counts, strict=True) if count}


@dataclass(frozen=True)
class Candidates:
    """A run's candidates, in the order of their parts, so that columns can be computed part by part."""

    table: pa.Table
    order: Rows  # best first
    series: NDArray[np.int32] | None  # a number for each one's series, if the run has copolymers

    @classmethod
    def read(cls, store: Store, run: Run) -> Candidates:
        if run.lost_parts(Catalog.load(store)):
            raise PolyscreenError(f"Run {run.run_id} has lost a part to damage. Screen its pool again.")
        view_definitions(store, run.run_id)["candidates"]()  # checks the parts
        added = "" if run.edition else f", {NOT_IN_FORMAT_1}"
        with asking(store) as ask:
            table = ask(f"SELECT * EXCLUDE (contender){added} FROM {scan(store, run.candidates)}")
            series = None
            if run.has_copolymers:
                names = ask(f"SELECT {SERIES} FROM judged", judged=table)[0]
                series = names.combine_chunks().dictionary_encode().indices.to_numpy()
            return cls(table, _ranked(ask, table, run.recipe), series)

    def __len__(self) -> int:
        return len(self.table)

    def numbers(self, column: str) -> np.ndarray:
        """The column as an array, with NaN for a missing number."""
        values = self.table[column]
        is_verdict = pa.types.is_boolean(values.type) and not values.null_count
        is_ready = is_verdict or pa.types.is_floating(values.type)
        return (values if is_ready else values.cast(pa.float64())).to_numpy()

    def take(self, rows: Rows) -> pa.Table:
        """Arrow would first join the chunks of every column, which is slow for a few rows of many."""
        if not 0 < len(rows) <= _FEW_ROWS:
            return self.table.take(rows)
        return pa.concat_tables(self.table.slice(row, 1) for row in rows.tolist()).combine_chunks()

    def with_column(self, column: str, values: pa.Array | pa.ChunkedArray) -> Candidates:
        if column in (names := self.table.column_names):
            return replace(self, table=self.table.set_column(names.index(column), column, values))
        return replace(self, table=self.table.append_column(column, values))

    def ranked_again(self, ask: Ask, recipe: Recipe) -> Candidates:
        return replace(self, order=_ranked(ask, self.table, recipe))

    def best_first(self, chosen: NDArray[np.bool_]) -> Rows:
        return self.order[chosen[self.order]]

    def where(self, ask: Ask, condition: str) -> NDArray[np.bool_]:
        return ask(f"SELECT coalesce({condition}, false) FROM judged", judged=self.table)[0].to_numpy()

    def standings(self, ask: Ask, recipe: Recipe) -> Standings:
        # With none nominated yet, all that qualify stand as another composition of their series.
        verdicts = f"SELECT *, {meets(recipe)} AS meets, false AS nominated FROM judged"
        # The outcomes are numbered, since DuckDB returns integers much faster than strings.
        kinds = _OUTCOME.findall(in_words := standing(recipe))
        numbered = _OUTCOME.sub(lambda found: str(kinds.index(found[1])), in_words)
        codes = np.array(ask(f"SELECT {numbered} FROM ({verdicts})", judged=self.table)[0].to_numpy())
        standings = Standings(kinds, codes)
        qualified = self.best_first(standings.of(OTHER_COMPOSITION))
        if self.series is not None:
            first = np.full(len(self), len(qualified))
            np.minimum.at(first, self.series[qualified], np.arange(len(qualified)))
            qualified = qualified[first[first < len(qualified)]]
        codes[qualified] = kinds.index(NOMINATED)
        return standings

    @property
    def knows_unstable_links(self) -> bool:
        """False for a run of store format 1, which did not look for them."""
        return not self.table[STABLE.column].null_count


def _ranked(ask: Ask, table: pa.Table, recipe: Recipe) -> Rows:
    keys = table.select([recipe.rank, "polymer_id"]).append_column("#row", pa.array(np.arange(len(table))))
    return ask(f'SELECT "#row" FROM sort_keys ORDER BY {ranking(recipe)}', sort_keys=keys)[0].to_numpy()
