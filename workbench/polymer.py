"""One polymer's page. Its explanation is slow, so it is fetched separately, one property at a time."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from polylib.api.explain import explain
from polylib.api.look_up import PropertyCurve, UnknownPolymerError, look_up
from polylib.api.properties import card_finder
from polylib.catalogue.polymers import all_polymers
from polylib.errors import PolyscreenError
from polylib.identity.compositions import is_composition, read_composition
from polylib.plots import explanation, run_charts
from polylib.plots.naming import property_in_words, property_title, with_unit
from polylib.properties.conditions import Setting
from polylib.storage.models import current_cards
from polylib.storage.store import Store
from polylib.workbench.rendering import ServedStore, page

router = APIRouter(prefix="/polymer")

_CONDITION = "at."  # before a condition's name in an address
_EXAMPLES = ("Kapton", "PEEK", "nylon 6,6", "*CC(*)c1ccccc1", "*CC(*)C#N.*CC(*)c1ccccc1|0.3|0.7")


def polymer_address(structure: str, conditions: Mapping[str, Setting] | None = None) -> str:
    return f"/polymer?{urlencode([('structure', structure), *condition_pairs(conditions or {})])}"


def condition_pairs(conditions: Mapping[str, Setting]) -> list[tuple[str, Setting]]:
    return [(_CONDITION + name, setting) for name, setting in conditions.items()]


def conditions_asked(request: Request) -> dict[str, str]:
    return {
        key.removeprefix(_CONDITION): text
        for key, text in request.query_params.items()
        if key.startswith(_CONDITION) and text.strip()
    }


@router.get("")
def polymer_page(request: Request, store: ServedStore, structure: str = "") -> HTMLResponse:
    structure, at = structure.strip(), conditions_asked(request)
    values: dict[str, Any] = {
        "title": "Look up a polymer",
        "structure": structure,
        "at": at,
        "conditions": _conditions_of(store),
        "known_names": [polymer.name for polymer in all_polymers()],
        "profile": None,
        "problem": None,
        "suggestions": _links(_EXAMPLES),
    }
    if not structure:
        return page("polymer.html", **values)
    try:
        profile = look_up(structure, at=at, store=store)
    except PolyscreenError as error:
        nearest = error.nearest if isinstance(error, UnknownPolymerError) else ()
        return page("polymer.html", 400, **values | {"problem": str(error), "suggestions": _links(nearest)})
    composition = read_composition(profile.psmiles) if is_composition(profile.psmiles) else None
    values |= {
        "title": profile.name or ("Copolymer" if composition else "Polymer"),
        "profile": profile,
        "composition": composition,
        "title_of": property_title,
        "curves": [_curve_chart(curve) for curve in profile.curves()],
        "routes": profile.routes(),
        "query": urlencode([("structure", profile.psmiles), *condition_pairs(at)]),
    }
    return page("polymer.html", **values)


@router.get("/explanation")
def why(structure: str, property: str, request: Request, store: ServedStore) -> HTMLResponse:
    card = card_finder(store)(property)
    at = {name: setting for name, setting in conditions_asked(request).items() if card.condition(name)}
    explained = explain(structure, [card.name], at=at, store=store)
    return page("polymer_explanation.html", sections=explanation.sections(**vars(explained)))


def _links(structures: Iterable[str]) -> dict[str, str]:
    return {structure: polymer_address(structure) for structure in structures}


def _conditions_of(store: Store) -> dict[str, str]:
    """Each condition that some property depends on, with an example of a setting."""
    return {
        condition.name: condition.written(condition.default)
        for card in current_cards(store).values()
        for condition in card.conditions
        if condition.default is not None
    }


def _curve_chart(curve: PropertyCurve) -> Markup:
    card = curve.card
    fixed = [own.words(curve.through[own.name]) for own in card.conditions if own != curve.condition]
    subject = property_in_words(card) + f" at {' and '.join(fixed)}" * bool(fixed)
    label = with_unit(property_title(card), card.unit)
    return run_charts.curves(curve.table.assign(rank=0), label, curve.condition, subject)
