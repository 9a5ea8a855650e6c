"""Find damaged parts and drop them, so that the next run makes them again."""

import logging
from collections.abc import Iterable, Mapping, Sequence

from polylib.errors import PolyscreenError
from polylib.storage.catalog import MANIFEST, Catalog, run_ids_among
from polylib.storage.store import Store

_log = logging.getLogger(__name__)


def damaged_parts(store: Store, paths: Iterable[str], columns: Sequence[str] | None = None) -> list[str]:
    """The files that fail Parquet's page checksums, or do not parse."""
    damaged = []
    for path in paths:
        try:
            if path.endswith(".parquet"):
                store.read_table(path, columns)
            elif path.endswith(MANIFEST):
                store.read_json(path)
        except PolyscreenError:
            damaged.append(path)
    return damaged


def drop_damaged(store: Store, catalog: Catalog, present: Mapping[str, str], damaged: Sequence[str]) -> None:
    """`present` has the stamp of each file. Those that are not `damaged` are taken to be whole."""
    lost = [path for path in catalog.parts if path in damaged or path not in present]
    catalog.absent += run_ids_among(path for path in lost if path not in present)
    catalog.forget(lost)
    catalog.parts = {path: present[path] for path in catalog.parts}
    if lost:
        _log.warning(
            f"Damaged or missing parts: {len(lost)}, such as {lost[0]}. "
            "A screen makes again those that it needs."
        )
        catalog.save(store)
    store.remove(damaged)


def drop_damaged_study_tables(store: Store) -> None:
    """The catalog does not list a study's tables. The study makes them again from its stored fits."""
    damaged = damaged_parts(store, (path for path in store.listing("studies") if path.endswith(".parquet")))
    for path in damaged:
        _log.warning(f"{path} is damaged. Run its study again to restore it.")
    store.remove(damaged)
