"""Measurements as one label for each polymer, set of conditions and source, with an account of every row."""

from __future__ import annotations

import hashlib
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from polylib.errors import PolyscreenError
from polylib.features.sets import feature_set
from polylib.features.table import Features
from polylib.identity.compositions import SEQUENCES, is_composition, read_composition
from polylib.identity.polymers import Polymers
from polylib.models.kinds import kind_of
from polylib.models.measurements import Measurements
from polylib.models.sample import REFERENCE, Borrowed, Floats, Places, Rows, Sample
from polylib.models.slips import find_slips
from polylib.properties.declaration import Property
from polylib.spread import Spread, serial

if TYPE_CHECKING:
    from polylib.models.model import Model

FEWEST_POLYMERS = 15
FEWEST_REPLICATED_POLYMERS = 8  # will do if they have `FEWEST_POLYMERS` measurements between them
FEWEST_WITH_HELP = 5  # will do with a borrowed model, or beside other sources
_FEATURIZED_AT_ONCE = 1_000
_COORDINATE_DECIMALS = 2  # settings within a hundredth of a step are the same: 2% in frequency, or 0.5 K
# Replicates conflict if their range is both wide and unusual.
_CONFLICT = 0.25  # standard deviations of the target
_UNUSUAL = 5  # times the table's typical scatter among replicates
_FEWEST_REPLICATED = 5  # with fewer sets of replicates, no scatter is typical


@dataclass(frozen=True)
class Conflict:
    psmiles: str
    rows: list[int]
    values: list[float]


@dataclass(frozen=True)
class Labelled:
    """Each polymer once, in order of first appearance, and its labels."""

    structures: Polymers
    places: Places  # with each label's polymer as its place in `structures`
    values: Floats
    noises: Floats
    declared: Property  # with the measured range of each condition
    dropped: list[tuple[int, str]] = field(default_factory=list)  # row and reason
    conflicts: list[Conflict] = field(default_factory=list)
    lender: Model | None = None  # whose predictions a model of these labels starts from

    def sample(self, features: str = "periodic", spread: Spread = serial) -> Sample:
        """The labels with their polymers' features."""
        pieces = np.array_split(
            np.arange(len(self.structures)), len(self.structures) // _FEATURIZED_AT_ONCE + 1
        )
        jobs = [(self.structures.take(rows),) for rows in pieces]
        needed = {"periodic", features, *(self.lender.card.feature_versions if self.lender else ())}
        by_piece = {name: spread(feature_set(name).compute, jobs) for name in needed}
        computed = {name: Features.joined(own) for name, own in by_piece.items()}
        borrowed = None
        if self.lender:
            lent = [
                self.lender.lend({name: own[piece] for name, own in by_piece.items()})
                for piece in range(len(jobs))
            ]
            borrowed = Borrowed(np.concatenate(lent), self.lender.has_seen(self.structures.ids.to_pylist()))
        return Sample(
            computed[features],
            computed["periodic"],
            self.places,
            self.values,
            self.noises,
            self.declared,
            borrowed,
        )

    def common_sequences(self) -> list[str]:
        """The kinds of copolymer of which there are enough to learn from."""
        texts = self.structures.psmiles.to_pylist()
        counts = Counter(read_composition(text).sequence for text in texts if is_composition(text))
        return [sequence for sequence in SEQUENCES if counts[sequence] >= FEWEST_WITH_HELP]

    def ids(self) -> np.ndarray:
        """The id of each label's polymer."""
        return np.array(self.structures.ids.to_pylist())[self.places.polymers]

    def settings(self) -> dict[str, np.ndarray]:
        """The setting of each label, by the name of the condition."""
        columns = zip(self.declared.conditions, self.places.conditions.T, strict=True)
        return {condition.name: condition.settings(coordinates) for condition, coordinates in columns}

    def source_names(self) -> np.ndarray:
        """The source of each label, or an empty text for a property without sources."""
        return np.array(self.declared.sources or [""])[self.places.sources]

    def digest(self) -> str:
        """A hash that changes with any polymer, setting, source or value, but not with the rows' order."""
        columns = [self.ids(), self.source_names(), *self.settings().values(), self.values, self.noises]
        rows = sorted(zip(*(column.tolist() for column in columns), strict=True))
        return hashlib.sha256(repr(rows).encode()).hexdigest()


