"""Write a stream of candidates to a file that appears only when it is complete."""

import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
from pyarrow.csv import CSVWriter
from pyarrow.parquet import ParquetWriter

from polylib.errors import PolyscreenError

_WRITERS = {".csv": CSVWriter, ".parquet": ParquetWriter}


def write_pool(batches: Iterator[pa.Table], path: Path) -> int:
    """Write at least one batch as CSV or Parquet, by the file's suffix, and count the rows."""
    if path.suffix.lower() not in _WRITERS:
        raise PolyscreenError(f"Cannot tell how to write {path}: end its name in .csv or .parquet.")
    first, rows = next(batches), 0
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
        partial = Path(folder) / "pool"
        with partial.open("wb") as file, _WRITERS[path.suffix.lower()](file, first.schema) as writer:
            for batch in chain([first], batches):
                writer.write_table(batch)
                rows += len(batch)
        partial.replace(path)
    return rows
