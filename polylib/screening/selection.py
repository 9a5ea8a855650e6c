"""A recipe as SQL over a run's `candidates`."""

from collections.abc import Iterable

from polylib.quoting import quoted, text
from polylib.screening.eligibility import RULES, STABLE, UNKNOWN_VALUE, Rule, passes_all_sql
from polylib.screening.recipe import Bound, Derived, Quantity, Recipe
from polylib.screening.series import SERIES, count_of, first_of_each, ranges_query

TOP_PLACES = 10
FILTERED_OUT, OTHER_COMPOSITION = "fails a filter", "not the best of its series"
OUT_OF_BOUNDS = "misses a bound"


def eligible(recipe: Recipe) -> str:
    return passes_all_sql(recipe.rules)


def meets(recipe: Recipe, confident: bool | None = None) -> str:
    """Every filter and bound holds: for the point values or, if `confident`, for the whole 95% intervals.

    By default the confidence is the recipe's own, and only that includes its `min_probability`.
    """
    whole_interval = recipe.confident if confident is None else confident
    tests = [holds(recipe, bound, whole_interval) for bound in (*recipe.filters, *recipe.bounds)]
    if confident is None and recipe.min_probability:
        tests.append(f"probability >= {recipe.min_probability!r}")
    if ranks_derived(recipe):
        tests.append(f"{quoted(recipe.rank)} IS NOT NULL")
    every = " AND ".join(tests) or "true"
    return f"coalesce({every}, false)" if recipe.facts or recipe.derived else every


def ranks_derived(recipe: Recipe) -> bool:
    """Only then can the ranked value be undefined."""
    return any(derived.column == recipe.rank for derived in recipe.derived)


def obstacle(recipe: Recipe, tense: str) -> str:
    """In words, the first rule, filter or bound that a candidate breaks. `tense` is ``was`` or ``is now``."""
    cases = []
    for rule in recipe.rules:
        links = " || ' (' || unstable_links || ')'" if rule == STABLE else ""
        cases.append(f"WHEN {rule.fails_sql} THEN {text(f'it {tense} {rule.state}')}{links}")
    # A slow fact is NULL where something else had already decided, so those come last.
    lazy = {fact.column for fact in recipe.lazy_facts}
    for bound in sorted((*recipe.filters, *recipe.bounds), key=lambda bound: bound.column in lazy):
        column, fact = compared_column(recipe, bound, recipe.confident), recipe.fact(bound.column)
        if fact and not fact.is_number:
            cases.append(f"WHEN NOT {quoted(column)} THEN {text(f'it {fact.words(holds=False)}')}")
            continue
        side = "below" if bound.side == "min" else "above"
        words = f"{text(f'{column} {tense} ')}, printf('%.4g', {quoted(column)}), ', {side} {bound.value:g}'"
        cases.append(f"WHEN {quoted(column)} IS NULL THEN {text(f'{column} {tense} without a value')}")
        cases.append(f"WHEN NOT {holds(recipe, bound, recipe.confident)} THEN concat({words})")
    if ranks_derived(recipe):
        cases.append(
            f"WHEN {quoted(recipe.rank)} IS NULL THEN {text(f'{recipe.rank} {tense} without a value')}"
        )
    if least := recipe.min_probability:
        words = f"{text(f'probability {tense} ')}, printf('%.3g', probability), ', below {least:g}'"
        cases.append(f"WHEN probability < {least!r} THEN concat({words})")
    otherwise = text(f"another composition of its series {tense} better")
    return f"CASE {' '.join(cases)} ELSE {otherwise} END" if cases else otherwise


def standing(recipe: Recipe) -> str:
    """``nominated``, the label of the first rule that a candidate breaks, or what else keeps it out."""
    excluded = "".join(f" WHEN {rule.fails_sql} THEN {text(rule.label)}" for rule in recipe.rules)
    if recipe.filters:
        excluded += f" WHEN NOT ({not_filtered_out(recipe)}) THEN {text(FILTERED_OUT)}"
    excluded += f" WHEN meets THEN {text(OTHER_COMPOSITION)}"
    return f"CASE WHEN nominated THEN 'nominated'{excluded} ELSE {text(OUT_OF_BOUNDS)} END"


def not_filtered_out(recipe: Recipe) -> str:
    """A slow fact that has not been computed gets the benefit of the doubt."""
    lazy = {fact.column for fact in recipe.lazy_facts}
    tests = [
        f"({holds(recipe, bound)}) IS {'NOT false' if bound.column in lazy else 'true'}"
        for bound in recipe.filters
    ]
    return " AND ".join(tests) or "true"


def holds(recipe: Recipe, bound: Bound, confident: bool = False) -> str:
    """It is NULL where the value is."""
    column = quoted(compared_column(recipe, bound, confident))
    return (
        column if bound.side == "is" else f"{column} {'>=' if bound.side == 'min' else '<='} {bound.value!r}"
    )


