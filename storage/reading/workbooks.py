"""Sheets of Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, MergedCellsNotSupported

from polylib.errors import PolyscreenError
from polylib.storage.reading.columns import Columns, Row, transposed
from polylib.storage.reading.files import File
from polylib.storage.reading.layout import rows_with
from polylib.storage.reading.limits import check_expansion
from polylib.storage.reading.looks import Kind
from polylib.storage.reading.sheet_extents import check_extents, check_ods_extents, repeated_text_bytes


@dataclass(frozen=True)
class Sheet:
    cells: list[Row]

    def rows(self) -> Iterator[Row]:
        return iter(self.cells)

    def columns(self, skip: int, width: int) -> Iterator[Columns]:
        return transposed(self.cells[skip:], width, ",")


def open_workbook(file: File) -> dict[str, list[Row]]:
    try:
        return _read_sheets(file)
    except (CalamineError, ParseError) as error:
        raise PolyscreenError(f"Cannot read {file.name} as a workbook: {error}.") from error


def sheet_with(kind: Kind, sheets: dict[str, list[Row]], file: File) -> Sheet:
    """The one sheet that holds structures."""
    filled = [name for name, rows in sheets.items() if next(rows_with(kind, rows), None)]
    if len(filled) > 1:
        raise PolyscreenError(
            f"Several sheets of {file.name} hold structures: {', '.join(filled)}. "
            f"Name one, as in '{file.name}#{filled[0]}'."
        )
    return Sheet(sheets[filled[0]] if filled else max(sheets.values(), key=len, default=[]))


def _read_sheets(file: File) -> dict[str, list[Row]]:
    """The sheet named after ``#``, or else all of them."""
    with file.seekable() as stream:
        archive = zipfile.ZipFile(stream) if file.head(2) == b"PK" else None
        if archive:
            check_expansion(file.name, file.size, sum(member.file_size for member in archive.infolist()))
            check_ods_extents(archive, file.name)
        stream.seek(0)
        with CalamineWorkbook.from_filelike(stream) as book:
            if file.part and not file.member and file.part not in book.sheet_names:
                raise PolyscreenError(f"There is no {file.name}. The sheets: {', '.join(book.sheet_names)}.")
            names = [file.part] if file.part in book.sheet_names else book.sheet_names
            if archive:
                check_extents(archive, names, file.name)
                check_expansion(file.name, file.size, repeated_text_bytes(archive, names))
            return {name: _cells(book, name, file.name) for name in names}


def _cells(book: CalamineWorkbook, name: str, file_name: str) -> list[Row]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    if sheet.start is None:
        return []
    rows, (top, left) = _rows(sheet, file_name), sheet.start
    # A polymer merged down over its measurements belongs to each of them.
    for (first, column), (last, _) in merged:
        if top <= first < len(rows) and 0 <= column - left < len(rows[first]):
            for place in range(first + 1, min(last + 1, len(rows))):
                rows[place] = rows[place] or [""] * len(rows[first])
                rows[place][column - left] = rows[first][column - left]
    return rows


def _rows(sheet: CalamineSheet, file_name: str) -> list[Row]:
    """From the sheet's first row and its first used column. An empty row has no cells."""
    rows: list[Row] = []
    empty: Row = []
    try:
        for values in sheet.iter_rows():
            is_empty = values[0] == "" and values.count("") == len(values)
            rows.append(empty if is_empty else [v if isinstance(v, str) else _text(v) for v in values])
    except BaseException as error:
        # For the largest numbers Calamine panics, with an exception that cannot be imported.
        if not isinstance(error, OverflowError) and type(error).__name__ != "PanicException":
            raise
        raise PolyscreenError(
            f"Row {len(rows) + 1:,} of the sheet {sheet.name} of {file_name} has a number that is formatted "
            "as a date or a duration, and is too large for one. Format that cell as a number."
        ) from error
    return rows


def _text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
