"""The read stage: cut users' files into chunks in the store. It runs beside the files, in bounded memory."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import pyarrow as pa

from polylib.errors import PolyscreenError
from polylib.storage.catalog import inputs_part
from polylib.storage.reading.column_types import NUMBER_TYPES, narrow
from polylib.storage.reading.tables import Table
from polylib.storage.runs import PoolFile
from polylib.storage.store import Store, UnavailableStoreError, digest
from polylib.tasks.engine.stage import run_log, stage
from polylib.tasks.jobs.identities import staged_rows
from polylib.tasks.request import PoolTables
from polylib.tasks.results import Pool, Verified, seconds_since

# Small chunks keep every worker busy on a small pool; large ones keep the parts of a large pool few.
_CHUNK_ROWS = [1_000] * 4 + [2_000] * 8 + [4_000] * 45 + [16_000]  # the last goes on
_MOST_BYTES = 64 << 20


@stage("read")
def read(store: Store, verified: Verified, sources: PoolTables) -> Pool:
    """Cut each table into chunks, unless the store has them from an earlier run."""
    start, skipped = perf_counter(), dict(sources.skipped or {})
    files, files_by_key = [], {}
    for table in sources.tables:
        try:
            if table.path:
                key, file = _read_file(store, verified, table, table.path, sources.encoding)
                files_by_key[key] = file
                files.append(replace(file, path=str(table.path)))
            else:
                files.append(stage_chunks(store, verified.edition, table))
        except (PolyscreenError, OSError) as error:
            if sources.skipped is None or isinstance(error, UnavailableStoreError):
                raise
            skipped[table.name] = str(error)
    if not files:
        raise PolyscreenError(" ".join(["No file of the pool could be read.", *skipped.values()]))
    rows = sum(file.rows for file in files)
    run_log.info(f"Read {rows:,} rows. Tables: {len(files):,} read, {len(skipped):,} left out.")
    return Pool(files, skipped, files_by_key, seconds_since(start))


def _read_file(
    store: Store, verified: Verified, table: Table, path: Path, encoding: str | None
) -> tuple[str, PoolFile]:
    """The file's record, and the key under which the catalog keeps it."""
    before, catalog = _state(path), verified.catalog
    with path.open("rb") as content:
        sha256 = hashlib.file_digest(content, "sha256").hexdigest()
    key = digest(
        sha256, table.name, table.columns, table.structure, table.reactions, encoding, verified.edition
    )
    file = PoolFile(**catalog.files[key]) if key in catalog.files else None
    if file is None or any(inputs_part(chunk) not in catalog.parts for chunk in file.chunks):
        file = replace(stage_chunks(store, verified.edition, table), sha256=sha256)
    if _state(path) != before:
        raise PolyscreenError(f"{table.name} changed while it was read. Is it still being written?")
    return key, file


def _state(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def stage_chunks(store: Store, edition: str, table: Table) -> PoolFile:
    """Chunks are named by their content, so rows appended to a file leave its earlier chunks as they were."""
    others = [column for column in table.columns if column != table.structure]
    possible = {column: list(NUMBER_TYPES) for column in others}
    chunks, rows, content = [], 0, hashlib.sha256()
    for chunk in _chunks(table, others):
        for place, kinds in enumerate(possible.values()):
            narrow(kinds, chunk[f"c{place}"])
        (batch,) = chunk.to_batches()
        cells = hashlib.sha256(batch.serialize()).digest()
        content.update(cells)
        chunks.append(digest(len(others), cells, edition))  # another edition parses the rows again
        rows += len(chunk)
        if not store.exists(inputs_part(chunks[-1])):
            store.write_table(staged_rows(chunks[-1]), chunk)
    if not rows:
        raise PolyscreenError(f"{table.name} has no rows.")
    columns = {column: kinds[0] if kinds else "TEXT" for column, kinds in possible.items()}
    return PoolFile(table.name, content.hexdigest(), rows, table.structure, columns, chunks)


def _chunks(table: Table, others: list[str]) -> Iterator[pa.Table]:
    names = ["row", "input", *(f"c{place}" for place in range(len(others)))]
    waiting, count = list[pa.Table](), 0

    def cut(length: int) -> pa.Table:
        """A copy, since a slice would carry other rows' bytes into the chunk's name."""
        whole = pa.concat_tables(waiting)
        waiting[:] = [whole.slice(length)]
        return pa.table([pa.concat_arrays(column.chunks) for column in whole.slice(0, length).columns], names)

    for batch in table.batches():
        waiting.append(pa.table([batch.rows, *batch.cells.select([table.structure, *others]).columns], names))
        while True:
            length = _CHUNK_ROWS[min(count, len(_CHUNK_ROWS) - 1)]
            if sum(map(len, waiting)) < length and sum(part.nbytes for part in waiting) < _MOST_BYTES:
                break
            yield cut(length)
            count += 1
    if sum(map(len, waiting)):
        yield cut(sum(map(len, waiting)))
