"""Remove old runs, and compact the store."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from polylib.api.arguments import Names, StoreLocation, listed
from polylib.errors import PolyscreenError
from polylib.storage.catalog import MANIFEST, Catalog, run_file
from polylib.storage.checksums import failing_checksums
from polylib.storage.damage import damaged_parts, drop_damaged, drop_damaged_study_tables
from polylib.storage.locking import writing
from polylib.storage.migration import migrate
from polylib.storage.rebuilding import rebuild_catalog
from polylib.storage.runs import find_run_id
from polylib.storage.store import Store
from polylib.storage.upkeep import compact_shards, drop_runs, relist_returned_parts, sweep


def tidy(
    remove: Names = (),
    *,
    keep: int | None = None,
    compact: bool = False,
    verify: bool = False,
    rebuild: bool = False,
    store: StoreLocation = None,
) -> int:
    """Remove runs from a store, or compact, check or repair it. Models and studies always stay.

    Args:
        remove: The ids of the runs to remove.
        keep: Remove all runs but this many of the latest.
        compact: Merge small parts, and drop the features and predictions of polymers that no run has.
        verify: Read every part, and drop those that fail their checksums.
        rebuild: First make a lost or outdated catalog again from the runs' manifests.
        store: A folder or fsspec URL. By default, ``$POLYSCREEN_STORE`` or ``./polyscreen-store``.

    Returns:
        The bytes freed.

    Example:
        >>> polylib.tidy(keep=5, compact=True)
    """
    store = Store(store)
    if not store.check_format():
        raise PolyscreenError(f"There is no store at {store}. Name one with --store.")
    if keep is not None and keep < 1:
        raise PolyscreenError("--keep must be at least 1.")
    with writing(store) as still_held:
        if rebuild:
            rebuild_catalog(store)
            if not (listed(remove) or keep or compact or verify):
                return 0
        migrate(store)
        before, catalog = store.fs.du(store.url), Catalog.load(store)
        present = store.part_stamps()
        named = _named_runs(store, catalog, present, listed(remove))
        sweep(store, catalog)  # on a full disk, this makes room for the new catalog
        relist_returned_parts(store, catalog, present)
        doubtful = [
            path
            for path, stamp in catalog.parts.items()
            if path in present and (verify or stamp != present[path])
        ]
        damaged = damaged_parts(store, doubtful) + failing_checksums(store, catalog, doubtful)
        drop_damaged(store, catalog, present, damaged)
        catalog.absent = []  # `_named_runs` has made sure that all of them are to be removed
        if verify:
            drop_damaged_study_tables(store)
        drop_runs(store, catalog, {*named, *(catalog.runs[:-keep] if keep else ())})
        if compact:
            compact_shards(store, catalog)
        still_held()
        catalog.save(store)  # first, so that an interruption leaves only unused files behind
        sweep(store, catalog)
        return max(before - store.fs.du(store.url), 0)


def _named_runs(store: Store, catalog: Catalog, present: Collection[str], names: Sequence[str]) -> list[str]:
    """The runs to remove. Any whose manifest is missing must be named, or its parts would look unused."""
    known = replace(catalog, runs=list(dict.fromkeys((*catalog.absent, *catalog.runs))))
    named = [find_run_id(store, known, name) for name in names]
    for run_id in known.runs:
        if run_id not in named and (run_id in catalog.absent or run_file(run_id, MANIFEST) not in present):
            raise PolyscreenError(
                f"The manifest of run {run_id} went missing, so nothing was deleted. Put it back and run "
                f"`polyscreen runs --rebuild`, or give the run up with `polyscreen runs --remove {run_id}`."
            )
    return named
