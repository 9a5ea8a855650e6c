"""The one reader of users' tables: delimited text, workbooks, Parquet, JSON, SDF and DataFrames."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polylib.errors import PolyscreenError
from polylib.properties.quantities import comma_columns, with_decimal_points
from polylib.storage.reading.columns import Columns, Row, Stream, as_text, batch_rows, tidy
from polylib.storage.reading.delimited import SPACES
from polylib.storage.reading.delimiters import open_delimited
from polylib.storage.reading.files import File, check_encoding, find_file
from polylib.storage.reading.headers import Heading, column_name, short_names
from polylib.storage.reading.joining import Joiner
from polylib.storage.reading.json_tables import is_json, open_json
from polylib.storage.reading.layout import Layout, find_layout, typed_layout, unique_names
from polylib.storage.reading.looks import Kind, squashed
from polylib.storage.reading.molfiles import is_molfile, open_molfiles
from polylib.storage.reading.other_monomers import note_other_monomers
from polylib.storage.reading.parts import find_parts
from polylib.storage.reading.structure_column import (
    Sample,
    note_columns,
    structure_place,
    watching_empty_columns,
)

if TYPE_CHECKING:
    import pandas

    from polylib.storage.reading.workbooks import Sheet

Source: TypeAlias = "str | Path | pandas.DataFrame"
Opener = Callable[[Kind], tuple[Layout, Stream]]
_JOINED = "structure"
_START = 4096  # characters, by which a text's format is told
_MOST_LISTED = 200  # columns in a message
_PANDAS_BLANK = re.compile(r"^(Unnamed: \d+_level_\d+|nan)$")  # its labels for an empty header cell


@dataclass(frozen=True)
class Batch:
    rows: NDArray[np.int64]  # as a spreadsheet numbers them, from 1
    cells: pa.Table  # string columns, stripped, with null for empty

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True)
class Table:
    """A user's table, which can be read any number of times."""

    name: str
    path: Path | None  # the file on disk, a temporary copy for a pipe; None for a DataFrame
    columns: list[str]
    structure: str
    encoding: str | None  # as the user named it
    _headings: list[Heading]
    _first_row: int
    _stream: Stream
    composition: tuple[str, ...] = ()  # the columns that `structure` joins, if the table has no such column
    reactions: tuple[str, ...] = ()  # as the user named them, for a table of monomers

    def find(self, name: str) -> str:
        """The column of this name, ignoring case and spacing.

        Where only one column can be meant, its unit or one of its header rows may be left out.
        """
        return _find(name, self.columns, self._headings, self.name)

    def batches(self) -> Iterator[Batch]:
        """Every row that is not wholly empty, in order and in bounded memory."""
        start = self._first_row
        for columns in self._stream():
            cells = pa.Table.from_arrays([tidy(column) for column in columns], self.columns)
            rows = np.arange(start, start + cells.num_rows, dtype=np.int64)
            start += cells.num_rows
            if all(column.null_count for column in cells.columns):
                filled = reduce(pc.or_, map(pc.is_valid, cells.columns)).combine_chunks()
                rows, cells = rows[np.from_dlpack(pc.cast(filled, pa.uint8())) > 0], cells.filter(filled)
            if len(rows):
                yield Batch(rows, cells)

    def read(self) -> Batch:
        batches = list(self.batches())
        if not batches:
            raise PolyscreenError(f"{self.name} has no rows.")
        rows = np.concatenate([batch.rows for batch in batches])
        return Batch(rows, pa.concat_tables([batch.cells for batch in batches]))


def open_table(
    source: Source,
    column: str | None = None,
    *,
    kind: Kind = "polymer",
    encoding: str | None = None,
    reaction: str | Iterable[str] | None = None,
) -> Table:
    """Find a table's format, header and structure column; ``column`` names the last.

    ``source`` is a DataFrame, a path, ``-`` for standard input, or ``book.xlsx#Sheet``. ``encoding`` applies
    only to text, whose encoding is otherwise told from its start. ``reaction`` applies only to a table of
    monomers. Where several columns make up a row's polymer, the table gains a column that joins them.
    """
    check_encoding(encoding)
    reactions = checked_reactions(reaction)
    if isinstance(source, str | Path):
        file = replace(find_file(source), encoding=encoding)
        name, path, open_as = file.name, file.path, _opener(file, column)
    else:
        name, path = "DataFrame", None
        if any(source.index.names):
            source = source.reset_index(allow_duplicates=True)
        open_as = partial(_open_typed, _frame_header(source), partial(_frame_columns, source))
    layout, stream = open_as(kind)
    if not layout.sample and (by_name := open_as("substance"))[0].sample:
        layout, stream = by_name
    names = unique_names([column_name(heading) for heading in layout.headings], name)
    sample = Sample(name, names, [(row + [""] * len(names))[: len(names)] for row in layout.sample])
    chosen = names.index(_find(column, names, layout.headings, name)) if column and names else None
    table = partial(Table, name, path, encoding=encoding, _first_row=layout.skip + 1)
    if kind == "polymer" and (parts := find_parts(sample, chosen, has_reaction=bool(reactions))):
        joiner = Joiner(parts, sample, stream, reactions)
        described = sorted({*parts.places, *parts.twins})
        if parts.are_monomers:
            note_other_monomers(sample, described)
        else:
            note_columns(sample, described)
        names = unique_names([*names, _JOINED], name)
        return table(
            columns=names,
            structure=names[-1],
            composition=tuple(names[place] for place in described),
            reactions=reactions,
            _headings=[*layout.headings, (names[-1],)],
            _stream=joiner.stream,
        )
    place = structure_place(sample, kind) if chosen is None else chosen
    if kind == "polymer":
        note_columns(sample, [place], is_chosen=chosen is not None)
        stream = watching_empty_columns(sample, stream) if chosen is None else stream
    return table(columns=names, structure=names[place], _headings=layout.headings, _stream=stream)


