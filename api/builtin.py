"""The built-in models' labels from the public data sets, and fitting those models again."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pyarrow as pa

from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.models.builtin.definitions import BUILTIN, Definition
from polylib.models.builtin.public_table import PublicTable
from polylib.models.card import Card, Provenance
from polylib.models.labels import Labelled, merge_labels
from polylib.models.model import Model, Target
from polylib.models.options import ModelOptions
from polylib.storage.labels import labels_table, stored_labels
from polylib.storage.models import builtin_cards
from polylib.storage.public.datasets import DATASETS, locate
from polylib.storage.reading.tables import open_table
from polylib.storage.store import Store

_log = logging.getLogger(__name__)


def builtin_labels(name: str) -> Labelled:
    """The labels of a built-in property. Its public data must be on this machine."""
    return labels_of(BUILTIN[name])


def training_labels(store: Store, card: Card) -> pa.Table:
    """Any model's labels, as `labels_table` gives them: from the store, or from the public data."""
    if builtin_cards().get(card.name) == card:
        return labels_table(builtin_labels(card.name))
    return stored_labels(store, card)


def refit_builtin(
    names: Sequence[str], folder: Path, workers: int | None = None, scheduler: str | None = None
) -> list[Path]:
    """Fit the named built-in models, by default all, and write each to NAME.npz in the folder."""
    from polylib.api.train import fit_targets

    if unknown := set(names) - BUILTIN.keys():
        raise PolyscreenError(f"{min(unknown)} is not a built-in model. They are {', '.join(BUILTIN)}.")
    chosen = {name: BUILTIN[name] for name in names or BUILTIN}
    fitted = {name: one for name, one in chosen.items() if not one.parts}
    fitted |= {f"{name}_optical": one.optical for name, one in chosen.items() if one.optical}
    models = {}
    for name, definition in chosen.items():
        if definition.parts:  # sums come first, so that a part that also ships alone is fitted once
            parts = [_target(part, BUILTIN[part]) for part in definition.parts]
            models[name] = Model.fit_sum(_provenance(name, definition), labels_of(definition).declared, parts)
            models |= {part.card.name: part for part in models[name].parts}
    targets = [_target(name, definition) for name, definition in fitted.items() if name not in models]
    if targets:
        models |= {model.card.name: model for model in fit_targets(targets, workers, scheduler)}
    folder.mkdir(parents=True, exist_ok=True)
    for name in chosen:
        optical = models.get(f"{name}_optical")
        model = models[name].anchored_on(optical) if optical else models[name]
        (folder / f"{name}.npz").write_bytes(model.to_bytes())
    return [folder / f"{name}.npz" for name in chosen]


def public_table(dataset: str) -> PublicTable:
    return _read(locate(dataset))


@cache  # several properties share a set, and its checksum has just been checked
def _read(path: Path) -> PublicTable:
    table = open_table(path)
    batch = table.read()
    return PublicTable(identify(batch.cells[table.structure].to_pylist()), batch.rows, batch.cells)


def labels_of(definition: Definition) -> Labelled:
    return merge_labels(definition.measurements(public_table))


def _target(name: str, definition: Definition) -> Target:
    labelled = labels_of(definition)
    _log_dropped(name, labelled)
    return _provenance(name, definition), labelled, ModelOptions(shareable=True)


def _provenance(name: str, definition: Definition) -> Provenance:
    sets = [DATASETS[dataset] for dataset in definition.datasets]
    terms = dict.fromkeys(f"{data.credit.split(',')[0].split(' (')[0]}: {data.terms}" for data in sets)
    return Provenance(
        name=name,
        target=definition.target,
        data=", ".join(data.file for data in sets),
        data_sha256=", ".join(data.sha256 for data in sets),
        credit="; ".join(dict.fromkeys(data.credit for data in sets)),
        terms=". ".join(terms),
        note=definition.note,
    )


def _log_dropped(name: str, labelled: Labelled) -> None:
    rows = defaultdict(list)
    for row, reason in labelled.dropped:
        rows[reason].append(str(row))
    for reason, own in rows.items():
        _log.warning(f"{name}: dropped {len(own):,}, {reason}. Rows {' '.join(own)}")
