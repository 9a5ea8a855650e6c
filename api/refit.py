"""Fit the built-in models again from the public data sets."""

from collections.abc import Sequence
from pathlib import Path

from polylib.api.train import fit_targets
from polylib.errors import PolyscreenError
from polylib.storage.builtin import BUILTIN


def refit_builtin(
    names: Sequence[str], folder: Path, workers: int | None = None, scheduler: str | None = None
) -> list[Path]:
    """Write NAME.npz into a folder for each name, by default all. The package keeps its own in `models/builtin`."""
    if unknown := set(names) - BUILTIN.keys():
        raise PolyscreenError(f"{min(unknown)} is not a built-in model. They are {', '.join(BUILTIN)}.")
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for model in fit_targets([BUILTIN[name].read(name) for name in names or BUILTIN], workers, scheduler):
        paths.append(folder / f"{model.card.name}.npz")
        paths[-1].write_bytes(model.to_bytes())
    return paths
