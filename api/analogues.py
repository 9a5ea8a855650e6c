"""Improve a lead: screen its analogues, and compare each with it."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pyarrow as pa

from polylib.analogues.changes import Scope
from polylib.analogues.columns import DESCRIPTION, POOL_PREFIX, difference_columns
from polylib.analogues.pool import Lead, read_leads
from polylib.api.arguments import Names, listed, whole_number
from polylib.api.design_options import DesignOptions
from polylib.api.screen import Screened, plan_screen, screened
from polylib.api.stock import StockList, read_usable_stock
from polylib.errors import PolyscreenError
from polylib.libraries.series import MAX_COMONOMERS, check_series
from polylib.screening.preparation import own_route_columns
from polylib.screening.recipe import Recipe, RecipeSource
from polylib.storage.reading.tables import Table, checked_reactions, open_table
from polylib.storage.store import Store
from polylib.tasks.engine.handover import spread_on_engine
from polylib.tasks.engine.start import engine_for
from polylib.tasks.jobs.analogues import compare_with_leads, propose
from polylib.tasks.request import PoolTables

_log = logging.getLogger(__name__)

MAX_LEADS = 100
DEFAULT_BUDGET = 5_000
_ROWS_PER_JOB = 1_000


@contextmanager
def screening_analogues(
    options: DesignOptions, recipe: RecipeSource, store: Store, workers: int | None, scheduler: str | None
) -> Iterator[Screened]:
    """What `design` does with `leads`. The engine stays up for what is done with the finished run."""
    leads = _read(options.leads)
    scope = _scope(len(leads), options)
    monomers = options.monomers
    stock = None if monomers is None else read_usable_stock(monomers, options.column, options.encoding)
    name = POOL_PREFIX + ", ".join(lead.name for lead in leads)[:60].replace("/", "")
    plan = plan_screen(recipe, store, [_opened(_example(leads[0], stock), name)])
    _check_names(plan.recipe)

    with engine_for(plan.store, workers, scheduler):
        job = leads, stock.names if stock else None, scope
        ((pool, found),) = spread_on_engine("Proposing analogues")(propose, [job])
        if found > len(pool):
            _log.warning(f"--budget admits {len(pool):,} of at least {found:,} analogues, drawn by --seed.")
        pieces = [(pool.slice(start, _ROWS_PER_JOB),) for start in range(0, len(pool), _ROWS_PER_JOB)]
        shared = plan.store, plan.recipe, plan.cards
        pool = pa.concat_tables(spread_on_engine("Comparing")(compare_with_leads, pieces, shared))
        if stock:
            pool = stock.with_columns(pool, own_route_columns(pool.column_names)[1:])
        yield screened(plan, PoolTables([_opened(pool, name)]))


def _read(leads: Names | None) -> list[Lead]:
    texts = listed(leads)
    if not 1 <= len(texts) <= MAX_LEADS or not all(isinstance(text, str) for text in texts):
        raise PolyscreenError(f"Give from 1 to {MAX_LEADS} leads, each as a repeat unit or a polymer's name.")
    return read_leads(texts)


def _scope(leads: int, options: DesignOptions) -> Scope:
    """The leads are predicted too, so they count towards the budget."""
    budget = DEFAULT_BUDGET if options.budget is None else options.budget
    scope = Scope(
        most=whole_number("--budget", budget, least=2 * leads) - leads,
        comonomers=whole_number("--comonomers", 1 if options.comonomers is None else options.comonomers),
        step=whole_number("--step", options.step),
        reactions=checked_reactions(options.reaction),
        seed=whole_number("--seed", options.seed),
    )
    check_series(max(scope.comonomers, 1), scope.step)
    return scope


def _example(lead: Lead, stock: StockList | None) -> pa.Table:
    """The pool's numeric columns, so that a recipe that names one is read before any service starts."""
    monomers = stock.smiles if stock else [None]
    columns = {"smiles": lead.psmiles, "lead_similarity": 1.0, "monomer_sa_score": 1.0}
    table = pa.table({column: [cell] * len(monomers) for column, cell in columns.items()})
    if not stock:
        return table
    places = [f"monomer_{number}" for number in range(1, MAX_COMONOMERS + 3)]
    for place in places:
        table = table.append_column(place, [monomers])
    return stock.with_columns(table, places).drop_columns(places)


def _opened(pool: pa.Table, name: str) -> Table:
    return replace(open_table(pool.to_pandas(), "smiles"), name=name)


def _check_names(recipe: Recipe) -> None:
    ours = {*DESCRIPTION, *(name for own in recipe.decisive for name in difference_columns(own.column))}
    for estimate in recipe.estimates:
        if estimate.column.lower() in map(str.lower, ours) and not recipe.fact(estimate.column):
            raise PolyscreenError(
                f"Analogues have a column {estimate.column}. Give that property another name."
            )
