"""One look for every figure. Nothing here touches pyplot, so no window opens and no state is left behind."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from math import ceil
from typing import Any, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import imsave
from matplotlib.rcsetup import cycler
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from polylib.plots.colours import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY

GUIDE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "font.size": 10,
    "legend.frameon": False,
    "text.parse_math": False,  # a user's column name may hold dollar signs
}

_DPI = 144
PANEL_WIDTH = 4.4  # inches; a wider panel would shrink on a phone until its text is too small

Arguments = ParamSpec("Arguments")


@dataclass(frozen=True)
class Picture:
    """A figure as PNG: whole, and cut into its panels so that a narrow page can stack them."""

    png: bytes
    panels: list[bytes]
    legends: list[bytes]  # those that the panels share
    columns: int


def chart(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Picture]:
    """Turn a function that draws a figure into one that gives its picture in the house style."""

    @wraps(draw)
    def picture(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Picture:
        with matplotlib.rc_context(_STYLE):
            figure = draw(*args, **kwargs)
            figure.set_dpi(_DPI)
            canvas = FigureCanvasAgg(figure)
            canvas.draw()
            pixels = np.asarray(canvas.buffer_rgba())
            return Picture(
                _png(pixels),
                [_png(_cut(pixels, panel.get_tightbbox())) for panel in figure.axes],
                [_png(_cut(pixels, legend.get_tightbbox())) for legend in figure.legends],
                figure.axes[0].get_gridspec().ncols,  # type: ignore[union-attr]
            )

    return picture


def _cut(pixels: NDArray[np.uint8], box: Bbox | None) -> NDArray[np.uint8]:
    assert box is not None
    left, bottom, right, top = np.clip(box.padded(2).extents, 0, None).astype(int)
    return pixels[::-1][bottom:top, left:right][::-1]  # Matplotlib counts from the bottom


def _png(pixels: NDArray[np.uint8]) -> bytes:
    buffer = io.BytesIO()
    imsave(buffer, np.ascontiguousarray(pixels), format="png", dpi=_DPI)
    return buffer.getvalue()


def panels(count: int, columns: int = 3, size: tuple[float, float] = (4.2, 3.4)) -> tuple[Figure, list[Axes]]:
    """A figure of ``count`` panels, each ``size`` inches, in rows of at most ``columns``."""
    columns = min(columns, count)
    rows = ceil(count / columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
