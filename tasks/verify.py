"""The first stage: make sure that workers and store can be trusted."""

from collections.abc import Iterable, Sequence

from polylib.storage.damage import damaged_parts, drop_damaged
from polylib.storage.models import keep_builtin
from polylib.storage.store import DamagedPartError, Store
from polylib.tasks.engine.spreading import over_dask
from polylib.tasks.engine.stage import stage
from polylib.tasks.engine.workers import check_workers
from polylib.tasks.screening_job import Screening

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
