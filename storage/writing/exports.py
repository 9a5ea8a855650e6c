"""A stream of tables as CSV, Parquet or a workbook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa

from polylib.errors import PolyscreenError
from polylib.storage.writing.cells import as_text, is_number
from polylib.storage.writing.outputs import replacing
from polylib.storage.writing.workbooks import write_workbook

TABLE_SUFFIXES = (".csv", ".parquet", ".xlsx")
_FORMULA = r"^([\t\r]|\s*[=+\-@])"
_NUMBER = r"^[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def write_batches(batches: Iterable[pa.Table], path: Path) -> int:
    """Write at least one batch in the format that the suffix names, and count the rows."""
    rows, remaining = 0, iter(batches)
    first = next(remaining)

    def counted() -> Iterator[pa.Table]:
        nonlocal rows
        for batch in chain([first], remaining):
            rows += len(batch)
            yield batch

    write = {".csv": _write_csv, ".parquet": _write_parquet, ".xlsx": write_workbook}[path.suffix.lower()]
    with replacing(path) as partial:
        write(counted(), first.schema, partial)
    return rows


def csv_text(batches: Iterable[pa.Table], for_spreadsheets: bool = False) -> Iterator[str]:
    """For spreadsheets, text that they would run as a formula gets an apostrophe in front."""
    import pyarrow.compute as pc

    def lines(columns: Iterable[pa.Array]) -> str:
        cells = []
        for column in columns:
            text = as_text(column)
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
