"""The store's runs, and what went into one of them and changed with it."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from polylib.api.sql import list_runs, sql
from polylib.plots.naming import Names
from polylib.storage.catalog import Catalog
from polylib.storage.runs import find_run
from polylib.storage.sql.changes import previous_run
from polylib.storage.sql.queries import changes_between
from polylib.workbench.rendering import ServedJobs, ServedStore, page

router = APIRouter()

_SHOWN_JOBS, _SHOWN_ROWS = 10, 200


@router.get("/")
def runs_page(store: ServedStore, jobs: ServedJobs) -> HTMLResponse:
    runs = list_runs(store=store)[::-1].to_dict("records")
    # A finished screen is among the runs.
    others = [job for job in jobs.latest(_SHOWN_JOBS) if "run_id" not in job.result]
    return page("runs.html", title="Runs", store=store, runs=runs, jobs=others)


@router.get("/runs/{run_id}")
def run_page(run_id: str, store: ServedStore, since: str = "") -> HTMLResponse:
    catalog = Catalog.load(store)
    run = find_run(store, catalog, run_id)
    earlier = find_run(store, catalog, since) if since else previous_run(store, catalog, run)
    changes = changes_between(store, catalog, run, earlier).to_pandas() if earlier else None
    rejects = f'SELECT file, "row", input, reason FROM rejects ORDER BY ALL LIMIT {_SHOWN_ROWS}'
    return page(
        "run.html",
        title=f"Run {run.run_id}",
        run=run,
        names=Names(run.recipe, run.cards(store)),
        others=[own for own in list_runs(store=store)[::-1].itertuples() if own.run_id != run.run_id],
        earlier=earlier,
        changes=changes,
        rejects=sql(rejects, run=run.run_id, store=store),
        most=_SHOWN_ROWS,
    )
