"""Screen a pool, or design from a stock list."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BeforeValidator

import polylib
from polylib.api.screen import Screened
from polylib.screening.recipe import DEFAULT_RECIPE
from polylib.workbench.files import reading_of
from polylib.workbench.forms import FileFields, lines_of
from polylib.workbench.rendering import ServedJobs, ServedWorkspace, page

router = APIRouter()

_LIBRARIES = {
    "monomers": "the polymers of the catalogue’s monomers",
    "blocks": "the chains of standard blocks",
}


class ScreenFields(FileFields):
    library: Literal["monomers", "blocks"] = "monomers"  # without a file
    recipe: str = DEFAULT_RECIPE


class DesignFields(FileFields):
    recipe: str = DEFAULT_RECIPE
    leads: str = ""
    comonomers: int | None = None
    budget: Annotated[int, BeforeValidator(float)] | None = None  # a browser's number field admits 1e5
    seed: int = 0


@router.get("/screen")
def screen_form(fields: Annotated[ScreenFields, Query()], workspace: ServedWorkspace) -> HTMLResponse:
    reading = reading_of(workspace, "pool", fields) if fields.file else None
    title = f"Screen {reading['name'] if reading else _LIBRARIES[fields.library]}"
    return page("screen.html", title=title, fields=fields, reading=reading, recipes=workspace.recipes())


@router.post("/screen")
def start_screen(
    fields: Annotated[ScreenFields, Form()], workspace: ServedWorkspace, jobs: ServedJobs
) -> RedirectResponse:
    upload = workspace.upload("pool", fields.file) if fields.file else None
    pool, library = (upload.source(fields.sheet), None) if upload else (None, fields.library)
    recipe = workspace.recipe(fields.recipe)

    def work() -> dict[str, Any]:
        return _summary(
            polylib.screen(pool, recipe, library=library, store=workspace.store, **fields.reading)
        )

    title = f"Screen {upload.path.name if upload else _LIBRARIES[fields.library]} by {fields.recipe}"
    return RedirectResponse(f"/jobs/{jobs.start(title, fields.address('/screen'), work).id}", 303)


@router.get("/design")
def design_form(fields: Annotated[DesignFields, Query()], workspace: ServedWorkspace) -> HTMLResponse:
    reading = reading_of(workspace, "stock", fields) if fields.file else None
    title = f"Design from {reading['name'] if reading else 'the catalogue’s monomers'}"
    return page("design.html", title=title, fields=fields, reading=reading, recipes=workspace.recipes())


@router.post("/design")
def start_design(
    fields: Annotated[DesignFields, Form()], workspace: ServedWorkspace, jobs: ServedJobs
) -> RedirectResponse:
    upload = workspace.upload("stock", fields.file) if fields.file else None
    stock, recipe = upload.source(fields.sheet) if upload else None, workspace.recipe(fields.recipe)
    options = fields.model_dump(include={"comonomers", "budget", "seed"}) | fields.reading
    leads = lines_of(fields.leads) or None

    def work() -> dict[str, Any]:
        return _summary(polylib.design(stock, recipe, leads=leads, store=workspace.store, **options))

    origin = ", ".join(leads)[:60] if leads else upload.path.name if upload else "the catalogue"
    title = f"Design from {origin} by {fields.recipe}"
    return RedirectResponse(f"/jobs/{jobs.start(title, fields.address('/design'), work).id}", 303)


def _summary(screened: Screened) -> dict[str, Any]:
    return {"run_id": screened.run.run_id, **screened.run.counts}
