"""Replay `suggest` on Khazana: how many labels does it take to find half of the best 2%?

    python benchmarks/suggest_replay.py [PROPERTY] [SEEDS]

Each seed starts from 30 random labelled polymers. Every round trains the default model on the labels so far,
and reveals a batch of ten. Greedy takes the ten highest predictions. Counts include the first 30, and whole
batches.
"""

import sys
import time

import numpy as np

from polylib.api.targets import TrainingRequest, read_labels
from polylib.models.calibration import predictions
from polylib.models.ensemble import Ensemble, fit_ensemble
from polylib.models.error_distribution import ErrorDistribution
from polylib.models.options import ModelOptions
from polylib.models.sample import Rows, Sample
from polylib.models.training import train
from polylib.screening.gain import contenders, diverse_batch, expected_gain, value_to_beat
from polylib.screening.recipe import Quantity, Recipe
from polylib.storage.public.datasets import locate

START, BATCH, BEST_SHARE = 30, 10, 0.02
RECIPE = Recipe("replay", "", (Quantity("y", "y"),), (), "y", highest_first=True)
OPTIONS = ModelOptions()


def by_suggest(known: Sample, pool: Sample) -> Rows:
    trained = train(known, OPTIONS)
    forecast = Ensemble(OPTIONS.estimator, known.declared, trained.ensemble).forecast_sample(pool)
    predicted = predictions(forecast, trained.calibration, known.declared)
    columns = {"y": predicted.value, "y_lower": predicted.lower, "y_upper": predicted.upper}
    to_beat = value_to_beat(RECIPE, predicted.value, np.ones(len(pool), np.bool_), BATCH)
    errors = ErrorDistribution(
        trained.calibration.intervals.error_quantiles.tolist(), bool(forecast.logarithmic[0])
    )
    gains = expected_gain(RECIPE, columns, {"y": errors}, to_beat)
    best = contenders(gains, predicted.in_domain, BATCH)
    return best[
        diverse_batch(gains[best], pool.periodic.take(pool.polymers[best]), predicted.in_domain[best], BATCH)
    ]


def by_greed(known: Sample, pool: Sample) -> Rows:
    """The same point values as `train` gives, without the cost of its intervals."""
    forecast = Ensemble(OPTIONS.estimator, known.declared, fit_ensemble(known, OPTIONS, {})).forecast_sample(
        pool
    )
    return np.argsort(-forecast.centre, kind="stable")[:BATCH]


def labels_needed(sample: Sample, best: Rows, seed: int, strategy: str) -> int:
    order = np.random.default_rng(seed).permutation(len(sample))
    known = order[:START]
    while np.isin(best, known).sum() < len(best) / 2:
        pool = order[~np.isin(order, known)]
        if strategy == "random":
            picks = np.arange(min(BATCH, len(pool)))
        else:
            picks = {"suggest": by_suggest, "greedy": by_greed}[strategy](
                sample.take(known), sample.take(pool)
            )
        known = np.concatenate([known, pool[picks]])
    return len(known)


def main(target: str = "eps", seeds: str = "20") -> None:
    request = TrainingRequest(data=locate("khazana"), target=target)
    (labelled,) = read_labels(request, request.open())
    sample = labelled.sample()
    best = np.argsort(-sample.values, kind="stable")[: round(BEST_SHARE * len(sample))]
    print(f"{target}: {len(sample):,} polymers, of which the highest {len(best)} are sought")
    means = {}
    for strategy in ("random", "greedy", "suggest"):
        start = time.process_time()
        needed = np.array([labels_needed(sample, best, seed, strategy) for seed in range(int(seeds))])
        means[strategy] = needed.mean()
        print(
            f"{strategy:<8} {needed.mean():7.1f} ± {needed.std(ddof=1) / len(needed) ** 0.5:4.1f} labels, "
            f"worst {needed.max():4}, {needed.mean() / means['random']:.3f} of random "
            f"({(needed.mean() - START) / (means['random'] - START):.3f} after the first {START}), "
            f"{time.process_time() - start:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
