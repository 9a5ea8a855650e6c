"""A run's report."""

import base64
import hashlib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import pandas as pd
from markupsafe import Markup

from polylib.explaining.cards import declaration_in_words
from polylib.models.card import Card
from polylib.patterns.stability import SEPARATOR, UNSTABLE_LINKS
from polylib.plots import run_charts
from polylib.plots.page import render
from polylib.plots.structures import structure_png
from polylib.properties.declaration import PASS_FAIL
from polylib.screening.eligibility import RULES
from polylib.screening.preparation import BETWEEN_MONOMERS, ROUTE_COLUMNS, own_route_columns
from polylib.screening.recipe import Bound, Quantity, Recipe
from polylib.screening.series import range_in_words

_LONGEST_DRAWN = 400  # characters; a larger unit is slow to lay out, and unreadable at this size
_OWN_COLUMNS = 6
_REASONS = dict(UNSTABLE_LINKS)


def report_page(
    run: Any,
    recipe: Recipe,
    cards: Mapping[str, Card],
    tables: Mapping[str, pd.DataFrame],
    queries: Mapping[str, str],
    diagnosis: Any = None,
) -> str:
    """`run` is a run's manifest. `tables` are the results of `queries`, as `summary_queries` names them.

    A run without nominations has a `diagnosis`, with its causes and remedies.
    """
    names = {quantity.column: _named(quantity, cards[quantity.property]) for quantity in recipe.quantities}
    names |= {derived.column: derived.column for derived in recipe.derived}
    names |= {fact.column: fact.words() for fact in recipe.facts}
    units = dict.fromkeys(names, "") | {q.column: cards[q.property].unit for q in recipe.quantities}
    labels = {column: name + f" ({units[column]})" * bool(units[column]) for column, name in names.items()}

    def worded(bound: Bound) -> str:
        return recipe.requirement(bound, names[bound.column], units[bound.column])

    def named(kind: str) -> dict[str, pd.DataFrame]:
        return {
            key.partition(" ")[2]: table
            for key, table in tables.items()
            if key.startswith(f"{kind} ") and len(table)
        }

    columns = list(dict.fromkeys(q.column for q in (*recipe.shown, *recipe.estimates, *recipe.numeric_facts)))
    shortlist, swept = tables["shortlist"], tables["sweep"]
    thresholds = [worded(Bound(*row)) for row in swept[["property", "side", "threshold"]].to_numpy()]
    script = (files("polylib.plots") / "templates" / "sorting.js").read_text("utf-8")
    page = render(
        "report.html",
        title=f"Screening report: {recipe.name}",
        run=run,
        recipe=recipe,
        criteria=[worded(bound) for bound in recipe.bounds],
        filters=[worded(bound) for bound in recipe.filters],
        definitions=[
            (own, [names[one] for one in own.inputs]) for own in recipe.derived if not recipe.fact(own.column)
        ],
        diagnosis=diagnosis,
        unstable=tables["unstable"].assign(why=tables["unstable"]["link"].map(_REASONS)),
        reasons=_REASONS,
        names=names,
        columns=columns,
        headings=[labels[column] for column in columns],
        funnel=tables["funnel"].iloc[0].to_dict(),
        shortlist=_entries(shortlist),
        objections=tables["objections"].rename(columns={"property": "model"}),
        worth_measuring=_entries(tables["worth_measuring"]),
        known=tables["known"].rename(columns=labels | {"rank": "would rank", "psmiles": "repeat unit"}),
        landscape=named("landscape")
        and run_charts.landscape(recipe, labels, named("landscape"), tables["front"], shortlist),
        sweep=pd.DataFrame(
            {
                "threshold": thresholds,
                "nominated": swept["nominated"],
                "sure at 95%": swept["confident"],
                f"best {labels[recipe.rank]}": swept["best"],
            }
        ),
        sweep_chart=thresholds and run_charts.sweep(thresholds, swept["nominated"], swept["confident"]),
        curves=[_curves(recipe, cards, key, table) for key, table in named("curves").items()],
        rejects=tables["rejects"],
        cards=[cards[name] for name in recipe.properties],
        declarations={name: declaration_in_words(card) for name, card in cards.items()},
        rules=RULES,
        queries=queries,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return str(page)


def _named(quantity: Quantity, card: Card) -> str:
    return f"P({quantity.words(card)})" if card.kind == PASS_FAIL else quantity.words(card)


def _curves(recipe: Recipe, cards: Mapping[str, Card], key: str, table: pd.DataFrame) -> dict[str, Any]:
    """`key` has the columns of a quantity and of the condition along which it is drawn."""
    column, along = key.split()
    quantity = next(quantity for quantity in recipe.quantities if quantity.column == column)
    card = cards[quantity.property]
    condition = next(condition for condition in card.conditions if condition.column == along)
    fixed = [other.words(quantity.point(card)[other.name]) for other in card.conditions if other != condition]
    label = f"P({card.name})" if card.kind == PASS_FAIL else card.name
    return {
        "condition": condition,
        "subject": f"{label} at {' and '.join(fixed)}" if fixed else label,
        "chart": run_charts.curves(table, f"{label} ({card.unit})" if card.unit else label, condition),
    }


def _entries(shortlist: pd.DataFrame) -> list[dict[str, Any]]:
    """The columns after `objection` are the file, the row, the input, the user's own, and the route."""
    inputs = shortlist.columns[list(shortlist).index("objection") + 1 : -len(ROUTE_COLUMNS)]
    in_route = own_route_columns(inputs)
    in_route += [f"{column}_name" for column in in_route]
    rows = shortlist.astype(object).where(shortlist.notna(), None).to_dict("records")
    return [
        {
            "figures": row,
            "drawing": len(row["psmiles"]) <= _LONGEST_DRAWN and structure_png(row["psmiles"], 520, 208),
            "on_front": "pareto" in row and "pareto" not in inputs and row["pareto"],
            "monomers": row["route_monomers"].split(BETWEEN_MONOMERS) if row["route_monomers"] else [],
            "links": row["unstable_links"].split(SEPARATOR) if row["unstable_links"] else [],
            "series": range_in_words(row) if "composition_range" not in inputs else "",
            "source": f"{row[inputs[0]]}, row {row[inputs[1]]}",
            "own": [
                (name, str(row[name]))
                for name in inputs[3:]
                if row[name] not in (None, row[inputs[2]]) and name not in in_route
            ][:_OWN_COLUMNS],
        }
        for row in rows
    ]
