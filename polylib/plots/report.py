"""A run's report."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import pandas as pd
import pyarrow as pa
from markupsafe import Markup

from polylib.explaining.cards import declaration_in_words
from polylib.patterns.stability import UNSTABLE_LINKS
from polylib.plots import funnel, run_charts
from polylib.plots.naming import Names, property_in_words, property_title, rounded, with_unit
from polylib.plots.opening import Paragraph, opening
from polylib.plots.page import render
from polylib.plots.shortlist import Entry, entries
from polylib.screening.recipe import Bound

_NUMBERED = 3  # on a landscape


def report_page(
    run: Any, names: Names, tables: Mapping[str, pa.Table], queries: Mapping[str, str], diagnosis: Any = None
) -> str:
    """The page, from a run's manifest and the `tables` that its `queries` gave.

    The queries are ``inputs`` and those of `summary_queries`.

    A run without nominations has a `diagnosis`, with its causes and remedies.
    """
    recipe, cards = names.recipe, names.cards

    def of_kind(kind: str) -> dict[str, pd.DataFrame]:
        return {
            key.partition(" ")[2]: table.to_pandas()
            for key, table in tables.items()
            if key.startswith(f"{kind} ") and len(table)
        }

    shortlist = entries(tables["shortlist"], tables["inputs"])
    unstable, objections = tables["unstable"].to_pandas(), tables["objections"].to_pandas()
    titles = {name: property_title(card) for name, card in cards.items()}
    script = (files("polylib.plots") / "templates" / "sorting.js").read_text("utf-8")
    page = render(
        "report.html",
        title=f"Screening report: {recipe.name}",
        run=run,
        recipe=recipe,
        names=names,
        opening=_opening(run, names, shortlist, diagnosis),
        definitions=[
            (own, [names.words[one] for one in own.inputs])
            for own in recipe.derived
            if not recipe.fact(own.column)
        ],
        diagnosis=diagnosis,
        funnel=funnel.steps(tables["funnel"].to_pylist()[0], names),
        objections=objections.assign(property=objections["property"].map(titles)),
        unstable=unstable.assign(why=unstable["link"].map(dict(UNSTABLE_LINKS))),
        shortlist=shortlist,
        varied=any(entry.figures["rank"] != place for place, entry in enumerate(shortlist, 1)),
        leads=tables["leads"].to_pylist() if "leads" in tables else [],
        headings=[names.labels[column] for column in names.columns],
        worth_measuring=entries(
            tables["worth_measuring"].append_column(
                "in_domain", pa.repeat(False, len(tables["worth_measuring"]))
            ),
            tables["inputs"],
        ),
        known=_known(names, tables["known"]),
        landscapes=[
            run_charts.landscape(
                recipe,
                names.labels,
                column,
                cells,
                _leaders(names, shortlist, column),
                tables["front"].to_pandas(),
            )
            for column, cells in of_kind("landscape").items()
        ],
        sweep=[
            row | {"words": names.requirement(Bound(row["property"], row["side"], row["threshold"]))}
            for row in tables["sweep"].to_pylist()
        ],
        curves=[_curves(names, key, table) for key, table in of_kind("curves").items()],
        rejects=tables["rejects"].to_pylist(),
        cards=[cards[name] for name in recipe.properties],
        titles=titles,
        declarations={name: declaration_in_words(card) for name, card in cards.items()},
        queries=queries,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return str(page)


def _opening(run: Any, names: Names, shortlist: Sequence[Entry], diagnosis: Any) -> list[Paragraph]:
    search = [("The search.", run.search.in_words(names.words[names.recipe.rank]))] if run.search else []
    if diagnosis:
        remedies = " ".join(diagnosis.remedies)
        return [("Nothing is nominated.", diagnosis.summary), ("What to try.", remedies), *search]
    return [*opening(names, shortlist, run.counts["nominated"], run.counts["polymers"]), *search]


def _known(names: Names, table: pa.Table) -> pd.DataFrame:
    known = table.to_pandas()
    figures = {
        names.labels[column]: known[column].map(rounded) for column in names.columns if column in known
    }
    return pd.DataFrame({"Repeat unit": known["psmiles"], "Would rank": known["rank"], **figures})


def _leaders(names: Names, shortlist: Sequence[Entry], column: str) -> list[run_charts.Point]:
    return [
        run_charts.Point(row[column], row[names.recipe.rank], row["psmiles"][:200], label=f"#{row['rank']}")
        for row in (entry.figures for entry in shortlist[:_NUMBERED])
    ]


def _curves(names: Names, key: str, table: pd.DataFrame) -> dict[str, Any]:
    """One chart of curves. `key` names the column of a quantity, and that of the condition along the axis."""
    column, along = key.split()
    quantity = next(quantity for quantity in names.recipe.quantities if quantity.column == column)
    card = names.cards[quantity.property]
    condition = next(condition for condition in card.conditions if condition.column == along)
    fixed = [other.words(quantity.point(card)[other.name]) for other in card.conditions if other != condition]
    at = f" at {' and '.join(fixed)}" if fixed else ""
    subject, label = property_in_words(card) + at, with_unit(property_title(card) + at, card.unit)
    return {"condition": condition, "chart": run_charts.curves(table, label, condition, subject)}
