"""The charts of a run's report. `labels` gives each column of the run its name with conditions and unit."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter

from polylib.magnitudes import LOG_AXIS_RATIO
from polylib.plots.style import BLUE, GREEN, GREY, GUIDE, ORANGE, RED, SKY, chart, panels
from polylib.properties.conditions import Condition
from polylib.screening.eligibility import IN_DOMAIN, RULES, STABLE, UNKNOWN_VALUE
from polylib.screening.recipe import Recipe
from polylib.screening.selection import FILTERED_OUT, OTHER_COMPOSITION

# The colour of each standing, in the order of drawing. A rule without a colour of its own is grey.
_COLOURS = {
    IN_DOMAIN.label: "#C3C9CF",
    STABLE.label: "#CC79A7",
    FILTERED_OUT: GREY,
    "misses a bound": SKY,
    UNKNOWN_VALUE.label: ORANGE,
    OTHER_COMPOSITION: "#99D8C7",
    "nominated": GREEN,
}
_KINDS = {rule.label: GREY for rule in RULES if rule.label not in _COLOURS} | _COLOURS
_NUMBERED = 3
_MOST_TICKS = 5


@chart
def landscape(
    recipe: Recipe,
    labels: Mapping[str, str],
    cells: Mapping[str, pd.DataFrame],
    front: pd.DataFrame,
    shortlist: pd.DataFrame,
) -> Figure:
    """The ranked column against each other one, or alone as a histogram."""
    figure, axes = panels(len(cells), 2, (10.5, 5.2) if len(cells) == 1 else (5.6, 4.4))
    for panel, (column, rows) in zip(axes, cells.items(), strict=True):
        log_x, log_y = rows["log_x"].iloc[0], rows["log_y"].iloc[0] and column != recipe.rank
        _log_axes(panel, log_x, log_y)
        if column == recipe.rank:
            _histogram(panel, rows)
        else:
            _cloud(panel, rows)
            panel.set_ylabel(labels[recipe.rank])
            # With a third objective, this is only a shadow of the front.
            joined = recipe.objectives.keys() == {column, recipe.rank}
            panel.plot(
                front[column],
                front[recipe.rank],
                "o-" if joined else "o",
                color=RED,
                fillstyle="none",
                linewidth=0.8,
                markersize=5,
            )
            for place, (x, y) in enumerate(shortlist[[column, recipe.rank]].to_numpy()[:_NUMBERED], 1):
                panel.annotate(
                    f"#{place}",
                    (x, y),
                    (18 * place, 44 - 11 * place),
                    textcoords="offset points",
                    fontweight="bold",
                    arrowprops={"arrowstyle": "-", "linewidth": 0.6},
                )
        panel.set_xlabel(labels[column])
        for bound in recipe.bounds:
            off_the_axis = bound.value <= 0 and (log_x if bound.column == column else log_y)
            if bound.column in (column, recipe.rank) and not off_the_axis:
                draw = panel.axvline if bound.column == column else panel.axhline
                draw(bound.value, **GUIDE).set_color("black")
    counts = rows.groupby("kind")["polymers"].sum()
    keys = [
        Line2D([], [], marker="o", linestyle="", color=colour, label=f"{kind} ({counts[kind]:,})")
        for kind, colour in reversed(_KINDS.items())
        if kind in counts
    ]
    if column != recipe.rank and len(front):
        keys.append(
            Line2D([], [], marker="o", color=RED, fillstyle="none", linewidth=0.8, label="Pareto front")
        )
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys) if len(keys) < 6 else 4)
    return figure


def _log_axes(panel: Axes, x: bool, y: bool) -> None:
    """The house style parses no mathematics, which a log axis's own labels are written in."""
    for wanted, set_scale, axis in ((x, panel.set_xscale, panel.xaxis), (y, panel.set_yscale, panel.yaxis)):
        if wanted:
            set_scale("log")
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())


