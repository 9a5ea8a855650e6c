"""What the benchmarks share: real pools, and the time and memory of a whole command."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import psutil

from polylib.storage.public.datasets import locate
from polylib.storage.reading.tables import open_table

POLYSCREEN = str(Path(sys.executable).with_name("polyscreen"))
WORKERS = os.cpu_count()


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_bytes: int  # over all processes, with shared pages counted once
    output: str


def measure(*command, memory=False):
    """Sampling memory costs processor time, so it is done only on request."""
    with TemporaryFile("w+") as output, TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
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
        return Measured(seconds, peak, output.read())


def structures(dataset, count=None, seed=0):
    """The two-ended structures of a public set: all, or a random sample."""
    table = open_table(locate(dataset))
    texts = table.read().cells[table.structure].drop_null().unique().to_pylist()
    linear = [text for text in texts if text.count("*") == 2]
    return [linear[index] for index in np.random.default_rng(seed).permutation(len(linear))[:count]]


def write_pool(path, texts):
    path.write_text("smiles\n" + "\n".join(texts) + "\n")
    return path
