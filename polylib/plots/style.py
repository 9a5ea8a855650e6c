"""One look for every figure. Nothing here touches pyplot, so no window opens and no state is left behind."""

import io
from collections.abc import Callable
from functools import wraps
from math import ceil
from typing import Any, ParamSpec

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from polylib.plots.colours import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY

GUIDE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "font.size": 9,
    "legend.frameon": False,
    "text.parse_math": False,  # a user's column name may hold dollar signs
}

Arguments = ParamSpec("Arguments")


def chart(draw: Callable[Arguments, Figure]) -> Callable[Arguments, bytes]:
    """Turn a function that draws a figure into one that gives it as a PNG in the house style."""

    @wraps(draw)
    def png(*args: Arguments.args, **kwargs: Arguments.kwargs) -> bytes:
        buffer = io.BytesIO()
        with matplotlib.rc_context(_STYLE):
            draw(*args, **kwargs).savefig(buffer, format="png", dpi=144)
        return buffer.getvalue()

    return png


def panels(count: int, columns: int = 3, size: tuple[float, float] = (4.2, 3.4)) -> tuple[Figure, list[Axes]]:
    """A figure of ``count`` panels, each ``size`` inches, in rows of at most ``columns``."""
    columns = min(columns, count)
    rows = ceil(count / columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
