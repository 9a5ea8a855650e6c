"""A run of analogues as SQL. What describes each analogue is stored with its row of the pool."""

from polylib.analogues.columns import DESCRIPTION, ENDS, POOL_PREFIX, difference_columns, lead_columns
from polylib.screening.recipe import Recipe
from polylib.screening.selection import compared_column, eligible, not_filtered_out, ranking
from polylib.screening.series import first_of_each
from polylib.storage.runs import Run
from polylib.storage.sql.database import name

# The views' columns where the run is of another kind.
NO_ANALOGUES = {"run_id": "TEXT", "polymer_id": "TEXT", "psmiles": "TEXT", **DESCRIPTION}
NO_LEADS = dict.fromkeys(("run_id", "lead", "psmiles", "objection"), "TEXT")


def is_of_analogues(run: Run) -> bool:
    pool = run.files[0]
    return pool.path is None and pool.name.startswith(POOL_PREFIX) and "lead_objection" in pool.columns


def analogue_columns(run: Run) -> dict[str, str]:
    """What a run of analogues adds to a candidate, with the SQL types. Another run adds nothing."""
    if not is_of_analogues(run):
        return {}
    differences = (column for own in run.recipe.decisive for column in difference_columns(own.column))
    columns = DESCRIPTION | dict.fromkeys(differences, "DOUBLE")
    return {column: kind for column, kind in columns.items() if not run.recipe.fact(column)}


def with_changes(run: Run, candidates: str, inputs: str) -> str:
    """A query of some of the run's candidates, with the `analogue_columns` on its right."""
    columns = ", ".join(
        f"own.{name(own)}::{kind} AS {name(own)}" for own, kind in analogue_columns(run).items()
    )
    return (
        f"SELECT chosen.*, {columns} FROM ({candidates}) AS chosen JOIN ({inputs}) AS own USING (polymer_id)"
    )


def leads_query(run: Run, inputs: str) -> str:
    estimates = [
        f"{name(stored)}::DOUBLE AS {name(quantity.column + end)}"
        for quantity in run.recipe.decisive
        for stored, end in zip(lead_columns(quantity.column), ENDS, strict=True)
    ]
    columns = ["run_id", '"lead"::TEXT AS "lead"', "lead_psmiles AS psmiles", *estimates]
    return (
        f"SELECT {', '.join(columns)}, lead_objection::TEXT AS objection FROM ({inputs})\n"
        'QUALIFY row_number() OVER (PARTITION BY lead_psmiles ORDER BY "row") = 1 ORDER BY "lead"'
    )


def varied_nominations(top: int) -> str:
    """The best of each lead and kind of change in turn, listed by their true ranks."""
    return _in_turns("nominations", top)


def nearest_misses(recipe: Recipe, top: int) -> str:
    """For the leads with no nomination: a varied list, ranked by how far each falls short of the bounds.

    The shortfall is counted in standard deviations of the analogue's predictions.
    """
    shortfalls = []
    for bound in recipe.bounds:
        excess = f"({name(compared_column(recipe, bound, recipe.confident))} - ({bound.value!r}))"
        missed = excess if bound.side == "max" else f"-{excess}"
        shortfalls.append(f"greatest({missed}, 0) / greatest({name(f'{bound.column}_sigma')}, 1e-12)")
    allowed = f"({not_filtered_out(recipe)}) AND {eligible(recipe)}"
    order = ", ".join([*filter(None, [" + ".join(shortfalls)]), ranking(recipe)])
    # Those that a rule or a filter keeps out are shown only if nothing else is left.
    kept = (
        'FROM analogues WINDOW own AS (PARTITION BY "lead")\n'
        f"QUALIFY NOT bool_or(nominated) OVER own AND ({allowed}) = bool_or({allowed}) OVER own"
    )
    best_of_series = f"FROM ({kept}){first_of_each(order)}"
    return _in_turns(f"(SELECT row_number() OVER (ORDER BY {order}) AS rank, * FROM ({best_of_series}))", top)


def _in_turns(ranked: str, top: int) -> str:
    turn = 'row_number() OVER (PARTITION BY "lead", change_kind ORDER BY rank)'
    return f"FROM (FROM {ranked} ORDER BY {turn}, rank LIMIT {top}) ORDER BY rank"
