"""Nested cross-validation, which nearly every analysis starts from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polylib.models.estimators.protocol import Settings
from polylib.models.estimators.tabular.classical import CLASSICAL
from polylib.models.metrics import accuracy
from polylib.models.sample import Rows
from polylib.studies.fits import Arrays, Fits, Job, Name
from polylib.studies.interpretable.default_model import DEFAULT, default_jobs
from polylib.studies.interpretable.protocol import Protocol
from polylib.studies.interpretable.subject import Subject, Target

LABELS = {name: estimator.label for name, estimator in CLASSICAL.items()} | {DEFAULT: "polyscreen default"}


@dataclass(frozen=True)
class Trial:
    """A cross-validation to run: by default on all polymers, in the estimator's usual representation."""

    target: Target
    estimator: str
    representation: str | None = None
    size: int | None = None
    repeat: int = 0

    def splits(self, protocol: Protocol) -> list[tuple[Rows, Rows]]:
        return protocol.splits(len(self.target.values), self.size, self.repeat)

    def jobs(self, protocol: Protocol) -> list[Job]:
        if self.estimator == DEFAULT:
            return default_jobs(
                self.target.units.polymers, self.target.values, self.splits(protocol), protocol.seed
            )
        return [
            protocol.tuning_job(self.target.problem, self.estimator, *split, self.representation)
            for split in self.splits(protocol)
        ]


@dataclass(frozen=True)
class Validation:
    trial: Trial
    protocol: Protocol
    folds: Sequence[Arrays]

    @cached_property
    def splits(self) -> list[tuple[Rows, Rows]]:
        return self.trial.splits(self.protocol)

    @property
    def target(self) -> Target:
        return self.trial.target

    @property
    def label(self) -> str:
        return LABELS[self.trial.estimator]

    @property
    def settings(self) -> list[Settings]:
        """What the inner search chose in each fold."""
        candidates = self.protocol.candidates(self.trial.estimator)
        return [candidates[int(fold["choice"])] for fold in self.folds]

    @cached_property
    def predicted(self) -> NDArray[np.float64]:
        return self.by_polymer([fold["predicted"] for fold in self.folds])

    @property
    def residuals(self) -> NDArray[np.float64]:
        return self.target.values - self.predicted

    def by_polymer(self, by_fold: Sequence[NDArray]) -> NDArray[np.float64]:
        """Put what each fold says of its held-out polymers into the polymers' order."""
        values = np.full(len(self.target.values), np.nan)
        for (_, test), of_fold in zip(self.splits, by_fold, strict=True):
            values[test] = of_fold
        return values

    @cached_property
    def scores(self) -> pd.DataFrame:
        """R², MAE and RMSE of each outer fold."""
        return pd.DataFrame(
            [accuracy(self.target.values[test], self.predicted[test]) for _, test in self.splits]
        )

    def summary(self) -> dict[str, float]:
        means = self.scores.mean()
        return {"r2": means.r2, "r2_sd": self.scores.r2.std(ddof=0), "mae": means.mae, "rmse": means.rmse}

    def frame(self) -> pd.DataFrame:
        """A row for each polymer, with its prediction by the fold that held it out."""
        folds = self.by_polymer([np.array(fold + 1) for fold in range(len(self.folds))]).astype(int)
        return self.target.units.frame().assign(
            target=self.target.name,
            model=self.label,
            fold=folds,
            value=self.target.values,
            predicted=self.predicted,
        )


def validate(trials: Mapping[Name, Trial], protocol: Protocol, fits: Fits) -> dict[Name, Validation]:
    results = fits.run({name: trial.jobs(protocol) for name, trial in trials.items()})
    return {name: Validation(trial, protocol, results[name]) for name, trial in trials.items()}


def lead_estimator(target: Target, protocol: Protocol, fits: Fits) -> str:
    """The estimator to examine: the target's `lead`, or else the best one in the inner searches."""
    if target.lead:
        return target.lead
    runs = validate({name: Trial(target, name) for name in CLASSICAL}, protocol, fits)
    return min(runs, key=lambda name: sum(fold["inner_mae"] for fold in runs[name].folds))


def lead_validations(subject: Subject, fits: Fits) -> list[Validation]:
    trials = {
        target: Trial(target, lead_estimator(target, subject.protocol, fits)) for target in subject.targets
    }
    return list(validate(trials, subject.protocol, fits).values())


def relative(amounts: np.ndarray, values: np.ndarray) -> pd.Series:
    """Amounts as fractions of the values, and missing where the value is 0."""
    return pd.Series(amounts) / pd.Series(np.abs(values)).replace(0, np.nan)
