"""A whole `polyscreen screen`, with and without `polyscreen serve`, beside the assembled pipeline's script.

    python benchmarks/served_speed.py [--candidates 11000] [--skfp PYTHON]

Each turn screens other polymers of SMiPoly's, in a file of its own.
"""

import argparse
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

from harness import POLYSCREEN, measure, scratch_folder
from pools import structures, write_pool

import polylib
from polylib.storage.public.datasets import locate

TURNS = 5
PIPELINE = Path(__file__).resolve().with_name("assembled_pipeline.py")


def distinct_polymers(count):
    """SMiPoly lists some polymers several times, and a repeat would be found in the store."""
    identified = polylib.identify(structures("smipoly", 2 * count)).dropna(subset="polymer_id")
    return identified.drop_duplicates("polymer_id")["input"].head(count).tolist()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, default=11_000)
    parser.add_argument("--skfp", help="a Python with scikit-fingerprints and LightGBM")
    options = parser.parse_args()
    units, labels = distinct_polymers(TURNS * options.candidates), locate("tg")
    seconds = defaultdict(list)
    serve = [POLYSCREEN, "serve", "--store", "served"]
    with (
        scratch_folder(),
        subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server,
    ):
        try:
            assert b"http://" in server.stdout.readline()
            for turn in range(TURNS):
                pool = write_pool(Path("pool.csv"), units[turn::TURNS])
                seconds["alone"].append(measure(POLYSCREEN, "screen", pool, "--store", turn).seconds)
                seconds["served"].append(measure(POLYSCREEN, "screen", pool, "--store", "served").seconds)
                if options.skfp:
                    seconds["pipeline"].append(measure(options.skfp, PIPELINE, "speed", pool, labels).seconds)
        finally:
            server.terminate()
    for name, turns in seconds.items():
        print(f"{name}: median {statistics.median(turns):.2f} s of", *(f"{one:.2f}" for one in turns))


if __name__ == "__main__":
    main()
