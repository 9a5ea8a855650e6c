"""The axes of a chart that the browser lays out. Places are in percent, so text keeps its size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MARGIN = 0.04  # of the range, on each side
_MOST_TICKS = 5


@dataclass(frozen=True)
class Axis:
    """An axis from `low` to `high`, which are log10 values if it is `logarithmic`."""

    label: str
    low: float
    high: float
    logarithmic: bool = False
    upwards: bool = False

    @classmethod
    def over(cls, label: str, values: ArrayLike, logarithmic: bool = False, upwards: bool = False) -> "Axis":
        """An axis that spans these values, apart from any that it cannot show."""
        steps = _steps(values, logarithmic)
        steps = steps[np.isfinite(steps)]
        low, high = (float(steps.min()), float(steps.max())) if len(steps) else (0.0, 1.0)
        margin = _MARGIN * ((high - low) or abs(low) or 1)
        return cls(label, low - margin, high + margin, logarithmic, upwards)

    def place(self, values: ArrayLike) -> NDArray[np.float64]:
        """Each value's place in percent, from the left or the top; NaN if a log axis cannot show it."""
        shares = (_steps(values, self.logarithmic) - self.low) / (self.high - self.low)
        return np.round(100 * (1 - shares if self.upwards else shares), 1)

    def ticks(
        self, words: Callable[[float], str] = "{:g}".format, at: Sequence[float] | None = None
    ) -> list[tuple[float, str]]:
        """The place and the text of each tick, at round values unless `at` gives others."""
        values = self._round_values() if at is None else at
        return list(zip(self.place(values).tolist(), map(words, values), strict=True))

    def _round_values(self) -> list[float]:
        least = (self.high - self.low) / _MOST_TICKS
        power = 10.0 ** floor(log10(least))
        step = (
            ceil(least) if self.logarithmic else next(power * n for n in (1, 2, 5, 10) if power * n >= least)
        )
        steps = [step * n for n in range(ceil(self.low / step), floor(self.high / step) + 1)]
        return [10.0**own for own in steps] if self.logarithmic else steps


def _steps(values: ArrayLike, logarithmic: bool) -> NDArray[np.float64]:
    numbers = np.asarray(values, np.float64)
    return np.log10(np.where(numbers > 0, numbers, np.nan)) if logarithmic else numbers
