"""An Excel sheet, in which text stays text."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from polylib.errors import PolyscreenError
from polylib.storage.writing.cells import as_text, is_number

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767


def write_workbook(batches: Iterator[pa.Table], schema: pa.Schema, path: Path) -> None:
    from xlsxwriter import Workbook

    if len(schema) > EXCEL_COLUMNS:
        raise _beyond_excel(f"{EXCEL_COLUMNS:,} columns")
    # A sheet takes minutes to fill, so the rows are counted on their way to a spool first.
    spool, rows = str(path.with_name("spool")), 0
    with pa.ipc.new_stream(spool, schema) as writer:
        for batch in batches:
            if (rows := rows + len(batch)) > EXCEL_ROWS:
                raise _beyond_excel(f"{EXCEL_ROWS:,} rows below the header")
            writer.write_table(batch, 4096)
    options = {"constant_memory": True, "use_zip64": True, "tmpdir": str(path.parent)}
    with Workbook(str(path), options) as book, pa.OSFile(spool) as file:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, _write_text)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, rows, len(schema) - 1)
        for place, field in enumerate(schema):
            sheet.set_column(place, place, max(len(field.name) + 4, 24 if field.type == pa.string() else 10))
        sheet.write_row(0, 0, schema.names, book.add_format({"bold": True}))
        records = (
            row
            for batch in pa.ipc.open_stream(file)
            for row in zip(*map(_sheet_cells, batch.columns), strict=True)
        )
        for number, record in enumerate(records, 1):
            sheet.write_row(number, 0, record)


def _sheet_cells(column: pa.Array) -> list[Any]:
    if pa.types.is_floating(column.type):  # no NaN, and single precision without the digits that it lacks
        digits = ".7g" if column.type == pa.float32() else ""
        cells = column.fill_null(math.nan).to_pylist()
        return [float(format(cell, digits)) if math.isfinite(cell) else None for cell in cells]
    if pa.types.is_boolean(column.type):
        return column.to_pylist()
    if is_number(column.type):  # Excel keeps 15 digits, which would change a long identifier
        return [str(cell) if cell and abs(cell) >= 10**15 else cell for cell in column.to_pylist()]
    return as_text(column).to_pylist()


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Never as a formula, a link or a number."""
    if len(text) > EXCEL_CHARACTERS:
        raise _beyond_excel(f"{EXCEL_CHARACTERS:,} characters in a cell (see row {row + 1})")
    if text.startswith("<r>"):  # XlsxWriter would take it for its own markup
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, *style)


def _beyond_excel(limit: str) -> PolyscreenError:
    return PolyscreenError(f"An Excel sheet holds at most {limit}. Ask for less, or write .parquet or .csv.")
