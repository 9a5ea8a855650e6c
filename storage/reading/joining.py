"""Join the columns that make up a row's polymer into one cell, such as ``A.B|0.3|0.7|block``."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from polylib.errors import PolyscreenError
from polylib.identity import reasons
from polylib.identity.compositions import split_units
from polylib.notations.plain import plain_notation
from polylib.notations.refusals import is_refusal, raise_refusal, refusal
from polylib.storage.reading.columns import Columns, Stream, strings, tidy
from polylib.storage.reading.fraction_columns import FractionColumn
from polylib.storage.reading.fractions import read_amount, whole_of
from polylib.storage.reading.looks import NOTHING, is_monomer, monomers_in
from polylib.storage.reading.parts import Parts
from polylib.storage.reading.sequence_column import read_sequence
from polylib.storage.reading.structure_column import Sample
from polylib.storage.reading.unit_headers import basis_in, unit_header

log = logging.getLogger(__name__)

Cells = dict[int, str]  # of one row, by place
_NO = re.compile(rf"{NOTHING.pattern}|no?|false")
_REMEMBERED = 2**14  # rows, and units
_TRIED_ROWS = 20


@dataclass
class _Amounts:
    """What one row says of its units' amounts."""

    fractions: list[float | None]
    loose_ratio: Sequence[float] = ()  # one with fewer terms than the row has monomers
    bases: set[str] = field(default_factory=set)


