"""JSON in each shape that pandas writes, and JSON Lines. Numbers stay as they were written."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from polylib.errors import PolyscreenError
from polylib.storage.reading.columns import Columns, Row, Stream, transposed
from polylib.storage.reading.delimited import Lines
from polylib.storage.reading.files import File
from polylib.storage.reading.layout import MAX_COLUMNS, SAMPLE_ROWS, find_layout
from polylib.storage.reading.looks import is_polymer, is_substance
from polylib.storage.reading.unit_headers import fraction_header, unit_header

Record = dict[str, Any]
_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:["{]|\]\s*$|null\b|\[\s*(?:["\]]|null\b|-?[\d.]+\s*[,\]])))')
_REMARKS = re.compile(r"\A(?:\s*(?://|#|```)[^\n]*\n)+")
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)


def is_json(start: str) -> bool:
    """SMILES and BigSMILES may begin with the same brackets, but do not go on as JSON does."""
    return bool(_START.match(_REMARKS.sub("", start)))  # a remark above JSON is then reported as its fault


def open_json(file: File) -> tuple[list[Row], Stream]:
    """The header, and a function that reads the rows. Only JSON Lines are not held in memory."""
    whole = None if _has_a_value_a_line(file) else _records(_whole(file))

    def records() -> Iterator[dict[str, str]]:
        return map(_cells, _line_records(file) if whole is None else whole)

    names: dict[str, None] = {}
    for record in records():
        names.update(dict.fromkeys(record))
        if len(names) > MAX_COLUMNS:
            raise PolyscreenError(f"{file.name} has more columns than the limit of {MAX_COLUMNS:,}.")
    if not names:
        raise PolyscreenError(f"{file.name} has no rows.")

    def stream() -> Iterator[Columns]:
        return transposed(([record.get(name, "") for name in names] for record in records()), len(names), ",")

    return [list(names)], stream


def _has_a_value_a_line(file: File) -> bool:
    with file.text() as text:
        lines = (line for line in text if line.strip("\ufeff \t\n"))
        first, second = next(lines, ""), next(lines, "")
    try:
        return bool(second) and isinstance(_DECODER.decode(first.removeprefix("\ufeff")), dict | list)
    except (ValueError, RecursionError):
        return False


def _whole(file: File) -> Any:
    with file.text() as text:
        return _decoded(text.read().removeprefix("\ufeff"), file, 0)


def _line_records(file: File) -> Iterator[Record]:
    with file.text() as text:
        lines, number = Lines(text, file.name), 0
        while block := lines.read(1 << 20):
            for line in block[:-1].split("\n"):
                yield _record(_decoded(line, file, number)) if line.strip() else {}
                number += 1


def _decoded(text: str, file: File, lines_before: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise PolyscreenError(
            f"{file.name} is not valid JSON at line {lines_before + error.lineno:,}, column {error.colno:,}: "
            f"{error.msg.removesuffix(' at')}. Is the file complete?"
        ) from error
    except RecursionError as error:
        raise PolyscreenError(f"{file.name} is JSON that is nested too deeply to be a table.") from error


def _records(value: Any) -> list[Record]:
    if isinstance(value, list):
        if value and all(isinstance(row, list) for row in value):
            return _below_any_header(value)
        return list(map(_record, value))
    data, names = value.get("data"), value.get("columns")
    if isinstance(data, list) and isinstance(names, list):  # pandas' split
        names = _told_apart(" ".join(map(_text, n)) if isinstance(n, list) else _text(n) for n in names)
        rows = [dict(zip(names, row, strict=False)) for row in data if isinstance(row, list)]
        return _with_index(value.get("index") or [], rows)
    if isinstance(data, list) and "schema" in value:  # pandas' table
        rows = list(map(_record, data))
        if all(row.get("index") == str(place) for place, row in enumerate(rows)):
            return [{name: cell for name, cell in row.items() if name != "index"} for row in rows]
        return rows
    if value and all(isinstance(entry, dict) for entry in value.values()):
        return _from_two_levels(value)
    lists = {name: entry for name, entry in value.items() if isinstance(entry, list)}
    tables = [entry for entry in lists.values() if entry and isinstance(entry[0], dict | list)]
    own_structures = sum(map(_is_structure, value.values()))
    if tables and not own_structures:  # the records lie under a name, such as "polymers"
        if len(tables) > 1:
            raise PolyscreenError(f"The JSON holds several tables ({', '.join(lists)}). Save one by itself.")
        return _records(tables[0])
    if lists and not own_structures:
        length = max(map(len, lists.values()))
        return [{n: cells[row] for n, cells in lists.items() if row < len(cells)} for row in range(length)]
    if own_structures > 1 and own_structures >= 0.8 * len(value) and "smiles" not in "".join(value).lower():
        return _with_index(list(value), [{"structure": cell} for cell in value.values()])  # a pandas Series
    return [value]


def _below_any_header(rows: list[list[Any]]) -> list[Record]:
    cells = [list(map(_text, row)) for row in rows[: 2 * SAMPLE_ROWS]]
    layout = find_layout(cells, "polymer", None, smi=False)
    layout = layout if layout.sample else find_layout(cells, "substance", None, smi=False)
    header = [" ".join(heading) for heading in layout.headings]
    header += [""] * (max(map(len, rows)) - len(header))
    names = _told_apart(name or f"column_{place}" for place, name in enumerate(header, 1))
    return [dict(zip(names, row, strict=False)) for row in rows[layout.skip :]]


def _told_apart(names: Iterable[str]) -> list[str]:
    """Spaces keep repeated names apart as keys, until they are numbered as in any table."""
    seen, keys = Counter[str](), []
    for name in names:
        keys.append(name + " " * seen[name])
        seen[name] += 1
    return keys


def _from_two_levels(value: dict[str, dict[str, Any]]) -> list[Record]:
    """Pandas writes each column by its rows, or each row by its columns."""
    inner = list(dict.fromkeys(key for entry in value.values() for key in entry))
    rows_outside, rows_inside = all(map(str.isdecimal, value)), all(map(str.isdecimal, inner))
    if rows_outside == rows_inside:  # then the structures, which fill a column, tell which is which
        first = {
            outer: list(entry.items())[:SAMPLE_ROWS] for outer, entry in list(value.items())[:SAMPLE_ROWS]
        }
        found = [(outer, key) for outer, cells in first.items() for key, cell in cells if _is_structure(cell)]
        outers, keys = {outer for outer, _ in found}, {key for _, key in found}
        rows_outside = len(outers) > len(keys) or any("smiles" in key.lower() for key in keys)
    if rows_outside:
        return _with_index(list(value), list(value.values()))
    return _with_index(inner, [{name: cells.get(key) for name, cells in value.items()} for key in inner])


def _with_index(index: list[Any], rows: list[Any]) -> list[Record]:
    """The labels of the rows are a column, unless they only count them."""
    if len(index) != len(rows) or all(label == str(place) for place, label in enumerate(index)):
        return rows
    return [{"index ": label, **row} for label, row in zip(index, rows, strict=True)]


def _is_structure(cell: Any) -> bool:
    return isinstance(cell, str) and (is_polymer(cell) or is_substance(cell))


def _record(value: Any) -> Record:
    if isinstance(value, list):
        return {f"column_{place}": cell for place, cell in enumerate(value, 1)}
    return value if isinstance(value, dict) else {"structure": value}


def _cells(record: Record, prefix: str = "") -> dict[str, str]:
    """An object within a record gives columns such as ``properties.tg``."""
    cells: dict[str, str] = {}
    for name, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < 8:
            cells |= _cells(value, f"{prefix}{name}.")
        elif isinstance(value, list) and _lists_parts(name):
            cells |= _numbered_cells(name, value)
        else:
            cells[prefix + name] = _text(value)
    return cells


@lru_cache(maxsize=2**10)
def _lists_parts(name: str) -> bool:
    """Whether a list under this name has a polymer's units, its monomers or their fractions."""
    return bool(unit_header(name) or fraction_header(name))


def _numbered_cells(name: str, entries: list[Any]) -> dict[str, str]:
    """Columns such as ``smiles_1`` and ``smiles_2``. A list of objects gives them for each of its keys."""
    return {
        f"{key}_{number}": _text(value)
        for number, entry in enumerate(entries, 1)
        for key, value in (entry if isinstance(entry, dict) else {name: entry}).items()
    }


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)
