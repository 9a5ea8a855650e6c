"""Read the labels that `train`, `evaluate`, `study` or a schedule is to learn, and log dropped rows."""

from __future__ import annotations

import hashlib
import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal

from polylib.api.arguments import Names, listed
from polylib.api.properties import load_properties
from polylib.errors import PolyscreenError
from polylib.models.card import Provenance
from polylib.models.labels import Labelled, merge_labels
from polylib.models.model import Model, Target
from polylib.models.options import ModelOptions
from polylib.properties.declaration import NUMBER
from polylib.properties.units import split_header
from polylib.storage.models import builtin_cards
from polylib.storage.reading.measurements import Selection, read_measurements
from polylib.storage.reading.tables import Source, Table, open_table
from polylib.storage.store import Store

_log = logging.getLogger(__name__)

_SHOWN_CONFLICTS, _SHOWN_REASONS, _SHOWN_ROWS = 3, 50, 8


@dataclass(frozen=True, kw_only=True)
class TrainingRequest:
    """Everything that a user can say about a table and the models of it. `train` describes each field."""

    data: Source
    target: Names
    name: Names = ()
    unit: Names = ()
    column: str | None = None
    encoding: str | None = None
    reaction: Names = ()
    where: Names = ()
    condition: Names = ()
    frequency_column: str | None = None
    frequency_unit: str | None = None
    source: str | None = None
    reference: str | None = None
    keep_all: bool = False
    minimum: float | None = None
    maximum: float | None = None
    scale: Literal["auto", "linear", "log"] = "auto"
    falls_with: Names = ()
    rises_with: Names = ()
    like: str | None = None
    features: str = ModelOptions.features
    estimator: str = ModelOptions.estimator
    seed: int = ModelOptions.seed
    members: int = ModelOptions.members

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.type == "Names":
                object.__setattr__(self, field.name, listed(getattr(self, field.name)))
        if not self.targets or not {len(listed(self.name)), len(listed(self.unit))} <= {0, len(self.targets)}:
            raise PolyscreenError(
                "Give at least one --target, and --name and --unit either for each or for none."
            )

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> TrainingRequest:
        """From a user's keywords, with a clear error for one that is unknown."""
        known = [field.name for field in fields(cls)]
        if unknown := sorted(arguments.keys() - set(known)):
            raise PolyscreenError(f"Training has no option {unknown[0]!r}. It takes {', '.join(known)}.")
        if not {"data", "target"} <= arguments.keys():
            raise PolyscreenError("Training needs data and target.")
        return cls(**arguments)

    @property
    def targets(self) -> list[str]:
        return listed(self.target)

    @property
    def names(self) -> list[str]:
        """By default the targets' headers, without a unit at their end."""
        stems = (split_header(target)[0] for target in self.targets)
        return listed(self.name) or [re.sub(r"\W+", "_", stem).strip("_") for stem in stems]

    @property
    def selection(self) -> Selection:
        return Selection(**{field.name: getattr(self, field.name) for field in fields(Selection)})

    @property
    def model_options(self) -> ModelOptions:
        return ModelOptions(self.features, self.estimator, self.seed, self.members)

    def open(self) -> Table:
        return open_table(self.data, self.column, encoding=self.encoding, reaction=self.reaction)

    def lender(self, store: Store) -> Model | None:
        return load_properties(store, [self.like])[0] if self.like else None


def read_targets(request: TrainingRequest, lender: Model | None = None) -> list[Target]:
    """What is needed to fit a named model of each target."""
    names, options, table = request.names, request.model_options, request.open()
    if len({name.lower() for name in names}) < len(names):
        raise PolyscreenError(
            f"The properties need names that differ in more than letter case: {', '.join(names)}."
        )
    sha256 = hashlib.sha256(table.path.read_bytes()).hexdigest() if table.path else ""
    note = f"Rows where {' and '.join(request.where)}." if request.where else ""
    provenances = [
        Provenance(name, target, Path(table.name).name, sha256, note=note)
        for name, target in zip(names, request.targets, strict=True)
    ]
    labels = read_labels(request, table, lender)
    if not request.unit:
        _refuse_losing_units(names, labels)
    return [(provenance, labelled, options) for provenance, labelled in zip(provenances, labels, strict=True)]


def read_labels(request: TrainingRequest, table: Table, lender: Model | None = None) -> list[Labelled]:
    """Each target's labels, declared as the request says. Dropped and conflicting rows are logged."""
    labels = []
    tables = read_measurements(table, request.targets, request.selection, listed(request.unit))
    for target, measurements in zip(request.targets, tables, strict=True):
        declared = measurements.declared
        if declared.kind == NUMBER:  # a probability has its own bounds and scale
            declared = replace(
                declared, minimum=request.minimum, maximum=request.maximum, scale=request.scale
            )
        measurements = replace(measurements, declared=declared, keep_all=request.keep_all)
        labels.append(merge_labels(measurements, repr(target), lender))
        _report(target, labels[-1])
    return labels


def _refuse_losing_units(names: Sequence[str], labels: Sequence[Labelled]) -> None:
    """Recipes state their limits in the unit of a built-in property, so its replacement needs one too."""
    unitless = [
        name.lower() for name, labelled in zip(names, labels, strict=True) if not labelled.declared.unit
    ]
    for name, card in builtin_cards().items() if unitless else ():
        if name in unitless and card.unit:
            raise PolyscreenError(
                f"This would replace the built-in {name}, which is in {card.unit}, with a property of no "
                "unit. Give the labels' unit with --unit, or another name with --name."
            )


def _report(target: str, labelled: Labelled) -> None:
    _log.info(f"{target}: {len(labelled.values):,} labels of {len(labelled.structures):,} polymers.")
    for reason, count in Counter(reason for _, reason in labelled.dropped).most_common(_SHOWN_REASONS):
        rows = [row for row, why in labelled.dropped if why == reason]
        _log.warning(f"  Dropped {count:,} (row {_first_rows(rows)}): {reason}")
    if labelled.conflicts:
        lines = [f"  {len(labelled.conflicts):,} have conflicting labels, and take their median. The widest:"]
        for conflict in labelled.conflicts[:_SHOWN_CONFLICTS]:
            span = f"{min(conflict.values):g} to {max(conflict.values):g}"
            lines.append(f"    {conflict.psmiles}: {span} in rows {_first_rows(conflict.rows)}")
        _log.warning("\n".join(lines))


def _first_rows(rows: Sequence[int]) -> str:
    return ", ".join(map(str, rows[:_SHOWN_ROWS])) + ", ..." * (len(rows) > _SHOWN_ROWS)
