"""The time and memory of a whole command or of a call, and the running of a benchmark's named jobs."""

import argparse
import io
import os
import subprocess
import sys
import threading
import time
from contextlib import chdir, contextmanager, redirect_stderr, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import psutil

POLYSCREEN = str(Path(sys.executable).with_name("polyscreen"))
WORKERS = os.cpu_count()
LONGEST_WAIT = 300  # seconds, for a server's line


@dataclass(frozen=True)
class Measured:
    seconds: float
    processor: float  # seconds, of the command and the children that it waited for
    peak_bytes: int  # over all processes, with shared pages counted once
    output: str


def measure(*command, memory=False):
    """Sampling memory costs processor time, so it is done only on request."""
    with TemporaryFile("w+") as output, TemporaryFile("w+") as log:
        start, peak, before = time.perf_counter(), 0, os.times()
        process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.DEVNULL, stdout=output, stderr=log
        )
        while memory and process.poll() is None:
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                peak = max(peak, sum(one.memory_full_info().pss for one in (root, *root.children(True))))
            time.sleep(0.5)
        code = process.wait()
        seconds = time.perf_counter() - start
        output.seek(0)
        log.seek(0)
        if code:
            raise RuntimeError(f"{command} failed:\n{log.read()}")
        return Measured(seconds, sum(os.times()[2:4]) - sum(before[2:4]), peak, output.read())


def seconds_until(words, *command):
    """For a command that serves until it is stopped: the time to its first line with these words."""
    start, lines = time.perf_counter(), []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        (timer := threading.Timer(LONGEST_WAIT, process.terminate)).start()
        try:
            for line in process.stdout:
                if words in line:
                    return time.perf_counter() - start
                lines.append(line)
        finally:
            timer.cancel()
            process.terminate()
            process.stdout.read()
    raise RuntimeError(f"{command} never said {words!r}:\n{''.join(lines)}")


def seconds_of(function, *arguments, **options):
    with redirect_stderr(io.StringIO()):
        start = time.perf_counter()
        function(*arguments, **options)
        return time.perf_counter() - start


def processor_seconds_of(function, *arguments, **options):
    """Of all this process's threads, which other work on the machine changes little."""
    start = time.process_time()
    seconds_of(function, *arguments, **options)
    return time.process_time() - start


def job_options(description, jobs, parser=None):
    """The command line's `jobs`, by default all, and its `scale`."""
    parser = parser or argparse.ArgumentParser()
    parser.description, parser.formatter_class = description, argparse.RawDescriptionHelpFormatter
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"by default all: {', '.join(jobs)}")
    parser.add_argument("--scale", type=float, default=1, help="a factor on the size of the large inputs")
    options = parser.parse_intermixed_args()
    if unknown := set(options.jobs) - set(jobs):
        parser.error(f"there is no job {', '.join(unknown)}. The jobs are {', '.join(jobs)}.")
    options.jobs = options.jobs or list(jobs)
    return options


@contextmanager
def scratch_folder():
    """The working folder for a block, which also holds the default store and Prefect's state."""
    with TemporaryDirectory() as folder, chdir(folder):
        os.environ |= {"POLYSCREEN_STORE": f"{folder}/store", "XDG_STATE_HOME": folder}
        yield


def print_row(name, cells, decimals=1):
    texts = (cell if isinstance(cell, str) else f"{cell:,.{decimals}f}" for cell in cells)
    print(f"{name:<24}", *(f"{text:>10}" for text in texts), flush=True)


def print_rows(names, cells_of, decimals=1):
    """Each job's row as soon as it is known. A job that fails says why, and the rest still run."""
    for name in names:
        try:
            print_row(name, cells_of(name), decimals)
        except Exception as error:
            print(f"{name:<24} FAILED with {type(error).__name__}: {str(error)[-800:]}", flush=True)
