"""Why a run nominated nothing, and what to try."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any

import pyarrow as pa

from polylib.models.card import Card
from polylib.plots.naming import Names, counted, listing
from polylib.quoting import quoted
from polylib.screening.eligibility import IN_DOMAIN, STABLE, UNKNOWN_VALUE, Rule, passes_all_sql
from polylib.screening.recipe import Bound, Recipe
from polylib.screening.selection import compared_column, eligible, holds, meets, ranks_derived
from polylib.screening.series import count_of
from polylib.storage.runs import Run
from polylib.storage.sql.queries import query
from polylib.storage.store import Store

_UNLIKE = "outside the models’ domain, where predictions cannot be trusted"
_STATES = {  # of one polymer that fails a rule, and of several
    UNKNOWN_VALUE: ("is already in the training data", "are already in the training data"),
    IN_DOMAIN: (f"lies {_UNLIKE}", f"lie {_UNLIKE}"),
    STABLE: ("has an unstable link", "have an unstable link"),
}


@dataclass(frozen=True)
class Diagnosis:
    summary: str  # the main cause
    causes: list[str]  # whole sentences, as are the remedies
    remedies: list[str]


def diagnose(store: Store, run: Run, cards: Mapping[str, Card], names: Names | None = None) -> Diagnosis:
    """With `names`, the properties are called by their words and not by their columns."""
    return diagnose_with(lambda sql: query(store, sql, run.run_id), run, cards, names)


def diagnose_with(
    ask: Callable[[str], pa.Table], run: Run, cards: Mapping[str, Card], names: Names | None = None
) -> Diagnosis:
    """`ask` answers a query of ``candidates``, wherever they are held."""
    if run.recipe.min_probability:
        return _with_min_probability(ask, run, cards, names)
    recipe, total = run.recipe, run.counts["polymers"]
    (found,) = ask(_counts_query(recipe, count_of(run.has_copolymers))).to_pylist()
    units = {quantity.column: cards[quantity.property].unit for quantity in recipe.quantities}
    lazy = {fact.column for fact in recipe.lazy_facts}
    causes, remedies = [], []
    for place, bound in enumerate(_requirements(recipe)):
        own, unit = found[f"requirement {place}"], units.get(bound.column, "")
        words = names.requirement(bound) if names else recipe.requirement(bound, unit=unit)
        if bound.column in lazy:
            causes.append(f"{words}: {own['alone']:,} of the {own['valued']:,} for which it could matter.")
        else:
            blank = f"; {total - own['valued']:,} have no value" * (own["valued"] < total)
            causes.append(f"{words}: {own['alone']:,} of {total:,}{blank}.")
        if own["others"]:
            remedies.append(_loosening(bound, words, unit, own))
    if ranks_derived(recipe) and found["undefined"]:
        causes.append(f"{recipe.rank} has no value for {found['undefined']:,}, so they cannot be ranked.")
    kept_out = [f"{found[rule.name]:,} {rule.label}" for rule in recipe.rules if found[rule.name]]
    if kept_out:
        causes.append(f"All requirements: {found['meets']:,}, but none is eligible ({', '.join(kept_out)}).")
    elif len(_requirements(recipe)) > 1:
        causes.append("All requirements at once: none.")
    remedies += [
        _waiving(rule, found[f"only {rule.name}"]) for rule in recipe.rules if found[f"only {rule.name}"]
    ]
    if found["by value"]:
        remedies.append(f"Set confident = false in [nominate], which would nominate {found['by value']:,}.")
    if not run.counts["eligible"] and not kept_out:
        failing = [
            f"{run.counts[rule.name]:,} {rule.label}" for rule in recipe.rules if run.counts[rule.name]
        ]
        causes.append(f"No candidate is eligible, whatever its values ({', '.join(failing)}).")
    return Diagnosis(
        _summary(names or Names(recipe, cards), total, found),
        causes,
        remedies or ["No one change is enough. Loosen several, or screen another pool."],
    )


def _with_min_probability(
    ask: Callable[[str], pa.Table], run: Run, cards: Mapping[str, Card], names: Names | None
) -> Diagnosis:
    """A candidate's probability changes with the bounds, so `min_probability` is diagnosed by itself."""
    least, relaxed = run.recipe.min_probability, replace(run.recipe, min_probability=0.0)
    (found,) = ask(
        f"SELECT {count_of(run.has_copolymers)} AS met, max(probability) AS best\n"
        f"FROM candidates WHERE {eligible(relaxed)} AND {meets(relaxed)}"
    ).to_pylist()
    if not found["met"]:
        diagnosis = diagnose_with(ask, replace(run, recipe=relaxed), cards, names)
        caveat = f"Those must also have a chance of {100 * least:g}%, which may leave fewer."
        return replace(diagnosis, remedies=[*diagnosis.remedies, caveat])
    nearest = int(100 * found["best"] - 1e-4)  # rounded down, so that it admits the likeliest candidate
    return Diagnosis(
        f"No polymer that would otherwise be nominated has a {100 * least:g}% chance to meet the bounds.",
        [f"All requirements but the chance: {found['met']:,}."],
        [f"Ask for a chance of {nearest}% or less (min_probability = {nearest / 100:g} in [nominate])."],
    )


