"""Delimited text. Arrow parses regular blocks; a block with an irregular row is split line by line."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from polylib.errors import PolyscreenError
from polylib.storage.reading.columns import Columns, Row, batch_rows, strings, transposed
from polylib.storage.reading.files import File
from polylib.storage.reading.looks import IN_LINE, STRUCTURE, Kind, squashed

MAX_ROW_LENGTH = 16_000_000  # characters
SPACES = " "  # as a delimiter: any run of spaces and tabs, as in a .smi file
_DELIMITERS = (",", "\t", ";", "|", SPACES)
_BLOCK = 1 << 20  # characters
_CELL_LINES = 200  # a quote still open after this many lines is a stray one
_SAMPLE_LINES = 200
_QUOTED = r'"((?:[^"]++|"")*)'


class _Lines:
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
        text += rest
        self.count += bool(rest)
        return text if not text or text.endswith("\n") else text + "\n"


@dataclass(frozen=True)
class Delimited:
    file: File
    delimiter: str
    kind: Kind

    def rows(self) -> Iterator[Row]:
        with self.file.text() as stream:
            lines = _Lines(stream, self.file.name)
            while block := lines.read(1 << 16):
                yield from self._records(block, lines)

    def columns(self, skip: int, width: int) -> Iterator[Columns]:
        """Every row after the first ``skip``, empty ones included."""
        with self.file.text() as stream:
            lines = _Lines(stream, self.file.name)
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
        if '"' not in record:
            return record.split() if self.delimiter == SPACES else record.split(self.delimiter)
        ended = (record.strip() if self.delimiter == SPACES else record) + self.delimiter
        return [plain or quoted.replace('""', '"') for quoted, plain in self._cell.findall(ended)]

    def _regular(self, block: str, width: int) -> Columns | None:
        """The block through Arrow, provided that each line is exactly one row."""
        count, quoted = block.count("\n"), '"' in block
        if count > 64 * batch_rows(width):  # padding that many short rows would fill the memory
            return None
        if self.delimiter == SPACES:
            if quoted:
                return None
            cells = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(_split(block)), max_splits=width - 1)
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

    def _records(self, block: str, lines: _Lines) -> Iterator[Row]:
        waiting = deque(block[:-1].split("\n"))
        while waiting:
            line = waiting.popleft()
            if '"' in line and self._unclosed.fullmatch(line):
                yield from map(self.split, self._continued(line, waiting, lines))
            else:
                yield self.split(line)

    def _continued(self, line: str, waiting: deque[str], lines: _Lines) -> list[str]:
        """One row, if an open quote closes properly and swallows no other structure; else a row a line."""
        parts = [line]
        structures = int(self._holds_structure(line))
        while len(parts) < _CELL_LINES:
            if not waiting:
                if not (further := lines.read(0)):
                    break
                waiting.append(further[:-1])
            structures += self._holds_structure(waiting[0])
            if structures > 1:
                break
            in_quotes = '"' + waiting[0]
            if self._closed.fullmatch(in_quotes):
                return ["\n".join([*parts, waiting.popleft()])]
            if not self._unclosed.fullmatch(in_quotes):
                break
            parts.append(waiting.popleft())
        return parts

    def _holds_structure(self, line: str) -> bool:
        return any(STRUCTURE[self.kind].fullmatch(cell.strip(' "')) for cell in self.split(line))

    @cached_property
    def _syntax(self) -> tuple[str, str, str]:
        """Patterns for the padding around quotes, an unquoted cell and the delimiter."""
        if self.delimiter == SPACES:
            return "", r"\S*+", r"\s++"
        return " *+", f"[^{self.delimiter}]*+", re.escape(self.delimiter)

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        pad, plain, delimiter = self._syntax
        return re.compile(f'(?:{pad}{_QUOTED}"{pad}|({plain})){delimiter}')

    @cached_property
    def _whole_cell(self) -> str:
        pad, plain, _ = self._syntax
        return f'(?:{pad}{_QUOTED}"{pad}|(?!{pad}"){plain})'

    @cached_property
    def _unclosed(self) -> re.Pattern[str]:
        pad, _, delimiter = self._syntax
        return re.compile(f"(?:{self._whole_cell}{delimiter})*{pad}{_QUOTED}")

    @cached_property
    def _closed(self) -> re.Pattern[str]:
        return re.compile(f"(?:{self._whole_cell}{self._syntax[2]})*{self._whole_cell}")


def _split(block: str) -> pa.Array:
    return pc.split_pattern(strings([block[:-1]]), "\n").values


def open_delimited(file: File, kind: Kind, column: str | None) -> Delimited:
    """Choose the delimiter that sets the most structures free; failing that, the named column's header."""
    top: list[str] = []
    sample: list[str] = []
    with file.text() as stream:
        lines = _Lines(stream, file.name)
        while len(sample) < _SAMPLE_LINES and (block := lines.read(1 << 17)):
            found = _split(block)
            top = top or found[:_SAMPLE_LINES].to_pylist()
            found = found.filter(pc.match_substring_regex(found, IN_LINE[kind]))
            sample += found[:_SAMPLE_LINES].to_pylist()

    def merit(text: Delimited) -> tuple[int, bool]:
        named = column and any(squashed(column) in map(squashed, text.split(line)) for line in top)
        return sum(map(text._holds_structure, sample)), bool(named)

    return max((Delimited(file, delimiter, kind) for delimiter in _DELIMITERS), key=merit)
