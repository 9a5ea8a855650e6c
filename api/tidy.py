"""Remove old runs, and compact the store."""

from polylib.api.arguments import Names, StoreLocation, listed
from polylib.errors import PolyscreenError
from polylib.storage.catalog import Catalog
from polylib.storage.damage import damaged_parts, drop_damaged, drop_damaged_study_tables
from polylib.storage.locking import writing
from polylib.storage.runs import find_run_id
from polylib.storage.store import Store
from polylib.storage.upkeep import compact_shards, drop_runs, sweep


def tidy(
    remove: Names = (),
    *,
    keep: int | None = None,
    compact: bool = False,
    verify: bool = False,
    store: StoreLocation = None,
) -> int:
    """Remove the named runs, or all but the latest `keep`. Returns the bytes freed.

    Features and predictions stay, unless `compact` finds that no remaining run has their polymers.
    `verify` reads every part, and drops those that fail their checksums. Models and studies always stay.
    """
    store = Store(store)
    if not store.check_format():
        raise PolyscreenError(f"There is no store at {store}. Name one with --store.")
    if keep is not None and keep < 1:
        raise PolyscreenError("--keep must be at least 1.")
    with writing(store) as still_held:
        before, catalog = store.fs.du(store.url), Catalog.load(store)
        named = [find_run_id(store, catalog, run_id) for run_id in listed(remove)]
        sweep(store, catalog)  # on a full disk, this makes room for the new catalog
        present = store.part_stamps()
        doubtful = [
            path
            for path, stamp in catalog.parts.items()
            if path in present and (verify or stamp != present[path])
        ]
        drop_damaged(store, catalog, present, damaged_parts(store, doubtful))
        if verify:
            drop_damaged_study_tables(store)
        drop_runs(store, catalog, {*named, *(catalog.runs[:-keep] if keep else ())})
        if compact:
            compact_shards(store, catalog)
        still_held()
        catalog.save(store)  # first, so that an interruption leaves only unused files behind
        sweep(store, catalog)
        return max(before - store.fs.du(store.url), 0)
