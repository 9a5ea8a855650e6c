"""What a report says of a run. Each table is one query of the public views, small for a pool of any size."""

from collections.abc import Iterable, Mapping

from polylib.magnitudes import LOG_AXIS_RATIO
from polylib.models.card import Card
from polylib.plots import funnel
from polylib.plots.shortlist import ROWS_OF_POLYMER
from polylib.properties.conditions import Condition, Point
from polylib.screening.eligibility import passes_all_sql
from polylib.screening.objections import best_worth_measuring_query
from polylib.screening.recipe import Recipe
from polylib.screening.selection import (
    eligible,
    figure_columns,
    holds,
    known_leaders_query,
    meets,
    ranking,
    standing,
    unstable_links_query,
)
from polylib.screening.series import RANGE_COLUMNS
from polylib.storage.runs import Run
from polylib.storage.sql.analogues import is_of_analogues, varied_nominations
from polylib.storage.sql.database import name, text
from polylib.storage.sql.views import NOT_IN_FORMAT_1

_SHORTLIST, _NEAR_MISSES, _CURVES, _REASONS, _FRONT = 100, 20, 6, 20, 2_000
_WORTH_MEASURING = 10  # with known kinds of atom and bond, and as many without
_UNFOLDED = 10  # of the shortlist, on the page
_REJECTS, _OWN_ROWS = 100, 12  # of each reason, and of each listed polymer
_CELLS, _BARS = 160, 60  # along an axis of a landscape, and of a histogram


def cards_query(run: Run) -> str:
    return f"SELECT card FROM models WHERE model_id IN ({', '.join(map(text, run.models.values()))})"


def summary_queries(run: Run, cards: Mapping[str, Card]) -> dict[str, str]:
    """By table. Among them are ``landscape COLUMN`` and ``curves COLUMN CONDITION``."""
    recipe = run.recipe
    others = [estimate.column for estimate in recipe.shown if estimate.column != recipe.rank]
    figures = ", ".join(name(estimate.column) for estimate in recipe.shown)
    queries = {
        "funnel": funnel_query(run),
        "objections": "SELECT * EXCLUDE (run_id) FROM objections",
        "worth_measuring": best_worth_measuring_query(recipe, _WORTH_MEASURING, run.has_copolymers),
        "unstable": unstable_links_query(recipe),
        "shortlist": _shortlist(run),
        "front": f"SELECT {figures}\nFROM candidates WHERE pareto ORDER BY {ranking(recipe)} LIMIT {_FRONT}",
        "known": known_leaders_query(recipe, run.has_copolymers),
        "sweep": "SELECT * EXCLUDE (run_id) FROM thresholds",
        "rejects": (
            'SELECT left(reason, 200) AS reason, count(*) AS "rows",\n'
            f'  min({{file: file, "row": "row", input: left(input, 80)}}, {_REJECTS}) AS first\n'
            f'FROM rejects GROUP BY 1 ORDER BY "rows" DESC, reason LIMIT {_REASONS}'
        ),
        "models": cards_query(run),
    }
    if is_of_analogues(run):
        queries["leads"] = "SELECT * EXCLUDE (run_id) FROM leads"
    for column in others or [recipe.rank]:
        queries[f"landscape {column}"] = landscape_query(recipe, column)
    for known in recipe.properties:
        card, first = cards[known], next(own for own in recipe.quantities if own.property == known)
        for condition in card.conditions:
            line = _points_along(condition, first.point(card), recipe.points(card))
            if len(line) > 1:
                queries[f"curves {first.column} {condition.column}"] = _curves(run, card, condition, line)
    return queries


def inputs_query(polymer_ids: Iterable[str]) -> str:
    """The user's first rows of each of these polymers, with all their columns."""
    return (
        f"SELECT * EXCLUDE (run_id), count(*) OVER (PARTITION BY polymer_id) AS {name(ROWS_OF_POLYMER)}\n"
        f"FROM inputs WHERE polymer_id IN ({', '.join(map(text, polymer_ids)) or 'NULL'})\n"
        f'QUALIFY row_number() OVER (PARTITION BY polymer_id ORDER BY file, "row") <= {_OWN_ROWS}\n'
        'ORDER BY file, "row"'
    )


def funnel_query(run: Run) -> str:
    """One row, with a count for each step from the rows to the nominations."""
    recipe = run.recipe
    stages = {
        funnel.ROWS: f'(SELECT "rows" FROM runs WHERE run_id = {text(run.run_id)})',
        funnel.LINEAR: f'(SELECT "rows" - rejected FROM runs WHERE run_id = {text(run.run_id)})',
        funnel.DISTINCT: "count(*)",
    }
    for passed, rule in enumerate(recipe.rules, 1):
        stages[rule.stage] = f"count(*) FILTER ({passes_all_sql(recipe.rules[:passed])})"
    quick = [
        bound for bound in recipe.filters if bound.column not in {own.column for own in recipe.lazy_facts}
    ]
    for passed, bound in enumerate(quick, 1):
        tests = " AND ".join([eligible(recipe), *(holds(recipe, own) for own in quick[:passed])])
        stage = f"Filter {passed}: {recipe.requirement(bound)}"  # numbered, since SQL's names ignore case
        stages[stage] = f"count(*) FILTER ({tests})"
    if run.has_copolymers:
        stages[funnel.ANY_COMPOSITION] = f"count(*) FILTER (meets AND {eligible(recipe)})"
    stages[funnel.NOMINATED] = "count(*) FILTER (nominated)"
    if recipe.bounds and not recipe.confident:
        stages[funnel.SURE] = f"count(*) FILTER (nominated AND {meets(recipe, True)})"
    counts = ",\n".join(f"  {count} AS {name(stage)}" for stage, count in stages.items())
    return f"SELECT\n{counts}\nFROM candidates"


