"""Serve the workbench on loopback, with the engine kept warm."""

import os
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from polylib.api.arguments import StoreLocation
from polylib.errors import PolyscreenError
from polylib.storage.catalog import Catalog
from polylib.storage.store import Store
from polylib.tasks.engine.start import engine
from polylib.workbench.background import Jobs
from polylib.workbench.guards import LOOPBACK
from polylib.workbench.workspace import Workspace

_SHUTDOWN_GRACE = 2  # seconds that open requests may still take when the server stops


def serve(
    port: int = 0,
    *,
    store: StoreLocation = None,
    workers: int | None = None,
    scheduler: str | None = None,
    ready: Callable[[str], object] = print,
) -> None:
    """Serve the workbench to this machine's browser, until it is interrupted.

    Meanwhile, other commands and scripts of the same user on the same store use its Prefect server and its
    Dask cluster, and so start at once.

    Args:
        port: By default, any that is free.
        store: A folder or fsspec URL. By default, ``$POLYSCREEN_STORE`` or ``./polyscreen-store``.
        workers: The number of local processes. By default, one for each core.
        scheduler: The address of a Dask scheduler, whose workers are used in place of local ones.
        ready: Called with the address, which holds the token, once it answers. By default it is printed.

    Example:
        >>> polylib.serve(8750, ready=webbrowser.open)
    """
    with serving(Store(store), port, workers, scheduler) as address:
        ready(address)
        while not threading.Event().wait(0.2):  # an endless wait would miss a signal to another thread
            pass


@contextmanager
def serving(
    store: Store, port: int = 0, workers: int | None = None, scheduler: str | None = None
) -> Iterator[str]:
    """As `serve`, for the length of a block. It gives the address."""
    Catalog.load(store)  # a store that cannot be opened, or a port that is taken, is reported at once
    with _listener(port) as listener, engine(workers, scheduler):
        import uvicorn

        from polylib.api.explore import explore
        from polylib.tasks.engine.offering import offering
        from polylib.workbench.application import application

        # A large run takes seconds to load, so the one that users open first is ready when we are.
        with suppress(PolyscreenError):
            explore(store=store).view()
        port, token = listener.getsockname()[1], secrets.token_urlsafe()
        workspace = Workspace(store)
        jobs = Jobs(workspace)
        config = uvicorn.Config(
            application(workspace, jobs, port, token),
            log_config=None,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=_SHUTDOWN_GRACE,
        )
        server = uvicorn.Server(config)
        # Outside the main thread it leaves signals alone, so they unwind this block as in any command.
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with offering(store, scheduler):
                yield f"http://{LOOPBACK}:{port}/?token={token}"
        finally:
            server.should_exit = True
            jobs.stop()
            thread.join(2 * _SHUTDOWN_GRACE)


def _listener(port: int) -> socket.socket:
    if not 0 <= port < 65_536:
        raise PolyscreenError("--port must be from 0 to 65535.")
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise PolyscreenError(f"Cannot listen on port {port}: {cause}. Give another --port.") from error
    # Connections inherit this. Without it, a short answer waits 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
