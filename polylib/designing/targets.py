"""The columns of `candidates` that decide a nomination, which a search has to foresee."""

from collections.abc import Sequence
from dataclasses import dataclass

from polylib.models.card import Card
from polylib.screening.eligibility import IN_DOMAIN, STABLE
from polylib.screening.recipe import Bound, FactKind, Recipe
from polylib.screening.selection import compared_column

# How a copolymer's value follows from those of its units.
MEAN = "mean"  # weighted by atoms
LOWEST, HIGHEST = "lowest", "highest"  # the mean over the most extreme share of the atoms, as for a band edge
MINIMUM, MAXIMUM = "minimum", "maximum"  # of any unit, however rare, as for a filter
DOMAIN = "domain"
_MIXING_OF_FACTS = {
    FactKind.CONTAINS: MAXIMUM,
    FactKind.LACKS: MINIMUM,
    FactKind.SIMILARITY: MEAN,
    FactKind.SA_SCORE: MAXIMUM,
    FactKind.ROUTE: MINIMUM,
}


@dataclass(frozen=True)
class Target:
    """A column that the surrogate learns. Yes and no are 1 and 0."""

    column: str
    mixing: str
    logarithmic: bool = False


def requirements(recipe: Recipe) -> list[Bound]:
    """Every bound, filter and rule that can be foreseen, as a limit on a number.

    Nothing tells beforehand whether a model was trained on a polymer.
    """
    limits = [
        Bound(bound.column, "min", 0.5)
        if bound.side == "is"
        else Bound(compared_column(recipe, bound, recipe.confident), bound.side, bound.value)
        for bound in (*recipe.bounds, *recipe.filters)
    ]
    rules = [rule for rule in (IN_DOMAIN, STABLE) if rule in recipe.rules]
    return limits + [Bound(rule.column, "min" if rule.required else "max", 0.5) for rule in rules]


def targets_of(recipe: Recipe, cards: Sequence[Card]) -> list[Target]:
    """The columns to learn. The stock's columns are known, and a derived value follows from its inputs."""
    card_of = {card.name: card for card in cards}
    learnt = [Target(IN_DOMAIN.column, DOMAIN), Target(STABLE.column, MAXIMUM)]
    learnt += [
        Target(own.column, _MIXING_OF_FACTS[own.kind]) for own in recipe.facts if own.kind != FactKind.POOL
    ]
    for quantity in recipe.quantities:
        card = card_of[quantity.property]
        mixing = card.mixing if card.mixing in (LOWEST, HIGHEST) else MEAN
        learnt += [
            Target(quantity.column + end, mixing, card.spans_decades) for end in ("", "_lower", "_upper")
        ]
    learnt += [Target(own.column + end, MEAN) for own in recipe.derived for end in ("_lower", "_upper")]
    needed = recipe.with_inputs([recipe.rank, *(bound.column for bound in requirements(recipe))])
    return [target for target in learnt if target.column in needed]
