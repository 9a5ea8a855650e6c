"""The next batch to compute or make."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polylib.api.arguments import StoreLocation
from polylib.errors import PolyscreenError
from polylib.features.sets import feature_set
from polylib.identity.polymers import identify
from polylib.models.card import Card
from polylib.patterns.stability import instabilities
from polylib.screening.eligibility import STABLE, UNKNOWN_VALUE
from polylib.screening.facts import slow_fact
from polylib.screening.gain import contenders, diverse_batch, expected_gain, value_to_beat
from polylib.screening.judging import error_distributions
from polylib.screening.recipe import SA_SCORE, Bound, Fact, FactKind
from polylib.screening.selection import interval_columns, meets, not_filtered_out, ranking
from polylib.screening.series import SERIES, first_of_each
from polylib.storage.catalog import Catalog
from polylib.storage.models import current_cards
from polylib.storage.runs import Run, find_run
from polylib.storage.sql.database import name, text
from polylib.storage.sql.queries import query, stream
from polylib.storage.sql.shortlists import with_inputs, with_routes
from polylib.storage.store import Store

if TYPE_CHECKING:
    import pandas

_log = logging.getLogger(__name__)

MAX_SIZE = 1_000
_BEST_FIRST = [("gain", "descending"), ("polymer_id", "ascending")]
_SERIES = "its series"  # no property can have this name
_SA_SCORE = Fact(SA_SCORE, FactKind.SA_SCORE, "")


def suggest(
    size: int = 10, *, max_sa: float | None = None, run: str | None = None, store: StoreLocation = None
) -> pandas.DataFrame:
    """Pick a varied batch of a run's untested candidates, by their expected gain on its recipe.

    Args:
        size: The number of polymers. A fifth may lie outside the models' domain.
        max_sa: The highest synthetic accessibility score to admit, from 1 (easy to make) to 10.
        run: A run's id, or its start or end; by default the latest.
        store: Where the run is.

    Returns:
        The batch in the order picked, with ``gain``, ``sa_score``, the predictions at the recipe's
        conditions, the pool's own columns, and the routes. None fails one of the recipe's filters.

    Example:
        >>> polylib.suggest(5, max_sa=4)[["psmiles", "gain"]]
    """
    store = Store(store)
    return suggestions(store, find_run(store, Catalog.load(store), run), size, max_sa).to_pandas()


def suggestions(store: Store, run: Run, size: int, max_sa: float | None) -> pa.Table:
    if not 1 <= size <= MAX_SIZE:
        raise PolyscreenError(f"--size must be from 1 to {MAX_SIZE:,}.")
    current = {card.model_id for card in current_cards(store).values()}
    if stale := [known for known, model_id in run.models.items() if model_id not in current]:
        _log.warning(f"{', '.join(stale)} changed after this run. Screen again to use the new labels.")
    cards = run.cards(store)
    for line in run.recipe.legend(cards):
        _log.info(f"{line}.")
    best = _contenders(
        _admissible(_most_promising(store, run, cards.values(), size), run, max_sa, size), size
    )
    periodic = feature_set("periodic").compute(identify(best["psmiles"].to_pylist()))
    batch = best.take(diverse_batch(best["gain"].to_numpy(), periodic, best["in_domain"].to_numpy(), size))

    recipe, ids = run.recipe, f"[{', '.join(map(text, batch['polymer_id'].to_pylist()))}]"
    figures = [*interval_columns(recipe.shown), *(fact.column for fact in recipe.numeric_facts)]
    chosen = (
        f"SELECT list_position({ids}, polymer_id) AS pick, polymer_id, psmiles, 0 AS gain, 0 AS sa_score, "
        f"{', '.join(name(column) for column in figures if column != SA_SCORE)}, probability, similarity, "
        f"in_domain, objection, unstable_links FROM candidates WHERE polymer_id IN (SELECT unnest({ids}))"
    )
    (table,) = with_routes([query(store, with_inputs(store, run, chosen, "pick"), run.run_id)], size)
    scores = slow_fact(_SA_SCORE, batch["psmiles"].to_pylist())
    return table.set_column(3, "gain", batch["gain"]).set_column(4, SA_SCORE, [scores])


def _most_promising(store: Store, run: Run, cards: Iterable[Card], size: int) -> pa.Table:
    """The untested candidates of highest expected gain, as ``polymer_id, psmiles, in_domain, gain``."""
    recipe = run.recipe
    tests = [UNKNOWN_VALUE.passes_sql, not_filtered_out(recipe)]
    tests += [
        f"{name(column)} IS NOT NULL" for column in (recipe.rank, *(own.column for own in recipe.bounds))
    ]
    tests += [STABLE.passes_sql] * (STABLE in recipe.rules)
    open_to_test = f"FROM candidates WHERE {' AND '.join(tests)}"
    leaders = open_to_test + first_of_each(
        f"({meets(recipe, False)}) DESC, {ranking(recipe)}", run.has_copolymers
    )
    ranked = query(store, f"SELECT {name(recipe.rank)}, {meets(recipe, False)} {leaders}", run.run_id)
    if not len(ranked) and run.counts[UNKNOWN_VALUE.name] == run.counts["polymers"]:
        raise PolyscreenError(
            f"The {recipe.rank} of every polymer of run {run.run_id} is known. Screen a larger pool."
        )
    if not len(ranked):
        raise PolyscreenError(
            f"Every untested polymer of run {run.run_id} is unstable, fails a filter or lacks a "
            "derived value. Loosen the recipe, or screen another pool."
        )
    to_beat = value_to_beat(recipe, ranked[0].to_numpy(), ranked[1].fill_null(False).to_numpy(), size)
    errors, best = error_distributions(cards), list[pa.Table]()
    inputs = recipe.with_inputs(estimate.column for estimate in recipe.shown)
    needed = [
        *interval_columns(recipe.shown),
        *(own.column for own in recipe.numeric_facts if own.column in inputs),
    ]
    series = f"{SERIES} AS {name(_SERIES)}, " if run.has_copolymers else ""
    everything = (
        f"SELECT polymer_id, psmiles, in_domain, {series}{', '.join(map(name, needed))} {open_to_test}"
    )
    with stream(store, everything, run.run_id) as batches:
        for batch in batches:
            gains = expected_gain(
                recipe, {column: batch[column].to_numpy() for column in needed}, errors, to_beat
            )
            best.append(batch.drop_columns(needed).append_column("gain", [np.nan_to_num(gains)]))
            ordered = pa.concat_tables(best).sort_by(_BEST_FIRST)
            if series:
                ordered = ordered.take(
                    pc.index_in(ordered[_SERIES].unique(), ordered[_SERIES].combine_chunks())
                )
            best = [_contenders(ordered, MAX_SIZE)]
    return best[0]


def _contenders(table: pa.Table, size: int) -> pa.Table:
    return table.take(contenders(table["gain"].to_numpy(), table["in_domain"].to_numpy(), size))


def _admissible(best: pa.Table, run: Run, max_sa: float | None, size: int) -> pa.Table:
    """The candidates that pass the filters that the run may have left unchecked.

    The slow checks stop once there are enough for variety, four fifths of them in domain.
    """
    if not run.edition:  # format 1 did not look for unstable links
        best = best.filter(instabilities(identify(best["psmiles"].to_pylist())).is_null())
    recipe = run.recipe
    checks = [
        (fact, bound) for fact in recipe.lazy_facts for bound in recipe.filters if bound.column == fact.column
    ]
    if max_sa is not None:
        checks.append((_SA_SCORE, Bound(SA_SCORE, "max", max_sa)))
    units, in_domain, rows = best["psmiles"].to_pylist(), best["in_domain"].to_numpy(), list[int]()
    enough = max(200, 10 * size) if checks else 5 * len(units)

    def passes(row: int) -> bool:
        return all(bound.holds(slow_fact(fact, [units[row]]))[0] for fact, bound in checks)

    for kind, quota in ((in_domain, 4 * enough // 5), (~in_domain, enough)):
        rows += islice(filter(passes, np.flatnonzero(kind).tolist()), quota - len(rows))
    if not rows:
        advice = "Loosen the recipe" if max_sa is None else "Raise --max-sa"
        raise PolyscreenError(f"None of the {len(best):,} most promising is that easy to make. {advice}.")
    return best.take(sorted(rows))
