"""Choose the column of structures, and say which other columns of structures are not read."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from polylib.errors import PolyscreenError, worded
from polylib.notations.placeholders import has_placeholder_ends
from polylib.notations.plain import plain_notation
from polylib.storage.reading.columns import Columns, Row, Stream, tidy
from polylib.storage.reading.layout import SAMPLE_ROWS, counts_of, fullest
from polylib.storage.reading.looks import (
    Kind,
    is_molecule,
    is_monomer,
    is_plain_polymer,
    is_polymer,
    is_polymer_name,
    is_structure_header,
)
from polylib.storage.reading.unit_headers import may_be_fraction, says_blend, unit_header

log = logging.getLogger(__name__)

_ADVICE = {
    "polymer": "Write each repeat unit as a SMILES with two * ends (*CC(*)Cl), as a block sequence "
    "(CH2-CO-NH-CS) or by its name. If each row gives the monomers of one polymer, head their columns "
    "monomer_1 and monomer_2. To combine a list of monomers, run: polyscreen enumerate --monomers FILE",
    "monomer": "Write each monomer as a SMILES without * ends, such as C=Cc1ccccc1, or by its name.",
}


@dataclass(frozen=True)
class Sample:
    """A table's first rows with a structure, each with a cell for every column."""

    table: str
    names: list[str]
    rows: list[Row]

    def cells(self, place: int) -> list[str]:
        return [row[place] for row in self.rows if row[place]]

    def counts(self, holds: Callable[[str], bool]) -> Counter[int]:
        return counts_of(self.rows, holds)

    @cached_property
    def polymers(self) -> Counter[int]:
        """For each column, how many polymers are written out."""
        return self.counts(is_polymer)

    @cached_property
    def polymer_names(self) -> Counter[int]:
        return self.counts(is_polymer_name)

    def same_polymers(self, one: int, other: int) -> bool:
        """Whether two columns spell the same polymers, in every row where both can be read."""
        pairs = [(row[one], row[other]) for row in self.rows if row[one] and row[other]]
        if all(_spelled(a) == _spelled(b) for a, b in pairs):
            return bool(pairs)
        from polylib.identity.polymers import identify  # slow to load, and seldom needed

        ids = identify([text for pair in pairs for text in pair]).ids.to_pylist()
        return {a == b for a, b in zip(ids[::2], ids[1::2], strict=True) if a and b} == {True}


def structure_place(sample: Sample, kind: Kind) -> int:
    """SMILES come before other notations, and those before names."""
    if kind == "monomer":
        places = fullest(sample.counts(is_molecule)) or fullest(sample.counts(is_monomer))[:1]
    elif sample.polymers:
        places = _fullest_of_polymers(sample)
    else:
        places = fullest(sample.polymer_names)
        headed = [place for place in places if is_structure_header(sample.names[place])]
        if len(places) > 1 and all(sample.same_polymers(places[0], other) for other in places[1:]):
            places = places[:1]  # a name and its abbreviation
        elif len(headed) == 1:
            places = headed
    if not places:
        raise PolyscreenError(f"No row of {sample.table} holds a {kind}. {_ADVICE[kind]}")
    if len(places) > 1:
        raise _several_columns(sample, sorted(places), kind)
    return places[0]


def _fullest_of_polymers(sample: Sample) -> list[int]:
    places, plain = fullest(sample.polymers), sample.counts(is_plain_polymer)
    places = fullest(plain) if plain.keys() - set(places) and not plain.keys() & set(places) else places
    places = [place for place in places if plain[place]] or places
    places = [place for place in places if "monomer" not in sample.names[place].lower()] or places
    numbered = [p for p in places if (own := unit_header(sample.names[p])) and own.owner.index is not None]
    if len(numbered) > 1:  # beside the column of the whole polymer
        places = [place for place in places if place not in numbered] or places
    if len(places) > 1 and all(sample.same_polymers(places[0], other) for other in places[1:]):
        # SMILES can spell what a later row's blocks cannot.
        return [max(places, key=lambda place: sum("*" in cell for cell in sample.cells(place)))]
    return places


def _several_columns(sample: Sample, places: list[int], kind: Kind) -> PolyscreenError:
    choices = [sample.names[place] for place in places]
    finding = f"Several columns of {sample.table} hold {kind}s: {', '.join(map(repr, choices))}."
    choice = f"one with --column, as in --column {choices[0]!r}."
    if kind == "monomer":
        return PolyscreenError(f"{finding} Name {choice}")
    renaming = "head them smiles_1, smiles_2 and so on, and their fractions fraction_1 or mol%_1"
    if amounts := [name for name in sample.names if may_be_fraction(name)]:
        return PolyscreenError(
            f"{finding} With {amounts[0]!r} beside them, they may be the units of copolymers. If so, "
            f"{renaming}. If not, remove the columns that are not to be read."
        )
    return PolyscreenError(
        f"{finding} If they are the units of copolymers, {renaming}. Otherwise name {choice}"
    )


def _spelled(text: str) -> str:
    try:
        return plain_notation(text)
    except PolyscreenError:
        return text


def note_columns(sample: Sample, used: Collection[int], *, is_chosen: bool = False) -> None:
    """Say how placeholders are read, and which columns of structures are passed over."""
    note_placeholders(cell for place in used for cell in sample.cells(place))
    for place, name in enumerate(sample.names):
        if place not in used and says_blend(name):
            log.warning(
                f"{sample.table}: blends are not modelled. Each row is read as one pure polymer, whatever "
                f"{name!r} says."
            )
    if is_chosen:
        return
    others = [place for place in sample.polymers if place not in used]
    if not sample.polymers:
        others = [place for place in fullest(sample.counts(is_molecule)) if place not in used]
        others = [place for place in others if "smiles" in sample.names[place].lower()]
    has_copolymers = any("|" in cell for own in used for cell in sample.cells(own) if " |" not in cell)
    for place in others:
        if has_copolymers and unit_header(sample.names[place]):
            continue  # it only repeats one of their units
        if not sample.polymers or not any(sample.same_polymers(place, own) for own in used):
            _note_passed_over(sample, place)


def note_placeholders(texts: Iterable[str]) -> None:
    if example := next(filter(has_placeholder_ends, texts), None):
        log.warning(f"Placeholder atoms, as in {example[:60]!r}, are read as the ends of the repeat unit.")


def watching_empty_columns(sample: Sample, stream: Stream) -> Stream:
    """The same rows. A column that is empty in the sample may yet hold structures further down."""
    unseen = {place: SAMPLE_ROWS for place in range(len(sample.names)) if not sample.cells(place)}  # cells

    def watched() -> Iterator[Columns]:
        for columns in stream():
            for place in list(unseen):
                filled = tidy(columns[place]).drop_null()[: unseen[place]].to_pylist()
                unseen[place] -= len(filled)
                if any(map(is_polymer, filled)):
                    _note_passed_over(sample, place)
                    unseen[place] = 0
                if not unseen[place]:
                    del unseen[place]
            yield columns

    return watched if unseen else stream


def _note_passed_over(sample: Sample, place: int) -> None:
    log.warning(
        worded(
            f"{sample.table}: the column {sample.names[place]!r} holds structures too, and is not read. If "
            "they are the second units of copolymers, head the columns smiles_1, smiles_2 and fraction_1."
        )
    )
