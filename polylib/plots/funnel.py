"""The steps from a run's rows to its nominations, each explained."""

from collections.abc import Mapping
from dataclasses import dataclass

from polylib.plots.naming import Names
from polylib.screening.eligibility import IN_DOMAIN, STABLE, UNKNOWN_VALUE

ROWS, LINEAR, DISTINCT = "Rows read", "Linear polymers", "Distinct polymers"
ANY_COMPOSITION, NOMINATED, SURE = "Meet the bounds, in any composition", "Nominated", "Sure at 95%"


@dataclass(frozen=True)
class Step:
    title: str
    count: int
    lost: int  # since the step before
    meaning: str

    @property
    def is_result(self) -> bool:
        return self.title in (NOMINATED, SURE)


def steps(counts: Mapping[str, int], names: Names) -> list[Step]:
    """The funnel's steps, from the row of `funnel_query` or any of its columns in their order."""
    recipe = names.recipe
    # A slow filter is checked last, with the bounds, and has no step of its own.
    slow = {fact.column for fact in recipe.lazy_facts}
    bounds = names.requirements([*recipe.bounds, *(one for one in recipe.filters if one.column in slow)])
    judged = "Their whole 95% intervals meet" if recipe.confident else "Their predictions meet"
    meeting = f"{judged} {bounds}." if bounds else "The recipe sets no bound, so all that remain are ranked."
    if recipe.min_probability and recipe.bounds:
        meeting += f" The chance of that is at least {100 * recipe.min_probability:g}%."
    meanings = {
        ROWS: "Every row of the pool.",
        LINEAR: "Rows that could be read as a chain with two ends. The others are rejected.",
        DISTINCT: "Different spellings of one chain count once.",
        UNKNOWN_VALUE.stage: "The models have not learned their values. A known polymer is no discovery.",
        IN_DOMAIN.stage: "Each deciding model has seen their kinds of atom and bond, a similar polymer, and "
        "these conditions. Elsewhere its predictions are guesses.",
        STABLE.stage: "No link of the chain, such as a peroxide, would break while it is made or used.",
        ANY_COMPOSITION: meeting,
        NOMINATED: "Of each series of copolymers, only the best composition counts."
        if ANY_COMPOSITION in counts
        else meeting,
        SURE: "Even the worse end of each 95% interval meets its bound.",
    }
    numbers = [int(count) for count in counts.values()]
    return [
        Step(title, count, before - count, meanings.get(title, "They pass this filter of the recipe."))
        for title, count, before in zip(counts, numbers, numbers[:1] + numbers, strict=False)
    ]
