"""The time and memory of a whole command, or the time of a call."""

import io
import os
import statistics
import subprocess
import sys
import time
from contextlib import redirect_stderr, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import psutil

POLYSCREEN = str(Path(sys.executable).with_name("polyscreen"))
WORKERS = os.cpu_count()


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
            raise SystemExit(f"{command} failed:\n{log.read()}")
        return Measured(seconds, sum(os.times()[2:4]) - sum(before[2:4]), peak, output.read())


def seconds_of(function, *arguments, **options):
    with redirect_stderr(io.StringIO()):
        start = time.perf_counter()
        function(*arguments, **options)
        return time.perf_counter() - start


def median(*command):
    return statistics.median(measure(*command).seconds for _ in range(5))
