"""Print Arrow tables as aligned text, CSV or JSON, a batch at a time, or send them to a file."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import click
import pyarrow as pa

from polylib.storage.store import Store
from polylib.storage.writing.cells import is_number, json_objects
from polylib.storage.writing.exports import TABLE_SUFFIXES, csv_text, write_batches
from polylib.storage.writing.outputs import checked_output

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # in users' text, these could send commands to the terminal
_WIDEST = 64  # a longer cell pushes its own row to the right, and not every row


def emit(data: pa.Table | Iterable[pa.Table | pa.RecordBatch], format: str) -> None:
    batches = [data] if isinstance(data, pa.Table) else data
    printers: dict[str, Callable[..., Iterator[str]]] = {"table": aligned, "csv": csv_text, "json": _json}
    for text in printers[format](batches):
        sys.stdout.write(text)
    sys.stdout.flush()


def destination(
    output: Path | None, format: str, inputs: Iterable[str | None] = (), store: Store | None = None
) -> Callable[[Iterable[pa.Table]], None]:
    """Where a command's batches go: to a file, which is checked at once, or else to standard output."""
    if output is None:
        return lambda batches: emit(batches, format)
    path = checked_output(output, TABLE_SUFFIXES, filter(None, inputs), store)
    return lambda batches: click.echo(f"Wrote {write_batches(batches, path):,} rows to {path}", err=True)


def aligned(batches: Iterable[pa.Table]) -> Iterator[str]:
    layout = ""
    for batch in batches:
        columns = [[as_shown(cell) for cell in column.to_pylist()] for column in batch.columns]
        if not layout:
            names = [as_shown(name) for name in batch.column_names]
            widths = [
                max(len(name), min(max(map(len, cells), default=0), _WIDEST))
                for name, cells in zip(names, columns, strict=True)
            ]
            sides = [">" if is_number(column.type) else "<" for column in batch.columns]
            layout = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
            yield layout.format(*names).rstrip() + "\n" + "  ".join("-" * width for width in widths) + "\n"
        yield "".join(layout.format(*row).rstrip() + "\n" for row in zip(*columns, strict=True))


def as_shown(cell: Any) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        size = abs(cell)
        if size and not 0.01 <= size < 1e6:
            return f"{cell:.4g}"
        return format(cell, ".1f" if size >= 100 else ".4f" if 0 < size < 0.1 else ".3f")
    return _CONTROL.sub(" ", ", ".join(map(as_shown, cell)) if isinstance(cell, list) else str(cell))


def _json(batches: Iterable[pa.Table]) -> Iterator[str]:
    separator = "["
    for batch in batches:
        if len(batch):
            yield separator + "\n" + ",\n".join(json_objects(batch))
            separator = ","
    yield "[]\n" if separator == "[" else "\n]\n"
