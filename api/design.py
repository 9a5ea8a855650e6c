"""Search the polymers that some monomers make."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath

import pyarrow as pa

from polylib.api.analogues import screening_analogues
from polylib.api.arguments import Names, StoreLocation, listed, whole_number
from polylib.api.design_options import DesignOptions
from polylib.api.screen import Screened, plan_screen
from polylib.api.stock import StockList, first_reasons, read_stock
from polylib.catalogue.monomers import all_monomers
from polylib.designing.space import Space, check_searchable
from polylib.errors import PolyscreenError
from polylib.libraries.monomers import Library
from polylib.libraries.series import MAX_ROWS
from polylib.screening.recipe import DEFAULT_RECIPE, RecipeSource
from polylib.storage.reading.tables import Source
from polylib.storage.runs import Run
from polylib.storage.store import Store
from polylib.tasks.design_request import DesignRequest
from polylib.tasks.engine.handover import on_engine
from polylib.tasks.engine.start import engine_for
from polylib.tasks.request import Plan

DEFAULT_BUDGET = 50_000

_log = logging.getLogger(__name__)


def design(
    monomers: Source | Sequence[str] | None = None,
    recipe: RecipeSource = DEFAULT_RECIPE,
    *,
    leads: Names | None = None,
    comonomers: int | None = None,
    budget: int | None = None,
    seed: int = DesignOptions.seed,
    step: int = DesignOptions.step,
    reaction: Names = (),
    column: str | None = None,
    encoding: str | None = None,
    store: StoreLocation = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Screened:
    """Find the polymers of some monomers that best meet a recipe, without predicting them all.

    A surrogate chooses what to predict, round by round. All results come from the real models.

    Args:
        monomers: A file, a DataFrame, or a list of SMILES or of names in the catalogue. By default, the
            catalogue's monomers.
        recipe: A built-in recipe's name, a TOML file, or a dict with the same keys as such a file.
        leads: One or several polymers, as repeat units or by name. The search is then for their analogues,
            by default with one comonomer and a budget of 5,000. Each nomination has its ``lead``, its
            ``change``, and columns such as ``tg_difference``.
        comonomers: Also search the random copolymers with up to so many further monomers. By default, none.
        budget: The most distinct polymers to predict, by default 50,000. A smaller space is screened whole.
        seed: The same seed gives the same result, with any number of workers.
        step: The step of the copolymers' mole fractions, in percent.
        reaction: The names of the reactions to use. By default, all but alternating copolymerization.
        column: The table's column of monomers, where it has several.
        encoding: That of a text file, such as ``"cp1252"``.
        store: A folder or fsspec URL. By default, ``$POLYSCREEN_STORE`` or ``./polyscreen-store``.
        workers: The number of local processes. By default, one for each core.
        scheduler: The address of a Dask scheduler, whose workers are used in place of local ones.

    Returns:
        The finished run, as from `screen`. Its ``run.search`` says how large the ``space`` was, how many
        polymers were ``predicted``, and whether the best was still ``improving``.

    Example:
        >>> polylib.design("stock.xlsx", "hot-capacitor", comonomers=2).nominations
    """
    options = DesignOptions(monomers, comonomers, budget, seed, step, reaction, column, encoding, leads)
    with designing(options, recipe, Store(store), workers, scheduler) as designed:
        return designed


@contextmanager
def designing(
    options: DesignOptions, recipe: RecipeSource, store: Store, workers: int | None, scheduler: str | None
) -> Iterator[Screened]:
    """As `design`, but the engine stays up for what is done with the finished run."""
    if options.leads is not None:
        with screening_analogues(options, recipe, store, workers, scheduler) as designed:
            yield designed
        return
    request = design_request(options)
    plan = plan_screen(recipe, store, [request.example_pool()])
    with engine_for(store, workers, scheduler):
        yield Screened(store, on_engine(_design, plan, request))


def _design(plan: Plan, request: DesignRequest) -> Run:
    from polylib.flows.design import design_flow  # it imports Prefect, which only the engine's process needs

    return design_flow(plan, request)


def design_request(options: DesignOptions) -> DesignRequest:
    """Read the monomers and check the options, before any service starts."""
    budget = whole_number("--budget", DEFAULT_BUDGET if options.budget is None else options.budget, least=1)
    comonomers = whole_number("--comonomers", options.comonomers or 0)
    seed, step = whole_number("--seed", options.seed), whole_number("--step", options.step)
    monomers = options.monomers
    stock = _catalogue() if monomers is None else read_stock(monomers, options.column, options.encoding)
    # A user's own list gives what `enumerate` makes of it, and the catalogue gives `screen`'s library.
    is_own = monomers is not None
    library = Library(stock.smiles, listed(options.reaction), tautomers=is_own)
    stock.check_makes_polymers(library)
    if is_own and (unused := stock.unused_in(library)):
        reasons = first_reasons(unused, 5)
        _log.info(f"Unused monomers: {len(unused):,}. `polyscreen enumerate` gives every reason.{reasons}")
    space = Space(library, comonomers, step, both_chains=is_own)
    if min(budget, space.size) > MAX_ROWS:
        raise PolyscreenError(f"--budget is at most {MAX_ROWS:,} for a space as large as this one.")
    if budget < space.size:
        check_searchable(space)
    source = PurePath(monomers).name if isinstance(monomers, str | Path) else "a list of monomers"
    name = f"design from {source if is_own else 'the catalogue'}"
    return DesignRequest(name, space, stock.with_columns, step, budget, seed)


def _catalogue() -> StockList:
    names = {monomer.smiles: monomer.name for monomer in all_monomers()}
    return StockList(names, pa.table({"name": list(names.values())}), {})
