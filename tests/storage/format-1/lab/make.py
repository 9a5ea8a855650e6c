"""Made the store beside it: three runs, a plain model, a frequency model and a study.

Run it with version 0.1.0 (commit 7ac7c79). The chains are generated and the labels are made up. No built-in
model is used, since a run would copy it into the store. `shown.json` records what that version showed.
"""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

import polylib

RUN_VIEWS = ("inputs", "rejects", "candidates", "nominations", "thresholds", "changes")
SHARED_VIEWS = ("polymers", "predictions")
PLAIN = '[[require]]\nproperty = "own"\nmin = 1\n\n[rank]\nproperty = "own"\nbest = "highest"\n'
SPECTRAL = """[[require]]
property = "dk"
frequency = "1 MHz"
max = 6

[[require]]
property = "own"
min = 0.5

[rank]
property = "dk"
frequency = "1 kHz"
best = "highest"

[sweep]
property = "own"
min = [0.5, 1, 2]
"""


def shown(view, run=None):
    table = polylib.sql(f"FROM {view}", run=run, store="store")
    return json.loads(table.to_json(orient="split", index=False, double_precision=6))


assert polylib.__version__ == "0.1.0"
os.chdir(Path(__file__).parent)  # so that the store records no absolute path
shutil.rmtree("store", ignore_errors=True)
smiles = polylib.enumerate_chains([4])["smiles"].sample(60, random_state=1).reset_index(drop=True)
oxygen = 20 * smiles.str.count("O") / smiles.str.len()
plain = pd.DataFrame({"smiles": smiles, "y": oxygen})[20:]
spectra = plain.merge(pd.DataFrame({"hz": [1e2, 1e3, 1e4, 1e6]}), how="cross")
spectra["y"] = 2.5 + (0.5 + 0.4 * spectra["y"]) / (1 + 0.2 * np.log10(spectra["hz"]))
pool = pd.DataFrame({"smiles": [*smiles[:22], "CCO"], "lot": range(23)})
pool[8:].to_csv("first.csv", index=False)
pool.drop(range(8, 12)).to_csv("second.csv", index=False)
Path("plain.toml").write_text(PLAIN)
Path("spectral.toml").write_text(SPECTRAL)

with polylib.engine(workers=1):
    polylib.train(plain, "y", "own", members=2, store="store")
    polylib.train(spectra, "y", "dk", frequency_column="hz", members=2, store="store")
    screens = [("first.csv", "plain.toml"), ("second.csv", "plain.toml"), ("second.csv", "spectral.toml")]
    runs = [polylib.screen(*screen, store="store").run.run_id for screen in screens]
    study = polylib.study(plain, "y", only="accuracy", quick=True, name="lab", store="store")

record = {
    "runs": {run: {view: shown(view, run) for view in RUN_VIEWS} for run in runs},
    "shared": {view: shown(view) for view in SHARED_VIEWS},
    "study": {table: shown(f"study.lab_{table}") for table in study.tables},
}
Path("shown.json").write_text(json.dumps(record, separators=(",", ":")) + "\n")
Path("store/writer.lock").unlink(missing_ok=True)
