"""Screen a pool."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from polylib.api.arguments import Names, StoreLocation, is_table, listed, refuse_unused
from polylib.api.enumerate import chain_batches
from polylib.api.properties import card_finder
from polylib.errors import PolyscreenError
from polylib.libraries.blocks import BLOCKS
from polylib.screening.reading import read_recipe
from polylib.screening.recipe import DEFAULT_RECIPE, RecipeSource
from polylib.storage.catalog import Catalog
from polylib.storage.pool_columns import numeric_column
from polylib.storage.reading.tables import Source, Table, open_table
from polylib.storage.runs import Run
from polylib.storage.store import Store
from polylib.tasks.engine.handover import on_engine
from polylib.tasks.engine.start import engine_for
from polylib.tasks.request import Plan, PoolTables

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Screened:
    """A finished run. Its tables stay in the store until they are asked for."""

    store: Store
    run: Run

    def sql(self, query: str) -> pandas.DataFrame:
        from polylib.api.sql import sql

        return sql(query, run=self.run.run_id, store=self.store)

    @property
    def nominations(self) -> pandas.DataFrame:
        return self.sql("FROM nominations")

    @property
    def worth_measuring(self) -> pandas.DataFrame:
        """The candidates that meet the bounds and that only the models' domain keeps out, best first."""
        return self.sql("FROM worth_measuring")

    @property
    def objections(self) -> pandas.DataFrame:
        """How many candidates each model objects to, for each reason."""
        return self.sql("FROM objections")

    @property
    def thresholds(self) -> pandas.DataFrame:
        return self.sql("FROM thresholds")

    def __repr__(self) -> str:
        return f"Screened({self.run.run_id}, {self.run.counts})"


def screen(
    pools: Source | Iterable[Source] | None = None,
    recipe: RecipeSource = DEFAULT_RECIPE,
    *,
    library: str | None = None,
    column: str | None = None,
    encoding: str | None = None,
    reaction: Names = (),
    store: StoreLocation = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Screened:
    """Predict a pool's properties, and nominate the polymers that meet a recipe.

    Args:
        pools: Files, DataFrames or a list of structures. By default, all chains of four to six blocks.
        recipe: A built-in recipe's name, a TOML file, or a dict with the same keys as such a file.
        library: In place of `pools`: ``"blocks"`` for those chains, or ``"monomers"`` for the polymers that
            the catalogue's monomers make.
        column: The column of structures. By default it is found by its content.
        encoding: That of the text files, such as ``"cp1252"``.
        reaction: For a table of monomers, the reactions to choose from where more than one fits. For the
            library of monomers, the only reactions to use.
        store: A folder or fsspec URL. By default, ``$POLYSCREEN_STORE`` or ``./polyscreen-store``.
        workers: The number of local processes. By default, one for each core.
        scheduler: The address of a Dask scheduler, whose workers are used in place of local ones.

    Returns:
        The finished run, with its ``nominations``, ``worth_measuring``, ``objections`` and ``thresholds``,
        and ``sql`` for any other query.

    Example:
        >>> polylib.screen(["*CC*", "*CC(*)c1ccccc1"], "high-k-wide-gap").nominations
    """
    with screening(pools, recipe, library, column, encoding, reaction, store, workers, scheduler) as result:
        return result


@contextmanager
def screening(
    pools: Source | Iterable[Source] | None,
    recipe: RecipeSource,
    library: str | None,
    column: str | None,
    encoding: str | None,
    reaction: Names,
    store: StoreLocation,
    workers: int | None,
    scheduler: str | None,
) -> Iterator[Screened]:
    """As `screen`, but the engine stays up for what is done with the finished run."""
    sources = listed(pools)
    if pools is not None and not sources:
        raise PolyscreenError("The pool is empty.")
    if sources and library:
        raise PolyscreenError("Give either a pool or --library, and not both.")
    if any(map(is_table, sources)):
        opened = _opened(sources, column, encoding, reaction)
    else:
        refuse_unused("a table", column=column, encoding=encoding)
        opened = [_without_table(sources, library, reaction)]
    tables, plan = PoolTables(opened, encoding), plan_screen(recipe, Store(store), opened)
    with engine_for(plan.store, workers, scheduler):
        yield screened(plan, tables)


def screened(plan: Plan, tables: PoolTables) -> Screened:
    """Call within `engine_for`."""
    return Screened(plan.store, on_engine(_screen, plan, tables))


def _screen(plan: Plan, tables: PoolTables) -> Run:
    from polylib.flows.screen import screen_flow

    return screen_flow(plan, tables)


def plan_screen(
    recipe: RecipeSource, store: Store, tables: Sequence[Table], schedule: str | None = None
) -> Plan:
    """Read the recipe and find its models. A mistake in either is reported before any service starts."""
    Catalog.load(store)  # and so is a lost catalog
    card_of = card_finder(store)
    resolved = read_recipe(recipe, card_of, partial(numeric_column, tables))
    return Plan(store, resolved, [card_of(name) for name in resolved.properties], schedule)


def _without_table(structures: Sequence[Any], library: str | None, reaction: Names) -> Table:
    if library not in (None, "blocks", "monomers"):
        raise PolyscreenError(f"There is no library {library!r}. The libraries are blocks and monomers.")
    if library != "monomers":
        refuse_unused("a table of monomers, or the library of monomers", reaction=reaction)
    if structures:
        name, column = "list", "structure"
        cells = pa.table({column: pa.array(structures, pa.string(), from_pandas=True)})
    elif library == "monomers":
        from polylib.libraries.catalogued import catalogue_library

        name, column, cells = "catalogue library", "smiles", catalogue_library(listed(reaction))
    else:
        name, column = "chains of 4 to 6 blocks", "smiles"
        cells = pa.concat_tables(chain_batches((4, 5, 6), BLOCKS, ()))
    return replace(open_table(cells.to_pandas(), column), name=name)


def _opened(sources: Sequence[Any], column: str | None, encoding: str | None, reaction: Names) -> list[Table]:
    """A wrong file is refused here, before any service starts."""
    tables = [open_table(source, column, encoding=encoding, reaction=reaction) for source in sources]
    distinct = {
        (table.path.resolve(), table.name.partition("#")[2]) if table.path else id(table): table
        for table in tables
    }
    return list(distinct.values())
