"""How soon the workbench answers on a run of a million candidates.

    python benchmarks/workbench_speed.py [--store FOLDER] [--size N]

The latest run of the store is explored. A store without one first gets a screen of random chains of ten
blocks, which takes some minutes, so name a folder to keep it. The targets are 300 ms for a slider, and a
second for a page. Each time is that of an answer over HTTP, beside the processor time of the server for it.
"""

import argparse
import statistics
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import psutil
import pyarrow.parquet as pq
from harness import POLYSCREEN, measure

import polylib
from polylib.storage.catalog import Catalog
from polylib.storage.runs import find_run
from polylib.storage.store import Store

MOVES = 15


def screen_chains(store, size, folder):
    measure(POLYSCREEN, "enumerate", "--blocks", 10, "--output", folder / "all.parquet")
    chains = pq.read_table(folder / "all.parquet", columns=["smiles"])
    pq.write_table(
        chains.take(np.random.default_rng(0).permutation(len(chains))[:size]), folder / "pool.parquet"
    )
    measure(POLYSCREEN, "screen", folder / "pool.parquet", "--store", store)


def time_answers(client, server, run):
    def show(label, path, *queries):
        waits, before = [], sum(server.cpu_times()[:2])
        for query in queries or [{}]:
            start = time.perf_counter()
            answer = client.get(path, params=query).raise_for_status()
            waits.append(1000 * (time.perf_counter() - start))
            assert 'class="problem"' not in answer.text, answer.text
        processor = 1000 * (sum(server.cpu_times()[:2]) - before) / len(waits)
        slowest = f", at worst {max(waits):,.0f}" * (len(waits) > 1)
        print(
            f"{label}: {statistics.median(waits):,.0f} ms{slowest} (processor {processor:,.0f})", flush=True
        )

    page, bound = f"/explore/{run.run_id}", run.recipe.bounds[0]
    counts, shortlist = f"{page}/counts", f"{page}/shortlist"
    moves = [
        {f"{bound.side}.{bound.column}": bound.value * factor} for factor in np.linspace(0.4, 1.2, MOVES)
    ]
    filters = {"contains": "amide", "lacks": "thiophene", "similar_to": "nylon 6", "similarity": 0.2}
    show("The run's page, the first time", page)
    show("The run's page", page, *moves)
    show("A bound's slider", counts, *moves)
    show("The drawn shortlist, the first time", shortlist)
    show("The drawn shortlist", shortlist, *moves)
    show("The chance's slider", counts, *({"chance": chance} for chance in range(10, 100, 6)))
    show("A bound's slider, with a least chance", counts, *(move | {"chance": 50} for move in moves))
    show(
        "Why nothing is nominated",
        shortlist,
        {f"{bound.side}.{bound.column}": 1e6 if bound.side == "min" else -1e6},
    )
    for key in ("contains", "lacks", "similar_to"):
        show(f"A new filter, {key}", counts, {key: filters[key]})
    show("A bound's slider, with three filters", counts, *(move | filters for move in moves))
    show("A polymer's page, the first time", "/polymer", {"structure": "Kapton"})
    show(
        "A polymer's page",
        "/polymer",
        *({"structure": name} for name in ("PEEK", "PET", "nylon 6,6", "PMMA")),
    )
    show("Three polymers side by side", "/compare", {"structure": ["PEEK", "PET", "PMMA"], "run": run.run_id})
    print(f"The server's memory: {server.memory_info().rss / 1e6:,.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", type=Path)
    parser.add_argument("--size", type=int, default=1_000_000)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        store = options.store or Path(folder) / "store"
        if polylib.list_runs(store=store).empty:
            screen_chains(store, options.size, Path(folder))
        run = find_run(Store(store), Catalog.load(Store(store)))
        print(f"{run.counts['polymers']:,} candidates", flush=True)
        with subprocess.Popen(
            [POLYSCREEN, "serve", "--store", store], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                address = next(
                    word for line in server.stdout for word in line.split() if word.startswith("http://")
                )
                with httpx.Client(
                    base_url=address.partition("/?")[0], timeout=600, trust_env=False
                ) as client:
                    client.get(address).raise_for_status()
                    time_answers(client, psutil.Process(server.pid), run)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
