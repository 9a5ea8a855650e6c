"""Charts of a property against frequency."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from polylib.plots.colours import BLUE, GREY, ORANGE
from polylib.plots.style import PANEL_WIDTH, chart, panels
from polylib.properties.conditions import in_hertz

_LONGEST_TITLE = 24


@chart
def measured_spectra(points: pd.DataFrame, label: str) -> Figure:
    """Every measured point, from ``polymer_id, frequency_hz, value``, with each polymer's points joined."""
    figure, (panel,) = panels(1, size=(PANEL_WIDTH, 3.6))
    for _, rows in points.sort_values("frequency_hz").groupby("polymer_id"):
        if len(rows) > 1:
            panel.plot(rows.frequency_hz, rows.value, color=GREY, alpha=0.35, linewidth=0.6)
    panel.scatter(points.frequency_hz, points.value, s=12, color=BLUE, alpha=0.5, linewidths=0, zorder=2)
    panel.set(xscale="log", xlabel="Frequency", ylabel=label)
    panel.locator_params(axis="x", numticks=5)
    _plain_decades(figure)
    return figure


@chart
def predicted_spectra(curves: pd.DataFrame, label: str) -> Figure:
    """A panel for each ``polymer``: the band of two ``method``s, and a dot where there is a ``value``."""
    groups = list(curves.sort_values("frequency_hz", kind="stable").groupby("polymer", sort=False))
    order = curves.polymer.unique().tolist()
    heights = pd.concat([curves.lower, curves.upper, curves.value])  # all panels share one scale
    figure, axes = panels(len(groups), columns=4, size=(3.1, 2.7))
    for name, rows in groups:
        panel, title = axes[order.index(name)], str(name)
        for method, colour in zip(curves.method.unique(), (ORANGE, BLUE), strict=True):
            own = rows[rows.method == method]
            panel.fill_between(own.frequency_hz, own.lower, own.upper, color=colour, alpha=0.14, linewidth=0)
            panel.plot(own.frequency_hz, own.predicted, color=colour, label=method)
        panel.scatter(rows.frequency_hz, rows.value, s=14, color="black", label="Measured", zorder=3)
        title = title if len(title) <= _LONGEST_TITLE else title[:_LONGEST_TITLE] + "…"
        panel.set(title=title, xscale="log", xlabel="Frequency", ylabel=label)
        panel.locator_params(axis="x", numticks=4)
        panel.update_datalim([(1, heights.min()), (1, heights.max())], updatex=False)
        panel.autoscale_view()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    _plain_decades(figure)
    return figure


def _plain_decades(figure: Figure) -> None:
    """Label the decades as plain text, since the house style does not parse a log axis's mathtext."""
    for panel in figure.axes:
        panel.xaxis.set_major_formatter(lambda hertz, _: in_hertz(hertz))
        panel.xaxis.set_minor_formatter(NullFormatter())
