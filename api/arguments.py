"""Arguments that several operations take in more than one form."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from polylib.storage.store import Store
    from polylib.storage.tables import Source

StoreLocation: TypeAlias = "str | Path | Store | None"
Structures: TypeAlias = "Source | Iterable[str | None]"
_BATCH = 8_000


def listed(values: Any) -> list[Any]:
    """None, one value or several, as a list. A DataFrame is one value."""
    single = isinstance(values, str | Path | int | float) or hasattr(values, "columns")
    return [] if values is None else [values] if single else list(values)


def is_table(structures: Structures) -> bool:
    """A DataFrame or a file, as opposed to structures themselves."""
    if isinstance(structures, str):
        return structures == "-" or (
            "*" not in structures and ("." in structures or Path(structures).exists())
        )
    return isinstance(structures, Path) or hasattr(structures, "columns")


def structure_batches(structures: Structures, column: str | None) -> Iterator[list[str | None]]:
    """The text of each structure, in batches; at least one, so that even no input gives a table."""
    if is_table(structures):
        from polylib.storage.tables import open_table

        table = open_table(structures, column)
        texts = (text for batch in table.batches() for text in batch.cells[table.structure].to_pylist())
    else:
        texts = (text if isinstance(text, str) else None for text in listed(structures))
    yield list(islice(texts, _BATCH))
    while batch := list(islice(texts, _BATCH)):
        yield batch
