"""The first stage: make sure that workers and store can be trusted."""

from collections.abc import Callable, Iterable, Sequence
from uuid import uuid4

from polylib import __version__
from polylib.errors import PolyscreenError
from polylib.storage.damage import damaged_parts, drop_damaged
from polylib.storage.models import keep_builtin
from polylib.storage.store import DamagedPartError, Store
from polylib.tasks.screening_job import Screening
from polylib.tasks.spreading import current_client, over_dask
from polylib.tasks.stage import stage

_PARTS_A_JOB = 16


@stage
def verify(run: Screening, thorough: bool) -> None:
    """Drop damaged parts. Unless `thorough`, only those that changed since a commit are read."""
    store, catalog = run.store, run.catalog
    with run.timing("verify"):
        check_workers(store)
        for card in run.cards:
            card.check_features()
            keep_builtin(store, card)
        present = store.part_stamps()
        doubtful = [path for path, stamp in present.items() if thorough or catalog.parts.get(path) != stamp]
        drop_damaged(store, catalog, present, _damaged(store, doubtful))


def check_reused(run: Screening, paths: Iterable[str], columns: Sequence[str] | None = None) -> None:
    """Call before DuckDB reads parts of earlier runs, since it ignores their checksums."""
    for path in _damaged(run.store, [path for path in paths if run.catalog.parts.get(path)], columns):
        raise DamagedPartError(f"{run.store.locate(path)} is damaged.")


def _damaged(store: Store, paths: Sequence[str], columns: Sequence[str] | None = None) -> list[str]:
    jobs = [(paths[first : first + _PARTS_A_JOB], columns) for first in range(0, len(paths), _PARTS_A_JOB)]
    return [path for found in over_dask("Verifying")(damaged_parts, jobs, (store,)) for path in found]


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
