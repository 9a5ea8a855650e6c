"""The cells of a landscape. Each candidate's cell is found once, so that a view only has to count."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from polylib.magnitudes import LOG_AXIS_RATIO
from polylib.storage.sql.exploring import Standings

_CELLS, _BARS = 100, 60  # along an axis of a landscape, and of a histogram


@dataclass(frozen=True)
class Scale:
    """The range of one column. If it spans decades, its steps are those of log10."""

    least: float
    most: float

    @classmethod
    def over(cls, values: np.ndarray) -> "Scale":
        finite = values[np.isfinite(values)]
        return cls(float(finite.min()), float(finite.max())) if len(finite) else cls(0.0, 1.0)

    @property
    def logarithmic(self) -> bool:
        return self.least > 0 and self.most >= LOG_AXIS_RATIO * self.least

    @property
    def start(self) -> float:
        return float(self.steps(self.least))

    @property
    def span(self) -> float:
        """The length of the axis, which is positive even if all values are the same."""
        return float(self.steps(self.most)) - self.start or abs(self.start) or 1.0

    def steps(self, values: np.ndarray | float) -> np.ndarray:
        return np.log10(values) if self.logarithmic else np.asarray(values)

    def shares(self, values: np.ndarray | float) -> np.ndarray:
        """From 0 at the least value to 1 at the greatest."""
        return (self.steps(values) - self.start) / self.span


class Grid:
    """Over the candidates that have both values. A histogram has the same column as `x` and `y`."""

    def __init__(self, x: np.ndarray, y: np.ndarray, is_histogram: bool) -> None:
        self._rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
        self._x, self._y = x[self._rows].astype(float), y[self._rows].astype(float)
        self._across, self._up = Scale.over(self._x), Scale.over(self._y)
        self._side = _BARS if is_histogram else _CELLS
        columns, rows = (
            (scale.shares(values) * self._side).astype(np.int32).clip(0, self._side - 1)
            for scale, values in ((self._across, self._x), (self._up, self._y))
        )
        self._cells = columns * self._side + rows

    def cells(self, standings: Standings) -> pd.DataFrame:
        """With the columns that `landscape_query` gives."""
        size = self._side**2
        keys = (standings.codes[self._rows] * size + self._cells).astype(np.intp)
        counts = np.bincount(keys)
        filled = np.flatnonzero(counts)
        return pd.DataFrame(
            {
                "kind": np.array(standings.kinds, object)[filled // size],
                "x": np.bincount(keys, self._x)[filled] / counts[filled],
                "y": np.bincount(keys, self._y)[filled] / counts[filled],
                "polymers": counts[filled],
                "log_x": self._across.logarithmic,
                "log_y": self._up.logarithmic,
                "x0": self._across.start,
                "dx": self._across.span / self._side,
                "cell": filled % size // self._side,
            }
        )

    def nearest(self, x: float, y: float) -> int:
        """The row of the candidate that is drawn closest to a point."""
        distances = sum(
            (scale.shares(values) - scale.shares(float(np.clip(aim, scale.least, scale.most)))) ** 2
            for scale, values, aim in ((self._across, self._x, x), (self._up, self._y, y))
        )
        return int(self._rows[np.argmin(distances)])
