"""Time and memory of `polyscreen train` with the default estimator, as a whole command.

    python benchmarks/training_cost.py

No public set has 50,000 labels, so those are model-labelled: the built-in Tg of SMiPoly's, plus noise.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import POLYSCREEN, measure
from pools import structures

import polylib
from polylib.storage.public.datasets import locate

with TemporaryDirectory() as folder:
    large = Path(folder) / "large.csv"
    labels = polylib.predict(structures("smipoly", 60_000), "tg").dropna(subset="value")
    labels = labels.drop_duplicates("polymer_id").head(50_000)
    labels["y"] = labels["value"] + np.random.default_rng(0).normal(0, 20, len(labels))
    labels[["input", "y"]].to_csv(large, index=False)
    for data, target in (
        (locate("four-block"), "HSE Band Gap (eV)"),
        (locate("tg"), "Exp_Tg(K)"),
        (large, "y"),
    ):
        arguments = [data, "--target", target, "--name", "y", "--store", Path(folder) / "store"]
        measured = measure(POLYSCREEN, "train", *arguments, memory=True)
        print(f"{measured.output}{measured.seconds:.0f} s, {measured.peak_bytes / 1e9:.2f} GB\n", flush=True)
