"""Arguments that several operations take in more than one form."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from polylib.storage.reading.tables import Source
    from polylib.storage.store import Store

StoreLocation: TypeAlias = "str | Path | Store | None"
Names: TypeAlias = str | Iterable[str]
Structures: TypeAlias = "Source | Iterable[str | None]"
_BATCH, _LARGEST_BATCH = 8_000, 64_000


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
        from polylib.storage.reading.tables import open_table

        table = open_table(structures, column)
        texts = (text for batch in table.batches() for text in batch.cells[table.structure].to_pylist())
    else:
        texts = (text if isinstance(text, str) else None for text in listed(structures))
    yield _batch(texts)
    while batch := _batch(texts):
        yield batch


def _batch(texts: Iterator[str | None]) -> list[str | None]:
    """It grows while the texts repeat, since a repeat costs next to nothing within one batch."""
    batch = list(islice(texts, _BATCH))
    while len(batch) < _LARGEST_BATCH and len(set(batch)) < _BATCH and (more := list(islice(texts, _BATCH))):
        batch += more
    return batch
