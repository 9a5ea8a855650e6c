"""The store's runs."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from polylib.api.sql import list_runs
from polylib.workbench.rendering import ServedStore, page

router = APIRouter()


@router.get("/")
def runs(store: ServedStore) -> HTMLResponse:
    return page("runs.html", title="Runs", runs=list_runs(store=store)[::-1].to_dict("records"))