def _shortlist(run: Run) -> str:
    """The best nominations or, where there are none, the nearest misses."""
    columns = f"polymer_id, psmiles, {figure_columns(run.recipe, run.recipe.estimates)},\n"
    columns += "  probability, similarity, in_training, in_domain, pareto"
    flags = "unstable, unstable_links, objection"
    if run.counts["nominated"]:
        flags = flags if run.edition else NOT_IN_FORMAT_1
        columns += f", {', '.join(RANGE_COLUMNS)}" if run.has_copolymers else ""
        return f"SELECT rank, {columns}, {flags}\n{_listed_nominations(run)}"
    order = f"in_domain DESC, probability DESC, {ranking(run.recipe)}"
    return (
        f"SELECT row_number() OVER (ORDER BY {order}) AS rank, {columns}, {flags}\n"
        f"FROM (FROM candidates ORDER BY {order} LIMIT {_NEAR_MISSES}) ORDER BY rank"
    )


def _listed_nominations(run: Run) -> str:
    """For a design, a varied list. Its first rows, which the page shows unfolded, are varied too."""
    if is_of_analogues(run):
        first, listed = varied_nominations(_UNFOLDED), varied_nominations(_SHORTLIST)
    elif run.search and run.search.shortlist:
        most = len(run.search.shortlist)
        first, listed = (run.shortlist_query(min(top, most)) for top in (_UNFOLDED, _SHORTLIST))
    else:
        return f"FROM nominations WHERE rank <= {_SHORTLIST} ORDER BY rank"
    return f"FROM ({listed})\nORDER BY rank NOT IN (SELECT rank FROM ({first})), rank"


def landscape_query(recipe: Recipe, column: str) -> str:
    """Candidates gathered in the cells of a grid. Against itself, the ranked column gives a histogram.

    Along an axis that spans decades, the cells (and so `x0` and `dx`) are in log10.
    """
    cells = _BARS if column == recipe.rank else _CELLS
    return (
        f"WITH points AS (\n  SELECT {name(column)} AS x, {name(recipe.rank)} AS y,\n"
        f"    {standing(recipe)} AS kind\n"
        "  FROM candidates WHERE isfinite(x) AND isfinite(y)),\n"
        f"scales AS (SELECT {_spans_decades('x')} AS log_x,\n  {_spans_decades('y')} AS log_y FROM points),\n"
        "placed AS (SELECT *, if(log_x, log10(x), x) AS u, if(log_y, log10(y), y) AS v\n"
        "  FROM points, scales),\n"
        f"grid AS (SELECT min(u) AS x0, {_step('u', cells)} AS dx,\n"
        f"  min(v) AS y0, {_step('v', cells)} AS dy FROM placed)\n"
        "SELECT kind, avg(x) AS x, avg(y) AS y, count(*) AS polymers, log_x, log_y,\n"
        "  any_value(x0) AS x0, any_value(dx) AS dx, floor((u - x0) / dx) AS cell\n"
        "FROM placed, grid GROUP BY kind, log_x, log_y, cell, floor((v - y0) / dy) ORDER BY ALL"
    )


def _spans_decades(column: str) -> str:
    return f"min({column}) > 0 AND max({column})::DOUBLE >= {LOG_AXIS_RATIO} * min({column})::DOUBLE"


def _step(column: str, cells: int) -> str:
    """The width of a cell, which is positive even if all values are the same."""
    span = f"coalesce(nullif(max({column}) - min({column}), 0), nullif(abs(min({column})), 0), 1)"
    return f"{span} / {cells - 0.001}"


def _points_along(condition: Condition, through: Point, points: list[Point]) -> list[Point]:
    """The points that differ from `through` in nothing but this condition."""
    return [point for point in points if {**point, condition.name: through[condition.name]} == through]


def _curves(run: Run, card: Card, along: Condition, line: list[Point]) -> str:
    filters = [f"model_id = {text(card.model_id)}"]
    for condition in card.conditions:
        settings = dict.fromkeys(point[condition.name] for point in line)
        literals = (text(one) if isinstance(one, str) else repr(one) for one in settings)
        filters.append(f"{_setting(condition)} IN ({', '.join(literals)})")
    return (
        f"SELECT best.rank, {_setting(along)} AS setting, value, lower, upper\n"
        f"FROM predictions JOIN (SELECT rank, polymer_id FROM (\n{_shortlist(run)}\n"
        f") LIMIT {_CURVES}) AS best USING (polymer_id)\n"
        f"WHERE {' AND '.join(filters)}\n"
        "ORDER BY 1, 2"
    )


def _setting(condition: Condition) -> str:
    """The column is text in `predictions` if any model has categories under its name."""
    column = f"predictions.{name(condition.column)}"
    return column if condition.categories else f"try_cast({column} AS DOUBLE)"
