"""A whole `polyscreen screen`, with and without `polyscreen serve` on its store.

    python benchmarks/served_speed.py [CANDIDATES]

Each turn screens a pool of its own, so that nothing is found in the store.
"""

import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import POLYSCREEN, measure
from pools import LINKS, drawn, write_pool

TURNS = 5


def main(candidates=11_000):
    units, turns = drawn(LINKS, 8, TURNS * candidates), {"alone": [], "served": []}
    with TemporaryDirectory() as name:
        folder = Path(name)
        command = [POLYSCREEN, "serve", "--store", folder / "served"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                assert b"http://" in server.stdout.readline()
                for turn in range(TURNS):
                    pool = write_pool(folder / "pool.csv", units[turn::TURNS])
                    for store, measured in turns.items():
                        measured.append(measure(POLYSCREEN, "screen", pool, "--store", folder / store))
            finally:
                server.terminate()
    for store, measured in turns.items():
        seconds = [own.seconds for own in measured]
        print(f"{store}: median {statistics.median(seconds):.2f} s, first {seconds[0]:.2f} s")
    print(f"The served command's own processor time: {min(own.processor for own in turns['served']):.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
