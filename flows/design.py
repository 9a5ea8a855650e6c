"""Search a space of polymers for those that best meet a recipe."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import perf_counter

import pyarrow as pa
from threadpoolctl import threadpool_limits

from polylib.designing.search import Search
from polylib.errors import PolyscreenError
from polylib.flows.screen import on_verified_store
from polylib.reporting import progress, report_progress
from polylib.storage.runs import Run
from polylib.storage.searches import Round, SearchRecord
from polylib.tasks.commit import commit
from polylib.tasks.design import Searched, screen_round, shortlist, write_pool
from polylib.tasks.design_request import DesignRequest
from polylib.tasks.engine.stage import private_flow
from polylib.tasks.request import Plan
from polylib.tasks.results import Pool, Verified, Work
from polylib.tasks.screen import canonicalize, deduplicate, featurize, nominate, predict

_log = logging.getLogger(__name__)


@private_flow("design", lambda plan, request: f"{plan.recipe.name} on {request.name}")
def design_flow(plan: Plan, request: DesignRequest) -> Run:
    """Search a space of polymers for those that best meet a recipe."""
    return on_verified_store(plan, partial(_stages, plan, request))


def _stages(plan: Plan, request: DesignRequest, verified: Verified, still_held: Callable[[], None]) -> Run:
    """After the rounds, all that they predicted is screened as one pool, for which little is left to do."""
    space = request.space
    if request.budget >= space.size:
        searched, rounds, whole = Searched(verified), list[Round](), True
        pool = write_pool(plan.store, verified, request, None)
    else:
        # The surrogate's sums must not depend on the number of cores.
        with threadpool_limits(1):
            searched, rounds, whole = _rounds(plan, request, verified)
        if searched.file is None:
            raise PolyscreenError("--budget is too small for any polymer with both of its regular chains.")
        pool = Pool([searched.file], {}, {}, 0.0)
    verified, plan = searched.verified, plan.for_pool(pool.files)
    canonicalized = canonicalize(plan.store, pool)
    deduplicated = deduplicate(plan, verified, canonicalized)
    featurized = featurize(plan, verified, deduplicated)
    predicted = predict(plan, verified, featurized)
    nominated = nominate(plan, verified, deduplicated, featurized, predicted)
    ranks, best = shortlist(plan, request, verified, pool, nominated)
    rounds = rounds or [Round(nominated.counts["polymers"], best)]
    search = SearchRecord(
        space.size, request.budget, request.seed, space.comonomers, request.step, whole, rounds, ranks
    )
    results = pool, canonicalized, deduplicated, featurized, predicted, nominated
    return commit(plan, verified, *results, still_held, search, searched.work)


def _rounds(plan: Plan, request: DesignRequest, verified: Verified) -> tuple[Searched, list[Round], bool]:
    """A search that was cut short proposes the same rounds again, and finds their work in the store.

    The last result says whether nothing of the space is left.
    """
    start, recipe, budget = perf_counter(), plan.recipe, request.budget
    _log.info(f"Searching {request.space.size:,} candidates, of which up to {budget:,} will be predicted.")
    search = Search(request.space, recipe, plan.cards, request.stock_values(recipe), budget, request.seed)
    searched, rounds, seen = Searched(verified), list[Round](), set[str]()
    report_progress("Searching", 0, budget)
    while len(choices := search.propose()):
        number = len(rounds) + 1
        with progress(lambda *_: None):  # the bars of its stages would bury the rounds
            searched, results = screen_round(plan, request, searched, number, choices, search.columns)
        new = set(results["polymer_id"].drop_null().to_pylist()) - seen
        seen |= new
        columns = {own: results[own].cast(pa.float64()).to_numpy() for own in search.columns}
        search.learn(choices, columns, len(new))
        rounds.append(Round(len(seen), search.best))
        best = (
            "nothing is nominated yet"
            if search.best is None
            else f"the best {recipe.rank} is {search.best:.4g}"
        )
        _log.info(f"Round {number}: {len(seen):,} predicted, and {best}.")
        report_progress("Searching", min(len(seen), budget - 1), budget)
    report_progress("Searching", budget, budget)
    proposing = Work(seconds={"propose": perf_counter() - start - sum(searched.work.seconds.values())})
    return replace(searched, work=searched.work + proposing), rounds, search.is_exhausted
