"""Time and memory of `polyscreen train` by the size of the table, and what each choice of model costs.

    python benchmarks/training_cost.py [JOB ...] [--scale 1]

A size is timed as a whole command, with the default estimator. No public set has 50,000 labels, so those are
model-labelled: the built-in Tg of SMiPoly's, plus noise. A choice of features or estimator is timed on
Khazana's 382 permittivities, in a running engine.
"""

from functools import partial

import numpy as np
from harness import (
    POLYSCREEN,
    WORKERS,
    job_options,
    measure,
    print_row,
    print_rows,
    scratch_folder,
    seconds_of,
)
from pools import structures

import polylib
from polylib.features.sets import FEATURE_SETS
from polylib.models.estimators import ESTIMATORS
from polylib.storage.public.datasets import locate

LABELS, CANDIDATES = 50_000, 8_000


def model_labelled(count):
    labels = polylib.predict(structures("smipoly", count * 6 // 5), "tg").dropna(subset="value")
    labels = labels.drop_duplicates("polymer_id").head(count)
    labels["y"] = labels["value"] + np.random.default_rng(0).normal(0, 20, len(labels))
    labels[["input", "y"]].to_csv("large.csv", index=False)
    return "large.csv"


SIZES = {
    "four-block": lambda scale: (locate("four-block"), "HSE Band Gap (eV)"),
    "tg": lambda scale: (locate("tg"), "Exp_Tg(K)"),
    "large": lambda scale: (model_labelled(int(LABELS * scale)), "y"),
}
CHOICES = {name: {"estimator": name} for name in ESTIMATORS}
CHOICES |= {name: {"features": name} for name in FEATURE_SETS}


def size_costs(scale, name):
    data, target = SIZES[name](scale)
    measured = measure(POLYSCREEN, "train", data, "--target", target, "--name", "y", memory=True)
    model = polylib.list_models().set_index("name").loc["y"]
    return f"{model['polymers']:,}", measured.seconds, measured.peak_bytes / 1e9, f"{model['r2']:.3f}"


def choice_costs(scale, name):
    # Each choice has a pool of its own, since the workers remember the structures that they have read.
    pool = structures("smipoly", int(CANDIDATES * scale), seed=list(CHOICES).index(name))
    recipe = {"rank": {"property": "y", "best": "highest"}}
    return (
        seconds_of(polylib.train, locate("khazana"), "eps", "y", store=name, **CHOICES[name]),
        seconds_of(polylib.evaluate, locate("khazana"), "eps", **CHOICES[name]),
        seconds_of(polylib.screen, pool, recipe, store=name) * WORKERS / len(pool) * 1e6,
    )


if __name__ == "__main__":
    options = job_options(__doc__, SIZES | CHOICES)
    with scratch_folder():
        if sizes := [name for name in options.jobs if name in SIZES]:
            print_row("", ["polymers", "seconds", "GB", "R²"])
            print_rows(sizes, partial(size_costs, options.scale))
        if choices := [name for name in options.jobs if name in CHOICES]:
            print_row("", ["train, s", "evaluate, s", "screen, µs"])
            with polylib.engine():
                print_rows(choices, partial(choice_costs, options.scale))
