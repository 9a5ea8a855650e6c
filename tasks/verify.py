"""The first stage: make sure that workers and store can be trusted."""

import sys
from collections.abc import Callable
from uuid import uuid4

from polylib import __version__
from polylib.errors import PolyscreenError
from polylib.storage.models import keep_builtin
from polylib.storage.store import Store
from polylib.tasks.jobs.checks import damaged_parts
from polylib.tasks.screening_job import Screening
from polylib.tasks.spreading import current_client, over_dask
from polylib.tasks.stage import stage

_PARTS_A_JOB = 16


@stage
def verify(run: Screening) -> None:
    """Afterwards every part that exists is whole. Only those that changed since a commit are read."""
    store, catalog = run.store, run.catalog
    with run.timing("verify"):
        check_workers(store)
        for card in run.cards:
            keep_builtin(store, card)
        present = store.part_stamps()
        doubtful = [
            path
            for path, stamp in present.items()
            if path.endswith(".parquet") and catalog.parts.get(path) != stamp
        ]
        batches = [
            (doubtful[first : first + _PARTS_A_JOB],) for first in range(0, len(doubtful), _PARTS_A_JOB)
        ]
        damaged = [
            path for found in over_dask("Verifying")(damaged_parts, batches, (store,)) for path in found
        ]
        lost = [path for path in catalog.parts if path in damaged or path not in present]
        if lost:
            print(
                f"{len(lost)} damaged or missing parts, such as {lost[0]}, are made again as needed.",
                file=sys.stderr,
            )
            catalog.forget(lost)
            catalog.save(store)
        store.remove(damaged)


def check_workers(store: Store | None = None) -> None:
    """Every worker must have this version of polyscreen, and see the same store."""
    probe = f"scratch/{uuid4().hex}.probe"
    if store:
        store.write_bytes(probe, b"", durable=False)
    problems = current_client().run(_examination(), __version__, store and store.url, probe)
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
            return f"has polyscreen {polylib.__version__}, and this is {version}. Install the same version on both."
        try:
            from polylib.storage.store import Store

            if url:
                Store(url).read_bytes(probe)
        except Exception as error:  # each file system has errors of its own
            return f"cannot reach the store {url} ({error}). Use a shared folder, or a URL with credentials on each worker."
        return None

    return examine
