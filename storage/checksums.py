"""Checksums of whole files. DuckDB ignores Parquet's own, so readers check these before it opens a file."""

import zlib
from collections.abc import Iterable

from polylib.storage.catalog import Catalog
from polylib.storage.store import DamagedPartError, Store

# Hashing this much takes milliseconds. Hashing a larger pool would take longer than a small query of it.
_MOST_POOL_BYTES = 32 << 20
_BLOCK = 1 << 20


def record_checksums(store: Store, catalog: Catalog, paths: Iterable[str]) -> None:
    """Call only for files that are known to be whole. One that has a checksum keeps it."""
    for path in _affordable(catalog, paths):
        if path not in catalog.checksums:
            catalog.checksums[path] = _checksum(store, path)


def failing_checksums(store: Store, catalog: Catalog, paths: Iterable[str]) -> list[str]:
    recorded = catalog.checksums
    return [path for path in paths if path in recorded and _checksum(store, path) != recorded[path]]


def check_before_reading(store: Store, catalog: Catalog, paths: Iterable[str]) -> None:
    try:
        failing = failing_checksums(store, catalog, _affordable(catalog, paths))
    except FileNotFoundError as error:
        raise DamagedPartError(f"{error.filename or error} is missing.") from error
    if failing:
        raise DamagedPartError(f"{store.locate(failing[0])} is damaged: it fails its checksum.")


def _affordable(catalog: Catalog, paths: Iterable[str]) -> list[str]:
    """Every result file, and the inputs and candidates too unless they are large."""
    listed = [path for path in dict.fromkeys(paths) if path in catalog.parts]
    results = [path for path in listed if path.startswith("runs/")]
    pool_bytes = sum(catalog.size(path) for path in listed if not path.startswith("runs/"))
    return listed if pool_bytes <= _MOST_POOL_BYTES else results


def _checksum(store: Store, path: str) -> int:
    checksum = 0
    with store.fs.open(store.locate(path)) as file:
        while block := file.read(_BLOCK):
            checksum = zlib.crc32(block, checksum)
    return checksum
