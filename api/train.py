"""Train a property on a table of measurements, or tell how good it would be."""

from __future__ import annotations

import hashlib
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from polylib.api.arguments import StoreLocation, listed
from polylib.errors import PolyscreenError
from polylib.models.card import Provenance
from polylib.models.labels import Labelled
from polylib.models.metrics import summarize
from polylib.models.model import Model
from polylib.models.options import ModelOptions
from polylib.storage.labels import save_labels
from polylib.storage.measurements import Selection, read_labels
from polylib.storage.models import save_model
from polylib.storage.store import Store
from polylib.storage.tables import Source, open_table
from polylib.tasks.engine import engine
from polylib.tasks.parcels import Parcel

if TYPE_CHECKING:
    import pandas

Names = str | Iterable[str]
Target = tuple[Provenance, Labelled, ModelOptions]
_SHOWN_CONFLICTS = 3


def train(
    data: Source,
    target: Names,
    name: Names = (),
    *,
    unit: Names = (),
    where: Names = (),
    column: str | None = None,
    frequency_column: str | None = None,
    frequency_unit: str | None = None,
    features: str = "periodic",
    estimator: str = "auto",
    seed: int = 42,
    members: int = 32,
    minimum: float | None = None,
    store: StoreLocation = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> pandas.DataFrame:
    """Make a property of each target, usable at once in `predict` and in recipes. Returns their accuracy."""
    options = ModelOptions(features, estimator, seed, members, minimum)
    selection = Selection(listed(where), frequency_column, frequency_unit)
    targets = read_targets(data, listed(target), listed(name), listed(unit), column, selection, options)
    store = Store(store)
    store.create()
    models = fit_targets(targets, workers, scheduler)
    for model, (_, labelled, _) in zip(models, targets, strict=True):
        save_labels(store, model.card, labelled)
        save_model(store, model)
    cards = [model.card for model in models]
    rows = [
        {"name": c.name, "model_id": c.model_id, "unit": c.unit, "polymers": c.polymers, **c.accuracy}
        for c in cards
    ]
    return pa.Table.from_pylist(rows).to_pandas()


def evaluate(
    data: Source,
    target: Names,
    *,
    folds: int = 5,
    split: str = "polymer",
    where: Names = (),
    column: str | None = None,
    frequency_column: str | None = None,
    frequency_unit: str | None = None,
    features: str = "periodic",
    estimator: str = "auto",
    seed: int = 42,
    minimum: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> pandas.DataFrame:
    """Nested cross-validation: a row for each target, with ``r2, rmse, mae, coverage`` and more."""
    options, targets = ModelOptions(features, estimator, seed, minimum=minimum), listed(target)
    labels = read_labels(
        open_table(data, column), targets, Selection(listed(where), frequency_column, frequency_unit)
    )
    for heading, labelled in zip(targets, labels, strict=True):
        _report(heading, labelled)
    with engine(workers, scheduler):
        from polylib.flows.train import evaluate_flow

        results = evaluate_flow(Parcel(labels), options, folds, split)
    rows = [
        {
            "target": heading,
            "polymers": len(labelled.structures),
            "split": split,
            "folds": folds,
            **summarize(held_out),
        }
        for heading, labelled, held_out in zip(targets, labels, results, strict=True)
    ]
    return pa.Table.from_pylist(rows).to_pandas()


def read_targets(
    data: Source,
    targets: Sequence[str],
    names: Sequence[str],
    units: Sequence[str],
    column: str | None,
    selection: Selection,
    options: ModelOptions,
) -> list[Target]:
    """Names default to the targets', and units to what their headers give in brackets."""
    if not targets or len(names) not in (0, len(targets)) or len(units) not in (0, len(targets)):
        raise PolyscreenError(
            "Give at least one --target, and --name and --unit either for each or for none."
        )
    headers = [re.fullmatch(r"(?s)(.*?)\s*(?:[(\[]([^()\[\]]*)[)\]])?\s*", target) for target in targets]
    names = names or [re.sub(r"\W+", "_", header[1]).strip("_") for header in headers if header]
    units = units or [header[2] or "" for header in headers if header]
    if len({name.lower() for name in names}) < len(names):
        raise PolyscreenError(
            f"The properties need names that differ in more than letter case: {', '.join(names)}."
        )
    table = open_table(data, column)
    sha256 = hashlib.sha256(table.path.read_bytes()).hexdigest() if table.path else ""
    source = table.path.name if table.path and data != "-" else table.name
    note = f"Rows where {' and '.join(selection.where)}." if selection.where else ""
    provenances = [
        Provenance(*own, source, sha256, note=note) for own in zip(names, targets, units, strict=True)
    ]
    labels = read_labels(table, targets, selection)
    for target, labelled in zip(targets, labels, strict=True):
        _report(target, labelled)
    return [(provenance, labelled, options) for provenance, labelled in zip(provenances, labels, strict=True)]


def fit_targets(targets: Sequence[Target], workers: int | None, scheduler: str | None) -> list[Model]:
    with engine(workers, scheduler):
        from polylib.flows.train import train_flow

        return train_flow(Parcel(targets))


def _report(target: str, labelled: Labelled) -> None:
    lines = [f"{target}: {len(labelled.values):,} labels of {len(labelled.structures):,} polymers."]
    for reason, count in Counter(reason for _, reason in labelled.dropped).most_common():
        rows = [str(row) for row, why in labelled.dropped if why == reason]
        lines.append(f"  Dropped {count:,} (row {', '.join(rows[:8])}{', ...' * (count > 8)}): {reason}")
    if labelled.conflicts:
        lines.append(
            f"  {len(labelled.conflicts):,} have conflicting labels, and take their median. The widest:"
        )
    for conflict in labelled.conflicts[:_SHOWN_CONFLICTS]:
        spread = f"{min(conflict.values):g} to {max(conflict.values):g}"
        lines.append(f"    {conflict.psmiles}: {spread} in rows {', '.join(map(str, conflict.rows[:8]))}")
    print(*lines, sep="\n", file=sys.stderr)
