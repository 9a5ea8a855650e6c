"""A view of a run as an address, and as the controls that write it. The address has only what was changed."""

import math
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import QueryParams

from polylib.api.explore import Explorer
from polylib.api.explore_changes import movable_bounds
from polylib.errors import PolyscreenError
from polylib.plots.naming import Names
from polylib.properties.declaration import PASS_FAIL
from polylib.screening.eligibility import RULES
from polylib.screening.recipe import Bound, FactKind

_NOTCHES = 100  # a slider has from so many to ten times as many


@dataclass(frozen=True)
class Slider:
    """`low`, `high` and `step` are in log10 if it is `logarithmic`. Its number field may go beyond them."""

    name: str
    label: str
    unit: str
    of_run: float
    low: float
    high: float
    step: float
    logarithmic: bool = False


def changes(address: QueryParams) -> dict[str, Any]:
    """The arguments of `Explorer.view`. A number field that is left empty keeps the run's value."""
    numbers = {key: text for key, text in address.items() if text.strip()}
    arguments: dict[str, Any] = {
        argument: {key.removeprefix(side): text for key, text in numbers.items() if key.startswith(side)}
        for argument, side in (("at_least", "min."), ("at_most", "max."))
    }
    if "chance" in numbers:
        arguments["min_probability"] = round(_number(numbers["chance"], "The chance", 100) / 100, 12)
    if "similarity" in numbers:
        arguments["min_similarity"] = _number(numbers["similarity"], "The similarity", 1)
    arguments["similar_to"] = address.get("similar_to", "").strip()
    arguments |= {key: address.getlist(key) for key in ("contains", "lacks", "route") if key in address}
    switches = ("confident", *(rule.waiver for rule in RULES))
    return arguments | {key: address[key] == "yes" for key in switches if key in address}


def in_terms_of_controls(advice: str) -> str:
    """Advice that names the keys of a recipe's file, for a reader who has switches in their place."""
    for rule in RULES:
        for verb in ("Set", "set"):
            tick = "Tick" if verb.istitle() else "tick"
            advice = advice.replace(f"{verb} {rule.waiver} = true in [nominate]", f"{tick} “{rule.label}”")
    return advice.replace("Set confident = false in [nominate]", "Untick “The whole 95% interval”")


def bound_sliders(explorer: Explorer, names: Names) -> list[Slider]:
    return [_slider(explorer, names, bound) for bound in movable_bounds(explorer.run.recipe)]


def _slider(explorer: Explorer, names: Names, bound: Bound) -> Slider:
    recipe, name = explorer.run.recipe, f"{bound.side}.{bound.column}"
    words = names.words[bound.column]
    title = words[0].upper() + words[1:] if " " in words else words  # a column's name keeps its case
    label = f"{title}, at {'least' if bound.side == 'min' else 'most'}"
    fact, unit = recipe.fact(bound.column), names.units[bound.column]
    if fact and fact.kind == FactKind.SIMILARITY:
        return Slider(name, label, unit, bound.value, 0, 1, 0.01)
    if fact and fact.kind == FactKind.SA_SCORE:  # most candidates have none yet
        return Slider(name, label, unit, bound.value, 1, 10, 0.1)
    if any(
        own.column == bound.column and explorer.cards[own.property].kind == PASS_FAIL
        for own in recipe.quantities
    ):
        return Slider(name, label, unit, bound.value, 0.01, 0.99, 0.01)
    scale = explorer.scale(bound.column)
    ends = [min(scale.least, bound.value), max(scale.most, bound.value)]
    logarithmic = scale.logarithmic and bound.value > 0
    low, high = map(math.log10, ends) if logarithmic else ends
    digits = -math.floor(math.log10(((high - low) or abs(low) or 1) / _NOTCHES))
    step = 10.0**-digits
    low, high = round(math.floor(low / step) * step, digits), round(math.ceil(high / step) * step, digits)
    return Slider(name, label, unit, bound.value, low, high, step, logarithmic)


def _number(text: str, noun: str, most: float) -> float:
    try:
        if 0 <= float(text) <= most:
            return float(text)
    except ValueError:
        pass
    raise PolyscreenError(f"{noun} must be a number from 0 to {most}.")
