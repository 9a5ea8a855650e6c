"""Accuracy on copolymers: the built-in Tg on polyhydroxyalkanoates, and `auto` on computed levels.

    python benchmarks/copolymer_accuracy.py [pha] [levels]

POLYSCREEN_DATA must hold copolymer_pha_tg.csv (Pilania et al. 2019, from figotj/Copolymer) and
copolymer_ea_ip.csv.gz (Aldeghi and Coley 2022, from coleygroup/polymer-chemprop-data), with the columns that
docs/copolymers.md names.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import polylib
from polylib.identity.compositions import RANDOM, composition_text
from polylib.identity.polymers import identify
from polylib.models.labels import merge_labels
from polylib.models.measurements import Measurements
from polylib.models.options import ModelOptions
from polylib.models.training import cross_validate

DATA = Path(os.environ["POLYSCREEN_DATA"])


def written(table, first_fractions):
    rows = zip(
        table["smiles_1"], table["smiles_2"], first_fractions, table["sequence"].fillna(RANDOM), strict=True
    )
    return [a if pd.isna(b) else composition_text((a, b), (x, 1 - x), kind) for a, b, x, kind in rows]


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def pha():
    table = pd.read_csv(DATA / "copolymer_pha_tg.csv")
    table["input"] = written(table, table["mol_percent_1"] / 100)
    table = table.join(polylib.predict(table["input"].tolist(), "tg").drop(columns="input"))
    kinds = np.where(
        table["input"].str.contains("|", regex=False), table["sequence"].fillna(RANDOM), "homopolymer"
    )
    for kind, rows in table.groupby(kinds):
        truth = rows["Tg (K)"]
        print(
            f"{kind}: {len(rows)} rows with a standard deviation of {truth.std():.1f} K; "
            f"RMSE {rmse(rows['value'] - truth):.1f} K, bias {(rows['value'] - truth).mean():+.1f} K; "
            f"intervals of ±{(rows['upper'] - rows['lower']).mean() / 2:.0f} K cover "
            f"{truth.between(rows['lower'], rows['upper']).mean():.0%}; "
            f"{rows['in_domain'].mean():.0%} in domain, {rows['in_training'].mean():.0%} in training"
        )


def levels():
    table = pd.read_csv(DATA / "copolymer_ea_ip.csv.gz")
    polymers = identify(written(table, table["fraction_1"]))
    ids = np.array(polymers.ids.to_pylist())
    first, second = (np.array(identify(table[name]).ids.to_pylist()) for name in ("smiles_1", "smiles_2"))
    tenth = np.random.default_rng(0).permutation(len(table))[: -(-len(table) // 10)]
    # A held-out monomer also leaves training where it is the second of a pair.
    splits = {
        "a random tenth": [np.isin(ids, ids[tenth])],
        "a monomer": [(first == unit) | (second == unit) for unit in pd.unique(first)],
    }
    for target in ("EA (eV)", "IP (eV)"):
        labelled = merge_labels(Measurements(polymers, table[target].to_numpy()))
        sample = labelled.sample()
        for name, held_out in splits.items():
            masks = [pd.Series(labelled.ids()).isin(ids[rows]).to_numpy() for rows in held_out]
            step = 2 if masks[1:] else 1  # the nine folds learn from every other row, to save time
            folds = [(np.flatnonzero(~mask)[::step], np.flatnonzero(mask)) for mask in masks]
            found = cross_validate(sample, ModelOptions(), folds, calibrated=False)
            errors = [rmse(fold.predicted.value - fold.truth) for fold in found]
            print(f"{target}, {name} held out: RMSE {np.mean(errors):.3f} {np.round(errors, 3)}", flush=True)


for part in sys.argv[1:] or ("pha", "levels"):
    {"pha": pha, "levels": levels}[part]()
