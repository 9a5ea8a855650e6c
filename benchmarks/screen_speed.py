"""polyscreen beside the first paper's method and the RDKit floor, on the same real polymers and cores.

    python benchmarks/screen_speed.py [--pool 100000] [--repeats 3] [--skfp PYTHON]

A figure is wall time a distinct candidate, times the workers. For polyscreen that is the whole command on a
cold store, from CSV to Parquet, less the same command on twenty rows. The baselines run in as many processes
at once, and are spared all reading, writing and start-up.
"""

import argparse
import json
import statistics
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from baselines import on_every_core, paper_members, time_floor, time_paper
from harness import POLYSCREEN, WORKERS, measure
from pools import structures, write_pool

import polylib
from polylib.storage.public.datasets import locate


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
                output = measure(options.skfp, script, "speed", pool, locate("tg")).output
                seconds = json.loads(output)["seconds"]
                costs["scikit-fingerprints"] = seconds * WORKERS / distinct
            print(f"\n{name}: {distinct:,} distinct polymers, {WORKERS} workers")
            for method, cost in costs.items():
                print(
                    f"  {method:<28}{cost * 1e6:8.0f} µs {costs['first paper'] / cost:7.1f} times the paper",
                    flush=True,
                )


if __name__ == "__main__":
    main()
