"""Start Prefect and Dask for a flow, or connect to the user's own."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import TYPE_CHECKING, Any

from polylib.errors import PolyscreenError
from polylib.tasks.engine.handover import connect, handing_over, is_handing_over
from polylib.tasks.engine.prefect_settings import (
    apart_from_settings_files,
    configure_prefect,
    import_prefect,
    without_prefect_settings,
)
from polylib.tasks.engine.services import service

if TYPE_CHECKING:
    from distributed import Client

    from polylib.storage.store import Store

_NEEDED_BY_FLOWS = ("polylib.tasks.screen", "prefect.flow_engine", "fastapi.encoders")
_USUAL_WAIT = 2  # seconds, for the workers once Prefect is up
_RUNNING = ContextVar("engine is running", default=False)
_WORKER_SETTINGS = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Dask's default hands each freed array back to the system, and faulting its pages in again doubles a fit.
_WORKER_SETTINGS |= {"MALLOC_TRIM_THRESHOLD_": str(128 << 20), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}


def check_cluster_options(workers: int | None, scheduler: str | None) -> None:
    if workers is not None and scheduler:
        raise PolyscreenError(
            "Give --workers for a local cluster or --scheduler for an existing one, not both."
        )
    if workers is not None and workers < 1:
        raise PolyscreenError("--workers must be at least 1.")


@contextmanager
def engine(workers: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Within this, flows report to a Prefect server and spread their work over a Dask cluster.

    Both are temporary and local, unless PREFECT_API_URL or `scheduler` names an existing one. Calls within it
    share them, so a script that screens or trains several times pays for the start once.

    Args:
        workers: The number of local processes. By default, one for each core.
        scheduler: The address of a Dask scheduler, whose workers are used in place of local ones.

    Returns:
        A context manager.

    Example:
        >>> with polylib.engine(workers=4):
        ...     runs = [polylib.screen(pool) for pool in ("a.csv", "b.csv")]
    """
    check_cluster_options(workers, scheduler)
    configure_prefect()
    nested = _RUNNING.get()
    if nested and workers is None and not scheduler:
        yield
        return
    with ExitStack() as stack:
        stack.callback(_RUNNING.reset, _RUNNING.set(True))
        server = cluster = None
        if not nested and not os.environ.get("PREFECT_API_URL"):
            server = stack.enter_context(
                service("polylib.tasks.engine.prefect_server", environment=without_prefect_settings())
            )
        if not scheduler:
            from dask.system import CPU_COUNT

            cluster = stack.enter_context(
                service(
                    "polylib.tasks.engine.dask_cluster",
                    str(workers or CPU_COUNT),
                    environment=os.environ | _WORKER_SETTINGS,
                )
            )
        _import_meanwhile()
        from polylib.tasks.engine.spreading import spreading_over

        if not nested:
            stack.enter_context(_reporting_to(server))
        if cluster and not cluster.is_ready_within(_USUAL_WAIT):
            _help_to_compile()
        stack.enter_context(spreading_over(stack.enter_context(_connect(scheduler, cluster))))
        yield


@contextmanager
def engine_for(store: Store, workers: int | None, scheduler: str | None) -> Iterator[None]:
    """As `engine`, but that of a `polyscreen serve` on this store will do. Reach it with `on_engine`."""
    check_cluster_options(workers, scheduler)
    if is_handing_over():
        yield
        return
    connection = None if _RUNNING.get() else connect(store, workers, scheduler)
    with handing_over(connection) if connection else engine(workers, scheduler):
        yield


def _import_meanwhile() -> None:
    """What a flow would import as it runs, while the services start. It makes many objects and no garbage."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        import_prefect()
        for module in _NEEDED_BY_FLOWS:
            import_module(module)
    finally:
        if collecting:
            gc.enable()


def _help_to_compile() -> None:
    """After an install, the workers begin with the kernels of identity, and cannot tell the user so."""
    from polylib.features.periodic.feature_set import periodic_features
    from polylib.identity.polymers import identify

    periodic_features(identify([]))  # this says so, and compiles what they will need next


@contextmanager
def _reporting_to(server: Callable[[], Any] | None) -> Iterator[None]:
    from prefect import settings
    from prefect.context import SettingsContext, get_settings_context
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    updates: dict[Any, Any] = {settings.PREFECT_API_URL: os.environ.get("PREFECT_API_URL")}
    if server:
        updates = {
            settings.PREFECT_API_URL: server()["url"],
            settings.PREFECT_API_AUTH_STRING: server()["password"],
            settings.PREFECT_API_KEY: None,
            settings.PREFECT_LOGGING_TO_API_ENABLED: False,
        }
    current = get_settings_context()
    with apart_from_settings_files():
        # A script that imported Prefect before us has settings that were meant for another server.
        chosen = (settings.Settings() if server else current.settings).copy_with_update(updates)
    with SettingsContext(profile=current.profile, settings=chosen):
        if not server:
            _check_prefect_server()
        try:
            yield
        finally:
            EventsWorker.drain_all(timeout=10)
            APILogWorker.drain_all(timeout=10)


def _check_prefect_server() -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if problem := client.api_healthcheck():
            raise PolyscreenError(
                f"The Prefect server at {client.api_url} does not answer ({problem}). "
                "Start it, or unset PREFECT_API_URL to use a temporary one."
            )


def _connect(scheduler: str | None, cluster: Callable[[], Any] | None) -> Client:
    from distributed import Client, Security

    if cluster:
        security = Security(require_encryption=True, **cluster()["security"])
        return Client(cluster()["address"], security=security, set_as_default=False)
    try:
        _check_address(str(scheduler))
        return Client(scheduler, set_as_default=False, timeout=10)
    except (OSError, ValueError) as error:
        raise PolyscreenError(f"Cannot reach the Dask scheduler at {scheduler}: {error}") from error


def _check_address(address: str) -> None:
    """A client that fails for these reasons prints a traceback, and hangs as it closes."""
    from distributed import Security
    from distributed.comm import get_address_host_port

    get_address_host_port(address)
    security, encrypted = Security(), address.startswith(("tls://", "wss://"))
    if encrypted and not security.get_connection_args("client")["ssl_context"]:
        raise ValueError("Dask's configuration has no certificates under distributed.comm.tls.")
    if security.require_encryption and "://" in address and not encrypted:
        raise ValueError("Dask's configuration requires encryption, so the address must start with tls://.")
