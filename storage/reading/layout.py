"""Find the header among a sheet's first rows, and the column that holds the structures."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, takewhile

from polylib.errors import PolyscreenError
from polylib.storage.reading.columns import Row
from polylib.storage.reading.headers import HeaderRows, Heading, headings
from polylib.storage.reading.looks import (
    CHEMISTRY,
    HOLDS,
    IS_NAME,
    Kind,
    is_name_header,
    is_structure_header,
    squashed,
)
from polylib.storage.reading.unit_headers import unit_header

MAX_COLUMNS = 16_384  # as in Excel
SAMPLE_ROWS = 200
_TOP_ROWS = 1_000
_MOST_NAME_COLUMNS = 200  # looking a name up is slow, and nobody puts it further to the right
_NO_VALUE = re.compile(r"(?i)n\W?[ad]\.?|nan|none|null|unknown|missing|tbd|not \w+|inf")
_NUMBER = re.compile(r"[-+−]?[\d.,]+(?:[eE][-+]?\d+)?")


@dataclass(frozen=True)
class Layout:
    skip: int  # rows up to and including the header
    headings: list[Heading]  # one for each column; empty where it has no name
    sample: list[Row]  # the first rows that hold a structure


def rows_with(kind: Kind, rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that hold a structure, however far down they are. Names count only near the top."""
    stripped = ([cell.strip() for cell in row] for row in rows)
    if kind != "substance":
        return (row for row in stripped if any(map(HOLDS[kind], row)))
    return (row for row in islice(stripped, _TOP_ROWS) if any(map(HOLDS[kind], row[:_MOST_NAME_COLUMNS])))


def sample_of(rows: Iterable[Row], kind: Kind) -> list[Row]:
    sample = list(islice(rows_with(kind, rows), SAMPLE_ROWS))
    # A header may hold a name, such as PS for particle size.
    is_header = kind == "substance" and len(sample) > 1 and _heads_numbers(sample[0], sample[1:])
    return sample[1:] if is_header else sample


def heads_substances(cell: str) -> bool:
    return is_structure_header(cell) or is_name_header(cell) or unit_header(cell) is not None


