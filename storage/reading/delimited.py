"""Delimited text. Arrow parses regular blocks, and Python's `csv` those with a ragged or multi-line row.

Both would let a stray quote swallow the rows after it. So such a quote is escaped here before `csv` sees it.
"""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from polylib.errors import PolyscreenError
from polylib.notations.plain import CXSMILES_FIELDS
from polylib.storage.reading.columns import Columns, Row, batch_rows, strings, transposed
from polylib.storage.reading.files import File
from polylib.storage.reading.looks import HOLDS, Kind, is_any_name

MAX_ROW_LENGTH = 16_000_000  # characters
SPACES = " "  # as a delimiter: any run of spaces and tabs, as in a .smi file
_BLOCK = 1 << 20  # characters
_CELL_LINES = 200  # a quote still open after this many lines is a stray one
_MOST_NAME_PLACES, _MOST_COMMAS_IN_A_NAME = 8, 8
_LOCANT = re.compile(r"\d{1,2}(?![\d.])|N\W")
_QUOTED = r'("(?:[^"]++|"")*+")'
# These spaces lie within a structure: before the fields of CXSMILES, and in "70 mol%".
_SPACED_CELL = re.compile(rf"\S+(?: {CXSMILES_FIELDS}|(?:(?<=\d) (?:mol|wt)%\S*)*)")
_QUOTED_OR_BLANK = re.compile(rf"(?<!\S){_QUOTED}|\s+")

# The limits above apply in place of this one, which is 131,072 characters a cell by default.
csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


class Lines:
    """Whole lines of a text stream, with a limit on their length."""

    def __init__(self, stream: IO[str], name: str) -> None:
        self.stream, self.name, self.count = stream, name, 0

    def read(self, size: int) -> str:
        """At least ``size`` characters, up to a line's end."""
        text = self.stream.read(size)
        started = len(text) - text.rfind("\n") - 1
        self.count += text.count("\n")
        rest = self.stream.readline(MAX_ROW_LENGTH + 1 - started)
        if started + len(rest.removesuffix("\n")) > MAX_ROW_LENGTH:
            raise PolyscreenError(
                f"Row {self.count + 1:,} of {self.name} is longer than the limit of {MAX_ROW_LENGTH:,} "
                "characters. Remove it, or save the table with one structure a line."
            )
        text = (text + rest).removeprefix("\ufeff")  # a byte-order mark
        self.count += bool(rest)
        return text if not text or text.endswith("\n") else text + "\n"


