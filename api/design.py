"""Search the polymers that some monomers make."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path, PurePath

import pyarrow as pa

from polylib.api.analogues import improving
from polylib.api.arguments import Names, StoreLocation, listed, whole_number
from polylib.api.screen import Screened, plan_screen
from polylib.api.stock import StockList, read_stock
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
    seed: int = 0,
    step: int = 10,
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
    options = monomers, comonomers, budget, seed, step, reaction, column, encoding
    with (
        designing(design_request(*options), recipe, store, workers, scheduler)
        if leads is None
        else improving(leads, recipe, *options, store=store, workers=workers, scheduler=scheduler)
    ) as designed:
        return designed


@contextmanager
def designing(
    request: DesignRequest,
    recipe: RecipeSource,
    store: StoreLocation,
    workers: int | None,
    scheduler: str | None,
) -> Iterator[Screened]:
    """As `design`, but the engine stays up for what is done with the finished run."""
    plan = plan_screen(recipe, Store(store), [request.example_pool()])
    with engine_for(plan.store, workers, scheduler):
        yield Screened(plan.store, on_engine(_design, plan, request))


def _design(plan: Plan, request: DesignRequest) -> Run:
    from polylib.flows.design import design_flow  # it imports Prefect, which only the engine's process needs

    return design_flow(plan, request)


def design_request(
    monomers: Source | Sequence[str] | None,
    comonomers: int | None = None,
    budget: int | None = None,
    seed: int = 0,
    step: int = 10,
    reaction: Names = (),
    column: str | None = None,
    encoding: str | None = None,
) -> DesignRequest:
    """Read the monomers and check the options, before any service starts."""
    budget = whole_number("--budget", DEFAULT_BUDGET if budget is None else budget, least=1)
    comonomers, seed = whole_number("--comonomers", comonomers or 0), whole_number("--seed", seed)
    # A user's own list gives what `enumerate` makes of it, and the catalogue gives its library.
    is_own = monomers is not None
    stock = _catalogue() if monomers is None else read_stock(monomers, column, encoding)
    library = Library(stock.smiles, listed(reaction), tautomers=is_own)
    if is_own or not library.families:
        _report_unused(stock, library)
    space = Space(library, comonomers, whole_number("--step", step), both_chains=is_own)
    if min(budget, space.size) > MAX_ROWS:
        raise PolyscreenError(f"--budget is at most {MAX_ROWS:,} for a space as large as this one.")
    if budget < space.size:
        check_searchable(space)
    source = PurePath(monomers).name if isinstance(monomers, str | Path) else "a list of monomers"
    name = f"design from {source if is_own else 'the catalogue'}"
    return DesignRequest(name, space, stock.with_columns, step, budget, seed)


def _catalogue() -> StockList:
    names = {monomer.smiles: monomer.name for monomer in all_monomers()}
    return StockList(list(names), list(names.values()), pa.table({"name": list(names.values())}), {})


def _report_unused(stock: StockList, library: Library) -> None:
    entries = dict(zip(stock.smiles, stock.entries, strict=True))
    unused = stock.rejected | {entries[smiles]: reason for smiles, reason in library.unused.items()}
    reasons = "".join(f"\n  {text[:80]}: {why}" for text, why in islice(unused.items(), 5))
    if not library.families:
        raise PolyscreenError(f"These monomers make no linear polymer by the chosen reactions.{reasons}")
    if unused:
        _log.info(f"Unused monomers: {len(unused):,}. `polyscreen enumerate` gives every reason.{reasons}")
