"""How much work the study does, and how it splits the rows."""

from dataclasses import dataclass

import numpy as np

from polylib.models.sample import Sample
from polylib.models.splits import Fold

SPLITS = ("polymer", "point")


@dataclass(frozen=True)
class Protocol:
    """The defaults are the paper's."""

    seed: int = 42
    folds: int = 5
    curve_fractions: tuple[float, ...] = (0.1, 0.3, 0.5, 0.7, 0.9)
    curve_repeats: int = 50
    pool: int = 11_000  # polymers; a larger pool is sampled
    polymers: int | None = None  # study only this many

    def random_split(self, sample: Sample, split: str, fraction: float, repeat: int) -> Fold:
        """That share of the polymers or of the points for training, and the rest to test."""
        units = sample.polymers if split == "polymer" else np.arange(len(sample))
        order = np.random.default_rng([self.seed, repeat]).permutation(units.max() + 1)
        training = order[units] < round(fraction * len(order))
        return np.flatnonzero(training), np.flatnonzero(~training)


QUICK = Protocol(folds=2, curve_fractions=(0.5, 0.9), curve_repeats=2, pool=300, polymers=80)
