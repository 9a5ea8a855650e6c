"""The charts of a run, as HTML with inline SVG. Each caption is made of what its chart has drawn."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import NDArray

from polylib.magnitudes import LOG_AXIS_RATIO
from polylib.plots.axes import Axis
from polylib.plots.colours import GREEN, GREY, ORANGE, PURPLE, SKY
from polylib.plots.page import render
from polylib.properties.conditions import Condition
from polylib.screening.eligibility import IN_DOMAIN, RULES, STABLE, UNKNOWN_VALUE
from polylib.screening.recipe import Recipe
from polylib.screening.selection import FILTERED_OUT, OTHER_COMPOSITION, OUT_OF_BOUNDS

# The colour of each standing, in the order of drawing. A rule without a colour of its own is grey.
_COLOURS = {
    IN_DOMAIN.label: "#C3C9CF",
    STABLE.label: PURPLE,
    FILTERED_OUT: GREY,
    OUT_OF_BOUNDS: SKY,
    UNKNOWN_VALUE.label: ORANGE,
    OTHER_COMPOSITION: "#99D8C7",
    "nominated": GREEN,
}
_KINDS = {rule.label: GREY for rule in RULES if rule.label not in _COLOURS} | _COLOURS
_OPACITIES = (0.5, 0.72, 0.95)  # from a cell with one polymer to the fullest
_FEW_CELLS = 500
_MOST_SETTINGS = 4  # named along a curve's axis


class Point(NamedTuple):
    """One polymer on a landscape. `title` is its tooltip, and `label` is written beside it."""

    x: float
    y: float
    title: str
    href: str | None = None
    label: str = ""


def landscape(
    recipe: Recipe,
    labels: Mapping[str, str],
    column: str,
    cells: pd.DataFrame,
    points: Sequence[Point] = (),
    front: pd.DataFrame | None = None,
) -> Markup:
    """The ranked column against another, or against itself as a histogram.

    Args:
        recipe: Its bounds on the two columns are dashed.
        labels: Each column's name with its conditions and unit.
        column: Along the horizontal axis.
        cells: The result of `landscape_query`.
        points: Polymers to mark on top of the cells. A histogram has none.
        front: The Pareto front, with both columns.
    """
    if cells.empty:
        return Markup()
    limits = {own: [one.value for one in recipe.bounds if one.column == own] for own in (column, recipe.rank)}
    log_x, log_y = bool(cells["log_x"].iloc[0]), bool(cells["log_y"].iloc[0])
    marks: dict[str, Any] = {"bars": [], "dots": [], "front": "", "points": [], "levels": []}
    if column == recipe.rank:
        x, y, marks["bars"] = _histogram(cells, labels[column], log_x, limits[column])
    else:
        points = [point for point in points if pd.notna(point.x) and pd.notna(point.y)]
        across = np.concatenate([cells["x"], limits[column], [point.x for point in points]])
        up = np.concatenate([cells["y"], limits[recipe.rank], [point.y for point in points]])
        x, y = Axis.over(labels[column], across, log_x), Axis.over(labels[recipe.rank], up, log_y, True)
        marks["dots"], marks["levels"] = _cloud(cells, x, y), _finite(y.place(limits[recipe.rank]))
        places = x.place([point.x for point in points]), y.place([point.y for point in points])
        marks["points"] = list(zip(*places, points, strict=True))
        if front is not None:
            marks["front"] = _dots(x.place(front[column]), y.place(front[recipe.rank]))
    counts = cells.groupby("kind")["polymers"].sum()
    return render(
        "landscape.html",
        x=x,
        y=y,
        uprights=_finite(x.place(limits[column])),
        key=[(kind, colour, counts[kind]) for kind, colour in reversed(_KINDS.items()) if kind in counts],
        dot_size=8 if len(cells) < _FEW_CELLS else 5,
        merged=cells["polymers"].max() > 1,
        **marks,
    )


def _cloud(cells: pd.DataFrame, x: Axis, y: Axis) -> list[tuple[str, float, str]]:
    """The colour, opacity and path of each layer of dots."""
    polymers, kinds = cells["polymers"].to_numpy(float), cells["kind"].to_numpy(object)
    depths = np.rint((len(_OPACITIES) - 1) * np.log(polymers) / np.log(max(polymers.max(), 2)))
    across, up = x.place(cells["x"]), y.place(cells["y"])
    return [
        (colour, opacity if len(cells) >= _FEW_CELLS else max(opacity, 0.8), _dots(across[own], up[own]))
        for kind, colour in _KINDS.items()
        for depth, opacity in enumerate(_OPACITIES)
        if (own := (kinds == kind) & (depths == depth)).any()
    ]


def _histogram(
    cells: pd.DataFrame, label: str, logarithmic: bool, limits: Sequence[float]
) -> tuple[Axis, Axis, list[tuple[str, str]]]:
    """The axes, and the colour and path of each layer of bars."""
    counts = cells.pivot_table("polymers", "cell", "kind", "sum", fill_value=0)
    edges = cells["x0"].iloc[0] + cells["dx"].iloc[0] * (counts.index.to_numpy(float) + np.array([[0], [1]]))
    edges = 10**edges if logarithmic else edges
    x = Axis.over(label, np.append(edges, limits), logarithmic)
    y = Axis("Polymers", 0, max(1.05 * counts.sum(axis=1).max(), 5), upwards=True)
    below, layers = np.zeros(len(counts)), []
    for kind, colour in reversed(_KINDS.items()):
        if kind in counts:
            above = below + counts[kind].to_numpy()
            boxes = zip(*x.place(edges), y.place(below), y.place(above), strict=True)
            layers.append(
                (colour, "".join(f"M{a:g} {c:g}H{b:g}V{d:g}H{a:g}z" for a, b, c, d in boxes if c != d))
            )
            below = above
    return x, y, layers


def curves(table: pd.DataFrame, label: str, condition: Condition, subject: str) -> Markup:
    """A panel for each ``rank``, from its ``value``, ``lower`` and ``upper`` at each ``setting``."""
    bottom, top = table["lower"].min(), table["upper"].max()
    y = Axis.over(label, [bottom, top], bottom > 0 and top >= LOG_AXIS_RATIO * bottom, upwards=True)
    settings = table["setting"].drop_duplicates().tolist()
    unmeasured = []
    if condition.categories:
        x = Axis(condition.name, -0.5, len(settings) - 0.5)
        ticks = x.ticks(lambda place: settings[int(place)], range(len(settings)))
        table = table.assign(setting=table["setting"].map(settings.index))
    else:
        x = Axis.over(condition.name, settings, condition.logarithmic)
        ticks = _settings_named(x, sorted(settings), condition)
        (start, stop), (least, most) = x.place([min(settings), max(settings)]), x.place(condition.measured)
        spans = ((start, min(least, stop)), (max(most, start), stop))
        unmeasured = [(left, right) for left, right in spans if left < right]
    panels = []
    for rank, rows in table.groupby("rank"):
        across = x.place(rows["setting"])
        value, lower, upper = (y.place(rows[end]) for end in ("value", "lower", "upper"))
        if condition.categories:
            band = "".join(
                f"M{a - 2:g} {b:g}h4V{c:g}h-4z" for a, b, c in zip(across, lower, upper, strict=True)
            )
        else:
            band = _line(np.append(across, across[::-1]), np.append(lower, upper[::-1]))
        line = "" if condition.categories else _line(across, value)
        panels.append({"rank": rank, "band": band, "line": line, "dots": _dots(across, value)})
    return render("curves.html", x=x, y=y, ticks=ticks, panels=panels, unmeasured=unmeasured, subject=subject)


def _settings_named(x: Axis, settings: Sequence[float], condition: Condition) -> list[tuple[float, str]]:
    """Ticks at the user's settings, which are round in the unit that is shown and not in the stored one."""
    ticks: list[tuple[float, str]] = []
    for tick in x.ticks(condition.written, settings):
        if not ticks or tick[0] - ticks[-1][0] >= 100 / (_MOST_SETTINGS + 0.5):
            ticks.append(tick)
    return ticks


def _finite(places: NDArray[np.float64]) -> list[float]:
    return places[np.isfinite(places)].tolist()


def _pairs(across: NDArray[np.float64], up: NDArray[np.float64]) -> list[str]:
    shown = np.isfinite(across + up)
    return [f"{x:g} {y:g}" for x, y in zip(across[shown].tolist(), up[shown].tolist(), strict=True)]


def _dots(across: NDArray[np.float64], up: NDArray[np.float64]) -> str:
    """A path whose round caps are the dots, which stay round however the chart is stretched."""
    return "".join(f"M{pair}h.01" for pair in dict.fromkeys(_pairs(across, up)))


def _line(across: NDArray[np.float64], up: NDArray[np.float64]) -> str:
    return "M" + "L".join(_pairs(across, up))
