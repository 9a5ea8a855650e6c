"""From predictions to candidates, a shard at a time, and from all candidates to a run's nominations."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from polylib.identity.polymers import Polymers
from polylib.models.card import Card
from polylib.patterns.stability import instabilities
from polylib.screening.facts import fact_array, quick_fact, slow_fact
from polylib.screening.filtering import front_and_slow_facts, passes_filters
from polylib.screening.judging import error_distributions, pareto_front, probability
from polylib.screening.objections import joint_objections
from polylib.screening.propagation import derived_estimates
from polylib.screening.recipe import COUNTED_ROW, Recipe
from polylib.screening.selection import counts_query, nominations_query, thresholds_query
from polylib.screening.series import IS_COPOLYMER
from polylib.storage.catalog import edition_of, polymers_part, run_file
from polylib.storage.digits import rounded
from polylib.storage.schemas import ESTIMATES
from polylib.storage.sql.database import database, name, scan, text
from polylib.storage.sql.views import candidates_query
from polylib.storage.store import Store
from polylib.tasks.jobs.estimates import Parts, positions_at, stored_features, stored_predictions
from polylib.tasks.jobs.pool_values import read_pool_values
from polylib.tasks.jobs.shard_rows import ShardRows


def judge_shard(
    store: Store,
    recipe: Recipe,
    cards: Sequence[Card],
    members: ShardRows,
    features: Parts,
    predictions: Parts,
    path: str,
) -> None:
    """Write a column for each quantity and fact, and the verdicts that follow from them."""
    polymers = Polymers(store.read_table(polymers_part(members.shard))).take(members.rows)
    columns, verdicts, objections = _predicted(store, recipe, cards, members, predictions)
    own = read_pool_values(store, members) if recipe.pool_facts else pa.table({})
    periodic = cache(lambda: stored_features(store, members, "periodic", features["periodic"])[1])
    for fact in recipe.facts:
        if fact in recipe.pool_facts:
            columns[fact.column] = own[fact.column].to_numpy()
        elif not fact.is_slow:
            columns[fact.column] = quick_fact(fact, polymers, periodic)
        elif fact not in recipe.lazy_facts:
            columns[fact.column] = slow_fact(fact, polymers.psmiles.to_pylist())
    errors = error_distributions(cards)
    for column, estimates in derived_estimates(recipe, columns, errors).items():
        columns |= zip(_columns_of(column), rounded(estimates, estimates[1]), strict=True)
    chance, links = probability(recipe, columns, errors), instabilities(polymers)
    verdicts["unstable"] = links.is_valid().to_numpy(zero_copy_only=False)
    # Only a candidate on its own shard's front can be on the run's.
    units = polymers.psmiles.to_pylist() if recipe.lazy_facts else []
    contender, slow_facts = front_and_slow_facts(recipe, columns | verdicts, units)
    columns |= slow_facts
    columns["probability"] = (chance * passes_filters(recipe, columns)).astype(np.float32)

    table = polymers.table.select(["polymer_id", "psmiles"])
    for column, values in (columns | verdicts | {"contender": contender}).items():
        known = recipe.fact(column)
        table = table.append_column(
            column, fact_array(known, values) if known else pa.array(values, from_pandas=True)
        )
    for column in COUNTED_ROW if recipe.pool_facts else ():
        table = table.append_column(column, own[column])
    table = table.append_column("unstable_links", links)
    store.write_table(path, table.append_column("objection", joint_objections(objections)))


def _predicted(
    store: Store, recipe: Recipe, cards: Sequence[Card], members: ShardRows, predictions: Parts
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray], dict[str, np.ndarray]]:
    """The columns of the quantities, those of the models' verdicts, and each decisive model's objections.

    The domain is that of the least favourable decisive model. `in_training` is that of the ranked value
    alone: a polymer whose Tg is known may still be a discovery for its permittivity. A derived value is known
    only if all the properties behind it are.
    """
    rows, read = members.rows, [*ESTIMATES, "similarity", "objection", "in_training"]
    card_of, behind_rank = {card.name: card for card in cards}, recipe.with_inputs([recipe.rank])
    stored = {card.name: stored_predictions(store, card, predictions[card.model_id], read) for card in cards}
    columns, similarities, known, objections = {}, [], [], dict[str, np.ndarray]()
    for quantity in recipe.quantities:
        card, table = card_of[quantity.property], stored[quantity.property]
        table = table.take(positions_at(table, rows, card, quantity.point(card)))
        for column, estimate in zip(_columns_of(quantity.column), ESTIMATES, strict=True):
            columns[column] = table[estimate].to_numpy()
        if quantity in recipe.decisive:
            similarities.append(table["similarity"].to_numpy())
            objections[card.name] = np.maximum(table["objection"].to_numpy(), objections.get(card.name, 0))
        if quantity.column in behind_rank:
            known.append(table["in_training"].to_numpy())
    verdicts = {
        "similarity": np.min(similarities, axis=0),
        "in_domain": ~np.any(list(objections.values()), axis=0),
        "in_training": np.all(known, axis=0) if known else np.zeros(len(rows), bool),
    }
    return columns, verdicts, objections


def _columns_of(quantity: str) -> list[str]:
    return [quantity if estimate == "value" else f"{quantity}_{estimate}" for estimate in ESTIMATES]


def conclude(store: Store, run_id: str, recipe: Recipe, parts: Sequence[str]) -> dict[str, int]:
    """Write the run's front, nominations and thresholds. Returns the counts of its funnel."""
    with database(store) as connection, TemporaryDirectory(prefix="polyscreen-") as folder:
        objectives = ", ".join(map(name, recipe.objectives))
        contenders = connection.sql(
            f"SELECT polymer_id, {objectives} FROM {scan(store, parts)} WHERE contender"
        ).to_arrow_table()
        front = pareto_front(recipe, {column: contenders[column].to_numpy() for column in recipe.objectives})
        store.write_table(run_file(run_id, "front.parquet"), contenders.select(["polymer_id"]).filter(front))

        ((copolymers,),) = connection.sql(
            f"SELECT count(*) FROM {scan(store, parts)} WHERE {IS_COPOLYMER}"
        ).fetchall()
        by_series = copolymers > 0
        connection.execute(
            f"CREATE VIEW candidates AS {candidates_query(store, run_id, recipe, parts, by_series)}"
        )
        thresholds = connection.sql(
            f"SELECT {text(run_id)} AS run_id, * FROM ({thresholds_query(recipe, by_series)})"
        ).to_arrow_table()
        store.write_table(run_file(run_id, "thresholds.parquet"), thresholds)
        # There may be millions, so they go through a file. No reader looks here until the run is committed.
        nominations = Path(folder) / "nominations.parquet"
        connection.execute(
            f"COPY ({nominations_query(recipe, by_series)}) TO {text(str(nominations))} (COMPRESSION zstd)"
        )
        store.fs.put_file(str(nominations), store.locate(run_file(run_id, nominations.name)))
        if not edition_of(parts[0]):  # a run of format 1 is being restored, and has its counts
            return {}
        return connection.sql(counts_query(recipe)).to_arrow_table().to_pylist()[0] | {
            "copolymers": copolymers
        }
