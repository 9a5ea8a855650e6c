"""The choices that a user can make about a model."""

from dataclasses import dataclass, replace
from numbers import Integral

from polylib.errors import PolyscreenError
from polylib.features.sets import FEATURE_SETS
from polylib.models.estimators import ESTIMATORS

_MOST_FOR_PROCESS = 20_000  # polymers; the Gaussian process gains little from more, and a network gains much


@dataclass(frozen=True)
class ModelOptions:
    features: str = "periodic"
    estimator: str = "auto"
    seed: int = 42
    members: int = 32  # of the bootstrap ensemble
    shareable: bool = False  # the form of `auto` that does not determine its labels

    def __post_init__(self) -> None:
        for option, chosen, known in (
            ("features", self.features, FEATURE_SETS),
            ("estimator", self.estimator, ESTIMATORS),
        ):
            if chosen not in known:
                raise PolyscreenError(f"--{option} cannot be {chosen!r}. Choose from {', '.join(known)}.")
        for option, least, most in (("seed", 0, 2**31 - 1), ("members", 2, 1000)):
            number = getattr(self, option)
            if not isinstance(number, Integral) or not least <= int(number) <= most:
                raise PolyscreenError(f"--{option} must be a whole number from {least} to {most}.")
            object.__setattr__(self, option, int(number))  # NumPy's integers do not fit in a card's JSON

    def for_size(self, polymers: int) -> "ModelOptions":
        """With the estimator that `auto` stands for on a table of so many polymers."""
        large = self.estimator == "auto" and not self.shareable and polymers > _MOST_FOR_PROCESS
        return replace(self, estimator="network") if large else self