def checked_reactions(reaction: str | Iterable[str] | None) -> tuple[str, ...]:
    names = [reaction] if isinstance(reaction, str) else list(reaction or ())
    if not names:
        return ()
    from polylib.libraries.monomers import chosen_reactions

    return tuple(chosen_reactions(names))


def _find(name: str, columns: list[str], headings: list[Heading], table: str) -> str:
    for simplify in (str.strip, str.casefold, squashed):
        for column in columns:
            if simplify(column) == simplify(name):
                return column
    pairs = zip(columns, headings, strict=True)
    meant = [column for column, heading in pairs if squashed(name) in short_names(heading)]
    if len(meant) == 1:
        return meant[0]
    if meant:
        raise PolyscreenError(f"{name!r} could be several columns of {table}. Name one of {_listed(meant)}.")
    raise PolyscreenError(f"{table} has no column {name!r}. Its columns are {_listed(columns)}.")


def _listed(columns: list[str]) -> str:
    return ", ".join(map(repr, columns[:_MOST_LISTED])) + (", ..." if len(columns) > _MOST_LISTED else "")


def _opener(file: File, column: str | None) -> Opener:
    """The format is told from the content."""
    magic = file.head(4)
    if not magic:
        raise PolyscreenError(f"{file.name} is empty.")
    if magic == b"PAR1":
        from polylib.storage.reading.parquet import open_parquet

        header, stream = open_parquet(file)
        return partial(_open_typed, [header], stream)
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from polylib.storage.reading.workbooks import open_workbook, sheet_with

        sheets = open_workbook(file)
        return lambda kind: _open_sheet(sheet_with(kind, sheets, file), column, kind)
    with file.text() as text:
        start = text.read(_START).removeprefix("\ufeff")
    if start.startswith("version https://git-lfs"):
        raise PolyscreenError(
            f"{file.name} is a Git LFS pointer, and not the data. Fetch the file itself with `git lfs pull`, "
            "or download it from the repository's page."
        )
    if is_json(start):
        return partial(_open_typed, *open_json(file))
    if is_molfile(start):
        return partial(_open_typed, *open_molfiles(file))
    return partial(_open_text, file, column)


def _open_sheet(sheet: Sheet, column: str | None, kind: Kind) -> tuple[Layout, Stream]:
    layout = find_layout(sheet.rows(), kind, column, smi=False)
    return layout, _below_header(sheet.columns, layout, semicolons=False)


def _open_text(file: File, column: str | None, kind: Kind) -> tuple[Layout, Stream]:
    text = open_delimited(file, kind, column)
    smi = text.delimiter == SPACES or ".smi" in Path(file.member or file.name.lower()).suffixes[-2:]
    layout = find_layout(text.rows(), kind, column, smi=smi)
    return layout, _below_header(text.columns, layout, semicolons=text.delimiter == ";")


def _below_header(
    read: Callable[[int, int], Iterator[Columns]], layout: Layout, *, semicolons: bool
) -> Stream:
    commas = comma_columns(layout.sample, semicolons=semicolons)

    def stream() -> Iterator[Columns]:
        for columns in read(layout.skip, len(layout.headings)):
            yield [with_decimal_points(tidy(c)) if place in commas else c for place, c in enumerate(columns)]

    return stream


def _frame_columns(frame: pandas.DataFrame) -> Iterator[Columns]:
    step = batch_rows(frame.shape[1])
    for start in range(0, len(frame), step):
        part = frame.iloc[start : start + step].astype("string")
        columns = [pa.chunked_array(pa.array(cells.array, pa.string())) for _, cells in part.items()]
        yield [as_text(column.combine_chunks()) for column in columns]


def _frame_header(frame: pandas.DataFrame) -> list[Row]:
    """A row for each level of the column labels."""
    if frame.columns.nlevels == 1:
        return [[str(label) for label in frame.columns]]
    levels = (frame.columns.get_level_values(level) for level in range(frame.columns.nlevels))
    return [[_PANDAS_BLANK.sub("", str(label).strip()) for label in level] for level in levels]


def _open_typed(header_rows: list[Row], read: Stream, kind: Kind) -> tuple[Layout, Stream]:
    def rows() -> Iterator[Row]:
        for columns in read():
            for start in range(0, len(columns[0]) if columns else 0, 256):
                for row in zip(*(column[start : start + 256].to_pylist() for column in columns), strict=True):
                    yield [cell or "" for cell in row]

    def stream() -> Iterator[Columns]:
        skip = layout.skip
        for columns in read():
            yield [column[skip:] for column in columns]
            skip = max(0, skip - len(columns[0])) if skip else 0

    layout = typed_layout(header_rows, rows(), kind)
    return layout, stream
