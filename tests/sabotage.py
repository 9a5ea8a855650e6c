"""Make real workers crash, hang or wait when they reach a row."""

import ctypes
import os
import signal
import sys
import time
from contextlib import contextmanager

import cloudpickle
from distributed import WorkerPlugin

from polylib.tasks.jobs.guard import Guard

cloudpickle.register_pickle_by_value(sys.modules[__name__])  # workers cannot import the tests


def crash():
    ctypes.string_at(0)


def hang():
    ctypes.PyDLL(None).sleep(3600)  # holding the interpreter's lock, as a stuck kernel does


def die_once(marker):
    if not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)


def wait_at(gate):
    """Leaves this worker's process id in the folder, and goes on once `open` is there too."""
    (gate / str(os.getpid())).touch()
    while not (gate / "open").exists():
        time.sleep(0.05)


class _Sabotage(WorkerPlugin):
    def __init__(self, stage, row, deed):
        self.stage, self.row, self.deed = stage, row, deed

    def setup(self, worker):
        self.run = Guard.run

        def run(guard, store, compute, rows):
            def sabotaged(batch):
                if compute.__qualname__.startswith(self.stage) and self.row in batch:
                    self.deed()
                return compute(batch)

            return self.run(guard, store, sabotaged, rows)

        Guard.run = run

    def teardown(self, worker):
        Guard.run = self.run


@contextmanager
def sabotaged(client, stage, row, deed):
    """`stage` is "identify" or "featurize". Workers that join or restart meanwhile are sabotaged too."""
    client.register_plugin(_Sabotage(stage, row, deed), name="sabotage")
    try:
        yield
    finally:
        client.unregister_worker_plugin("sabotage")
