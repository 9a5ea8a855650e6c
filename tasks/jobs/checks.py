"""Checks that run on the workers before any work does."""

from collections.abc import Sequence

from polylib.storage.store import DamagedPartError, Store


def damaged_parts(store: Store, paths: Sequence[str]) -> list[str]:
    """Those that fail their checksums."""
    damaged = []
    for path in paths:
        try:
            store.read_table(path)
        except DamagedPartError:
            damaged.append(path)
    return damaged
