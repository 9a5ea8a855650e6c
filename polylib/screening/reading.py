"""Read a recipe, and resolve its properties, conditions and units against the models."""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from polylib.errors import PolyscreenError
from polylib.models.card import Card
from polylib.properties.conditions import FREQUENCY
from polylib.screening.bounds import check_consistent, read_bounds, read_fraction, required_bounds
from polylib.screening.eligibility import RULES
from polylib.screening.messages import errors_of
from polylib.screening.recipe import (
    BUILTIN_RECIPES,
    Curve,
    Fact,
    Recipe,
    RecipeSource,
    UnknownPropertyError,
)
from polylib.screening.uses import ColumnFinder, Uses

_NAME_OF_A_DICT = "custom"


def _without_a_pool(name: str) -> str:
    raise UnknownPropertyError


def read_recipe(
    recipe: RecipeSource, card_of: Callable[[str], Card], find_column: ColumnFinder = _without_a_pool
) -> Recipe:
    """Check a recipe, and put every bound and setting in its model's unit.

    Args:
        recipe: The name of a built-in recipe, a TOML file, or a dict with the keys of such a file.
        card_of: Gives the card of a property's model.
        find_column: Gives the pool's numeric column that a name means.

    Returns:
        The recipe as a run records it.

    Example:
        >>> read_recipe({"rank": {"property": "tg", "best": "highest"}}, card_finder(store)).rank
        'tg'
    """
    if isinstance(recipe, Mapping):
        return _resolve(_NAME_OF_A_DICT, recipe, card_of, find_column)
    path = BUILTIN_RECIPES.get(str(recipe), Path(str(recipe)))
    if not path.is_file():
        raise PolyscreenError(
            f"There is no recipe {str(recipe)!r}. Give a TOML file or one of {', '.join(BUILTIN_RECIPES)}."
        )
    try:
        content = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise PolyscreenError(
            f"{path} is not valid TOML: {error}. "
            'Save it as UTF-8, and put text and units in quotes: min = "450 K".'
        ) from error
    with errors_of(str(path)):
        return _resolve(path.stem, content, card_of, find_column)


def _resolve(
    name: str, content: Mapping[str, Any], card_of: Callable[[str], Card], find_column: ColumnFinder
) -> Recipe:
    from polylib.screening.document import validate  # Pydantic is slow to import

    document = validate(content)
    uses = Uses(document, card_of, find_column)
    ranked = uses.of(document.rank, "[rank]")
    if isinstance(ranked, Fact):
        ranked = uses.rankable(ranked)
    required = list(
        dict.fromkeys(bound for entry in document.require for bound in required_bounds(uses, entry))
    )
    check_consistent(required)
    sweep = read_bounds(uses, document.sweep, "[sweep]") if document.sweep else []
    if any(bound.side == "is" for bound in sweep):
        raise PolyscreenError("[sweep] takes the min or max of a property, or of similar_to.")
    for entry in document.also:
        uses.of(entry, "also")
    uses.derive_the_unused()
    switches, certain = dict(document.nominate), {fact.column for fact in uses.facts}
    with errors_of("min_probability in [nominate]"):
        min_probability = read_fraction(switches["min_probability"], "probability")
    recipe = Recipe(
        name=name,
        description=document.description,
        quantities=tuple(uses.quantities),
        bounds=tuple(bound for bound in required if bound.column not in certain),
        rank=ranked.column,
        highest_first=document.rank.best == "highest",
        sweep=tuple(sweep),
        curves=tuple(curve for entry in document.curves.items() for curve in _curves(uses, *entry)),
        confident=switches["confident"],
        exclusions=tuple(rule.name for rule in RULES if not switches[rule.waiver]),
        derived=tuple(uses.derived),
        facts=tuple(uses.facts),
        filters=tuple(bound for bound in required if bound.column in certain),
        min_probability=min_probability,
    )
    if not recipe.decisive:
        raise PolyscreenError("The recipe judges no predicted property. Rank by one, or give one a bound.")
    return recipe


def _curves(uses: Uses, name: str, settings: list[Any]) -> list[Curve]:
    curves = []
    for known in dict.fromkeys(quantity.property for quantity in uses.quantities):
        if settings and (condition := uses.card_of(known).condition(name)):
            with errors_of("curves"):
                curves.append(Curve(known, condition.name, tuple(map(condition.parse, settings))))
    # A plain list, which is of frequencies, may stand in any recipe.
    if settings and not curves and name != FREQUENCY.name:
        raise PolyscreenError(f"No property of the recipe depends on {name}. Remove it from curves.")
    return curves
