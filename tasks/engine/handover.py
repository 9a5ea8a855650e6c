"""Hand calls to the engine of a running `polyscreen serve`, without importing Prefect or Dask here.

The caller checks and plans. `offering.py` makes the call, and sends back its progress, its messages, and then
its result or its error. Closing the connection cancels it.
"""

import json
import logging
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from multiprocessing.connection import Client, Connection
from typing import Any, ParamSpec

from polylib.errors import PolyscreenError, names_flags
from polylib.reporting import report_progress
from polylib.spread import Result, Spread
from polylib.storage.store import Store
from polylib.tasks.engine.channel import code_stamp, packed, socket_path

Arguments = ParamSpec("Arguments")

_log = logging.getLogger(__name__)
_CONNECTION: ContextVar[Connection | None] = ContextVar("connection to serve", default=None)
_GREETING_WITHIN = 3  # seconds; a server that was suspended by Ctrl-Z never answers


def on_engine(
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Within `engine_for`, call a function in the process that has the engine, which may be this one.

    So the function imports its flow itself, its arguments and result must pickle, and a path among them must
    be absolute.
    """
    connection = _CONNECTION.get()
    if connection is None:
        return function(*args, **kwargs)
    try:
        kind, outcome = _exchange(connection, packed(function, args, kwargs, names_flags()))
    except BaseException:
        connection.close()
        raise
    if kind == "error":
        raise outcome
    return outcome


def spread_on_engine(label: str) -> Spread:
    """As `over_dask`, for a caller that may not be where the engine is."""

    def spread(
        function: Callable[..., Result], jobs: Iterable[tuple[Any, ...]], shared: tuple[Any, ...] = ()
    ) -> list[Result]:
        return on_engine(_spread, label, function, list(jobs), shared)

    return spread


def _spread(
    label: str, function: Callable[..., Result], jobs: list[tuple[Any, ...]], shared: tuple[Any, ...]
) -> list[Result]:
    from polylib.tasks.engine.spreading import over_dask

    return over_dask(label)(function, jobs, shared)


@contextmanager
def handing_over(connection: Connection) -> Iterator[None]:
    token = _CONNECTION.set(connection)
    try:
        with connection:
            yield
    finally:
        _CONNECTION.reset(token)


def is_handing_over() -> bool:
    return _CONNECTION.get() is not None


def connect(store: Store, workers: int | None, scheduler: str | None) -> Connection | None:
    """To the store's server, if there is one with this very code and with any cluster that is asked for."""
    if not (path := socket_path(store)):
        return None
    with suppress(OSError, EOFError, ValueError, KeyError, TypeError):
        connection = Client(str(path), "AF_UNIX")
        if not connection.poll(_GREETING_WITHIN):
            _log.warning("`polyscreen serve` does not answer, so this starts an engine of its own.")
        elif (greeting := json.loads(connection.recv_bytes(1000)))["code"] != code_stamp():
            _log.warning("`polyscreen serve` runs another version of the code. Restart it to use it here.")
        elif workers in (None, greeting["workers"]) and scheduler in (None, greeting["scheduler"]):
            return connection
        connection.close()
    return None


def _exchange(connection: Connection, call: bytes) -> tuple[str, Any]:
    with _while_served():
        connection.send_bytes(call)
    while True:
        with _while_served():
            while not connection.poll(0.2):  # a Ctrl-C that another thread takes would not end one long wait
                pass
            answer = connection.recv_bytes()
        kind, *content = pickle.loads(answer)
        if kind == "progress":
            report_progress(*content)
        elif kind == "message":
            _log.log(*content)
        else:
            return kind, content[0]


@contextmanager
def _while_served() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError) as error:
        raise PolyscreenError(
            "`polyscreen serve` stopped in mid-run. Finished work is kept: the same command resumes it."
        ) from error
