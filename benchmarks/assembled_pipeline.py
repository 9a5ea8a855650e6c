"""The pipeline that a user would otherwise assemble: Morgan counts from scikit-fingerprints, and LightGBM.

It needs an environment of its own (`pip install scikit-fingerprints lightgbm pyarrow`), since that library
holds RDKit back. `screen_speed.py --skfp` and `accuracy.py --skfp` call it:

    assembled_pipeline.py speed POOL.csv Polymer_Tg.csv
    assembled_pipeline.py accuracy LABELS.csv     # columns smiles, value, fold
"""

import json
import sys
import time
from tempfile import TemporaryFile

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from rdkit import RDLogger
from skfp.fingerprints import ECFPFingerprint

RDLogger.DisableLog("rdApp.*")


def fingerprints(smiles):
    return ECFPFingerprint(count=True, sparse=True, n_jobs=-1).transform(list(smiles)).astype(np.float32)


def fit(x, y):
    return LGBMRegressor(
        n_estimators=400, learning_rate=0.05, min_child_samples=5, colsample_bytree=0.5, verbose=-1
    ).fit(x, y)


def speed(pool, training):
    """From CSV to Parquet with two properties, as in the first paper; no identity, intervals or domain."""
    labels = pd.read_csv(training).head(284)
    model = fit(
        fingerprints(labels["PSMILES"]), labels["Exp_Tg(K)"]
    )  # which also starts the worker processes
    start = time.perf_counter()
    frame = pd.read_csv(pool).drop_duplicates()
    x = fingerprints(frame["smiles"])
    with TemporaryFile() as file:
        frame.assign(first=model.predict(x), second=model.predict(x)).to_parquet(file)
    return {"seconds": time.perf_counter() - start}


def accuracy(labels):
    frame = pd.read_csv(labels)
    x, y, predicted = fingerprints(frame["smiles"]), frame["value"].to_numpy(), np.zeros(len(frame))
    for fold in frame["fold"].unique():
        test = (frame["fold"] == fold).to_numpy()
        predicted[test] = fit(x[~test], y[~test]).predict(x[test])
    return predicted.tolist()


if __name__ == "__main__":
    print(json.dumps({"speed": speed, "accuracy": accuracy}[sys.argv[1]](*sys.argv[2:])))
