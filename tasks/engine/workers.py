"""Make sure that a cluster can do the work."""

from collections.abc import Callable
from uuid import uuid4

from polylib import __version__
from polylib.errors import PolyscreenError
from polylib.storage.store import Store
from polylib.tasks.engine.spreading import current_client


def check_workers(store: Store | None = None) -> None:
    """Every worker must have this version of polyscreen, and see the same store."""
    probe = f"{uuid4().hex}.probe"  # not in scratch/, which another command's commit empties
    if store:
        store.create()
        store.write_bytes(probe, b"", durable=False)
    client = current_client()
    try:
        # The scheduler unpickles each job, so it needs polyscreen too, though not the store.
        if problem := client.run_on_scheduler(_examination(), __version__, None, probe):
            raise PolyscreenError(f"The Dask scheduler {problem}")
        # A worker that leaves just now gives an error, and is no obstacle.
        problems = client.run(_examination(), __version__, store and store.url, probe, on_error="ignore")
    finally:
        if store:
            store.remove([probe])
    for worker, problem in problems.items():
        if problem:
            raise PolyscreenError(f"The Dask worker {worker} {problem}")


def _examination() -> Callable[[str, str | None, str], str | None]:
    """A closure, which is sent whole and so runs even on a worker that has no polyscreen."""

    def examine(version: str, url: str | None, probe: str) -> str | None:
        try:
            import polylib
        except ImportError:
            return f"has no polyscreen. Install version {version} there."
        if polylib.__version__ != version:
            return f"has polyscreen {polylib.__version__}, and this is {version}. Install the same on both."
        try:
            if url:
                from polylib.storage.store import Store

                Store(url).read_bytes(probe)
        except Exception as error:  # each file system has errors of its own
            advice = "Use a shared folder, or a URL with credentials on each worker."
            return f"cannot reach the store {url} ({error}). {advice}"
        return None

    return examine