def merge_labels(
    measurements: Measurements, name: str = "The target", lender: Model | None = None, *, stored: bool = False
) -> Labelled:
    """Rows that agree in polymer, conditions and source take their median, however they are spelled.

    Args:
        measurements: The rows. Those that cannot be used, or look like slips, are dropped with a reason.
        name: For messages.
        lender: A model to start from.
        stored: The rows are a model's merged labels, of which there were enough when it was trained.

    Example:
        >>> merge_labels(Measurements(identify(units), np.array(densities))).values
    """
    structures, values, declared = measurements.structures, measurements.values, measurements.declared
    rows = np.arange(1, len(values) + 1) if measurements.rows is None else measurements.rows
    noises = np.zeros(len(values)) if measurements.noises is None else measurements.noises
    places = _places(measurements)
    reasons = _reasons_to_drop(measurements, places)
    dropped = [(int(rows[index]), reasons[index]) for index in np.flatnonzero(reasons != "")]
    usable = np.flatnonzero(reasons == "")
    _check_enough(name, declared, places.take(usable), dropped, helped=lender is not None or stored)

    groups = _replicates(places, usable)
    merged, merged_noises = (
        np.array([np.median(column[group]) if group[1:] else column[group[0]] for group in groups])
        for column in (values, noises)
    )
    firsts = np.array([group[0] for group in groups])
    places = places.take(firsts)
    of_reference = places.sources == REFERENCE
    kind_of(declared).check(name, merged[of_reference])

    conflicts = [
        Conflict(structures.psmiles[group[0]].as_py(), rows[group].tolist(), values[group].tolist())
        for group in _conflicting(groups, values, float(merged.std()))
    ]
    _, first_labels, polymers = np.unique(places.polymers, return_index=True, return_inverse=True)
    sources_left, sources = np.unique(places.sources, return_inverse=True)
    conditions = zip(declared.conditions, places.conditions[of_reference].T, strict=True)
    return Labelled(
        structures=structures.take(firsts[first_labels]),
        places=Places(polymers, places.conditions, sources),
        values=merged,
        noises=merged_noises,
        declared=replace(
            declared,
            conditions=tuple(condition.as_measured(coordinates) for condition, coordinates in conditions),
            sources=tuple(source for place, source in enumerate(declared.sources) if place in sources_left),
        ),
        dropped=sorted(dropped),
        conflicts=sorted(conflicts, key=lambda conflict: -np.ptp(conflict.values)),
        lender=lender,
    )


def _replicates(places: Places, rows: Rows) -> list[list[int]]:
    """These rows in groups that agree in polymer, source and conditions, in order of first appearance."""
    keys = np.column_stack([places.polymers, places.sources, places.conditions.round(_COORDINATE_DECIMALS)])
    groups: dict[tuple[float, ...], list[int]] = {}
    for row, key in zip(rows.tolist(), keys[rows].tolist(), strict=True):
        groups.setdefault(tuple(key), []).append(row)
    return list(groups.values())


def _places(measurements: Measurements) -> Places:
    """Polymers are numbered as they first appear. An unknown setting is NaN, and an unknown source -1."""
    declared, count = measurements.declared, len(measurements.values)
    polymers = (
        measurements.structures.ids.fill_null("").dictionary_encode().indices.to_numpy().astype(np.int64)
    )
    coordinates = [
        condition.coordinates(measurements.settings[condition.name]) for condition in declared.conditions
    ]
    conditions = np.column_stack([np.empty((count, 0)), *coordinates])
    numbers = {source: number for number, source in enumerate(declared.sources)}
    names = measurements.sources
    sources = (
        np.full(count, REFERENCE)
        if names is None
        else np.array([numbers.get(one or "", -1) for one in names])
    )
    return Places(polymers, conditions, sources)


