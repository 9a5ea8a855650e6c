"""Candidates for the terminal: a line of figures for each, and below it its route and its repeat unit."""

import shutil
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from polylib.cli.output import aligned, as_shown
from polylib.screening.eligibility import IN_DOMAIN
from polylib.screening.preparation import route_in_words
from polylib.screening.recipe import Recipe
from polylib.screening.series import range_in_words

_INDENT = " " * 6


def candidates_text(table: pa.Table, recipe: Recipe, before: Sequence[str], after: Sequence[str]) -> str:
    """`before` and `after` are the columns on either side of the recipe's own."""
    rows = table.to_pylist()
    figures = {column: table[column] for column in before}
    for estimate in recipe.shown:
        words = [_estimate(row, estimate.column) for row in rows]
        figures[estimate.column] = table[estimate.column] if recipe.fact(estimate.column) else words
    figures |= {column: table[column] for column in (*(own.column for own in recipe.numeric_facts), *after)}
    heading, rule, *lines = "".join(aligned([pa.table(figures)])).splitlines()
    entries = ("\n".join([line, *_details(row)]) for line, row in zip(lines, rows, strict=True))
    return "\n".join([heading, rule, *entries])


def wrapped(text: str, indent: str = "", hanging: str = "  ") -> str:
    """A word is never broken, so that a structure can be copied."""
    return textwrap.fill(
        as_shown(text),
        shutil.get_terminal_size().columns,
        initial_indent=indent,
        subsequent_indent=indent + hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _estimate(row: Mapping[str, Any], column: str) -> str:
    """As in ``4.10 [3.52, 4.90]``, to the three digits that a prediction has."""
    value, lower, upper = (
        "?" if number is None else format(number, ".0f" if 99.95 <= abs(number) < 1e6 else "#.3g")
        for number in (row[column + end] for end in ("", "_lower", "_upper"))
    )
    return f"{value} [{lower}, {upper}]"


def _details(row: Mapping[str, Any]) -> list[str]:
    lines = [wrapped(route_in_words(row), _INDENT)]
    unit, room = row["psmiles"], shutil.get_terminal_size().columns - len(_INDENT)
    # The monomers say what the polymer is, so only then may a long unit be cut short.
    units, bar, fractions = unit.partition("|")
    if len(unit) > room and row["route_monomers"]:
        unit = f"{units[: max(room - len(bar + fractions) - 1, 0)]}…{bar}{fractions}"
    lines.append(_INDENT + unit)
    if series := range_in_words(row):
        lines.append(wrapped(series, _INDENT))
    if row["unstable_links"]:
        lines.append(wrapped(f"unstable: {row['unstable_links']}", _INDENT))
    if row["objection"]:
        lines.append(wrapped(f"{IN_DOMAIN.label} [{row['objection']}]", _INDENT))
    elif not row.get("in_domain", True):  # format 1 did not record the objection
        lines.append(_INDENT + IN_DOMAIN.label)
    return lines
