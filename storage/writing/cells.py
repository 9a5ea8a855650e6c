"""Arrow columns as the plain values and text that every format can hold."""

import json
import math
from decimal import Decimal
from typing import Any

import pyarrow as pa


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def plain_cells(column: pa.Array) -> list[Any]:
    """No NaN, and single precision without the digits that it does not have."""
    if not pa.types.is_floating(column.type):
        return column.to_pylist()
    digits = ".7g" if column.type == pa.float32() else ""
    return [
        float(format(cell, digits)) if cell is not None and math.isfinite(cell) else None
        for cell in column.to_pylist()
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return str(value)


as_json = json.JSONEncoder(default=_plain).encode


def as_text(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_nested(kind) or pa.types.is_binary(kind) or pa.types.is_interval(kind):
        return pa.array([cell if cell is None else as_json(cell) for cell in column.to_pylist()], pa.string())
    return column.cast(pa.string())