class Joiner:
    """A row that cannot be joined becomes a refusal, which `identify` rejects with its reason."""

    def __init__(self, parts: Parts, sample: Sample, stream: Stream, reactions: tuple[str, ...]) -> None:
        self._parts, self._sample, self._stream, self._reactions = parts, sample, stream, reactions
        self._places = parts.places
        self._headers = {place: own for place in parts.units if (own := unit_header(sample.names[place]))}
        self._wholes = whole_of(parts.fractions, sample, stream)
        self._joined = lru_cache(_REMEMBERED)(self._join)
        self._units_in = lru_cache(_REMEMBERED)(self._read_units)
        used = ", ".join(repr(sample.names[place]) for place in self._places)
        log.info(f"{sample.table}: each row's polymer is read from {used}.")
        if parts.are_monomers:
            self._check_first_rows()

    def stream(self) -> Iterator[Columns]:
        for columns in self._stream():
            rows = zip(*(tidy(columns[place]).to_pylist() for place in self._places), strict=True)
            yield [*columns, strings(list(map(self._joined, rows)))]

    def _check_first_rows(self) -> None:
        """A table whose rows all ask for a reaction is stopped at once."""
        rows = self._sample.rows[:_TRIED_ROWS]
        texts = [self._joined(tuple(row[place] or None for place in self._places)) for row in rows]
        if all(map(is_refusal, texts)) and (asking := [text for text in texts if "more than one" in text]):
            try:
                raise_refusal(asking[0])
            except PolyscreenError as error:
                raise PolyscreenError(f"In {self._sample.table}, {error}.") from error

    def _join(self, row: tuple[str | None, ...]) -> str:
        cells = {place: cell or "" for place, cell in zip(self._places, row, strict=True)}
        filled = {place: cells[place] for place in self._parts.units if not NOTHING.fullmatch(cells[place])}
        try:
            return self._polymer(cells, filled) if filled else ""
        except PolyscreenError as error:
            return refusal(" + ".join(filled.values())[: reasons.MAX_CHARACTERS // 2], str(error))

    def _polymer(self, cells: Cells, filled: Cells) -> str:
        units_of = {place: self._units_in(place, cell) for place, cell in filled.items()}
        units = [unit for own in units_of.values() for unit in own]
        stated = self._stated_sequence(cells)
        sequence = stated or "random"
        if any("|" in unit for unit in units):
            if len(units) > 1:
                raise PolyscreenError("a unit is itself a copolymer: give each of its units a column")
            has_sequence = units[0].rpartition("|")[2][:1].isalpha()
            return units[0] if has_sequence or sequence == "random" else f"{units[0]}|{sequence}"
        amounts = self._amounts(cells, units_of)
        if "vol" in amounts.bases and len(units) > 1:
            raise PolyscreenError("the fractions are by volume: give them by moles or by weight")
        if len(amounts.bases) > 1:
            raise PolyscreenError("some fractions are by weight and others are not")
        if sequence == "blend" and len(units) > 1:
            raise PolyscreenError(reasons.BLEND)
        if self._parts.are_monomers:
            return self._from_monomers(units, amounts, sequence)
        whole_polymers = sum(self._headers[p].says_whole_polymer for p in filled if p in self._headers)
        if whole_polymers > 1 and "wt" in amounts.bases and not stated:
            raise PolyscreenError(
                "polymers with weight fractions may be a blend, and blends are not modelled: if they are "
                "the units of a copolymer, head them unit_1 and unit_2, or add a column headed sequence"
            )
        if amounts.loose_ratio:
            raise PolyscreenError(f"a ratio of {len(amounts.loose_ratio)} terms, for {len(units)} units")
        if len(filled) > 1 and not self._parts.fractions and sequence != "alternating":
            raise PolyscreenError(
                f"{len(units)} units whose fractions are missing: add a column headed fraction_1 or mol%_1"
            )
        return _one_cell(units, amounts.fractions, "wt" in amounts.bases, sequence)

    def _read_units(self, place: int, cell: str) -> list[str]:
        """A cell's monomers, or its repeat units as SMILES, each with its counter-ions after it."""
        if len(cell) > reasons.MAX_CHARACTERS:
            raise PolyscreenError(reasons.TOO_LONG)
        if self._parts.are_monomers:
            return monomers_in(cell)
        header = self._headers.get(place)
        if header and header.says_monomer and is_monomer(cell) and "[" not in cell:
            return [self._from_monomers([cell], _Amounts([None]), "random")]
        plain = plain_notation(cell)
        if "|" in plain:
            return [plain]
        if "*" not in plain:
            raise PolyscreenError(f"{cell[:40]!r} is no repeat unit: mark its two ends with *")
        return list(split_units(plain))

    def _amounts(self, cells: Cells, units_of: dict[int, list[str]]) -> _Amounts:
        owners = [place for place, units in units_of.items() for _ in units]
        amounts = _Amounts([None] * len(owners))
        parts: dict[int, float] = {}
        for column in self._parts.fractions:
            numbers, is_percent, basis = read_amount(cells[column.place])
            positions = [position for position, owner in enumerate(owners) if owner in column.owners]
            if column.position is not None:
                positions = positions[column.position : column.position + 1]
            if numbers:
                amounts.bases.add(basis or self._stated_basis(cells) or column.header.basis)
            if len(numbers) > 1 and column.header.owner.index is not None and len(positions) == 1:
                raise PolyscreenError(
                    f"{self._sample.names[column.place]!r} is one unit's share, and {cells[column.place]!r} "
                    "is a ratio: write one number, such as 0.7 or 70%"
                )
            if len(numbers) > 1:
                self._spread(numbers, positions, column, owners, amounts)
            elif numbers and len(positions) == 1:
                amounts.fractions[positions[0]] = numbers[0] / (
                    100 if is_percent else self._wholes[column.place]
                )
                if column.header.scale == "parts" and not is_percent:
                    parts[positions[0]] = numbers[0]
            elif numbers and numbers[0] and not positions:
                raise PolyscreenError(
                    f"{self._sample.names[column.place]!r} is not 0, but its unit is missing"
                )
        if len(parts) == 1 < len(owners) and max(parts.values()) > 1:
            raise PolyscreenError("a ratio with only one term: give each unit's, or head it as a percentage")
        if len(parts) > 1 and any(parts.values()):  # as in 3 and 1, which need not add up to anything
            for position, part in parts.items():
                amounts.fractions[position] = part / sum(parts.values())
        return amounts

    def _spread(
        self,
        shares: Sequence[float],
        positions: list[int],
        column: FractionColumn,
        owners: list[int],
        amounts: _Amounts,
    ) -> None:
        """Give each unit its term of a ratio. An empty column of units may have a term of 0."""
        if len(shares) == len(column.owners) > len(positions):
            shares = [s for s, owner in zip(shares, column.owners, strict=True) if s or owner in owners]
        if len(shares) == len(positions):
            for position, share in zip(positions, shares, strict=True):
                amounts.fractions[position] = share
        elif len(positions) > 1 or sum(map(bool, shares)) > 1:
            amounts.loose_ratio = shares

    def _stated_basis(self, cells: Cells) -> str | None:
        if self._parts.basis is None or NOTHING.fullmatch(cell := cells[self._parts.basis]):
            return None
        if basis := basis_in(cell):
            return basis
        raise PolyscreenError(f"{cell[:30]!r} does not say what the fractions are by: write mol% or wt%")

    def _stated_sequence(self, cells: Cells) -> str | None:
        """By the row's cells, or else by headers such as ``block A`` and ``block B``."""
        blend, place = self._parts.blend, self._parts.sequence
        if blend is not None and not _NO.fullmatch(cells[blend]):
            return "blend"
        if place is not None and (sequence := read_sequence(cells[place])):
            return sequence
        return "block" if sum(header.says_block for header in self._headers.values()) > 1 else None

    def _from_monomers(self, monomers: list[str], amounts: _Amounts, sequence: str) -> str:
        from polylib.notations.monomers import Feed, units_made  # RDKit, which most tables do not need

        is_unstated = not amounts.loose_ratio and all(fraction is None for fraction in amounts.fractions)
        ratio = (0.5, 0.5) if sequence == "alternating" and is_unstated else amounts.loose_ratio
        feed = Feed(monomers, amounts.fractions, ratio, "wt" in amounts.bases)
        units, fractions = zip(*units_made(feed, self._reactions), strict=True)
        return _one_cell(units, fractions, False, sequence)


def _one_cell(units: Sequence[str], fractions: Sequence[float | None], by_weight: bool, sequence: str) -> str:
    """One fraction may be missing: it is the rest. The parser of copolymers checks their sum."""
    known = [fraction for fraction in fractions if fraction is not None]
    if len(units) == 1 and known in ([], [1]):
        return units[0]
    if not known and sequence == "alternating":
        fractions = known = [1 / len(units)] * len(units)
    if len(known) < len(units) - 1:
        return "|".join([".".join(units), *(f"{fraction:.6g}" for fraction in known)])
    shares = [max(1 - sum(known), 0) if fraction is None else fraction for fraction in fractions]
    fields = [f"{round(100 * share, 6):g} wt%" if by_weight else f"{round(share, 8):g}" for share in shares]
    return "|".join([".".join(units), *fields, *[sequence] * (sequence != "random")])
