"""polyscreen beside the first paper's method and the RDKit floor, on the same real polymers and cores.

    python benchmarks/screen_speed.py [--pool 100000] [--repeats 3] [--skfp PYTHON]

A figure is wall time a distinct candidate, times the workers. For polyscreen that is the whole command on a
cold store, from CSV to Parquet, less the same command on twenty rows. The baselines run in as many processes
at once, and are spared all reading, writing and start-up.
"""

import argparse
import json
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import POLYSCREEN, WORKERS, measure, structures, write_pool
from rdkit import Chem, RDLogger
from rdkit.Chem import Descriptors, rdFingerprintGenerator
from threadpoolctl import threadpool_limits

import polylib
from polylib.features.capped import DESCRIPTOR_NAMES
from polylib.models.estimators.tabular.classical import CLASSICAL
from polylib.storage.public.datasets import locate
from polylib.storage.reading.quantities import numbers
from polylib.storage.reading.tables import open_table

RDLogger.DisableLog("rdApp.*")
MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024)
FUNCTIONS = [getattr(Descriptors, name) for name in DESCRIPTOR_NAMES]
MEMBERS, TIMED_MEMBERS, PREDICTED_AT_ONCE = 100, 3, 10_000


def read_molecule(text):
    molecule = Chem.MolFromSmiles(text)
    Chem.MolToSmiles(molecule)
    return molecule, MORGAN.GetFingerprintAsNumPy(molecule)


def paper_matrix(texts):
    rows = [
        [*(function(molecule) for function in FUNCTIONS), *bits]
        for molecule, bits in map(read_molecule, texts)
    ]
    return np.nan_to_num(np.array(rows)).clip(-1e30, 1e30).astype(np.float32)


def paper_members():
    """A few bootstrap members of each of the paper's two models, whose time is scaled up to a hundred."""
    table = open_table(locate("four-block-smiles")).read().cells.drop_null()
    x, members = paper_matrix(table["SMILES"].to_pylist()), []
    for seed in range(TIMED_MEMBERS):
        rows = np.random.default_rng(seed).integers(len(x), size=len(x))
        for name, target in (
            ("random-forest", "Total Dielectric Constant"),
            ("xgboost", "HSE Band Gap (eV)"),
        ):
            model = CLASSICAL[name].build(CLASSICAL[name].candidates[0], seed)
            members.append(model.fit(x[rows], numbers(table[target])[rows]))
    return members


def time_floor(texts):
    start = time.perf_counter()
    for text in texts:
        read_molecule(text)
    return (time.perf_counter() - start) / len(texts)


def time_paper(members, texts):
    start = time.perf_counter()
    matrix = paper_matrix(texts)
    describing = (time.perf_counter() - start) / len(texts)
    matrix = np.resize(matrix, (PREDICTED_AT_ONCE, matrix.shape[1]))  # so that no call's overhead counts
    start = time.perf_counter()
    with threadpool_limits(1):
        for member in members:
            member.predict(matrix)
    return describing + (time.perf_counter() - start) / len(matrix) * MEMBERS / TIMED_MEMBERS


def on_every_core(timer, texts):
    texts = [text for text in texts if Chem.MolFromSmiles(text)]
    with ProcessPoolExecutor(WORKERS) as processes:
        return statistics.mean(processes.map(timer, [texts[first::WORKERS] for first in range(WORKERS)]))


def time_screen(pool, recipe, repeats):
    """The median seconds, and the distinct candidates."""
    seconds = []
    for _ in range(repeats):
        with TemporaryDirectory() as store:
            seconds.append(measure(POLYSCREEN, "screen", *pool, "--recipe", recipe, "--store", store).seconds)
            distinct = polylib.list_runs(store=store).polymers[0]
    return statistics.median(seconds), distinct


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pool", type=int, default=100_000, help="how many of SMiPoly's linear polymers")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--recipes", nargs="+", default=["high-k-wide-gap", "capacitor"])
    parser.add_argument(
        "--skfp", help="a Python with scikit-fingerprints and LightGBM, to time that pipeline too"
    )
    options = parser.parse_args()
    members = paper_members()
    with TemporaryDirectory() as folder:
        few = write_pool(Path(folder) / "few.csv", structures("smipoly", 20))
        time_screen([few], options.recipes[0], 1)  # compiles the kernels, if that is still to do
        fixed = {recipe: time_screen([few], recipe, options.repeats)[0] for recipe in options.recipes}
        print("Fixed cost:", ", ".join(f"{recipe} {seconds:.1f} s" for recipe, seconds in fixed.items()))
        print(f"The demo: {time_screen([], options.recipes[0], options.repeats)[0]:.1f} s")
        for name, texts in (("tg", structures("tg")), ("smipoly", structures("smipoly", options.pool))):
            pool = write_pool(Path(folder) / f"{name}.csv", texts)
            costs = {
                "first paper": on_every_core(partial(time_paper, members), texts[:1000]),
                "RDKit floor": on_every_core(time_floor, texts[:7000]),
            }
            for recipe in options.recipes:
                seconds, distinct = time_screen([pool], recipe, options.repeats)
                costs[f"polyscreen {recipe}"] = (seconds - fixed[recipe]) * WORKERS / distinct
            if options.skfp:
                script = Path(__file__).with_name("assembled_pipeline.py")
                seconds = json.loads(measure(options.skfp, script, "speed", pool, locate("tg")).output)[
                    "seconds"
                ]
                costs["scikit-fingerprints"] = seconds * WORKERS / distinct
            print(f"\n{name}: {distinct:,} distinct polymers, {WORKERS} workers")
            for method, cost in costs.items():
                print(
                    f"  {method:<28}{cost * 1e6:8.0f} µs {costs['first paper'] / cost:7.1f} times the paper",
                    flush=True,
                )


if __name__ == "__main__":
    main()
