"""Predictions for the candidate file, read as the paper reads it and as polymers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polylib.models.sample import Rows
from polylib.studies.fits import Fits, Problem
from polylib.studies.four_block.data import FourBlock
from polylib.studies.interpretable.uncertainty import members_of
from polylib.studies.interpretable.validation import Validation, lead_validations


@dataclass(frozen=True)
class Refit:
    """The paper's model of one target, fitted on every polymer. ``problem`` ends with the candidates."""

    run: Validation
    problem: Problem
    choice: int
    predicted: NDArray[np.float64]


def refits(subject: FourBlock, fits: Fits) -> list[Refit]:
    runs = lead_validations(subject, fits)
    matrix = np.vstack([subject.targets[0].units.matrix, subject.pool.matrix])
    problems = [Problem(matrix, run.target.values, run.target.problem.descriptors) for run in runs]
    results = fits.run(
        {
            problem: [subject.protocol.tuning_job(problem, run.trial.estimator, *_split(problem))]
            for run, problem in zip(runs, problems, strict=True)
        }
    )
    return [
        Refit(run, problem, int(fit["choice"]), fit["predicted"])
        for run, (problem, (fit,)) in zip(runs, results.items(), strict=True)
    ]


def _split(problem: Problem) -> tuple[Rows, Rows]:
    return np.arange(len(problem.y)), np.arange(len(problem.y), len(problem.x))


def predicted_pool(subject: FourBlock, fits: Fits) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each listed candidate, and a row for each polymer among them.

    The paper's models give each spelling of a polymer another value. A polymer gets their mean.
    """
    protocol, training = subject.protocol, subject.targets[0].units
    models = refits(subject, fits)
    jobs = {}
    for model in models:
        estimator = model.run.trial.estimator
        settings = protocol.candidates(estimator)[model.choice]
        jobs[model.problem] = protocol.bootstrap_jobs(
            model.problem, estimator, settings, *_split(model.problem)
        )
    results = fits.run(jobs)

    rows = subject.listing.assign(similarity=subject.pool.similarity_to(training))
    spellings = rows[rows.first_of_molecule]
    polymers = spellings.groupby("polymer_id", sort=False).agg(
        unit=("unit", "first"),
        psmiles=("psmiles", "first"),
        trained_as=("trained_as", "first"),
        untrained_pairs=("untrained_pairs", "first"),
        spellings=("unit", "size"),
    )
    for model in models:
        name, scale = model.run.target.name, model.run.residuals.std()
        members = pd.DataFrame(members_of(results[model.problem]).T)
        rows[name] = model.predicted
        rows[f"{name}_sigma"] = np.hypot(members.std(axis=1, ddof=0), scale)
        rows[f"known_{name}"] = rows.trained_as.map(pd.Series(model.run.target.values, training.names))
        of_polymer = rows[name][spellings.index].groupby(spellings.polymer_id)
        averaged = members.loc[spellings.index].groupby(spellings.polymer_id).mean()
        polymers[name] = of_polymer.mean()
        polymers[f"{name}_sigma"] = np.hypot(averaged.std(axis=1, ddof=0), scale)
        polymers[f"{name}_range"] = of_polymer.max() - of_polymer.min()
    return rows, polymers.reset_index()


def unseen_molecules(rows: pd.DataFrame) -> pd.DataFrame:
    """The paper's pool: each capped molecule once, and none that is in training."""
    return rows[rows.first_of_molecule & rows.new_molecule]