def compared_column(recipe: Recipe, bound: Bound, confident: bool) -> str:
    if not confident or recipe.fact(bound.column):
        return bound.column
    return f"{bound.column}_lower" if bound.side == "min" else f"{bound.column}_upper"


def _reaches(recipe: Recipe, rule: Rule) -> str:
    """Which candidates a rule is counted among. A waived rule must not hide one that is out for its links."""
    earlier = RULES[: RULES.index(rule)]
    return passes_all_sql(own for own in earlier if rule != STABLE or own in recipe.rules)


def counts_query(recipe: Recipe) -> str:
    """A run's counts. Each rule counts those that fail it first, whether or not the recipe waives it."""
    excluded = [
        f"count(*) FILTER ({rule.fails_sql} AND {_reaches(recipe, rule)}) AS {rule.name}" for rule in RULES
    ]
    return (
        f"SELECT count(*) AS polymers, {', '.join(excluded)}, "
        f"count(*) FILTER ({eligible(recipe)}) AS eligible, count(*) FILTER (nominated) AS nominated, "
        f"count(*) FILTER (meets AND {eligible(recipe)} AND NOT nominated) AS other_compositions "
        "FROM candidates"
    )


def interval_columns(quantities: Iterable[Quantity | Derived]) -> list[str]:
    return [quantity.column + end for quantity in quantities for end in ("", "_lower", "_upper")]


def figure_columns(recipe: Recipe, estimates: Iterable[Quantity | Derived]) -> str:
    """For a SELECT: these estimates with their intervals, and the facts that are numbers."""
    return ", ".join(
        map(quoted, [*interval_columns(estimates), *(own.column for own in recipe.numeric_facts)])
    )


def ranking(recipe: Recipe) -> str:
    return f"{quoted(recipe.rank)} {'DESC' if recipe.highest_first else 'ASC'}, polymer_id"


def nominations_query(recipe: Recipe, by_series: bool = False) -> str:
    if by_series:
        ranges = ranges_query(f"meets AND {eligible(recipe)}")
        return (
            "SELECT nominations.*, ranges.* EXCLUDE (series)\n"
            f"FROM ({nominations_query(recipe)}) AS nominations\n"
            f"LEFT JOIN ({ranges}) AS ranges ON ranges.series = {SERIES} ORDER BY rank"
        )
    return (
        f"SELECT row_number() OVER (ORDER BY {ranking(recipe)}) AS rank, * EXCLUDE (meets, nominated)\n"
        "FROM candidates WHERE nominated ORDER BY rank"
    )


def known_leaders_query(recipe: Recipe, by_series: bool) -> str:
    """The polymers that only their known value keeps out of the top places, and the ranks they would have."""
    columns = ", ".join(quoted(quantity.column) for quantity in recipe.shown)
    other_rules = [rule for rule in recipe.rules if rule != UNKNOWN_VALUE]
    otherwise_nominated = (
        f"meets AND {passes_all_sql(other_rules)}{first_of_each(ranking(recipe), by_series)}"
    )
    return (
        f"SELECT row_number() OVER (ORDER BY {ranking(recipe)}) AS rank, {columns}, psmiles\n"
        f"FROM (FROM candidates WHERE {otherwise_nominated} ORDER BY {ranking(recipe)} LIMIT {TOP_PLACES})\n"
        "QUALIFY NOT nominated ORDER BY rank"
    )


def unstable_links_query(recipe: Recipe) -> str:
    """How many of the candidates that are counted as unstable have each link, the commonest first."""
    counted = _reaches(recipe, STABLE)
    return (
        "SELECT link, sum(own)::BIGINT AS polymers\n"
        "FROM (SELECT unnest(string_split(unstable_links, ', ')) AS link, count(*) AS own\n"
        f"  FROM candidates WHERE {counted} GROUP BY unstable_links)\n"
        "GROUP BY link ORDER BY polymers DESC, link"
    )


def thresholds_query(recipe: Recipe, by_series: bool) -> str:
    """For each swept threshold: how many pass by point value and at the 95% bound, and the best value."""
    best = "max" if recipe.highest_first else "min"
    rows = []
    for bound in recipe.sweep or [own for own in (*recipe.bounds, *recipe.filters) if own.side != "is"]:
        swept = recipe.with_bound(bound)
        rows.append(
            f"{{property: {text(bound.column)}, side: {text(bound.side)}, "
            f"threshold: {bound.value!r}::DOUBLE,\n"
            f"  nominated: {count_of(by_series)} FILTER ({meets(swept, False)}),\n"
            f"  confident: {count_of(by_series)} FILTER ({meets(swept, True)}),\n"
            f"  best: {best}({quoted(recipe.rank)}) FILTER ({meets(swept, False)})}}"
        )
    fields = "property TEXT, side TEXT, threshold DOUBLE, nominated BIGINT, confident BIGINT, best DOUBLE"
    table = ",\n ".join(rows)
    return (
        f"SELECT unnest(swept::STRUCT({fields})[], recursive := true) FROM (\n"
        f"SELECT count(*), [\n {table}] AS swept\nFROM candidates WHERE {eligible(recipe)})"
    )
