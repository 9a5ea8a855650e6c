"""Changes to a run's recipe that need no new prediction."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from polylib.errors import PolyscreenError
from polylib.models.card import Card
from polylib.patterns.matching import read_pattern
from polylib.patterns.similarity import read_reference
from polylib.properties.declaration import PASS_FAIL
from polylib.properties.units import amount_in
from polylib.screening.eligibility import RULES
from polylib.screening.reading import read_recipe
from polylib.screening.recipe import Bound, FactKind, Recipe

Limits = Mapping[str, float | str]  # by column: a number in its model's unit, or a text with a unit
MOST_PATTERNS = 20


def movable_bounds(recipe: Recipe) -> list[Bound]:
    return [bound for bound in (*recipe.bounds, *recipe.filters) if bound.side != "is"]


def subjects_of(recipe: Recipe, kind: FactKind) -> list[str]:
    """What the recipe's filters of one kind look for, such as the patterns that a candidate must contain."""
    filtered = {bound.column for bound in recipe.filters}
    return [fact.subject for fact in recipe.facts if fact.kind == kind and fact.column in filtered]


def with_moved_bounds(recipe: Recipe, cards: Mapping[str, Card], at_least: Limits, at_most: Limits) -> Recipe:
    """Bounds can only be moved. Adding or dropping one would change which models decide on the domain."""
    limits = {(bound.column, bound.side): bound.value for bound in movable_bounds(recipe)}
    for side, moved in (("min", at_least), ("max", at_most)):
        for column, written in moved.items():
            if (column, side) not in limits:
                known = ", ".join(f"the {side} of {column}" for column, side in limits) or "none"
                raise PolyscreenError(f"The run has no {side} of {column!r} to move. It has {known}.")
            limits[column, side] = _limit(recipe, cards, column, written)
    for (column, _), value in limits.items():
        if value > limits.get((column, "max"), value):
            raise PolyscreenError(f"The least {column} is above the greatest. Move one of them.")
    bounds, filters = (
        tuple(replace(bound, value=limits.get((bound.column, bound.side), bound.value)) for bound in own)
        for own in (recipe.bounds, recipe.filters)
    )
    return replace(recipe, bounds=bounds, filters=filters)


def with_filters(
    recipe: Recipe, cards: Mapping[str, Card], kind: FactKind, subjects: Iterable[str]
) -> Recipe:
    """The recipe with these subjects in place of its filters of one kind: contains, lacks or route."""
    wanted = list(dict.fromkeys(filter(None, (subject.strip() for subject in subjects))))
    if len(wanted) > MOST_PATTERNS:
        raise PolyscreenError(f"A view may have {MOST_PATTERNS} patterns in {kind}.")
    dropped = {fact.column for fact in recipe.facts if fact.kind == kind and fact.subject not in wanted}
    recipe = replace(
        recipe,
        facts=tuple(fact for fact in recipe.facts if fact.column not in dropped),
        filters=tuple(bound for bound in recipe.filters if bound.column not in dropped),
    )
    for subject in wanted:
        if subject not in subjects_of(recipe, kind):
            if kind != FactKind.ROUTE:
                read_pattern(subject)  # checked first, for an error that does not name a recipe's keys
            recipe = _with_filter(recipe, cards, {kind: subject})
    return recipe


def with_similarity(recipe: Recipe, cards: Mapping[str, Card], structure: str, least: float) -> Recipe:
    read_reference(structure.strip())
    return _with_filter(recipe, cards, {"similar_to": structure, "min": fraction(least, "similarity")})


def with_waivers(recipe: Recipe, waivers: Mapping[str, bool | None]) -> Recipe:
    """`waivers` has each rule's key of ``[nominate]``, with None to leave the rule as it is."""
    in_force = (
        rule in recipe.rules if waivers[rule.waiver] is None else not waivers[rule.waiver] for rule in RULES
    )
    return replace(
        recipe, exclusions=tuple(rule.name for rule, own in zip(RULES, in_force, strict=True) if own)
    )


def fraction(value: float, noun: str) -> float:
    if not 0 <= value <= 1:
        raise PolyscreenError(f"The {noun} must be from 0 to 1, and not {value:g}.")
    return float(value)


def _limit(recipe: Recipe, cards: Mapping[str, Card], column: str, written: float | str) -> float:
    card = next((cards[own.property] for own in recipe.quantities if own.column == column), None)
    value, fact = amount_in(written, card.unit if card else ""), recipe.fact(column)
    if card and card.kind == PASS_FAIL and not 0 < value < 1:
        raise PolyscreenError(f"The bound on {column} is a probability above 0 and below 1.")
    return fraction(value, "similarity") if fact and fact.kind == FactKind.SIMILARITY else value


def _with_filter(recipe: Recipe, cards: Mapping[str, Card], entry: Mapping[str, object]) -> Recipe:
    """The entry is read as it would be in a recipe's file."""
    first = recipe.quantities[0]
    rank = {"property": first.property, "best": "highest", **first.at}
    alone = read_recipe({"rank": rank, "require": [entry]}, cards.__getitem__)
    (fact,), (bound,) = alone.facts, alone.filters
    known = next((own for own in recipe.facts if (own.kind, own.subject) == (fact.kind, fact.subject)), None)
    if not known:
        number = 1 + sum(own.kind == fact.kind for own in recipe.facts)  # for a pattern that has no name
        fact = replace(
            fact, column=re.sub(r"^(contains_|lacks_|similarity_to_)1$", rf"\g<1>{number}", fact.column)
        )
        taken = {own.column.lower() for own in (*recipe.estimates, *recipe.facts)}
        while fact.column.lower() in taken:
            fact = replace(fact, column=f"{fact.column}_")
        recipe = replace(recipe, facts=(*recipe.facts, fact))
    return recipe.with_bound(replace(bound, column=(known or fact).column))
