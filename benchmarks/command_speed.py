"""Every command and Python function, on a small input or a large one, beside a yardstick.

    python benchmarks/command_speed.py small|large [JOB ...] [--scale 1]

The yardstick of a small input is importing pandas and RDKit. That of a large one adds the least that the job
could plainly cost, as command_jobs.py has it, and the engine's start where the job needs one. A Python call
runs in a new interpreter, and on a large input only where its work differs from the command's. Small calls
that need an engine come last, and share one.
"""

import argparse
import os
import shlex
import statistics
import sys

from command_jobs import Sizes, all_jobs, engine_start, large_sizes, write_inputs
from harness import (
    POLYSCREEN,
    job_options,
    measure,
    print_row,
    print_rows,
    scratch_folder,
    seconds_of,
    seconds_until,
)

import polylib


def time_imports():
    return measure(sys.executable, "-c", "import pandas, rdkit.Chem").seconds


def timed(job, *command):
    return seconds_until(job.until, *command) if job.until else measure(*command).seconds


def time_call(job):
    return timed(job, sys.executable, "-uc", f"import pandas as pd, polylib\n{job.call}")


def shares_engine(job):
    return job.engine and job.call and not job.until


def row(command, call, yardstick):
    """Each time that was taken, the yardstick, and each time as a multiple of it."""
    multiples = [seconds and seconds / yardstick for seconds in (command, call)]
    return [cell or "" for cell in (command, call, yardstick, *multiples)]


class Bench:
    def __init__(self, jobs):
        self.jobs, self.done = jobs, set()
        self.imports = statistics.median(time_imports() for _ in range(3))

    def prepared(self, name):
        job = self.jobs[name]
        if job.after and job.after not in self.done:
            self.time_command(job.after)
        return job

    def time_command(self, name):
        job = self.prepared(name)
        seconds = timed(job, POLYSCREEN, *shlex.split(job.command))
        self.done.add(name)
        return seconds

    def small(self, name):
        job = self.prepared(name)
        command, yardstick = None, self.imports
        if job.turns > 1:  # in turns with the yardstick, since the machine's speed drifts
            turns = [(self.time_command(name), time_imports()) for _ in range(job.turns)]
            command, yardstick = map(statistics.median, zip(*turns, strict=True))
        elif job.command:
            command = self.time_command(name)
        return row(command, time_call(job) if job.call and not shares_engine(job) else None, yardstick)

    def in_engine(self, name):
        os.environ["POLYSCREEN_STORE"] = f"{name}-in-python"
        return row(None, seconds_of(exec, self.prepared(name).call, {"polylib": polylib}), self.imports)

    def large(self, name):
        job = self.prepared(name)
        command = self.time_command(name) if job.command else None
        call = time_call(job) if job.call_differs else None
        return row(command, call, job.yardstick() + (engine_start() if job.engine else self.imports))


def small(bench, names):
    jobs = {name: bench.jobs[name] for name in names if not bench.jobs[name].only_large}
    alone = [name for name, job in jobs.items() if (job.command and job.small_command) or not job.engine]
    print_rows(alone, bench.small, decimals=2)
    if sharing := [name for name, job in jobs.items() if shares_engine(job)]:
        print("In a running engine")
        with polylib.engine():
            print_rows(sharing, bench.in_engine, decimals=2)


def large(bench, names):
    print_rows([name for name in names if bench.jobs[name].yardstick], bench.large)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("size", choices=["small", "large"])
    options = job_options(__doc__, all_jobs(Sizes()), parser)
    sizes, run = (Sizes(), small) if options.size == "small" else (large_sizes(options.scale), large)
    print(f"{sizes}\nSeconds, and then as multiples of the yardstick")
    print_row("", ["command", "Python", "yardstick", "command", "Python"])
    with scratch_folder():
        write_inputs(sizes)
        run(Bench(all_jobs(sizes)), options.jobs)
