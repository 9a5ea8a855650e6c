"""polyscreen beside the first paper's method and the RDKit floor, on the same real polymers and cores.

    python benchmarks/screen_speed.py [--pool 100000] [--repeats 3] [--skfp PYTHON]

A figure is wall time a distinct candidate, times the workers. For polyscreen that is the whole command on a
cold store, from CSV to Parquet, less the same command on twenty rows. The baselines run in as many processes
at once, and are spared all reading, writing and start-up. All take turns, since the machine's speed drifts.
"""

import argparse
import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from baselines import on_every_core, paper_members, time_floor, time_paper
from harness import POLYSCREEN, WORKERS, measure
from pools import structures, write_pool

import polylib
from polylib.storage.public.datasets import locate


def time_screen(*arguments):
    """The seconds, and the distinct candidates."""
    with TemporaryDirectory() as store:
        seconds = measure(POLYSCREEN, "screen", *arguments, "--store", store).seconds
        return seconds, polylib.list_runs(store=store).polymers[0]


def turn(texts, pool, few, members, options):
    """Each method's µs a candidate and core, and the seconds of the fixed start and of the demo."""
    costs = {
        "first paper": on_every_core(partial(time_paper, members), texts[:1000]),
        "RDKit floor": on_every_core(time_floor, texts[:7000]),
    }
    whole = {"the demo": time_screen()[0]}
    for recipe in options.recipes:
        whole[f"start of {recipe}"] = fixed = time_screen(few, "--recipe", recipe)[0]
        seconds, distinct = time_screen(pool, "--recipe", recipe)
        costs[f"polyscreen {recipe}"] = (seconds - fixed) * WORKERS / distinct
    if options.skfp:
        script = Path(__file__).with_name("assembled_pipeline.py")
        output = measure(options.skfp, script, "speed", pool, locate("tg")).output
        costs["scikit-fingerprints"] = json.loads(output)["seconds"] * WORKERS / distinct
    return pd.Series(costs) * 1e6, whole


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
        for name, texts in (("tg", structures("tg")), ("smipoly", structures("smipoly", options.pool))):
            pool = write_pool(Path(folder) / f"{name}.csv", texts)
            _, distinct = time_screen(pool)  # also compiles the kernels, if that is still to do
            turns = [turn(texts, pool, few, members, options) for _ in range(options.repeats)]
            costs, whole = (pd.DataFrame(figures) for figures in zip(*turns, strict=True))
            table = costs.agg(["median", "min", "max"]).T
            table["times the paper"] = costs.rdiv(costs["first paper"], axis=0).median()
            print(f"\n{name}: {distinct:,} distinct polymers, {WORKERS} workers, µs\n{table.round()}")
            print(f"Seconds\n{whole.agg(['median', 'min', 'max']).T.round(1)}", flush=True)


if __name__ == "__main__":
    main()
