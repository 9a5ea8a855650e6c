"""Pools, processes and comparisons for the tests of whole runs."""

import itertools
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import cache
from uuid import uuid4

import httpx
import pandas as pd
import psutil

import polylib

POLYSCREEN = [sys.executable, "-c", "from polylib.cli.main import main; main()"]
_MARK = "POLYSCREEN_TEST_MARK"
# Below those that the system hands out, so that nothing takes a port before its server has started.
_PORTS = itertools.count(20_000 + os.getpid() % 100 * 100)


@cache
def chains():
    """Thousands of distinct polymers, in a fixed, mixed order."""
    return polylib.enumerate_chains([5, 6])["smiles"].sample(frac=1, random_state=0).tolist()


def write_pool(path, first, last):
    """It is dated an hour ago, and has one row to reject."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"smiles": [*chains()[first:last], "CCO"]}).to_csv(path, index=False)
    os.utime(path, (time.time() - 3600,) * 2)
    return path


def write_measurements(path, values=lambda smiles: 20 * smiles.count("O") / len(smiles), count=40):
    structures = chains()[-count:]
    pd.DataFrame({"smiles": structures, "y": list(map(values, structures))}).to_csv(path, index=False)
    os.utime(path, (time.time() - 3600,) * 2)
    return path


def write_recipe(path, name, least):
    path.write_text(
        f'[[require]]\nproperty = "{name}"\nmin = {least}\n[rank]\nproperty = "{name}"\nbest = "highest"\n'
    )
    return path


def write_broken_settings(folder):
    """Each of the files that Prefect reads in the working folder, such that reading it is an error."""
    (folder / "prefect.toml").write_text("not TOML")
    (folder / "pyproject.toml").write_text('[tool.prefect]\napi.request_timeout = "never"')
    (folder / ".env").write_text("PREFECT_CLIENT_MAX_RETRIES=many")


def results(store, run=None):
    """All that a run shows."""
    views = ("inputs", "rejects", "candidates", "nominations", "thresholds")
    tables = {
        view: polylib.sql(f"FROM {view}", store=store, run=run).drop(
            columns=["run_id", "file"], errors="ignore"
        )
        for view in views
    }
    return {view: table.sort_values(list(table.columns), ignore_index=True) for view, table in tables.items()}


def assert_same(found, expected):
    """The last digits of a single-precision prediction depend on which polymers share its batch."""
    for view, table in expected.items():
        pd.testing.assert_frame_equal(found[view], table, obj=view, atol=1e-4)


def assert_each_stands_once(store):
    keys = {
        "polymers": "polymer_id",
        "features": "polymer_id",
        "predictions": "polymer_id, model_id, frequency_hz",
    }
    for view, key in keys.items():
        assert polylib.sql(f"SELECT {key} FROM {view} GROUP BY ALL HAVING count(*) > 1", store=store).empty


def wait_until(condition, seconds=300, pause=0.2):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "timed out"
        time.sleep(pause)
    return value


def free_ports(count):
    def free(port):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return True

    return list(itertools.islice(filter(free, _PORTS), count))


class Started(subprocess.Popen):
    """A command whose descendants can be found even once they are orphans."""

    def __init__(self, words, folder, environment):
        self.mark = uuid4().hex
        self.log = folder / f"{self.mark}.log"
        with self.log.open("w") as log:
            super().__init__(
                list(map(str, words)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=folder,
                env=os.environ | environment | {_MARK: self.mark},
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's & ignores it
            )

    @property
    def output(self):
        return self.log.read_text()

    def until(self, condition, pause=0.2):
        def holds():
            assert self.poll() is None, self.output
            return condition()

        return wait_until(holds, pause=pause)

    def family(self):
        return [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get(_MARK) == self.mark
        ]

    def listening(self):
        addresses = set()
        for process in self.family():
            with suppress(psutil.Error):
                addresses |= {c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"}
        return addresses

    def end(self):
        for process in self.family():
            with suppress(psutil.Error):
                process.kill()
        self.wait()


@contextmanager
def started(words, folder, **environment):
    process = Started(words, folder, environment)
    try:
        yield process
    finally:
        process.end()


def screen_but_never_commit(arguments):
    """So that a signal finds the run unfinished, however late it comes. It then makes the file `held`."""
    from polylib.cli.main import main
    from polylib.storage.catalog import Catalog

    def hold(catalog, store):
        store.write_bytes("held", b"")
        for _ in range(36_000):  # a signal that another thread takes would not end one long sleep
            time.sleep(0.1)

    Catalog.save = hold
    main(["screen", *arguments])


class Retrying(httpx.HTTPTransport):
    """Prefect's server answers 503 while its own services hold the database, and asks for a retry."""

    def handle_request(self, request):
        for _ in range(40):
            response = super().handle_request(request)
            if response.status_code != 503:
                return response
            response.close()
            time.sleep(0.25)
        return super().handle_request(request)
