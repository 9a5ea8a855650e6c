"""All that differs between kinds of property. Estimators learn every kind as a number."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

from polylib.models.forecast import Forecast, HeldOut
from polylib.models.sample import Floats

if TYPE_CHECKING:
    from polylib.models.card import Card

Scores = Mapping[str, Any]  # held-out accuracy, by the name of each measure; None where it is undefined


class Outcomes(Protocol):
    """The distribution of the true value, given predictions and their intervals."""

    def share_beyond(
        self, limit: float, value: Floats, lower: Floats, upper: Floats, downwards: bool = False
    ) -> Floats:
        """The probability that the true value is above `limit`, or else below it."""

    def quantile(
        self, share: Floats, value: Floats, lower: Floats, upper: Floats, downwards: bool = False
    ) -> Floats:
        """The limit beyond which this share lies."""


class Kind(Protocol):
    screens_slips: bool  # whether a label far from the others can be a slip of the pen

    def check(self, name: str, values: Floats) -> None:
        """Refuse labels from which nothing can be learned."""

    def calibrate(self, held_out: Forecast, truth: Floats) -> Any:
        """A record of how forecasts become intervals."""

    def intervals(self, forecast: Forecast, calibration: Any) -> tuple[Floats, Floats, Floats]:
        """The values, and the lower and upper ends of their 95% intervals."""

    def outcomes(self, card: Card) -> Outcomes:
        """The distribution of the true value, which gives the probability of meeting a bound."""

    def scores(self, held_out: HeldOut) -> dict[str, float]:
        """The accuracy of held-out predictions."""

    def skill_and_error(self, scores: Scores) -> tuple[float, float]:
        """The share of the variance that is explained, as R² is, and a typical error, as RMSE is."""

    def in_words(self, scores: Scores) -> str:
        """The main scores, for a sentence."""
