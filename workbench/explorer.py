"""Explore a run. The counts and the landscape come first, and the slower shortlist is fetched separately."""

import math
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from markupsafe import Markup
from pydantic import FiniteFloat
from starlette.background import BackgroundTask

from polylib.api.explore import explore
from polylib.api.explore_changes import subjects_of
from polylib.api.explore_view import View
from polylib.errors import PolyscreenError
from polylib.patterns.groups import GROUPS
from polylib.plots import funnel, run_charts
from polylib.plots.naming import Names
from polylib.plots.opening import opening
from polylib.plots.shortlist import entries
from polylib.screening.eligibility import IN_DOMAIN, RULES, STABLE, UNKNOWN_VALUE
from polylib.screening.recipe import FactKind
from polylib.storage.catalog import Catalog
from polylib.storage.store import Store
from polylib.workbench.explorer_address import bound_sliders, changes, in_terms_of_controls
from polylib.workbench.polymer import polymer_address
from polylib.workbench.rendering import ServedStore, page

router = APIRouter(prefix="/explore")

_FIRST_ROWS, _MOST_ROWS, _NUMBERED = 10, 100, 3
_SLOW_FILTER_SECONDS = 0.1  # in one answer; the page asks again until no candidate is left unchecked
_MEANINGS = {
    UNKNOWN_VALUE: "Their value is already known.",
    IN_DOMAIN: "Their predictions cannot be trusted.",
    STABLE: "They have a link such as a peroxide.",
}


@router.get("")
def latest(store: ServedStore) -> Response:
    runs = Catalog.load(store).runs
    return RedirectResponse(f"/explore/{runs[-1]}" if runs else "/")


@router.get("/{run_id}")
def explorer_page(run_id: str, request: Request, store: ServedStore) -> HTMLResponse:
    explorer = explore(run_id, store=store)
    recipe = explorer.run.recipe
    names = Names(recipe, explorer.cards)
    return page(
        "explorer.html",
        title=f"Explore {recipe.name}",
        run=explorer.run,
        recipe=recipe,
        names=names,
        address=request.query_params,
        sliders=bound_sliders(explorer, names),
        subjects={kind.value: subjects_of(recipe, kind) for kind in FactKind},
        rules=RULES,
        meanings=_MEANINGS,
        groups=sorted(GROUPS, key=str.lower),
        **_results(run_id, request, store),
    )


@router.get("/{run_id}/counts")
def counts(run_id: str, request: Request, store: ServedStore) -> HTMLResponse:
    return page("explorer_counts.html", **_results(run_id, request, store))


@router.get("/{run_id}/shortlist")
def shortlist(
    run_id: str,
    request: Request,
    store: ServedStore,
    rows: Annotated[int, Query(ge=1, le=_MOST_ROWS)] = _FIRST_ROWS,
) -> HTMLResponse:
    view = _view(run_id, request, store)
    best, nominated = view.best(rows), view.counts["nominated"]
    units = dict(zip(best["polymer_id"].to_pylist(), best["psmiles"].to_pylist(), strict=True))
    listed = entries(best, view.inputs(list(units)), lambda own: polymer_address(units[own], view.conditions))
    diagnosis = None if view.unchecked else view.diagnosis()
    return page(
        "explorer_shortlist.html",
        entries=listed,
        names=view.names,
        steps=funnel.steps(view.funnel(), view.names),
        nominated=nominated,
        opening=listed
        and not view.unchecked
        and opening(view.names, listed, nominated, sum(view.counts.values())),
        diagnosis=diagnosis,
        remedies=diagnosis and in_terms_of_controls(" ".join(diagnosis.remedies)),
        more=min(3 * rows, _MOST_ROWS) if rows < min(nominated, _MOST_ROWS) else 0,
    )


@router.get("/{run_id}/nearest")
def nearest(
    run_id: str, column: str, x: FiniteFloat, y: FiniteFloat, request: Request, store: ServedStore
) -> RedirectResponse:
    view = _view(run_id, request, store)
    return RedirectResponse(polymer_address(view.nearest(column, x, y), view.conditions))


@router.get("/{run_id}/recipe")
def as_a_recipe(run_id: str, request: Request, store: ServedStore) -> RedirectResponse:
    view = _view(run_id, request, store)
    form = urlencode({"name": f"{view.recipe.name}-explored", "toml": view.toml})
    return RedirectResponse(f"/recipes/new?{form}", 303)


@router.get("/{run_id}/view.{suffix}")
def download(
    run_id: str, suffix: Literal["csv", "xlsx", "parquet", "toml"], request: Request, store: ServedStore
) -> FileResponse:
    seconds = 0 if suffix == "toml" else math.inf  # a recipe does not wait for slow filters
    view, folder = _view(run_id, request, store, seconds), TemporaryDirectory(prefix="polyscreen-")
    path = Path(folder.name) / f"view.{suffix}"
    (view.save_recipe if suffix == "toml" else view.export)(path)
    name = f"{view.recipe.name}-explored.{suffix}"
    return FileResponse(path, filename=name, background=BackgroundTask(folder.cleanup))


def _view(run_id: str, request: Request, store: Store, seconds: float = _SLOW_FILTER_SECONDS) -> View:
    return explore(run_id, store=store).view(**changes(request.query_params), seconds=seconds)


def _results(run_id: str, request: Request, store: Store) -> dict[str, Any]:
    """A mistake in a control is shown beside the controls, which keep what was typed."""
    try:
        view = _view(run_id, request, store)
    except PolyscreenError as error:
        return {"view": None, "problem": str(error)}
    return {"view": view, "landscapes": _landscapes(view)}


def _landscapes(view: View) -> dict[str, Markup]:
    recipe, leaders, charts = view.recipe, view.leaders(_FIRST_ROWS).to_pylist(), {}
    for column in [own.column for own in recipe.shown if own.column != recipe.rank] or [recipe.rank]:
        points = [
            run_charts.Point(
                row[column],
                row[recipe.rank],
                f"#{rank}: {row['psmiles'][:200]}",
                polymer_address(row["psmiles"], view.conditions),
                f"#{rank}" if rank <= _NUMBERED else "",
            )
            for rank, row in enumerate(leaders, 1)
        ]
        charts[column] = run_charts.landscape(
            recipe, view.names.labels, column, view.landscape(column), points
        )
    return charts
