"""How much work the study does, and the jobs that follow from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import KFold

from polylib.models.estimators.protocol import Settings
from polylib.models.estimators.tabular.classical import CLASSICAL
from polylib.models.sample import Rows
from polylib.studies.fits import Job, Problem
from polylib.studies.interpretable.regression import bootstrap_members, tuned_fit

_MEMBERS_PER_JOB = 10
_RELATIVE_COST = {"ridge": 0.01, "random-forest": 0.3, "xgboost": 1.0, "lightgbm": 0.2}


@dataclass(frozen=True)
class Protocol:
    """The defaults are the paper's. Its ridge takes the descriptors unscaled."""

    seed: int = 42
    folds: int = 5
    inner_folds: int = 3
    trees: int | None = None  # in place of the grids' own number
    members: int = 100
    curve_fractions: tuple[float, ...] = (0.2, 0.35, 0.5, 0.65, 0.8, 1.0)
    curve_repeats: int = 3
    scaled_ridge: bool = False

    def candidates(self, estimator: str) -> list[dict[str, Any]]:
        if estimator == "ridge":
            changes: dict[str, Any] = {"scaled": self.scaled_ridge}
        else:
            changes = {"n_estimators": self.trees} if self.trees else {}
        return [settings | changes for settings in CLASSICAL[estimator].candidates]

    def splits(self, polymers: int, size: int | None = None, repeat: int = 0) -> list[tuple[Rows, Rows]]:
        """Outer folds of a random subset. Repeat 0 at full size is the study's main cross-validation."""
        seed = self.seed + repeat
        rows = np.sort(np.random.default_rng(seed).permutation(polymers)[:size])
        folds = KFold(self.folds, shuffle=True, random_state=seed).split(rows)
        return [(rows[train], rows[test]) for train, test in folds]

    def tuning_job(
        self, problem: Problem, estimator: str, train: Rows, test: Rows, representation: str | None = None
    ) -> Job:
        candidates = self.candidates(estimator)
        representation = representation or usual_representation(estimator)
        arguments = (estimator, candidates, representation, train, test, self.inner_folds, self.seed)
        return Job(tuned_fit, problem, arguments, _RELATIVE_COST[estimator] * len(train))

    def bootstrap_jobs(
        self, problem: Problem, estimator: str, settings: Settings, train: Rows, test: Rows
    ) -> list[Job]:
        members = list(range(self.members))
        fit = (estimator, settings, usual_representation(estimator), train, test)
        cost = _RELATIVE_COST[estimator] * len(train)
        return [
            Job(bootstrap_members, problem, (*fit, members[at : at + _MEMBERS_PER_JOB], self.seed), cost)
            for at in members[::_MEMBERS_PER_JOB]
        ]


QUICK = Protocol(folds=3, inner_folds=2, trees=30, members=4, curve_fractions=(0.5, 1.0), curve_repeats=2)


def usual_representation(estimator: str) -> str:
    return "descriptors" if CLASSICAL[estimator].descriptors_only else "combined"
