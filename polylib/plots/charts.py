"""General charts of a table, with a panel for each value of the column ``by``."""

import io
from collections.abc import Iterator, Mapping, Sequence
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imread
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from polylib.plots.colours import BLUE, GREEN, GREY, ORANGE, RED, SKY
from polylib.plots.layout import lay_out
from polylib.plots.structures import set_house_style
from polylib.plots.style import GUIDE, PANEL_WIDTH, chart, panels

_NAME_WIDTH = 26  # characters in a line beside a bar

Labels = tuple[str, str]  # of the x and y axes


def _facets(
    table: pd.DataFrame, by: str, labels: Labels, columns: int = 3, height: float = 3.4
) -> tuple[Figure, Iterator[tuple[Axes, pd.DataFrame]]]:
    groups = list(table.groupby(by, sort=False))
    figure, axes = panels(len(groups), columns, (min(PANEL_WIDTH, 13 / min(columns, len(groups))), height))
    for panel, (title, _) in zip(axes, groups, strict=True):
        panel.set(title=str(title), xlabel=labels[0], ylabel=labels[1])
    return figure, zip(axes, (rows for _, rows in groups), strict=True)


def _dots(panel: Axes, x: pd.Series, y: pd.Series) -> None:
    panel.scatter(x, y, s=12, color=BLUE, alpha=0.55 if len(x) < 1000 else 0.2, linewidths=0)


@chart
def parity(
    table: pd.DataFrame, by: str, x: str, y: str, labels: Labels, error: str | None = None, columns: int = 3
) -> Figure:
    """``y`` against ``x`` on equal axes, about the line y = x."""
    figure, facets = _facets(table, by, labels, columns, height=3.6 if columns <= 3 else 3.1)
    for panel, rows in facets:
        if error:
            panel.errorbar(
                rows[x], rows[y], rows[error], fmt="none", ecolor=GREY, alpha=0.3, linewidth=0.6, zorder=0
            )
        _dots(panel, rows[x], rows[y])
        span = (min(panel.get_xlim()[0], panel.get_ylim()[0]), max(panel.get_xlim()[1], panel.get_ylim()[1]))
        panel.plot(span, span, **GUIDE)
        panel.set(xlim=span, ylim=span, aspect="equal")
    return figure


@chart
def scatter(
    table: pd.DataFrame, by: str, x: str, y: str, labels: Labels, slope: float | None = None
) -> Figure:
    """``y`` against ``x``, with the line y = slope × x, or else the least-squares line."""
    figure, facets = _facets(table, by, labels)
    for panel, rows in facets:
        _dots(panel, rows[x], rows[y])
        span = np.array([rows[x].min(), rows[x].max()])
        if span[0] < span[1]:
            line = np.polyfit(rows[x], rows[y], 1) if slope is None else [slope, 0]
            panel.plot(span, np.polyval(line, span), **GUIDE)
    return figure


@chart
def bars(
    table: pd.DataFrame,
    by: str,
    name: str,
    value: str,
    label: str,
    error: str | None = None,
) -> Figure:
    """A horizontal bar for each row, the first on top."""
    table = table.reset_index(drop=True)
    longest, names = table.groupby(by).size().max(), table[name].map(lambda text: fill(text, _NAME_WIDTH))
    lines = names.str.count("\n").max() + 1
    figure, facets = _facets(
        table, by, (fill(label, _NAME_WIDTH), ""), height=1.1 + (0.06 + 0.17 * lines) * longest
    )
    for panel, rows in facets:
        colours = [BLUE if amount >= 0 else ORANGE for amount in rows[value]]
        panel.barh(
            range(len(rows)), rows[value], xerr=rows[error] if error else None, color=colours, ecolor=GREY
        )
        panel.set_yticks(range(len(rows)), names[rows.index], fontsize=9)
        panel.invert_yaxis()
    return figure


@chart
def curves(
    table: pd.DataFrame,
    by: str,
    x: str,
    series: Mapping[str, tuple[str, str]],
    labels: Labels,
    columns: int = 3,
) -> Figure:
    """Lines with error bars. ``series`` gives each line's legend its columns of values and of errors."""
    figure, facets = _facets(table, by, labels, columns)
    for panel, rows in facets:
        for legend, (value, error) in series.items():
            panel.errorbar(
                rows[x], rows[value], rows[error], marker="o", markersize=4, capsize=3, label=legend
            )
        if len(series) > 1:
            panel.legend()
    return figure


@chart
def landscape(
    table: pd.DataFrame, by: str, x: str, y: str, group: str, labels: Labels, bound: float | None = None
) -> Figure:
    """Points coloured by ``group`` (at most four, the last on top), with any bound on ``x``."""
    figure, facets = _facets(table, by, labels, height=4)
    for panel, rows in facets:
        for name, colour in zip(table[group].unique(), (GREY, SKY, GREEN, RED), strict=False):
            if len(points := rows[rows[group] == name]):
                legend = f"{name} ({len(points)})"
                panel.scatter(points[x], points[y], s=13, color=colour, alpha=0.8, linewidths=0, label=legend)
        if bound is not None:
            panel.axvline(bound, **GUIDE)
        panel.legend(markerscale=1.5, handletextpad=0.1, fontsize=9)
    return figure


@chart
def structure_grid(psmiles: Sequence[str], legends: Sequence[str]) -> Figure:
    figure, axes = panels(len(psmiles), columns=5, size=(2.3, 1.9))
    for panel, text, legend in zip(axes, psmiles, legends, strict=True):
        unit, canvas = Chem.MolFromSmiles(text), rdMolDraw2D.MolDraw2DCairo(420, 240)
        lay_out(unit)
        set_house_style(canvas.drawOptions())
        canvas.drawOptions().fixedBondLength = 60
        rdMolDraw2D.PrepareAndDrawMolecule(canvas, unit)
        canvas.FinishDrawing()
        panel.imshow(imread(io.BytesIO(canvas.GetDrawingText())))
        panel.set_title(legend, loc="center", fontsize=9, fontweight="normal")
        panel.set_axis_off()
    return figure
