"""Whether intervals hold for the best predictions, and for the differences between close analogues.

    python benchmarks/optimism.py [SEED...]

A model in the shipped form learns half of a set: random polymers, or whole clusters. The rest is the pool.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd

from polylib.api.builtin import builtin_labels
from polylib.api.targets import TrainingRequest, read_labels
from polylib.models.card import Provenance
from polylib.models.differences import differences
from polylib.models.domain import Domain, describe_domain
from polylib.models.labels import merge_labels
from polylib.models.measurements import Measurements
from polylib.models.model import Model, featurize
from polylib.models.options import ModelOptions
from polylib.models.splits import folds
from polylib.storage.public.datasets import locate


def data_sets():
    table = pd.read_csv(locate("khazana"))
    request = TrainingRequest(data=table[table.property == "Egc"], target="value")
    return {"chain gap": read_labels(request, request.open())[0], "Tg": builtin_labels("tg")}


def held_out(labelled, split, seed):
    """The in-domain polymers of the pool: their predictions, labels and features."""
    training, pool = folds(labelled.sample(), 2, seed, split)[seed % 2]
    known = Measurements(labelled.structures.take(training), labelled.values[training], keep_all=True)
    model = Model.fit(Provenance("y"), merge_labels(known), ModelOptions(seed=seed, shareable=True))
    features = featurize([model], labelled.structures.take(pool))
    predicted = model.predict(features)
    inside = np.flatnonzero(predicted.in_domain)
    return (
        model.card,
        predicted.take(inside),
        labelled.values[pool][inside],
        features["periodic"].take(inside),
    )


def extremes(predicted, truth):
    covered, order = (predicted.lower <= truth) & (truth <= predicted.upper), np.argsort(predicted.value)
    for size in (20, 100):
        for end, sign, rows in (("highest", 1, order[-size:]), ("lowest", -1, order[:size])):
            optimism = sign * (predicted.value - truth)[rows].mean()
            yield {"of": f"{end} {size}", "covered": covered[rows].mean(), "optimism": optimism}


def analogues(card, predicted, truth, features):
    similarities = np.triu(Domain(describe_domain(features)).similarities(features), 1)
    for low, high in ((0.6, 0.8), (0.8, 1.01)):
        first, second = np.nonzero((low <= similarities) & (similarities < high))
        one, other, actual = predicted.take(first), predicted.take(second), truth[first] - truth[second]
        _, lower, upper = differences(card, one, other, similarities[first, second])
        own = np.minimum(one.upper - one.lower, other.upper - other.lower)
        covered, narrower = (lower <= actual) & (actual <= upper), upper - lower < own
        yield {"of": f"pairs from {low}", "covered": covered.mean(), "narrower than both": narrower.mean()}


if __name__ == "__main__":
    rows = []
    for name, labelled in data_sets().items():
        for split, seed in product(("polymer", "cluster"), map(int, sys.argv[1:] or (1, 2, 3))):
            card, predicted, truth, features = held_out(labelled, split, seed)
            found = [*extremes(predicted, truth), *analogues(card, predicted, truth, features)]
            rows += [{"set": name, "split": split} | row for row in found]
    print(pd.DataFrame(rows).groupby(["set", "split", "of"], sort=False).mean().round(3).to_string())