@dataclass(frozen=True)
class Delimited:
    file: File
    delimiter: str
    kind: Kind
    usual_width: int | None = None  # a wider row may hold a name with commas that nobody quoted

    def rows(self) -> Iterator[Row]:
        with self.file.text() as stream:
            lines = Lines(stream, self.file.name)
            while block := lines.read(1 << 16):
                yield from self._records(block, lines)

    def columns(self, skip: int, width: int) -> Iterator[Columns]:
        """Every row after the first ``skip``, empty ones included."""
        with self.file.text() as stream:
            lines = Lines(stream, self.file.name)
            while skip and (line := lines.read(0)):
                rows = list(self._records(line, lines))
                yield from transposed(rows[skip:], width, self.delimiter)
                skip = max(0, skip - len(rows))
            while block := lines.read(_BLOCK):
                if columns := self._regular(block, width):
                    yield columns
                else:
                    yield from transposed(self._records(block, lines), width, self.delimiter)

    def split(self, record: str) -> Row:
        """The cells of one row. A quote that does not enclose a whole cell is ordinary text."""
        try:
            return self._strictly_split(record)
        except csv.Error:
            return self._strictly_split(self._cell_with_leading_quote.sub(_properly_quoted, record))

    def _regular(self, block: str, width: int) -> Columns | None:
        """The block through Arrow, provided that each line is exactly one row."""
        count, quoted = block.count("\n"), '"' in block
        if count > 64 * batch_rows(width):  # padding that many short rows would fill the memory
            return None
        if self.delimiter == SPACES:
            if quoted or _has_spaced_cells(block):
                return None
            cells = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines_of(block)), max_splits=width - 1)
            padded = pc.list_slice(cells, 0, width, return_fixed_size_list=True)
            return [pc.list_flatten(pc.list_slice(padded, i, i + 1)) for i in range(width)]
        if quoted and (f'{self.delimiter} "' in block or '\n "' in block or block.startswith(' "')):
            return None
        names = [str(place) for place in range(width)]
        data = (block + "\n").encode()  # a quote left open on the last line swallows this empty row
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                pyarrow.csv.ParseOptions(delimiter=self.delimiter, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        if table.num_rows != count + 1:
            return None
        return [column.combine_chunks()[:count] for column in table.columns]

    def _records(self, block: str, lines: Lines) -> Iterator[Row]:
        waiting = deque(block[:-1].split("\n"))
        widest = self.usual_width if self.usual_width and self.delimiter == "," else MAX_ROW_LENGTH
        while waiting:
            line = waiting.popleft()
            try:
                row = self._strictly_split(line)
            except csv.Error:
                yield from map(self.split, self._continued(line, waiting, lines))
            else:
                yield row if len(row) <= widest else _with_whole_names(row, widest)

    def _continued(self, line: str, waiting: deque[str], lines: Lines) -> list[str]:
        """One row, if an open quote closes properly and swallows no other structure; else a row a line."""
        taken = [line]

        def lines_on_offer() -> Iterator[str]:
            yield line
            structures = int(self._holds_structure(line))
            while len(taken) < _CELL_LINES:
                if not waiting:
                    if not (further := lines.read(0)):
                        return
                    waiting.append(further[:-1])
                taken.append(waiting.popleft())
                structures += self._holds_structure(taken[-1])
                if structures > 1:
                    return
                yield taken[-1]

        try:
            next(self._reader(self._padding.sub('"', text) for text in lines_on_offer()))
        except csv.Error:
            if len(taken) > 1:
                waiting.appendleft(taken.pop())  # it may begin a proper row of its own
            return taken
        return ["\n".join(taken)]

    def _strictly_split(self, record: str) -> Row:
        if '"' not in record:
            if self.delimiter != SPACES:
                return record.split(self.delimiter)
            return _SPACED_CELL.findall(record) if _has_spaced_cells(record) else record.split()
        if '" ' in record and self.delimiter != SPACES:
            record = self._sure_padding.sub('"', record)
        return next(self._reader([record], padded=' "' in record))

    def _reader(self, texts: Iterable[str], *, padded: bool = True) -> Iterator[Row]:
        if self.delimiter == SPACES:
            texts, padded = map(_with_plain_spaces, texts), True
        return csv.reader(texts, delimiter=self.delimiter, skipinitialspace=padded, strict=True)

    def _holds_structure(self, line: str) -> bool:
        return any(HOLDS[self.kind](cell.strip(' "')) for cell in self.split(line))

    @cached_property
    def _padding(self) -> re.Pattern[str]:
        """A quote, and the spaces between it and the end of its cell."""
        return re.compile(f'" ++(?![^{self.delimiter}])')

    @cached_property
    def _sure_padding(self) -> re.Pattern[str]:
        """The same, but not after a doubled quote, which may stand within a cell's text."""
        return re.compile(f'"(?<!"") ++(?![^{self.delimiter}])')

    @cached_property
    def _cell_with_leading_quote(self) -> re.Pattern[str]:
        """The first group is a cell that is properly quoted, and the second is one that is not."""
        text = r"\S" if self.delimiter == SPACES else f"[^{self.delimiter}]"
        padding = "" if self.delimiter == SPACES else " *+"
        return re.compile(f'(?<!{text})(?:{padding}{_QUOTED}{padding}(?!{text})|({padding}"{text}*+))')


def _with_whole_names(row: Row, width: int) -> Row:
    """Rejoin a name such as nylon 6,6 or 4,4'-oxydianiline, as long as the row has too many cells."""
    for start in range(min(width, _MOST_NAME_PLACES)):
        for end in range(start + min(len(row) - width, _MOST_COMMAS_IN_A_NAME) + 1, start + 1, -1):
            if _LOCANT.match(row[start + 1]) and is_any_name(name := ",".join(row[start:end]).strip()):
                row = [*row[:start], name, *row[end:]]
                break
    return row


def _has_spaced_cells(text: str) -> bool:
    return "|" in text and (" |" in text or "%|" in text)


def _properly_quoted(cell: re.Match[str]) -> str:
    return cell[1] or '"{}"'.format(cell[2].replace('"', '""'))


def _with_plain_spaces(text: str) -> str:
    """`csv` knows a single delimiter, so tabs outside quotes become spaces."""
    if text.isprintable():
        return text.strip()
    return _QUOTED_OR_BLANK.sub(lambda match: match[1] or " ", text.strip())


def lines_of(block: str) -> pa.Array:
    return pc.split_pattern(strings([block[:-1]]), "\n").values
