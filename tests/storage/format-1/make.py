"""Made the store beside it, from generated chains and made-up labels.

Once format 1 is released, that store stands for users' stores and must not be made again.
"""

import os
import shutil
from pathlib import Path

import polylib

RECIPE = '[[require]]\nproperty = "own"\nmin = 1\n\n[rank]\nproperty = "own"\nbest = "highest"\n'

os.chdir(Path(__file__).parent)  # so that the store records no absolute path
shutil.rmtree("store", ignore_errors=True)
smiles = polylib.enumerate_chains([4])["smiles"].sample(60, random_state=0)
labels = smiles[20:].to_frame().assign(y=lambda rows: 20 * rows.smiles.str.count("O") / rows.smiles.str.len())
Path("pool.csv").write_text("\n".join(["smiles", *smiles[:20], "CCO\n"]))
Path("recipe.toml").write_text(RECIPE)
with polylib.engine(workers=1):
    polylib.train(labels, "y", "own", members=2, store="store")
    polylib.screen("pool.csv", "recipe.toml", store="store")
Path("store/writer.lock").unlink(missing_ok=True)
