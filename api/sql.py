"""Query a store."""

from __future__ import annotations

from typing import TYPE_CHECKING

from polylib.api.arguments import StoreLocation
from polylib.storage.sql.queries import query as run_query
from polylib.storage.store import Store

if TYPE_CHECKING:
    import pandas

RUNS = "SELECT * EXCLUDE (manifest) FROM runs"
MODELS = "SELECT * EXCLUDE (card) FROM models ORDER BY builtin DESC, name, current DESC"


def sql(query: str, *, run: str | None = None, store: StoreLocation = None) -> pandas.DataFrame:
    """The result of one read-only query. The views of a single run show `run`, by default the latest."""
    return run_query(Store(store), query, run).to_pandas()


def list_runs(*, store: StoreLocation = None) -> pandas.DataFrame:
    """The complete runs, oldest first."""
    return sql(RUNS, store=store)


def list_models(*, store: StoreLocation = None) -> pandas.DataFrame:
    """The built-in models and the store's own. ``current`` marks those that a name points to."""
    return sql(MODELS, store=store)
