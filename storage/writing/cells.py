"""Arrow columns as text and as JSON."""

import json
from decimal import Decimal
from typing import Any

import pyarrow as pa


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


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


def json_objects(table: pa.Table) -> list[str]:
    """One for each row."""
    import pyarrow.compute as pc

    pieces = []
    for place, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        pieces += [f"{', ' if place else '{'}{as_json(name)}: ", _json_cells(column).fill_null("null")]
    return pc.binary_join_element_wise(*pieces, "}", "").to_pylist()


def _json_cells(column: pa.Array) -> pa.Array:
    import pyarrow.compute as pc

    if pa.types.is_floating(column.type):
        text = pc.if_else(pc.is_finite(column), column, None).cast(pa.string())
        return pc.replace_substring_regex(text, r"^(-?\d+)$", r"\1.0")
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return column.cast(pa.string())
    return pa.array(map(as_json, column.to_pylist()), pa.string())
