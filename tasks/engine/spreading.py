"""Plain functions over the running engine's Dask cluster, reporting their progress."""

import logging
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

import cloudpickle
from distributed import Client, Future, KilledWorker

from polylib import __version__
from polylib.errors import PolyscreenError, names_flags
from polylib.reporting import report_progress
from polylib.spread import Result, Spread
from polylib.tasks.engine.remote_call import call
from polylib.tasks.engine.watching import stop_if_cancelled

_log = logging.getLogger(__name__)
_CLIENT: ContextVar[Client] = ContextVar("client")
_WAIT_FOR_WORKERS = 600  # seconds; a batch queue may take a while to start the first
_LOOK_EVERY = 15  # seconds without a result, after which to see that a worker is left
_CANCELLED_WITHIN = 0.2
_LOST = "The Dask scheduler has gone. Finished work is kept: the same command resumes it."


@dataclass(frozen=True)
class Crashed:
    """Stands for the result of a job that killed every worker that tried it."""


@contextmanager
def spreading_over(client: Client) -> Iterator[None]:
    _wait_for_a_worker(client)
    token = _CLIENT.set(client)
    try:
        yield
    finally:
        _CLIENT.reset(token)


def current_client() -> Client:
    return _CLIENT.get()


def over_dask(label: str) -> Spread:
    """A `Spread` that reports its progress under this label."""

    def spread(
        function: Callable[..., Result], jobs: Iterable[tuple[Any, ...]], shared: tuple[Any, ...] = ()
    ) -> list[Result]:
        jobs = list(jobs)
        results = attempt(label, function, jobs, shared)
        for place, job in enumerate(jobs):
            if isinstance(results[place], Crashed):  # perhaps it only stood in line at workers that were lost
                (results[place],) = attempt(label, function, [job], shared)
            if isinstance(results[place], Crashed):
                raise PolyscreenError(f"{label}: a job killed its worker again and again. Is memory short?")
        return results  # type: ignore[return-value]

    return spread


def attempt(
    label: str, function: Callable[..., Result], jobs: Iterable[tuple[Any, ...]], shared: tuple[Any, ...] = ()
) -> list[Result | Crashed]:
    """As a `Spread`, but a job that keeps killing its worker gives `Crashed` and does not stop the others."""
    client, name = _CLIENT.get(), f"{function.__name__}-{uuid4().hex}"
    pickled_jobs = [cloudpickle.dumps(job) for job in jobs]
    if not pickled_jobs:
        return []
    # A task, not scattered data: if the worker that holds it dies, the scheduler can make it again.
    common = client.submit(pickle.loads, cloudpickle.dumps((function, shared)), key=f"shared-{uuid4().hex}")
    flags = names_flags()
    places = {
        client.submit(call, __version__, flags, common, job, key=f"{name}-{place}", priority=-place): place
        for place, job in enumerate(pickled_jobs)
    }
    results: list[Any] = [None] * len(places)
    try:
        report_progress(label, 0, len(places))
        for done, future in enumerate(_as_completed(client, list(places)), start=1):
            try:
                results[places[future]] = future.result()
            except KilledWorker:
                results[places[future]] = Crashed()
            report_progress(label, done, len(places))
    except CancelledError as error:
        raise PolyscreenError(_LOST) from error
    except BaseException:
        if client.status == "running":
            with suppress(OSError):
                client.cancel(list(places))
        raise
    return results


def _as_completed(client: Client, futures: list[Future]) -> Iterator[Future]:
    """Dask's own would wait for ever once the last worker has left."""
    finished = SimpleQueue[Future]()
    for future in futures:
        future.add_done_callback(finished.put)
    remaining, quiet_since = len(futures), time.monotonic()
    while remaining:
        stop_if_cancelled()
        try:
            yield finished.get(timeout=_CANCELLED_WITHIN)
            remaining, quiet_since = remaining - 1, time.monotonic()
        except Empty:
            if time.monotonic() - quiet_since > _LOOK_EVERY:
                _wait_for_a_worker(client)
                quiet_since = time.monotonic()


def _wait_for_a_worker(client: Client) -> None:
    if client.status != "running":
        raise PolyscreenError(_LOST)
    try:
        if not client.nthreads():
            _log.warning("Waiting for a Dask worker to join the scheduler.")
            client.wait_for_workers(1, timeout=_WAIT_FOR_WORKERS)
    except TimeoutError as error:
        raise PolyscreenError("No worker joined the Dask scheduler in ten minutes.") from error
    except OSError as error:
        raise PolyscreenError(_LOST) from error
