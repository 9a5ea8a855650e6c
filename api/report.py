"""A run as one page."""

from pathlib import Path

from polylib.api.arguments import StoreLocation
from polylib.plots.naming import Names
from polylib.plots.report import report_page
from polylib.storage.catalog import Catalog
from polylib.storage.runs import find_run
from polylib.storage.sql.diagnosis import diagnose
from polylib.storage.sql.queries import query
from polylib.storage.sql.summaries import inputs_query, summary_queries
from polylib.storage.store import Store
from polylib.storage.writing.outputs import checked_output, replacing


def report(output: str | Path | None = None, *, run: str | None = None, store: StoreLocation = None) -> Path:
    """Write a run as one HTML page that works offline.

    Args:
        output: The page; by default report-RUN.html.
        run: A run's id, or its start or end; by default the latest.
        store: Where the run is.

    Returns:
        The page's path.

    Example:
        >>> polylib.report("report.html")
    """
    store = Store(store)
    shown = find_run(store, Catalog.load(store), run)
    path = checked_output(output or f"report-{shown.run_id}.html", [".html"], store=store)
    cards = shown.cards(store)
    names, queries = Names(shown.recipe, cards), summary_queries(shown, cards)
    tables = {table: query(store, sql, shown.run_id) for table, sql in queries.items() if table != "models"}
    listed = [
        *tables["shortlist"]["polymer_id"].to_pylist(),
        *tables["worth_measuring"]["polymer_id"].to_pylist(),
    ]
    queries["inputs"] = inputs_query(listed)
    tables["inputs"] = query(store, queries["inputs"], shown.run_id)
    diagnosis = None if shown.counts["nominated"] else diagnose(store, shown, cards, names)
    with replacing(path) as partial:
        partial.write_text(report_page(shown, names, tables, queries, diagnosis), "utf-8")
    return path
