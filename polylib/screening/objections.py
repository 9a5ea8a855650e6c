"""Which models object to a candidate and why, and the best candidates that only an objection keeps out."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polylib.models.forecast import OBJECTIONS, Objection
from polylib.quoting import quoted, text
from polylib.screening.eligibility import IN_DOMAIN, RULES, passes_all_sql
from polylib.screening.recipe import Recipe
from polylib.screening.selection import figure_columns
from polylib.screening.series import first_of_each

_BETWEEN_MODELS, _AFTER_NAME = "; ", ": "
_UNKNOWN_KIND = str(OBJECTIONS[Objection.UNKNOWN_CHEMISTRY])
_UNKNOWN_CHEMISTRY = f"contains(coalesce(objection, ''), {text(_UNKNOWN_KIND)})"


def joint_objections(by_model: Mapping[str, NDArray[np.integer]]) -> pa.DictionaryArray:
    """For each candidate, as in ``eps: nothing similar; tg: nothing similar``, or null if no model objects.

    Each combination that occurs is put into words once.
    """
    combinations: list[tuple[str, ...]] = [()]
    places = np.zeros(len(next(iter(by_model.values()))), np.int32)
    for name, objections in by_model.items():
        pairs = pa.array(places * len(OBJECTIONS) + objections).dictionary_encode()
        places = pairs.indices.to_numpy()
        combinations = [
            (*combinations[place], f"{name}{_AFTER_NAME}{OBJECTIONS[own]}") if own else combinations[place]
            for place, own in (divmod(pair, len(OBJECTIONS)) for pair in pairs.dictionary.to_pylist())
        ]
    words = pa.array([_BETWEEN_MODELS.join(combination) for combination in combinations], pa.string())
    return pa.DictionaryArray.from_arrays(places, words, mask=~np.any(list(by_model.values()), axis=0))


def objections_query(recipe: Recipe, candidates: str = "candidates") -> str:
    """How many of the candidates that pass the earlier rules each model objects to, for each reason."""
    earlier = passes_all_sql(rule for rule in recipe.rules if rule in RULES[: RULES.index(IN_DOMAIN)])
    return (
        f"SELECT split_part(one, {text(_AFTER_NAME)}, 1) AS property, "
        f"split_part(one, {text(_AFTER_NAME)}, 2) AS objection,\n  sum(own)::BIGINT AS polymers\n"
        f"FROM (SELECT unnest(string_split(objection, {text(_BETWEEN_MODELS)})) AS one, count(*) AS own\n"
        f"  FROM {candidates} WHERE {earlier} GROUP BY objection)\n"
        "GROUP BY one ORDER BY property, polymers DESC, objection"
    )


def worth_measuring_query(recipe: Recipe, candidates: str = "candidates") -> str:
    """All of them, ranked. They have no `probability`, which is calibrated only inside the domain."""
    return (
        f"SELECT row_number() OVER (ORDER BY {_UNKNOWN_CHEMISTRY}, {_cautious_ranking(recipe)}) AS rank,\n"
        "  * EXCLUDE (probability, in_domain, meets, nominated, pareto)\n"
        f"FROM {candidates} WHERE {_kept_out_by_domain(recipe)} ORDER BY rank"
    )


def best_worth_measuring_query(recipe: Recipe, each: int, by_series: bool) -> str:
    """The first few with known kinds of atom and bond, and the first few without, so that both are seen."""
    columns = figure_columns(recipe, recipe.estimates)
    best_composition = first_of_each(_cautious_ranking(recipe), by_series)
    groups = (
        f"(SELECT polymer_id, psmiles, {columns}, similarity, unstable_links, objection\n"
        f"  FROM candidates WHERE {_kept_out_by_domain(recipe)} AND {group}{best_composition}\n"
        f"  ORDER BY {_cautious_ranking(recipe)} LIMIT {each})"
        for group in (f"NOT {_UNKNOWN_CHEMISTRY}", _UNKNOWN_CHEMISTRY)
    )
    order = f"{_UNKNOWN_CHEMISTRY}, {_cautious_ranking(recipe)}"
    both = "\nUNION ALL\n".join(groups)
    return f"SELECT row_number() OVER (ORDER BY {order}) AS rank, * FROM (\n{both}) ORDER BY rank"


def described(candidate: Mapping[str, Any], recipe: Recipe) -> str:
    """One line, with the ranked value first."""
    columns = dict.fromkeys([recipe.rank, *(quantity.column for quantity in recipe.shown)])
    estimates = ", ".join(f"{column} {estimate_in_words(candidate, column)}" for column in columns)
    return f"{candidate['psmiles']}  {estimates}  [{candidate['objection'] or IN_DOMAIN.label}]"


def estimate_in_words(candidate: Mapping[str, Any], column: str) -> str:
    """As in ``4.12 (3.5 to 4.9)``. A derived quantity may lack its value or its interval."""
    value, lower, upper = (
        "?" if (number := candidate[column + end]) is None else f"{number:.4g}"
        for end in ("", "_lower", "_upper")
    )
    return f"{value} ({lower} to {upper})"


def _passes_other_rules(recipe: Recipe) -> str:
    return passes_all_sql(rule for rule in recipe.rules if rule != IN_DOMAIN)


def _kept_out_by_domain(recipe: Recipe) -> str:
    return f"meets AND NOT ({passes_all_sql(recipe.rules)}) AND {_passes_other_rules(recipe)}"


def _cautious_ranking(recipe: Recipe) -> str:
    """By the worse end of the interval, since the wildest extrapolations also have the widest intervals."""
    end, direction = ("lower", "DESC") if recipe.highest_first else ("upper", "ASC")
    return f"{quoted(f'{recipe.rank}_{end}')} {direction}, polymer_id"
