"""Time two stages of the four-block study against the same written plainly in scikit-learn, on one core.

    python benchmarks/study_speed.py

The stages are the nested cross-validation of the permittivity, and a sample of the bootstrap of both targets.
"""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from threadpoolctl import threadpool_limits

from polylib.models.estimators.tabular.classical import CLASSICAL
from polylib.spread import serial
from polylib.storage.public.datasets import locate
from polylib.studies.fits import Fits
from polylib.studies.four_block.data import four_block
from polylib.studies.interpretable.protocol import QUICK, Protocol
from polylib.studies.interpretable.subject import Target
from polylib.studies.interpretable.uncertainty import members_of
from polylib.studies.interpretable.validation import Trial, validate

PROTOCOL = Protocol(members=10)


def plain_nested(target: Target, estimator: str) -> float:
    classical, x = CLASSICAL[estimator], target.problem.x
    grid = {name: list(values) for name, values in classical.grid.items()}
    model = classical.build(PROTOCOL.candidates(estimator)[0], PROTOCOL.seed)
    if classical.descriptors_only:
        model, x = model[-1], x[:, : target.problem.descriptors].astype(float)
    inner, outer = (KFold(folds, shuffle=True, random_state=PROTOCOL.seed) for folds in (3, 5))
    search = GridSearchCV(model, grid, cv=inner, scoring="neg_mean_absolute_error")
    return cross_val_score(search, x, target.values, cv=outer, scoring="r2").mean()


def our_nested(target: Target, estimator: str, protocol: Protocol = PROTOCOL) -> float:
    return validate({estimator: Trial(target, estimator)}, protocol, Fits())[estimator].scores.r2.mean()


def plain_bootstrap(target: Target, estimator: str) -> float:
    (train, test), x, y = PROTOCOL.splits(len(target.values))[0], target.problem.x, target.values
    members = []
    for member in range(PROTOCOL.members):
        rows = np.random.default_rng([PROTOCOL.seed, member]).choice(train, len(train))
        model = CLASSICAL[estimator].build(PROTOCOL.candidates(estimator)[0], PROTOCOL.seed)
        members.append(model.fit(x[rows], y[rows]).predict(x[test]))
    return r2_score(y[test], np.mean(members, axis=0))


def our_bootstrap(target: Target, estimator: str) -> float:
    train, test = PROTOCOL.splits(len(target.values))[0]
    jobs = PROTOCOL.bootstrap_jobs(target.problem, estimator, PROTOCOL.candidates(estimator)[0], train, test)
    return r2_score(target.values[test], members_of(Fits().run({0: jobs})[0]).mean(axis=0))


def timed(stage: Callable[[Target, str], float], target: Target, estimator: str) -> tuple[float, float]:
    start = time.process_time()
    r2 = stage(target, estimator)
    return time.process_time() - start, r2


def main() -> None:
    training, candidates = (
        pd.read_csv(locate(name)) for name in ("four-block-smiles", "four-block-candidates")
    )
    bandgap, permittivity = four_block(training, candidates.head(1), PROTOCOL, serial).targets
    for estimator in CLASSICAL:  # imports and compilation
        our_nested(permittivity.take(np.arange(30)), estimator, QUICK)
    stages = {
        "Nested cross-validation": (plain_nested, our_nested, [(permittivity, name) for name in CLASSICAL]),
        "Bootstrap": (
            plain_bootstrap,
            our_bootstrap,
            [(bandgap, "xgboost"), (permittivity, "random-forest")],
        ),
    }
    print(f"{'':26}{'plain s':>9}{'ours s':>9}{'ratio':>7}{'plain R²':>10}{'our R²':>9}")
    for stage, (plain, ours, cases) in stages.items():
        totals = np.zeros(2)
        for case in cases:
            (slow, plain_r2), (fast, our_r2) = timed(plain, *case), timed(ours, *case)
            totals += slow, fast
            print(
                f"  {case[1]:24}{slow:9.1f}{fast:9.1f}{slow / fast:7.1f}{plain_r2:10.4f}{our_r2:9.4f}",
                flush=True,
            )
        print(f"{stage:26}{totals[0]:9.1f}{totals[1]:9.1f}{totals[0] / totals[1]:7.1f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
