"""A command's first use after an install, which compiles the kernels that it needs, and its second use.

python benchmarks/first_call.py [JOB ...]
"""

import os

from harness import POLYSCREEN, job_options, measure, print_row, print_rows, scratch_folder

COMMANDS = {"route": ["route", "PET"], "predict": ["predict", "PET"], "screen": ["screen"]}


def first_and_second(name):
    with scratch_folder():
        os.environ["NUMBA_CACHE_DIR"] = os.environ["XDG_CACHE_HOME"] = os.environ["XDG_STATE_HOME"]
        return [measure(POLYSCREEN, *COMMANDS[name]).seconds for _ in range(2)]


if __name__ == "__main__":
    options = job_options(__doc__, COMMANDS)
    print_row("Seconds", ["first", "second"])
    print_rows(options.jobs, first_and_second)
