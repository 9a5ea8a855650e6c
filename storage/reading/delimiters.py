"""Choose the delimiter of a text by the table that it gives."""

import re
from collections import Counter
from dataclasses import replace

import pyarrow.compute as pc

from polylib.notations.plain import CXSMILES_FIELDS
from polylib.storage.reading.delimited import SPACES, Delimited, Lines, lines_of
from polylib.storage.reading.files import File, undecodable
from polylib.storage.reading.layout import heads_substances
from polylib.storage.reading.looks import HOLDS, IN_LINE, Kind, squashed

_DELIMITERS = (",", "\t", ";", "|", SPACES)
_SAMPLE_LINES = 200
_QUOTED_CELL = re.compile(r'(?<![^\s,;|])"(?:[^"\t]|"")*+"(?![^\s,;|])')
_BARS_OF_A_STRUCTURE = re.compile(rf" {CXSMILES_FIELDS}|\|<\d+-\d+:")


def open_delimited(file: File, kind: Kind, column: str | None) -> Delimited:
    """Each line counts for a delimiter that sets its structure free, and again if it has the usual width.

    So one odd cell, which another delimiter would set free, does not outweigh the shape of the table.
    """
    top, sample = _first_lines(file, kind)
    if not sample and any("\0" in line for line in top):
        raise undecodable(file, "it holds zero bytes")

    def merit(text: Delimited) -> tuple[int, bool, bool, bool, int]:
        rows = [[cell.strip(' "') for cell in text.split(line)] for line in sample]
        structures = [max(map(len, filter(HOLDS[kind], row)), default=0) for row in rows]
        if text.delimiter == "|":
            pairs = zip(structures, sample, strict=True)
            structures = [0 if _BARS_OF_A_STRUCTURE.search(line) else length for length, line in pairs]
        widths = Counter(
            len(row)
            for line, row, own in zip(sample, rows, structures, strict=True)
            if (own or len(row) > 1) and not _may_be_part_of_a_row(line)
        )
        usual, regular = widths.most_common(1)[0] if any(structures) and widths else (0, 0)
        above = [text.split(line) for line in top]
        is_named = any(squashed(column) in map(squashed, row) for row in above) if column else False
        has_header = any(len(row) == usual and any(map(heads_substances, row)) for row in above[:20])
        starts_as_table = usual > 1 and len(above[0]) == usual and top[0] not in sample
        score = sum(map(bool, structures)) + regular
        return score, is_named, has_header, starts_as_table, sum(structures)

    best = max((Delimited(file, delimiter, kind) for delimiter in _DELIMITERS), key=merit)
    return replace(best, usual_width=_usual_width(best, top, sample))


def _usual_width(text: Delimited, top: list[str], sample: list[str]) -> int | None:
    """That of the header. Without one, that of the narrowest row with a structure."""
    rows = ([cell.strip() for cell in text.split(line)] for line in sample[:_SAMPLE_LINES])
    narrowest = min((len(row) for row in rows if any(map(HOLDS[text.kind], row))), default=None)
    headers = (row for row in map(text.split, top[:20]) if any(map(heads_substances, row)))
    width = len(next(headers, []))
    return width if width > 1 or (width and narrowest == 1) else narrowest


def _may_be_part_of_a_row(line: str) -> bool:
    """A quoted cell may span lines, and then the width of one line says nothing."""
    return '"' in line and '"' in _QUOTED_CELL.sub("", line)


def _first_lines(file: File, kind: Kind) -> tuple[list[str], list[str]]:
    """Those at the top, and the first that may hold a structure."""
    top: list[str] = []
    sample: list[str] = []
    with file.text() as stream:
        lines = Lines(stream, file.name)
        while len(sample) < _SAMPLE_LINES and (block := lines.read(1 << 17)):
            found = lines_of(block)
            top = top or found[:_SAMPLE_LINES].to_pylist()
            found = found.filter(pc.match_substring_regex(found, IN_LINE[kind]))
            sample += found[:_SAMPLE_LINES].to_pylist()
    if kind == "substance":  # any line may hold a name, and looking one up is slow
        sample = [line[:2000] for line in sample[:_SAMPLE_LINES]]
    return top, sample
