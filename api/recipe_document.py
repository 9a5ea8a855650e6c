"""A resolved recipe written out again, as the dict that `screen` reads."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from polylib.models.card import Card
from polylib.screening.eligibility import RULES
from polylib.screening.expressions import parse
from polylib.screening.recipe import SA_SCORE, Bound, Derived, FactKind, Recipe

_OF_TWO_NUMBERS = ("min()", "max()")


def recipe_document(recipe: Recipe, cards: Mapping[str, Card]) -> dict[str, Any]:
    """Every bound and setting is in its model's unit, and every use states its own conditions."""
    required = [*recipe.bounds, *recipe.filters]
    judged = {recipe.rank, *(bound.column for bound in (*required, *recipe.sweep))}
    stored = [own.column for own in recipe.quantities] + [own.column for own in recipe.numeric_facts]
    document = {
        "description": recipe.description,
        "also": [_subject(recipe, column) for column in stored if column not in judged],
        "curves": {curve.condition: list(curve.settings) for curve in recipe.curves},
        "derive": {
            derived.column: _expression(recipe, cards, derived)
            for derived in recipe.derived
            if not recipe.fact(derived.column)
        },
        "require": [_subject(recipe, bound.column) | _limits([bound]) for bound in required],
        "rank": _subject(recipe, recipe.rank) | {"best": "highest" if recipe.highest_first else "lowest"},
        "sweep": recipe.sweep and _subject(recipe, recipe.sweep[0].column) | _limits(list(recipe.sweep)),
        "nominate": {"confident": recipe.confident, "min_probability": recipe.min_probability}
        | {rule.waiver: rule not in recipe.rules for rule in RULES},
    }
    return {key: entry for key, entry in document.items() if entry}


def _subject(recipe: Recipe, column: str) -> dict[str, Any]:
    """The keys that name a column."""
    if fact := recipe.fact(column):
        if fact.kind in (FactKind.POOL, FactKind.SA_SCORE):
            return {"property": fact.subject or SA_SCORE}
        return {str(fact.kind): fact.subject}
    for quantity in recipe.quantities:
        if quantity.column == column:
            return {"property": quantity.property, **quantity.at}
    return {"property": column}


def _limits(bounds: list[Bound]) -> dict[str, Any]:
    sides = {side: [bound.value for bound in bounds if bound.side == side] for side in ("min", "max")}
    return {side: values if values[1:] else values[0] for side, values in sides.items() if values}


def _expression(recipe: Recipe, cards: Mapping[str, Card], derived: Derived) -> str:
    """The user's own text may leave conditions to be inherited from its uses, so it is rebuilt with them."""
    stack, inputs = list[str](), list[str]()
    for step, written in zip(derived.steps, parse(derived.expression), strict=True):
        if isinstance(written, float):
            stack.append(repr(written).removesuffix(".0"))
        elif not isinstance(written, str):
            stack.append(f"_{len(inputs)}")
            inputs.append(_input(recipe, cards, str(step)))
        elif written.endswith("()"):
            count = 2 if written in _OF_TWO_NUMBERS else 1
            stack[-count:] = [f"({written.removesuffix('()')}({', '.join(stack[-count:])}))"]
        else:
            stack[-2:] = [f"({stack[-2]} {written} {stack[-1]})"]
    without_idle_brackets = ast.unparse(ast.parse(stack[0]))
    return re.sub(r"_(\d+)", lambda found: inputs[int(found[1])], without_idle_brackets)


def _input(recipe: Recipe, cards: Mapping[str, Card], column: str) -> str:
    for quantity in recipe.quantities:
        if quantity.column == column and (point := quantity.point(cards[quantity.property])):
            settings = (f"{_name(condition)}={_setting(own)}" for condition, own in point.items())
            return f"{quantity.property}({', '.join(settings)})"
    return _name(_subject(recipe, column)["property"])


def _name(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z]\w*", text) else f"`{text}`"


def _setting(setting: float | str) -> str:
    if isinstance(setting, str):
        return f'"{setting}"' if "'" in setting else f"'{setting}'"
    return repr(setting)
