"""Time, memory and bytes from 11,000 candidates up, and what a store that is used every day costs.

    python benchmarks/scale.py [SIZE ...] [--smipoly] [--daily SIZE]

Each pool is a random sample of the chains of ten blocks, so that molecules are alike at every size.
"""

import argparse
import json
import shutil
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.parquet as pq
from harness import POLYSCREEN, WORKERS, measure

import polylib
from polylib.storage.public.datasets import locate

SERIAL_STAGES = ("verify", "read", "deduplicate")
TOP = "SELECT psmiles, eps_dft FROM candidates WHERE bandgap >= 3.5 ORDER BY eps_dft DESC LIMIT 100"


def screen(store, *pools, memory=False):
    measured = measure(POLYSCREEN, "screen", *pools, "--store", store, memory=memory)
    return measured, json.loads(polylib.sql("FROM runs", store=store).manifest.iloc[-1])


def show(label, store, pool, fixed):
    measured, manifest = screen(store, pool, memory=True)
    count, seconds = manifest["counts"]["polymers"], manifest["seconds"]
    stored = sum(path.stat().st_size for path in store.rglob("*.parquet"))
    serial = sum(seconds[stage] for stage in SERIAL_STAGES) / sum(seconds.values())
    print(
        f"{label}: {count:,} polymers, {measured.seconds:.1f} s, "
        f"{(measured.seconds - fixed) * WORKERS / count * 1e6:.0f} µs each, "
        f"{measured.peak_bytes / 1e9:.2f} GB, {stored / count:.0f} bytes each",
        f"\n  serial {serial:.1%} of {seconds}",
        flush=True,
    )
    shutil.rmtree(store)


def daily(store, sample, size, fixed):
    def top():
        return statistics.median(measure(POLYSCREEN, "sql", TOP, "--store", store).seconds for _ in range(5))

    pools = [sample(0, size)]
    first = screen(store, *pools)[0].seconds - fixed
    print(f"First run of {size:,}: {first:.1f} s beyond the start. Top 100: {top():.2f} s")
    page = store.with_name("report.html")
    seconds = measure(POLYSCREEN, "report", "--output", page, "--store", store).seconds
    print(f"Report: {seconds:.1f} s, {page.stat().st_size / 1e6:.1f} MB")
    print(f"Suggest: {measure(POLYSCREEN, 'suggest', '--store', store).seconds:.1f} s")
    print(f"Unchanged: {(screen(store, *pools)[0].seconds - fixed) / first:.1%} of the first run")
    more = size + size // 100
    pools = [sample(0, more)]
    print(f"With 1% more at the end of the file: {(screen(store, *pools)[0].seconds - fixed) / first:.1%}")
    pools.append(sample(more, more + size // 100))
    print(f"With 1% more in a new file: {(screen(store, *pools)[0].seconds - fixed) / first:.1%}", flush=True)
    with polylib.engine():
        for start in range(2 * size, 2 * size + 100_000, 1_000):
            pools.append(sample(start, start + 1_000))
            polylib.screen(pools, store=store)
    print(f"Top 100 after a hundred more runs, each with a new file: {top():.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[11_000, 110_000, 1_100_000])
    parser.add_argument("--smipoly", action="store_true", help="also the whole SMiPoly file")
    parser.add_argument("--daily", type=int, metavar="SIZE", help="also incremental runs and queries")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        measure(POLYSCREEN, "enumerate", "--blocks", 10, "--output", folder / "all.parquet")
        chains = pq.read_table(folder / "all.parquet", columns=["smiles"])
        order = np.random.default_rng(0).permutation(len(chains))

        def sample(first, last):
            pq.write_table(chains.take(order[first:last]), path := folder / f"from-{first}.parquet")
            return path

        fixed = statistics.median(screen(folder / f"few{n}", sample(0, 20))[0].seconds for n in range(5))
        print(f"Fixed start: {fixed:.1f} s")
        for size in options.sizes:
            show(f"{size:,} chains", folder / "store", sample(0, size), fixed)
        if options.smipoly:
            show("SMiPoly", folder / "store", locate("smipoly"), fixed)
        if options.daily:
            daily(folder / "store", sample, options.daily, fixed)


if __name__ == "__main__":
    main()
