"""Sheets of Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from dataclasses import dataclass

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from polylib.errors import PolyscreenError
from polylib.storage.reading.columns import Columns, Row, transposed
from polylib.storage.reading.files import File
from polylib.storage.reading.looks import STRUCTURE, Kind


@dataclass(frozen=True)
class Sheet:
    cells: list[Row]

    def rows(self) -> Iterator[Row]:
        return iter(self.cells)

    def columns(self, skip: int, width: int) -> Iterator[Columns]:
        return transposed(self.cells[skip:], width, ",")


def open_sheet(file: File, kind: Kind) -> Sheet:
    """The sheet named after ``#``, or else the one sheet that holds structures."""
    try:
        with file.seekable() as stream, CalamineWorkbook.from_filelike(stream) as book:
            if file.part and not file.member and file.part not in book.sheet_names:
                raise PolyscreenError(f"There is no {file.name}. The sheets: {', '.join(book.sheet_names)}.")
            names = [file.part] if file.part in book.sheet_names else book.sheet_names
            sheets = {name: _cells(book, name) for name in names}
    except CalamineError as error:
        raise PolyscreenError(f"Cannot read {file.name} as a workbook: {error}.") from error
    looks = STRUCTURE[kind].fullmatch
    filled = [n for n, rows in sheets.items() if any(looks(cell.strip()) for row in rows for cell in row)]
    if len(filled) > 1:
        raise PolyscreenError(
            f"Several sheets of {file.name} hold {kind}s: {', '.join(filled)}. "
            f"Name one, as in '{file.name}#{filled[0]}'."
        )
    return Sheet(sheets[filled[0]] if filled else max(sheets.values(), key=len, default=[]))


def _cells(book: CalamineWorkbook, name: str) -> list[Row]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    top, left = sheet.start or (0, 0)
    rows: list[Row] = [[]] * top + [[_text(value) for value in row] for row in sheet.to_python()]
    # A polymer merged down over its measurements belongs to each of them.
    for (first, column), (last, _) in merged:
        if top <= first < len(rows) and 0 <= column - left < len(rows[first]):
            for row in rows[first + 1 : last + 1]:
                row[column - left] = rows[first][column - left]
    return rows


def _text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