def _reasons_to_drop(measurements: Measurements, places: Places) -> np.ndarray:
    """For each row, the first rule that it breaks, or an empty text."""
    structures, values, declared = measurements.structures, measurements.values, measurements.declared
    reasons = np.full(len(values), "", object)

    def drop(rows: np.ndarray, reason: str | np.ndarray) -> None:
        reasons[:] = np.where(rows & (reasons == ""), reason, reasons)

    if measurements.exclusions is not None:
        reasons[:] = measurements.exclusions
    drop(~np.isfinite(values), "the label is missing or is not a plain number")
    for condition, coordinates in zip(declared.conditions, places.conditions.T, strict=True):
        wanted = "" if condition.categories else f" or is not a {'positive ' * condition.logarithmic}number"
        drop(~np.isfinite(coordinates), f"the {condition.name} is missing{wanted}")
    drop(places.sources < 0, "the source is missing")
    drop(~structures.accepted, np.array(structures.reasons.to_pylist(), object))
    drop((values <= 0) & (declared.scale == "log"), "the label is not positive, so it has no logarithm")
    if kind_of(declared).screens_slips and not measurements.keep_all:
        for source in np.unique(places.sources[reasons == ""]):
            own: Rows = np.flatnonzero((reasons == "") & (places.sources == source))
            for place, reason in find_slips(structures.take(own), values[own]).items():
                reasons[own[place]] = reason
    return reasons


def _check_enough(
    name: str, declared: Property, places: Places, dropped: list[tuple[int, str]], helped: bool
) -> None:
    polymers = len(np.unique(places.polymers))
    of_reference = len(np.unique(places.polymers[places.sources == REFERENCE]))
    example = (
        f" {len(dropped)} rows are unusable; in row {dropped[0][0]}, {dropped[0][1]}." if dropped else ""
    )
    replicated = polymers >= FEWEST_REPLICATED_POLYMERS and len(places) >= FEWEST_POLYMERS
    if polymers < (fewest := FEWEST_WITH_HELP if helped else FEWEST_POLYMERS) and not replicated:
        advice = (
            "" if helped else f" From {FEWEST_WITH_HELP}, it can start from a related property with --like."
        )
        raise PolyscreenError(
            f"{name} has too few labelled polymers: {polymers}, where a model needs at least "
            f"{fewest}.{advice}{example}"
        )
    if of_reference < FEWEST_WITH_HELP:
        raise PolyscreenError(
            f"{name} has {of_reference} polymers from its reference source {declared.sources[REFERENCE]!r}, "
            f"and needs at least {FEWEST_WITH_HELP}. Name another with --reference.{example}"
        )


def _conflicting(groups: list[list[int]], values: Floats, deviation: float) -> list[list[int]]:
    """The replicates that differ by much, both for this target and for replicates in this table."""
    # Equal labels are mostly copies, which say nothing about scatter.
    groups = [group for group in groups if group[1:] and np.ptp(values[group]) > 0]
    low, high = (np.array([end(values[group]) for group in groups]) for end in (np.min, np.max))
    wide = high - low > _CONFLICT * deviation
    if len(groups) >= _FEWEST_REPLICATED:
        # Scatter may be constant or grow with the value, so a conflict must be unusual in both senses.
        for span in [high - low, np.log(high / low)] if low.min() > 0 else [high - low]:
            scatter = span / np.log2([len(group) for group in groups])  # more replicates span more
            wide &= scatter > _UNUSUAL * np.median(scatter)
    return [group for group, conflicts in zip(groups, wide, strict=True) if conflicts]
