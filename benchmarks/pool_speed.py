"""What a row costs for each kind of chemistry and each notation, beside RDKit reading and writing it.

    python benchmarks/pool_speed.py [JOB ...] [--scale 1] [--no-screen]

`first` is the milliseconds to identify twenty rows, with whatever that kind of pool must load. The rest are
µs a row. The floor is RDKit on the row's repeat units as plain SMILES. `read`, `identify`, `predict` (all
built-in properties) and `route` each start from the file, and are processor time in this process. `screen`
is a run in a running engine, times its workers, up to its predictions. recipe_costs.py has what follows.
What twenty rows cost is taken off `predict` and `screen`.
"""

import argparse
import gc
from contextlib import nullcontext
from functools import lru_cache, partial

from baselines import time_floor
from harness import WORKERS, job_options, print_row, print_rows, processor_seconds_of, scratch_folder
from written_pools import POOLS, real, write_kind

import polylib
from polylib.identity.polymers import _RECENT
from polylib.storage.reading.tables import open_table

FEW, ROUTED_SHARE, FLOOR_ROWS = 20, 0.01, 300
LATE_STAGES = ("nominate", "commit")
REMEMBERING = type(lru_cache(len))


def forget_rows():
    """Empties the bounded caches, which hold rows and units. The unbounded ones hold rules and models."""
    _RECENT.clear()
    for function in (one for one in gc.get_objects() if type(one) is REMEMBERING):
        if function.__module__.startswith("polylib.") and function.cache_info().maxsize:
            function.cache_clear()


def afresh(function, path):
    forget_rows()
    return processor_seconds_of(function, path)


def screening(path):
    seconds = polylib.screen(path, store=path.stem).run.seconds
    return WORKERS * sum(own for stage, own in seconds.items() if stage not in LATE_STAGES)


def costs(options, fixed, name):
    # Each pool has a seed of its own, since the workers remember the structures that they have read.
    count, seed = max(int(POOLS[name][0] * options.scale), FEW + 1), list(POOLS).index(name)
    first = afresh(polylib.identify, write_kind(name, FEW, seed))
    path = write_kind(name, count, seed)
    reading = afresh(lambda path: open_table(path).read(), path)
    found = []
    identifying = afresh(lambda path: found.append(polylib.identify(path)), path)
    rows, units = len(found[0]), found[0]["psmiles"].dropna().str.partition("|")[0]
    floor = processor_seconds_of(time_floor, timed) / len(timed) if (timed := list(units[:FLOOR_ROWS])) else 0
    accepted = f"{len(units) / rows:.0%}"
    routed = max(int(count * ROUTED_SHARE), 5)
    each = [
        floor,
        reading / rows,
        identifying / rows,
        (afresh(polylib.predict, path) - fixed["predict"]) / rows,
    ]
    each.append(afresh(polylib.route, write_kind(name, routed, seed)) / routed)
    each += [] if options.no_screen else [(screening(path) - fixed["screen"]) / rows]
    return rows, accepted, first * 1e3, *(seconds * 1e6 for seconds in each)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--no-screen", action="store_true", help="start no engine")
    options = job_options(__doc__, POOLS, parser)
    with scratch_folder(), nullcontext() if options.no_screen else polylib.engine():
        polylib.predict(real(FEW, 0))  # loads the kernels and the models
        polylib.route(real(FEW, 0))
        few = write_kind("smiles", FEW, len(POOLS))
        fixed = {"predict": afresh(polylib.predict, few)}
        if not options.no_screen:
            polylib.screen(real(2_000, len(POOLS)))
            fixed["screen"] = screening(few)
        steps = ["read", "identify", "predict", "route"] + ["screen"] * (not options.no_screen)
        print_row("", ["rows", "accepted", "first", "floor", *steps])
        print_rows(options.jobs, partial(costs, options, fixed), decimals=0)
