"""A few polymers side by side."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from polylib.api.explore import explore
from polylib.api.look_up import Profile, look_up
from polylib.errors import PolyscreenError
from polylib.plots.naming import Names, property_title
from polylib.workbench.polymer import condition_pairs, conditions_asked, polymer_address
from polylib.workbench.rendering import ServedStore, page

router = APIRouter()

MOST_COMPARED = 6


@router.get("/compare")
def compare(
    request: Request,
    store: ServedStore,
    structure: Annotated[list[str] | None, Query()] = None,
    run: str = "",
) -> HTMLResponse:
    """If a `run` is given, the page starts with the values by which that run judged the polymers."""
    explorer = explore(run, store=store) if run else None
    at = conditions_asked(request) or (explorer.conditions if explorer else {})
    distinct, problems = dict[str, Profile](), list[str]()
    for text in dict.fromkeys(filter(None, map(str.strip, structure or ()))):
        if len(distinct) + len(problems) == MOST_COMPARED:
            problems.append(f"At most {MOST_COMPARED} polymers fit side by side, so the others are left out.")
            break
        try:
            profile = look_up(text, at=at, store=store)
            distinct[profile.psmiles] = profile
        except PolyscreenError as error:
            problems.append(str(error))
    kept = [("run", run)] * bool(run) + condition_pairs(at)
    profiles = list(distinct.values())
    return page(
        "comparison.html",
        title="Side by side",
        profiles=profiles,
        problems=problems,
        kept=kept,
        has_room=len(profiles) < MOST_COMPARED,
        title_of=property_title,
        names=explorer and Names(explorer.run.recipe, explorer.cards),
        judged=[explorer.candidate(own.psmiles) for own in profiles] if explorer else [],
        routes=[own.routes() for own in profiles],
        links=[polymer_address(unit, at) for unit in distinct],
        without=[
            f"/compare?{urlencode([*(('structure', other) for other in distinct if other != unit), *kept])}"
            for unit in distinct
        ],
    )
