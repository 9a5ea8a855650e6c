"""The stages between reading a pool and committing its run. Each does only what the store lacks."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from time import perf_counter

from polylib.errors import PolyscreenError
from polylib.storage.catalog import (
    Catalog,
    features_folder,
    inputs_part,
    polymers_part,
    predictions_folder,
    run_file,
)
from polylib.storage.runs import RESULTS, Run
from polylib.storage.store import Store
from polylib.tasks.engine.spreading import over_dask
from polylib.tasks.engine.stage import run_log, stage
from polylib.tasks.isolation import isolating
from polylib.tasks.jobs.estimates import Parts, featurize_shard, predict_shard
from polylib.tasks.jobs.identities import find_homes, identify_chunk, write_shard
from polylib.tasks.jobs.pool_values import stage_pool_values
from polylib.tasks.jobs.shard_rows import ShardRows
from polylib.tasks.jobs.verdicts import conclude, judge_shard
from polylib.tasks.request import Plan
from polylib.tasks.results import (
    Canonicalized,
    Deduplicated,
    Featurized,
    Nominated,
    Pool,
    Predicted,
    Verified,
    seconds_since,
)
from polylib.tasks.verify import check_reused

_log = logging.getLogger(__name__)


@stage("canonicalize")
def canonicalize(store: Store, pool: Pool) -> Canonicalized:
    """Give every row its polymer or its reason."""
    start = perf_counter()
    chunks = list(dict.fromkeys(chunk for file in pool.files for chunk in file.chunks))
    present = store.listing("inputs")
    jobs = [(chunk,) for chunk in chunks if inputs_part(chunk) not in present]
    parsed = sum(isolating("Identifying", identify_chunk, store, jobs))
    run_log.info(f"Parsed {parsed:,} rows. Chunks already in the store: {len(chunks) - len(jobs):,}.")
    return Canonicalized(chunks, list(map(inputs_part, chunks)), parsed, seconds_since(start))


@stage("deduplicate")
def deduplicate(plan: Plan, verified: Verified, canonicalized: Canonicalized) -> Deduplicated:
    """Find the pool's distinct polymers, as rows of the store's shards."""
    start, store, catalog = perf_counter(), plan.store, verified.catalog
    check_reused(store, catalog, canonicalized.parts)
    stored_shards = catalog.under("polymers", verified.edition)
    check_reused(store, catalog, stored_shards, ["polymer_id"])
    ((known, new),) = over_dask("Deduplicating")(find_homes, [(store, canonicalized.chunks, stored_shards)])
    if not known and not new:
        first = store.read_table(canonicalized.parts[0]).slice(0, 1).to_pylist()[0]
        raise PolyscreenError(
            f"No row of the pool is a linear polymer. Row {first['row']}: {first['reason']}. "
            "`polyscreen identify FILE` gives each row's reason."
        )
    created = over_dask("Storing")(write_shard, [(members,) for members in new], (store, verified.edition))
    shards = known + created
    pending = [members for members in shards if plan.candidates_part(members) not in catalog.judged]
    run_log.info(
        f"Shards: {len(shards):,}, of which {len(created):,} are new and {len(pending):,} need judging."
    )
    parts = [polymers_part(members.shard) for members in created]
    return Deduplicated(shards, pending, parts, seconds_since(start))


@stage("featurize")
def featurize(plan: Plan, verified: Verified, deduplicated: Deduplicated) -> Featurized:
    """Compute each feature set that a model needs."""
    start, usable = perf_counter(), list(deduplicated.pending)
    parts, count, crashed = [], 0, defaultdict[str, list[str]](list)
    for name, folder in _feature_folders(plan).items():
        stored = verified.catalog.by_shard(folder)
        jobs = [(members, name, stored[members.shard]) for members in usable]
        results = isolating("Featurizing", featurize_shard, plan.store, jobs)
        for place, (part, featurized, left_out) in enumerate(results):
            if part:
                parts.append(part)
            count += featurized
            crashed[usable[place].shard] += left_out.values()
            usable[place] = usable[place].without(list(left_out))
    run_log.info(f"Featurized {count:,} polymers.")
    return Featurized(usable, dict(crashed), parts, count, seconds_since(start))


@stage("predict")
def predict(plan: Plan, verified: Verified, featurized: Featurized) -> Predicted:
    """Give each polymer a value, an interval and a domain flag from each model."""
    start, catalog = perf_counter(), verified.catalog.with_parts(featurized.parts)
    features = _stored(catalog, featurized.usable, _feature_folders(plan))
    predictions = _stored(catalog, featurized.usable, _prediction_folders(plan))
    jobs = zip(featurized.usable, features, predictions, strict=True)
    results = over_dask("Predicting")(predict_shard, jobs, (plan.store, plan.recipe, plan.cards))
    parts = [part for written, _ in results for part in written]
    count = sum(predicted for _, predicted in results)
    run_log.info(f"Made {count:,} predictions of {', '.join(card.name for card in plan.cards)}.")
    return Predicted(parts, count, seconds_since(start))


@stage("nominate")
def nominate(
    plan: Plan, verified: Verified, deduplicated: Deduplicated, featurized: Featurized, predicted: Predicted
) -> Nominated:
    """Judge every candidate by the recipe, and rank them."""
    start, store = perf_counter(), plan.store
    judged = judge(plan, verified, deduplicated, featurized, predicted)
    catalog = verified.catalog.with_parts([*featurized.parts, *predicted.parts, *judged])
    candidates = [plan.candidates_part(members) for members in deduplicated.shards]
    check_reused(store, catalog, [part for part in candidates if part not in judged])
    (counts,) = over_dask("Nominating")(conclude, [(store, verified.run_id, plan.recipe, candidates)])
    restored = _restore_results(store, catalog)
    run_log.info(f"Nominated {counts['nominated']:,} of {counts['polymers']:,} polymers.")
    return Nominated(candidates, judged, restored, counts, seconds_since(start))


def judge(
    plan: Plan, verified: Verified, deduplicated: Deduplicated, featurized: Featurized, predicted: Predicted
) -> dict[str, list[str]]:
    """Write the candidates of the pending shards. Returns each part with the ids that it leaves out."""
    store = plan.store
    judged = {
        plan.candidates_part(members): featurized.crashed.get(members.shard, [])
        for members in deduplicated.pending
    }
    catalog = verified.catalog.with_parts([*featurized.parts, *predicted.parts])
    predictions = _stored(catalog, featurized.usable, _prediction_folders(plan))
    if plan.recipe.pool_facts and featurized.usable:
        gathering = (store, plan.recipe, plan.pool_files, featurized.usable)
        for warning in over_dask("Reading columns")(stage_pool_values, [gathering])[0]:
            _log.warning(warning)
    features = _stored(catalog, featurized.usable, _feature_folders(plan))
    jobs = zip(featurized.usable, features, predictions, judged, strict=True)
    over_dask("Judging")(judge_shard, jobs, (store, plan.recipe, plan.cards))
    return judged


def _restore_results(store: Store, catalog: Catalog) -> list[str]:
    """Conclude again each earlier run that lost a result to damage, if it has its candidates."""
    restored = []
    for run_id in catalog.runs:
        results = [run_file(run_id, f"{table}.parquet") for table in RESULTS]
        if all(path in catalog.parts for path in results):
            continue
        earlier = Run.load(store, run_id)
        if all(path in catalog.parts for path in earlier.candidates):
            over_dask("Restoring")(conclude, [(store, run_id, earlier.recipe, earlier.candidates)])
            restored += results
    return restored


def _feature_folders(plan: Plan) -> dict[str, str]:
    return {
        name: features_folder(name, version)
        for card in plan.cards
        for name, version in card.feature_versions.items()
    }


def _prediction_folders(plan: Plan) -> dict[str, str]:
    return {card.model_id: predictions_folder(card.model_id) for card in plan.cards}


def _stored(catalog: Catalog, shards: Sequence[ShardRows], folders: dict[str, str]) -> list[Parts]:
    parts = {key: catalog.by_shard(folder) for key, folder in folders.items()}
    return [{key: parts[key][members.shard] for key in folders} for members in shards]
