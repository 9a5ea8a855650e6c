"""Fit the built-in models again from the public data sets."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from polylib.api.train import fit_targets
from polylib.errors import PolyscreenError
from polylib.models.labels import Labelled
from polylib.storage.public.builtin import BUILTIN


def refit_builtin(
    names: Sequence[str], folder: Path, workers: int | None = None, scheduler: str | None = None
) -> list[Path]:
    """Write NAME.npz into a folder for each name, by default all. The package has its own in `builtin`."""
    if unknown := set(names) - BUILTIN.keys():
        raise PolyscreenError(f"{min(unknown)} is not a built-in model. They are {', '.join(BUILTIN)}.")
    chosen = {name: BUILTIN[name] for name in names or BUILTIN}
    anchors = {f"{name}_optical": one.optical for name, one in chosen.items() if one.optical}
    targets = [definition.read(name) for name, definition in (chosen | anchors).items()]
    for provenance, labelled, _ in targets:
        _log_dropped(provenance.data, labelled)
    folder.mkdir(parents=True, exist_ok=True)
    models = {model.card.name: model for model in fit_targets(targets, workers, scheduler)}
    for name in chosen:
        optical = models.get(f"{name}_optical")
        model = models[name].anchored_on(optical) if optical else models[name]
        (folder / f"{name}.npz").write_bytes(model.to_bytes())
    return [folder / f"{name}.npz" for name in chosen]


def _log_dropped(file: str, labelled: Labelled) -> None:
    rows = defaultdict(list)
    for row, reason in labelled.dropped:
        rows[reason].append(str(row))
    for reason, own in rows.items():
        print(f"{file}: dropped {len(own):,}, {reason}. Rows {' '.join(own)}", file=sys.stderr)
