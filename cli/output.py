"""Print Arrow tables as aligned text, CSV or JSON, a batch at a time."""

from __future__ import annotations

import json
import math
import re
import sys
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

import pyarrow as pa

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # users' text must not steer the terminal
_WIDEST = 64  # a longer cell pushes its own row to the right, and not every row


def emit(data: pa.Table | Iterable[pa.Table | pa.RecordBatch], format: str) -> None:
    batches = [data] if isinstance(data, pa.Table) else data
    for text in {"table": _aligned, "csv": _csv, "json": _json}[format](batches):
        sys.stdout.write(text)
    sys.stdout.flush()


def _aligned(batches: Iterable[pa.Table]) -> Iterator[str]:
    layout = ""
    for batch in batches:
        columns = [[_shown(cell) for cell in column.to_pylist()] for column in batch.columns]
        if not layout:
            names = [_shown(name) for name in batch.column_names]
            widths = [
                max(len(name), min(max(map(len, cells), default=0), _WIDEST))
                for name, cells in zip(names, columns, strict=True)
            ]
            sides = [">" if _is_number(column.type) else "<" for column in batch.columns]
            layout = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
            yield layout.format(*names).rstrip() + "\n" + "  ".join("-" * width for width in widths) + "\n"
        yield "".join(layout.format(*row).rstrip() + "\n" for row in zip(*columns, strict=True))


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _shown(cell: Any) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        return (
            f"{cell:.3f}"
            if 0.01 <= abs(cell) < 100 or not cell
            else f"{cell:.1f}"
            if 100 <= abs(cell) < 1e6
            else f"{cell:.3g}"
        )
    return _CONTROL.sub(" ", ", ".join(map(_shown, cell)) if isinstance(cell, list) else str(cell))


def _csv(batches: Iterable[pa.Table]) -> Iterator[str]:
    import pyarrow.compute as pc

    def lines(columns: Iterable[pa.Array]) -> str:
        cells = []
        for column in columns:
            if (
                pa.types.is_nested(column.type)
                or pa.types.is_binary(column.type)
                or pa.types.is_interval(column.type)
            ):
                column = pa.array(
                    [cell if cell is None else _dumps(cell) for cell in column.to_pylist()], pa.string()
                )
            text = pc.cast(column, pa.string())
            if pc.any(awkward := pc.match_substring_regex(text, '[",\r\n]')).as_py():
                text = pc.if_else(
                    awkward,
                    pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', ""),
                    text,
                )
            cells.append(text)
        rows = pc.binary_join_element_wise(*cells, ",", null_handling="replace").to_pylist()
        return "".join([f"{row}\n" if row else '""\n' for row in rows])

    for number, batch in enumerate(batches):
        if not number:
            yield lines(pa.array([name]) for name in batch.column_names)
        yield lines(batch.columns)


def _json(batches: Iterable[pa.Table]) -> Iterator[str]:
    separator = "["
    for batch in batches:
        for record in records(batch):
            yield f"{separator}\n{_dumps(record)}"
            separator = ","
    yield "[]\n" if separator == "[" else "\n]\n"


def records(batch: pa.Table) -> Iterator[dict[str, Any]]:
    """Rows that JSON can hold: no NaN, and single precision without the digits that it does not have."""
    columns = []
    for column in batch.columns:
        cells = column.to_pylist()
        if pa.types.is_floating(column.type):
            digits = ".7g" if column.type == pa.float32() else ""
            cells = [
                float(format(cell, digits)) if cell is not None and math.isfinite(cell) else None
                for cell in cells
            ]
        columns.append(cells)
    return (dict(zip(batch.column_names, row, strict=True)) for row in zip(*columns, strict=True))


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return str(value)


_dumps = json.JSONEncoder(default=_plain).encode