def _heads_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row has a label above each column of numbers, as no row of data has."""
    cells = [row[place] for place in _numeric_places(below) if place < len(row) and row[place]]
    return bool(cells) and all(cell[0].isalpha() and not _NO_VALUE.fullmatch(cell) for cell in cells)


def _numeric_places(rows: Sequence[Row]) -> set[int]:
    return {place for row in rows[:20] for place, cell in enumerate(row) if _NUMBER.fullmatch(cell)}


def find_layout(rows: Iterable[Row], kind: Kind, column: str | None, *, smi: bool) -> Layout:
    """``smi`` says that, as in a .smi file, a header is the exception and a name may hold spaces."""
    rows = iter(rows)
    top = [[cell.strip() for cell in row] for row in islice(rows, _TOP_ROWS)]
    sample = sample_of(chain(top, rows), kind)
    place = _header_place(top, sample, kind, column, smi)
    header = [] if place is None else top[place]
    header = header[: _extent(header)]
    extents = sorted(map(_extent, sample)) or [0]
    usual = extents[(len(extents) - 1) // 2]
    places = _plausible(sample, kind)
    named = [place for place, cell in enumerate(header) if is_structure_header(cell)]
    if extents[0] == len(header) + 1 and named and [place + 1 for place in named] == places:
        header = ["", *header]  # R writes no header cell above its row names
    if smi:
        width = len(header) or max(extents[0], min(2, extents[-1]))
    else:
        width = max(len(header), usual) if header else min(extents[-1], usual + 100)
    width = max([width, *(place + 1 for place in places)])
    header = header + [""] * (width - len(header))
    if place is None or smi or width > MAX_COLUMNS:
        return Layout(0 if place is None else place + 1, headings([header]), sample)
    above = top[place - 1] if place else []
    joined, below = HeaderRows.over(sample, width, places).join(above, header, top[place + 1 :])
    return Layout(place + 1 + below, joined, sample)


def typed_layout(header_rows: Sequence[Row], rows: Iterable[Row], kind: Kind) -> Layout:
    """The layout of a table whose header is known, though its first record may be a row of units."""
    rows = iter(rows)
    top = [[cell.strip() for cell in row] for row in islice(rows, 2)]
    sample = sample_of(chain(top, rows), kind)
    judge = HeaderRows.over(sample, len(header_rows[0]), _plausible(sample, kind))
    if len(header_rows) > 1 or not sample:
        return Layout(0, judge.join_levels(header_rows), sample)
    joined, below = judge.join([], header_rows[0], top)
    return Layout(below, joined, sample)


def _extent(row: Row) -> int:
    return next((place for place in range(len(row), 0, -1) if row[place - 1]), 0)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _header_place(top: list[Row], sample: list[Row], kind: Kind, column: str | None, smi: bool) -> int | None:
    """Rows above the header are dropped, so in doubt a row is data: at worst it shows up as a reject."""
    places = _plausible(sample, kind)

    def is_named(row: Row) -> bool:
        """Whether it is a row of data that gives a name, where a header might have the same letters."""
        cells = [row[place] for place in places if place < len(row)]
        return any(map(IS_NAME[kind], cells)) and not _heads_numbers(row, sample)

    def is_data(row: Row) -> bool:
        if kind == "substance":
            return is_named(row)
        return any(HOLDS[kind](row[place]) for place in places if place < len(row))

    above = list(takewhile(lambda row: not is_data(row), top))

    def names_structures(row: Row) -> bool:
        if column and squashed(column) in map(squashed, row):
            return True
        cells = [row[place] for place in places if place < len(row)] if places else row
        return any(map(heads_substances if places else is_structure_header, cells))

    def is_broken(row: Row) -> bool:
        cells = [row[place] for place in places if place < len(row)]
        return any(CHEMISTRY.fullmatch(cell) and not IS_NAME[kind](cell) for cell in cells)

    for place, row in enumerate(above):
        if not names_structures(row) and (is_broken(row) or is_named(row)):
            above = above[:place]  # a name or a rejected structure: the data have begun
            break
    usual = min(map(_filled, sample), default=1)
    named = [place for place, row in enumerate(above) if names_structures(row)]
    full = [place for place in named if _filled(above[place]) >= min(2, usual)]
    if full:
        # Under a title such as "Polymers" comes the real header.
        below = next((p for p in range(full[0] + 1, len(above)) if any(above[p])), None)
        return below if below in full else full[0]
    if smi:
        return named[0] if named else None
    numeric = _numeric_places(sample)
    worded = [p for p, row in enumerate(above) if 2 * _filled(row) >= usual and _is_labels(row, numeric)]

    def merit(place: int) -> tuple[int, bool]:
        first = next(filter(None, above[place]))
        title = first.startswith("#") or first.endswith(":") or len(first.split()) > 2
        return min(_filled(above[place]), usual + 1), not title

    return max(worded or named, key=merit, default=None)


def _is_labels(row: Row, numeric: set[int]) -> bool:
    """Whether a row has words, most of all above the columns of numbers."""
    if row[-1] and [cell for cell in row if cell] == [str(place) for place in range(_filled(row))]:
        return True  # pandas numbers the columns that have no name
    are_numbers = [bool(_NUMBER.fullmatch(cell)) for p, cell in enumerate(row) if cell and p in numeric]
    return any(map(str.isalpha, "".join(row))) and 2 * sum(are_numbers) < max(1, len(are_numbers))


def _plausible(sample: Sequence[Row], kind: Kind) -> list[int]:
    """The columns that hold at least half as many structures as any other, fullest first."""
    return fullest(counts_of(sample, HOLDS[kind]))


def counts_of(sample: Sequence[Row], holds: Callable[[str], bool]) -> Counter[int]:
    """How many cells of each column hold something."""
    holds = cache(holds)
    return Counter(place for row in sample for place, cell in enumerate(row) if holds(cell))


def fullest(counts: Counter[int]) -> list[int]:
    ranked = counts.most_common()
    return [place for place, count in ranked if 2 * count >= ranked[0][1]]


def unique_names(header: Row, name: str) -> list[str]:
    """Names that SQL can tell apart: it ignores case."""
    if len(header) > MAX_COLUMNS:
        raise PolyscreenError(f"{name} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}.")
    given = [" ".join(cell.split()) if "\n" in cell else cell.strip() for cell in header]
    first_places = {cell.casefold(): place for place, cell in reversed(list(enumerate(given))) if cell}
    taken = set(first_places)
    suffixes: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(given):
        unique = base = cell or f"column_{place + 1}"
        while first_places.get(cell.casefold()) != place and unique.casefold() in taken:
            suffixes[base.casefold()] += 1
            unique = f"{base}_{suffixes[base.casefold()] + 1}"
        taken.add(unique.casefold())
        names.append(unique)
    return names
