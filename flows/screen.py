"""Screen a pool by a recipe."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

from polylib.storage.locking import writing
from polylib.storage.runs import Run
from polylib.storage.store import DamagedPartError
from polylib.tasks.commit import commit
from polylib.tasks.engine.stage import private_flow
from polylib.tasks.read import read
from polylib.tasks.request import Plan, PoolTables
from polylib.tasks.results import Verified
from polylib.tasks.screen import canonicalize, deduplicate, featurize, nominate, predict
from polylib.tasks.verify import verify


def _run_name(plan: Plan, sources: PoolTables) -> str:
    first, *others = sources.tables
    more = f" and {len(others):,} more" if others else ""
    return f"{plan.recipe.name} on {PurePath(first.name).name}{more}"


@private_flow("screen", _run_name)
def screen_flow(plan: Plan, sources: PoolTables) -> Run:
    """Screen a pool by a recipe."""
    return screen_stages(plan, sources)


def screen_stages(plan: Plan, sources: PoolTables) -> Run:
    """The stages of a screen, as tasks of the flow that calls this."""
    return on_verified_store(plan, partial(_stages, plan, sources))


def on_verified_store(plan: Plan, stages: Callable[[Verified, Callable[[], None]], Run]) -> Run:
    """Call `stages` under the writer's lock, with a function that checks that the lock is still held."""
    with writing(plan.store) as still_held:
        try:
            return stages(verify(plan, thorough=False), still_held)
        except DamagedPartError:  # of a kind that changed neither the part's size nor its date
            return stages(verify(plan, thorough=True), still_held)


def _stages(plan: Plan, sources: PoolTables, verified: Verified, still_held: Callable[[], None]) -> Run:
    pool = read(plan.store, verified, sources)
    plan = plan.for_pool(pool.files)
    canonicalized = canonicalize(plan.store, pool)
    deduplicated = deduplicate(plan, verified, canonicalized)
    featurized = featurize(plan, verified, deduplicated)
    predicted = predict(plan, verified, featurized)
    nominated = nominate(plan, verified, deduplicated, featurized, predicted)
    return commit(
        plan, verified, pool, canonicalized, deduplicated, featurized, predicted, nominated, still_held
    )
