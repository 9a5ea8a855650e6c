"""Candidates for the terminal: a line of figures for each, and below it its route and its repeat unit."""

import math
import shutil
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from polylib.analogues.columns import ENDS, difference_columns
from polylib.cli.output import aligned, as_shown
from polylib.screening.eligibility import IN_DOMAIN
from polylib.screening.preparation import route_in_words
from polylib.screening.recipe import Recipe
from polylib.screening.series import range_in_words

_INDENT = " " * 6
_GLUE = "\N{NO-BREAK SPACE}"
_LONGEST_LEAD = 40  # characters


def candidates_text(
    table: pa.Table, recipe: Recipe, before: Sequence[str], after: Sequence[str], brief: bool = False
) -> str:
    """`before` and `after` are the columns on either side of the recipe's own.

    Figures that do not fit the terminal go on a line below. A `brief` entry has its route and no repeat unit.
    """
    rows = table.to_pylist()
    figures = {column: table[column] for column in before}
    for estimate in recipe.shown:
        words = [_estimate(row, estimate.column) for row in rows]
        figures[estimate.column] = table[estimate.column] if recipe.fact(estimate.column) else words
    figures |= {column: table[column] for column in (*(own.column for own in recipe.numeric_facts), *after)}
    estimates = [estimate.column for estimate in recipe.shown]
    (heading, rule, *lines), overflow = _fitted(pa.table(figures), kept_longest=[*before[:1], *estimates])
    entries = [heading, rule]
    for line, below, row in zip(lines, overflow, rows, strict=True):
        entries += [line, *_figures_below(below), *_change(row, recipe), *_details(row, brief)]
    return "\n".join(entries)


def leads_text(leads: pa.Table, recipe: Recipe) -> str:
    lines = [f"The lead{'s' * (len(leads) > 1)}, with 95% intervals"]
    for row in leads.to_pylist():
        lines.append(wrapped(row["lead"], "  "))
        lines += _figures_below({own.column: _estimate(row, own.column) for own in recipe.decisive})
        if row["objection"]:
            lines.append(
                wrapped(f"{IN_DOMAIN.label} [{row['objection']}], so differences are rough", _INDENT)
            )
    return "\n".join(lines)


def _fitted(figures: pa.Table, kept_longest: Sequence[str]) -> tuple[list[str], list[dict[str, Any]]]:
    """The lines of as many columns as fit the terminal, and each row's other figures."""
    by_importance = list(dict.fromkeys([*kept_longest, *figures.column_names]))
    for count in range(len(by_importance), 0, -1):
        left_out = [column for column in figures.column_names if column in by_importance[count:]]
        lines = "".join(aligned([figures.drop_columns(left_out)])).splitlines()
        if len(lines[1]) <= shutil.get_terminal_size().columns:
            break
    return lines, [{column: row[column] for column in left_out} for row in figures.to_pylist()]


def _figures_below(figures: Mapping[str, Any], label: str = "") -> list[str]:
    """A line is broken only between two figures."""
    phrases = [f"{column} {as_shown(cell)}".replace(" ", _GLUE) for column, cell in figures.items()]
    return [wrapped(label + ", ".join(phrases), _INDENT).replace(_GLUE, " ")] if phrases else []


def _change(row: Mapping[str, Any], recipe: Recipe) -> list[str]:
    """For an analogue: what was changed, and what difference that makes."""
    columns = {quantity.column: difference_columns(quantity.column) for quantity in recipe.decisive}
    if not {"lead", "change", "change_kind", *(own[0] for own in columns.values())} <= row.keys():
        return []
    differences = {quantity: _difference(*(row[name] for name in own)) for quantity, own in columns.items()}
    lead = str(row["lead"])
    label = f"against {lead if len(lead) <= _LONGEST_LEAD else lead[:_LONGEST_LEAD] + '…'}: "
    return [wrapped(str(row["change"]), _INDENT), *_figures_below(differences, label)]


def _difference(value: float | None, lower: float | None, upper: float | None) -> str:
    """As in ``+12 [-20, +44]``, to two digits of the interval's width."""
    if value is None or lower is None or upper is None:
        return "?"
    decimals = max(1 - math.floor(math.log10(upper - lower or 1)), 0)
    return "{0:+z.{3}f} [{1:+z.{3}f}, {2:+z.{3}f}]".format(value, lower, upper, decimals)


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
        for number in (row[column + end] for end in ENDS)
    )
    return f"{value} [{lower}, {upper}]"


def _details(row: Mapping[str, Any], brief: bool) -> list[str]:
    lines = [wrapped(route_in_words(row), _INDENT)]
    if missing := row.get("missing_monomers"):
        place = "the catalogue" if row.get("in_stock") is None else "stock"
        lines.append(wrapped(f"not in {place}: {missing}", _INDENT))
    unit, room = row["psmiles"], shutil.get_terminal_size().columns - len(_INDENT)
    # A long unit is cut short only if its monomers are shown, since they identify the polymer.
    units, bar, fractions = unit.partition("|")
    if len(unit) > room and row["route_monomers"]:
        unit = f"{units[: max(room - len(bar + fractions) - 1, 0)]}…{bar}{fractions}"
    if not brief:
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
