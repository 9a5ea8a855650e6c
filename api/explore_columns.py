"""The columns that a changed recipe needs and that its run did not store."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from time import monotonic

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polylib.features.periodic.feature_set import periodic_features
from polylib.features.sets import feature_set
from polylib.features.table import Features
from polylib.identity.polymers import Polymers, identify
from polylib.patterns.stability import instabilities
from polylib.screening.eligibility import STABLE
from polylib.screening.facts import fact_array, quick_fact, slow_fact
from polylib.screening.judging import error_distributions, probability
from polylib.screening.propagation import derived_estimates
from polylib.screening.recipe import COUNTED_ROW, Bound, Fact, FactKind, Recipe
from polylib.screening.selection import eligible, interval_columns, meets
from polylib.storage.catalog import Catalog, features_folder, polymers_part, shard_of
from polylib.storage.digits import rounded
from polylib.storage.runs import Run
from polylib.storage.schemas import features_of
from polylib.storage.sql.exploring import Ask, Candidates, Rows, asking
from polylib.storage.store import Store
from polylib.tasks.jobs.pool_values import preferences, rows_of

_KEPT_FACTS = 64  # each takes a bit for a candidate, or four bytes if it is a similarity
_SLOW_AT_ONCE = 8


class RunColumns:
    """A run's candidates with all that has been worked out about them. One thread uses it at a time."""

    def __init__(self, store: Store, run: Run) -> None:
        self.store, self.run, self.cards = store, run, run.cards(store)
        self.stored, self._errors = Candidates.read(store, run), error_distributions(self.cards.values())
        self._slow_facts: dict[tuple[FactKind, str], np.ndarray] = {}
        self._quick_fact = lru_cache(_KEPT_FACTS)(self._compute_quick_fact)
        self._recounted = lru_cache(1)(self._recount)
        self._chances: tuple[object, np.ndarray] = None, np.empty(0)

    @cached_property
    def conditions(self) -> dict[str, str]:
        """The first setting of each condition that the recipe states, as a user would type it."""
        settings: dict[str, str] = {}
        for quantity in self.run.recipe.quantities:
            for condition in self.cards[quantity.property].conditions:
                if (setting := quantity.at.get(condition.name)) is not None:
                    words = condition.written(setting)
                    is_exact = condition.parse(words) == setting
                    settings.setdefault(condition.name, words if is_exact else str(setting))
        return settings

    def for_recipe(self, ask: Ask, recipe: Recipe, seconds: float) -> tuple[Candidates, int]:
        """The candidates, and how many still wait for a slow fact once `seconds` were spent on those."""
        candidates = self._recounted(_on_the_pool(recipe))
        dropped = [fact.column for fact in self.run.recipe.facts if fact not in recipe.facts]
        candidates = replace(candidates, table=candidates.table.drop_columns(dropped))
        for fact in recipe.facts:
            if fact not in self.run.recipe.facts and not fact.is_slow:
                candidates = candidates.with_column(fact.column, self._quick_fact(fact.kind, fact.subject))
        if STABLE in recipe.rules and not candidates.knows_unstable_links:
            candidates = candidates.with_column("unstable_links", self._unstable_links)
            candidates = candidates.with_column(STABLE.column, self._unstable_links.is_valid())
        candidates, unchecked = self._with_slow_facts(ask, candidates, recipe, monotonic() + seconds)
        if recipe.min_probability:
            rows = np.flatnonzero(candidates.where(ask, meets(recipe, recipe.confident)))
            candidates = candidates.with_column(
                "probability", pa.array(self._all_chances(candidates, recipe, rows))
            )
        return candidates, unchecked

    def chances(self, candidates: Candidates, recipe: Recipe, rows: Rows) -> np.ndarray:
        """The `probability` of these rows, which pass the filters."""
        if recipe == self.run.recipe:
            return candidates.numbers("probability")[rows]
        numbers = [*interval_columns(recipe.estimates), *(fact.column for fact in recipe.facts)]
        needed = recipe.with_inputs([recipe.rank, *(bound.column for bound in recipe.bounds)])
        columns = {
            column: candidates.numbers(column)[rows]
            for column in numbers
            if needed & {column, column.removesuffix("_lower"), column.removesuffix("_upper")}
        }
        return probability(recipe, columns, self._errors).astype(np.float32)

    def _all_chances(self, candidates: Candidates, recipe: Recipe, rows: Rows) -> np.ndarray:
        """The probability of these rows, and 0 for the others. It is cached until a bound changes."""
        if self._chances[0] != (key := (recipe.bounds, _on_the_pool(recipe))):
            self._chances = key, np.full(len(candidates), np.nan, np.float32)
        known, chances = self._chances[1], np.zeros(len(candidates), np.float32)
        missing = rows[np.isnan(known[rows])]
        known[missing] = self.chances(candidates, recipe, missing)
        chances[rows] = known[rows]
        return chances

    def _with_slow_facts(
        self, ask: Ask, candidates: Candidates, recipe: Recipe, deadline: float
    ) -> tuple[Candidates, int]:
        """Add routes and SA scores, but only for candidates that meet all else, and for the best first."""
        if not recipe.lazy_facts:
            return candidates, 0
        values = {fact: self._slow_values(fact) for fact in recipe.lazy_facts}
        lazy = {fact.column for fact in values}
        rest = replace(recipe, filters=tuple(own for own in recipe.filters if own.column not in lazy))
        relevant = candidates.where(ask, meets(rest, False))
        # Ineligible candidates are checked only if no other is left, to explain why none is nominated.
        if (preferred := relevant & candidates.where(ask, eligible(recipe))).any():
            relevant = preferred
        waiting = candidates.best_first(relevant & np.isnan(list(values.values())).any(axis=0))
        while len(waiting) and monotonic() < deadline:
            rows, waiting = waiting[:_SLOW_AT_ONCE], waiting[_SLOW_AT_ONCE:]
            units = [candidates.table["psmiles"][row].as_py() for row in rows.tolist()]
            for fact, own in values.items():
                own[rows] = slow_fact(fact, units)
        for fact, own in values.items():
            candidates = candidates.with_column(fact.column, fact_array(fact, own))
        return candidates, len(waiting)

    def _slow_values(self, fact: Fact) -> np.ndarray:
        if (key := (fact.kind, fact.subject)) not in self._slow_facts:
            stored = self.stored.numbers(fact.column) if fact in self.run.recipe.facts else np.nan
            self._slow_facts[key] = np.full(len(self.stored), stored, float)
        return self._slow_facts[key]

    def _compute_quick_fact(self, kind: FactKind, subject: str) -> pa.Array:
        fact, periodic = Fact("", kind, subject), feature_set("periodic")
        stored = Catalog.load(self.store).by_shard(features_folder("periodic", periodic.version))

        def features(shard: str, polymers: Polymers) -> Features:
            if self.run.edition and stored[shard]:
                table = pa.concat_tables(self.store.read_table(part) for part in stored[shard])
                if not (places := pc.index_in(polymers.ids, table["polymer_id"])).null_count:
                    return features_of(table.take(places), periodic.meanings)
            return periodic_features(polymers)

        values = [quick_fact(fact, own, partial(features, shard, own)) for shard, own in self._shards()]
        return fact_array(fact, np.concatenate(values))

    @cached_property
    def _unstable_links(self) -> pa.ChunkedArray:
        return pa.chunked_array([instabilities(polymers) for _, polymers in self._shards()])

    def _shards(self) -> Iterator[tuple[str, Polymers]]:
        """The candidates with their graphs, which a run of store format 1 must have made again."""
        for part in self.run.candidates:
            shard = shard_of(part)
            if self.run.edition:
                ids, table = (
                    self.store.read_table(part, ["polymer_id"])[0],
                    self.store.read_table(polymers_part(shard)),
                )
                yield shard, Polymers(table.take(pc.index_in(ids, table["polymer_id"])))
            else:
                yield shard, identify(self.store.read_table(part, ["psmiles"])[0].to_pylist())

    def _recount(self, filters: tuple[Bound, ...]) -> Candidates:
        """Where a polymer has several rows in the pool, the bounds on its columns decide which one counts."""
        if filters == _on_the_pool(self.run.recipe) or not len(self._repeated_rows):
            return self.stored
        recipe, candidates = replace(self.run.recipe, filters=filters), self.stored
        order = ", ".join([*preferences(recipe), *COUNTED_ROW])
        with asking(self.store) as ask:
            counted = ask(
                f"SELECT DISTINCT ON (polymer_id) * FROM pool ORDER BY {order}", pool=self._repeated_rows
            )
            places = pc.index_in(candidates.table["polymer_id"], counted["polymer_id"])
            counted, repeated = counted.take(places.drop_null()), places.is_valid().combine_chunks()
            changed = {column: counted[column] for column in counted.column_names[1:]}
            changed[COUNTED_ROW[0]] = pc.take([file.name for file in self.run.files], counted[COUNTED_ROW[0]])
            rows = np.flatnonzero(repeated)
            inputs = [*interval_columns(recipe.quantities), *(fact.column for fact in recipe.facts)]
            columns = {column: candidates.numbers(column)[rows] for column in inputs}
            columns |= {fact.column: counted[fact.column].to_numpy() for fact in recipe.pool_facts}
            for column, estimates in derived_estimates(recipe, columns, self._errors).items():
                for end, own in zip(
                    ("", "_sigma", "_lower", "_upper"), rounded(estimates, estimates[1]), strict=True
                ):
                    changed[column + end] = pa.chunked_array([pa.array(own, from_pandas=True)])
            for column, values in changed.items():
                old = candidates.table[column].combine_chunks()
                new = pc.replace_with_mask(old, repeated, values.combine_chunks().cast(old.type))
                candidates = candidates.with_column(column, new)
            return candidates.ranked_again(ask, recipe)

    @cached_property
    def _repeated_rows(self) -> pa.Table:
        files = enumerate(self.run.files)
        rows = pa.concat_tables(
            rows_of(self.store, self.run.recipe, file, place, []) for place, file in files
        )
        with asking(self.store) as ask:
            return ask("FROM pool QUALIFY count(polymer_id) OVER (PARTITION BY polymer_id) > 1", pool=rows)


def _on_the_pool(recipe: Recipe) -> tuple[Bound, ...]:
    columns = {fact.column for fact in recipe.pool_facts}
    return tuple(bound for bound in recipe.filters if bound.column in columns)
