"""Write a stream of tables to a user's file, which appears only when it is complete."""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from polylib.errors import PolyscreenError
from polylib.storage.store import FOLDERS, MARKER, Store

TABLE_SUFFIXES = (".csv", ".parquet", ".xlsx")
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767
_FORMULA = r"^([\t\r]|\s*[=+\-@])"
_NUMBER = r"^[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def check_output(
    path: Path, suffixes: Collection[str], inputs: Iterable[str | Path] = (), store: Store | None = None
) -> None:
    """Refuse, before any work, to replace an input, a table that a store was fed, or a store's own file."""
    if path.suffix.lower() not in suffixes:
        raise PolyscreenError(f"Cannot tell how to write {path}: end its name in {' or '.join(suffixes)}.")
    for folder in path.resolve().parents:
        if folder.name in FOLDERS and (folder.parent / MARKER).exists():
            raise PolyscreenError(
                f"{path} is among the files of the store {folder.parent}. Write it elsewhere."
            )
    if not path.exists():
        return
    if not path.is_file():
        raise PolyscreenError(f"{path} is not a file. Choose another name.")
    names = ["/dev/stdin" if source == "-" else str(source) for source in inputs]
    files = [Path(file).expanduser() for name in names for file in (name, name.rpartition("#")[0])]
    if any(file.exists() and file.samefile(path) for file in files):
        raise PolyscreenError(f"--output would overwrite the input {path}. Choose another name.")
    if store and _was_read(store, path):
        raise PolyscreenError(
            f"--output would overwrite {path}, the input of a run or a model. Choose another name."
        )


def _was_read(store: Store, path: Path) -> bool:
    from polylib.storage.catalog import Catalog
    from polylib.storage.models import stored_cards
    from polylib.storage.runs import Run

    if not store.check_format():
        return False
    read = {file.sha256 for run_id in Catalog.load(store).runs for file in Run.load(store, run_id).files}
    read |= {card.data_sha256 for card in stored_cards(store)}
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() in read


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file in a scratch folder, which takes the place of `path` if all goes well."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
        partial = Path(folder) / "output"
        yield partial
        if path.exists():  # a private file stays private
            partial.chmod(path.stat().st_mode)
        partial.replace(path)


def write_batches(batches: Iterable[pa.Table], path: Path) -> int:
    """Write at least one batch in the format that the suffix names, and count the rows."""
    rows, remaining = 0, iter(batches)
    first = next(remaining)

    def counted() -> Iterator[pa.Table]:
        nonlocal rows
        for batch in chain([first], remaining):
            rows += len(batch)
            yield batch

    write = {".csv": _write_csv, ".parquet": _write_parquet, ".xlsx": _write_workbook}[path.suffix.lower()]
    with replacing(path) as partial:
        write(counted(), first.schema, partial)
    return rows


def csv_text(batches: Iterable[pa.Table], for_spreadsheets: bool = False) -> Iterator[str]:
    """For spreadsheets, text that they would run as a formula gets an apostrophe in front."""
    import pyarrow.compute as pc

    def lines(columns: Iterable[pa.Array]) -> str:
        cells = []
        for column in columns:
            text = _as_text(column)
            if for_spreadsheets and not is_number(column.type):
                runs = pc.and_not(*(pc.match_substring_regex(text, form) for form in (_FORMULA, _NUMBER)))
                text = pc.if_else(runs, pc.binary_join_element_wise("'", text, ""), text)
            if pc.any(awkward := pc.match_substring_regex(text, '[",;\t\r\n]')).as_py():
                quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
                text = pc.if_else(awkward, quoted, text)
            cells.append(text)
        rows = pc.binary_join_element_wise(*cells, ",", null_handling="replace").to_pylist()
        return "".join([f"{row}\n" if row else '""\n' for row in rows])

    for number, batch in enumerate(batches):
        if not number:
            yield lines(pa.array([name]) for name in batch.column_names)
        yield lines(batch.columns)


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


def _as_text(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_nested(kind) or pa.types.is_binary(kind) or pa.types.is_interval(kind):
        return pa.array([cell if cell is None else as_json(cell) for cell in column.to_pylist()], pa.string())
    return column.cast(pa.string())


def _write_csv(batches: Iterator[pa.Table], schema: pa.Schema, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(csv_text(batches, for_spreadsheets=True))


def _write_parquet(batches: Iterator[pa.Table], schema: pa.Schema, path: Path) -> None:
    from pyarrow.parquet import ParquetWriter

    if repeated := [name for name in schema.names if schema.names.count(name) > 1]:
        raise PolyscreenError(f"Parquet cannot hold two columns named {repeated[0]!r}. Rename one with AS.")
    try:
        with path.open("wb") as file, ParquetWriter(file, schema, compression="zstd") as writer:
            for batch in batches:
                writer.write_table(batch)
    except pa.ArrowNotImplementedError as error:
        raise PolyscreenError(
            f"Parquet cannot hold a column of this type. Cast it to TEXT. {error}"
        ) from error


def _write_workbook(batches: Iterator[pa.Table], schema: pa.Schema, path: Path) -> None:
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
    if pa.types.is_floating(column.type) or pa.types.is_boolean(column.type):
        return plain_cells(column)
    if is_number(column.type):  # Excel keeps 15 digits, which would change a long identifier
        return [str(cell) if cell and abs(cell) >= 10**15 else cell for cell in column.to_pylist()]
    return _as_text(column).to_pylist()


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Never as a formula, a link or a number."""
    if len(text) > EXCEL_CHARACTERS:
        raise _beyond_excel(f"{EXCEL_CHARACTERS:,} characters in a cell (see row {row + 1})")
    if text.startswith("<r>"):  # XlsxWriter would take it for its own markup
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, *style)


def _beyond_excel(limit: str) -> PolyscreenError:
    return PolyscreenError(f"An Excel sheet holds at most {limit}. Ask for less, or write .parquet or .csv.")
