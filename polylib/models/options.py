"""The choices that a user can make about a model."""

from dataclasses import dataclass

from polylib.errors import PolyscreenError
from polylib.features.sets import FEATURE_SETS
from polylib.models.estimators import ESTIMATORS


@dataclass(frozen=True)
class ModelOptions:
    features: str = "periodic"
    estimator: str = "auto"
    seed: int = 42
    members: int = 32  # of the bootstrap ensemble
    minimum: float | None = None  # a physical floor under every prediction and bound

    def __post_init__(self) -> None:
        for option, chosen, known in (
            ("features", self.features, FEATURE_SETS),
            ("estimator", self.estimator, ESTIMATORS),
        ):
            if chosen not in known:
                raise PolyscreenError(f"--{option} cannot be {chosen!r}. Choose from {', '.join(known)}.")
        if not 0 <= self.seed < 2**31:
            raise PolyscreenError(f"--seed must be from 0 to {2**31 - 1}.")
        if not 2 <= self.members <= 1000:
            raise PolyscreenError("--members must be from 2 to 1000.")