def _cloud(panel: Axes, cells: pd.DataFrame) -> None:
    fullest = np.log(cells["polymers"].max() + 1)
    for kind, colour in _KINDS.items():
        if len(rows := cells[cells["kind"] == kind]):
            depth = 0.35 + 0.6 * np.log(rows["polymers"].to_numpy() + 1) / fullest
            size = 30 if len(cells) < 500 else 11
            panel.scatter(rows["x"], rows["y"], s=size, color=colour, alpha=depth, linewidths=0)


def _histogram(panel: Axes, cells: pd.DataFrame) -> None:
    counts = cells.pivot_table("polymers", "cell", "kind", "sum", fill_value=0)
    edges = cells["x0"].iloc[0] + cells["dx"].iloc[0] * (counts.index.to_numpy(float) + np.array([[0], [1]]))
    left, right = 10**edges if cells["log_x"].iloc[0] else edges
    below = np.zeros(len(counts))
    for kind, colour in reversed(_KINDS.items()):
        if kind in counts:
            panel.bar(left, counts[kind], right - left, below, align="edge", color=colour)
            below = below + counts[kind].to_numpy()
    panel.set_ylabel("polymers")


@chart
def sweep(thresholds: Sequence[str], nominated: pd.Series, confident: pd.Series) -> Figure:
    figure, (panel,) = panels(1, size=(5.2, 0.9 + 0.4 * min(len(thresholds), 20)))
    places = np.arange(len(thresholds))
    panel.barh(places, nominated, color=SKY, label="by predicted value")
    panel.barh(places, confident, color=BLUE, label="sure at 95%")
    panel.set_yticks(places, thresholds)
    panel.invert_yaxis()
    panel.set(xlabel="nominations", xlim=(0, max(nominated.max() * 1.05, 1)))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


@chart
def curves(table: pd.DataFrame, label: str, condition: Condition) -> Figure:
    """A panel for each polymer, with its 95% intervals along one condition."""
    figure, axes = panels(table["rank"].nunique(), 3, (3.7, 2.4))
    bottom, top = table["lower"].min(), table["upper"].max()
    log_y = bottom > 0 and top >= LOG_AXIS_RATIO * bottom
    for panel, (rank, rows) in zip(axes, table.groupby("rank"), strict=True):
        if condition.categories:
            panel.vlines(rows["setting"], rows["lower"], rows["upper"], color=SKY, linewidth=6, alpha=0.5)
            panel.plot(rows["setting"], rows["value"], "o", color=BLUE)
            panel.margins(x=0.2)
        else:
            _band(panel, rows, condition)
        panel.set(title=f"#{rank}", xlabel=condition.name, ylabel=label)
        _log_axes(panel, False, log_y)
        panel.set_ylim((bottom / 2, top * 2) if log_y else (min(bottom * 1.05, 0), max(top * 1.05, 0)))
    return figure


def _band(panel: Axes, rows: pd.DataFrame, condition: Condition) -> None:
    """The ground is grey beyond the measured range."""
    settings, (least_measured, most_measured) = rows["setting"], condition.measured
    panel.fill_between(settings, rows["lower"], rows["upper"], color=SKY, alpha=0.3, linewidth=0)
    panel.plot(settings, rows["value"], "o-", color=BLUE, markersize=3)
    low, high = settings.min(), settings.max()
    for start, stop in ((low, min(least_measured, high)), (max(most_measured, low), high)):
        if start < stop:
            panel.axvspan(start, stop, color=GREY, alpha=0.12, linewidth=0)
    _log_axes(panel, condition.logarithmic, False)
    if condition.logarithmic and high >= 100 * low:
        panel.locator_params(axis="x", numticks=5)
    else:
        # The user's own settings are round in the unit that is shown, which need not be the stored one.
        panel.set_xticks(settings.iloc[:: -(-len(settings) // _MOST_TICKS)])
    panel.xaxis.set_major_formatter(lambda setting, _: condition.words(setting).removeprefix(condition.name))