def _summary(names: Names, total: int, found: Mapping[str, Any]) -> str:
    """Whether the requirements leave nothing, or the rules of eligibility take all that they leave."""
    recipe, polymers = names.recipe, f"the {counted(total, 'polymer')}"
    requirements = _requirements(recipe)
    wanted = names.requirements(requirements)
    if found["meets"]:
        states = listing(
            [f"{count:,} {_STATES[rule][count > 1]}" for rule in recipe.rules if (count := found[rule.name])]
        )
        if not wanted:
            return f"Of {polymers}, {states}."
        meeting = "1 meets" if found["meets"] == 1 else f"{found['meets']:,} meet"
        return f"Of {polymers}, {meeting} {wanted}. But of those, {states}."
    if not requirements:
        return f"None of {polymers} has a value of {names.words[recipe.rank]}."
    lazy = {fact.column for fact in recipe.lazy_facts}
    unmet = [
        names.requirement(bound)
        for place, bound in enumerate(requirements)
        if not found[f"requirement {place}"]["alone"] and bound.column not in lazy
    ]
    missed = ", and none meets ".join(unmet) or wanted + " at once" * (len(requirements) > 1)
    return f"None of {polymers} meets {missed}{', over its whole 95% interval' * recipe.confident}."


def _requirements(recipe: Recipe) -> tuple[Bound, ...]:
    return (*recipe.bounds, *recipe.filters)


def _counts_query(recipe: Recipe, nominations: str) -> str:
    """Of each requirement: how many meet it, have a value, and lack nothing else; and the best of those."""
    counts = {
        "meets": "count(*) FILTER (meets)",
        "by value": f"{nominations} FILTER ({eligible(recipe)} AND {meets(recipe, False)})",
        "undefined": f"count(*) - count({quoted(recipe.rank)})",
    }
    lazy = {fact.column for fact in recipe.lazy_facts}
    for place, bound in enumerate(_requirements(recipe)):
        column, others = quoted(compared_column(recipe, bound, recipe.confident)), recipe.without(bound)
        not_missed = ""  # a slow fact that was never computed may yet hold
        for slow in others.filters:
            if slow.column in lazy and bound.column not in lazy:
                others = others.without(slow)
                not_missed += f" AND ({quoted(slow.column)} IS NULL OR {holds(recipe, slow, False)})"
        rest = f"FILTER ({eligible(recipe)} AND {meets(others)}{not_missed})"
        counts[f"requirement {place}"] = (
            f"{{alone: count(*) FILTER ({holds(recipe, bound, recipe.confident)}), valued: count({column}), "
            f"others: {nominations} {rest}, "
            f"best: {'min' if bound.side == 'max' else 'max'}({column}) {rest}, "
            f"unsure: {len(others.filters) < len(recipe.without(bound).filters)}}}"
        )
    for place, rule in enumerate(recipe.rules):
        earlier, rest = recipe.rules[:place], passes_all_sql(own for own in recipe.rules if own != rule)
        counts[rule.name] = f"count(*) FILTER (meets AND {rule.fails_sql} AND {passes_all_sql(earlier)})"
        counts[f"only {rule.name}"] = f"{nominations} FILTER (meets AND {rest})"
    columns = ", ".join(f"{count} AS {quoted(key)}" for key, count in counts.items())
    return f"SELECT {columns} FROM (SELECT * REPLACE ({meets(recipe)} AS meets) FROM candidates)"


def _loosening(bound: Bound, words: str, unit: str, found: Mapping[str, Any]) -> str:
    """The threshold is rounded outwards, so that it does admit the nearest candidate."""
    outcome = f"would nominate {'up to ' * found['unsure']}{found['others']:,}"
    if bound.side == "is" or found["best"] is None:
        return f"Drop “{words}”, which {outcome}."
    rounding = Context(prec=3, rounding=ROUND_FLOOR if bound.side == "min" else ROUND_CEILING)
    nearest = f"{float(rounding.create_decimal(repr(found['best']))):g} {unit}".strip()
    return f"Loosen “{words}”: the nearest candidate needs {nearest}, and dropping it {outcome}."


def _waiving(rule: Rule, count: int) -> str:
    first = "Measure some of worth_measuring and train on them, or set" if rule == IN_DOMAIN else "Set"
    return f"{first} {rule.waiver} = true in [nominate], which would nominate {count:,}."
