"""What an ensemble says before calibration, and what a model says after it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from polylib.models.sample import Floats, Mask, Rows

Z = 1.959964  # the half-width of a Gaussian's 95% interval, in standard deviations


class Objection(IntEnum):
    """Why a prediction is outside its model's domain. Of several, the highest counts."""

    NONE = 0
    CONDITIONS = 1
    NOTHING_SIMILAR = 2
    UNKNOWN_CHEMISTRY = 3
    BLOCKS = 4


# Each in words, by its number.
OBJECTIONS = (
    None,
    "beyond the measured conditions",
    "nothing similar",
    "an unknown kind of atom or bond",
    "each block may have its own value",
)


@dataclass(frozen=True)
class _RowByRow:
    """Arrays that all have one entry for each row."""

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(piece, own.name) for piece in pieces]) for own in fields(cls)))

    def take(self, rows: Rows) -> Self:
        return type(self)(*(getattr(self, own.name)[rows] for own in fields(self)))


@dataclass(frozen=True)
class Forecast(_RowByRow):
    centre: Floats  # in the target's unit
    logarithmic: Mask  # errors are then factors rather than differences
    deviation: Floats  # of the training labels, or of their logarithms: the unit of the variances below
    bootstrap_sigma: Floats  # the standard deviation over the ensemble's members, in the target's unit
    variance_signals: Floats  # (rows, any); each grows with the expected squared error
    extrapolation_variance: Floats  # beyond the measured conditions, where no held-out error can tell
    similarity: NDArray[np.float32]  # to the nearest training polymer
    objection: NDArray[np.int8]  # any `Objection` but a low similarity, which calibration judges


@dataclass(frozen=True)
class Predictions(_RowByRow):
    value: Floats
    sigma: Floats
    lower: Floats
    upper: Floats
    similarity: NDArray[np.float32]
    objection: NDArray[np.int8]

    @property
    def in_domain(self) -> Mask:
        return self.objection == Objection.NONE


@dataclass(frozen=True)
class HeldOut:
    """One fold's rows, predicted by a model that was fitted and calibrated without them."""

    rows: Rows
    truth: Floats
    predicted: Predictions
    bootstrap_sigma: Floats
