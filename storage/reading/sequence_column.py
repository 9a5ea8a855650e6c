"""Find the column that says whether a row's units are random, in blocks, alternating or only blended."""

import re
from collections.abc import Sequence

from polylib.storage.reading.looks import MISSING, is_nonzero_number
from polylib.storage.reading.structure_column import Sample
from polylib.storage.reading.unit_headers import is_sequence_header, is_type_header

_SEQUENCE_WORDS = {
    "random": re.compile(r"(?i)(?:r|ran|rand|random|s?tat|statistical)(?:\W?copolymer)?|co(?:polymer)?"),
    "block": re.compile(r"(?i)(?:b|(?:di|tri|multi)?\W?block)(?:\W?copolymer)?"),
    "alternating": re.compile(r"(?i)(?:alt|alternate|alternating)(?:\W?copolymer)?"),
    "blend": re.compile(r"(?i).*(?:blend|mixture).*"),
}
_NOT_MODELLED = re.compile(r"(?i)(?:graft|gradient|tapered|star).*")
_UNSTATED = re.compile(rf"{MISSING.pattern}|homo\W?(?:polymer)?")


def sequence_place(sample: Sample, units: Sequence[int]) -> int | None:
    """The surer the header, the less its cells have to show."""
    columns = {place: sample.cells(place) for place in range(len(sample.names)) if place not in units}
    for place, cells in columns.items():
        may_be_sequence = is_sequence_header(sample.names[place]) and not sample.polymers[place]
        if may_be_sequence and not any(map(is_nonzero_number, cells)):
            return place
    for place, cells in columns.items():
        if is_type_header(sample.names[place]) and any(map(_is_sequence, cells)):
            return place
    for place, cells in columns.items():
        stated = [cell for cell in cells if not _UNSTATED.fullmatch(cell)]
        if stated and all(map(_is_only_a_sequence, stated)):
            return place
    return None


def read_sequence(cell: str) -> str | None:
    """None if the cell states none. An unknown word is kept, so that the row is rejected by that word."""
    if _UNSTATED.fullmatch(cell):
        return None
    known = (word for word, pattern in _SEQUENCE_WORDS.items() if pattern.fullmatch(cell))
    return next(known, None) or re.sub(r"^[\W\d_]+|\|", "", cell) or "unknown"


def _is_sequence(cell: str) -> bool:
    """Shorter words, such as B and Co, more often mean something else."""
    return len(cell) > 2 and any(one.fullmatch(cell) for one in (*_SEQUENCE_WORDS.values(), _NOT_MODELLED))


def _is_only_a_sequence(cell: str) -> bool:
    """Unlike the remarks "starch" and "cast from a mixture"."""
    word = re.sub(r"(?i)\W?copolymer$", "", cell).lower() or cell
    if word in ("blend", "graft", "gradient", "tapered", "star"):
        return True
    return _is_sequence(cell) and read_sequence(cell) in ("random", "block", "alternating")
