"""Pass a model on without its labels."""

from __future__ import annotations

import logging
import zlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

from polylib.api.arguments import StoreLocation
from polylib.api.properties import stored_labelled
from polylib.api.train import accuracy_table, fit_targets
from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.models.card import Card
from polylib.models.model import Model, featurize
from polylib.storage.models import current_cards, find_card, load_model, save_model
from polylib.storage.paths import expanded
from polylib.storage.store import Store
from polylib.storage.writing.outputs import checked_output, replacing

if TYPE_CHECKING:
    import pandas

_LARGEST = 1 << 30  # bytes, unpacked; a model of 50,000 labels has about 50 MB
_MALFORMED = (BadZipFile, zlib.error, LookupError, TypeError, ValueError, AttributeError, EOFError)

_log = logging.getLogger(__name__)


def export_model(
    name: str,
    file: str | Path,
    *,
    store: StoreLocation = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> pandas.DataFrame:
    """Write a property's model in a form that does not determine its labels, for `import_model`.

    A model of your own is fitted and calibrated again in that form, always by the estimator ``auto``.

    Args:
        name: The property.
        file: Where to write it. Any suffix will do; ``.npz`` says what it is.
        store: A folder or fsspec URL.
        workers: Local processes; by default one for each core.
        scheduler: The address of a Dask scheduler to use instead.

    Returns:
        One row, with the held-out accuracy of the exported model.

    Example:
        >>> polylib.export_model("lab_tg", "lab_tg.npz")
    """
    store = Store(store)
    path = checked_output(file, [Path(file).suffix.lower()], store=store)
    model = _shareable(store, find_card(current_cards(store), name), workers, scheduler)
    with replacing(path) as partial:
        partial.write_bytes(model.to_bytes())
    return accuracy_table([model.card])


def import_model(file: str | Path, *, store: StoreLocation = None) -> pandas.DataFrame:
    """Add an exported model to the store, as the property that its card names.

    Args:
        file: What `export_model` wrote.
        store: A folder or fsspec URL.

    Returns:
        One row, with the model's name and held-out accuracy.

    Example:
        >>> polylib.import_model("lab_tg.npz")
        >>> polylib.predict("*CC(*)Cl", "lab_tg")
    """
    store, model = Store(store), _read(expanded(file))
    replaced = current_cards(store).get(model.card.name.lower())
    save_model(store, model)
    if replaced and replaced != model.card:
        _log.warning(f"It takes the place of {replaced.name} ({replaced.model_id}) in this store.")
    return accuracy_table([model.card])


def _shareable(store: Store, card: Card, workers: int | None, scheduler: str | None) -> Model:
    if card.shareable:
        return load_model(store, card)
    if card.estimator not in ("auto", "process"):
        _log.warning(f"{card.estimator} has no form that hides its labels, so the export is fitted by auto.")
    labelled = stored_labelled(store, card)
    if labelled.lender and not labelled.lender.card.shareable:  # the exported file contains it
        labelled = replace(labelled, lender=_shareable(store, labelled.lender.card, workers, scheduler))
    options = replace(card.options, estimator="auto", shareable=True)
    (model,) = fit_targets(
        [(replace(card.provenance, data_sha256=""), labelled, options)], workers, scheduler
    )
    return model


def _read(path: Path) -> Model:
    if not path.is_file():
        raise PolyscreenError(f"There is no file {path}.")
    try:
        with ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _LARGEST:
                raise PolyscreenError(f"{path} unpacks to more than the limit of {_LARGEST >> 20:,} MB.")
        model = Model.from_bytes(path.read_bytes())
        if not model.intact:
            raise ValueError("its content differs from its id")
        model.predict(featurize([model], identify(["*CC*"])))
    except _MALFORMED as error:
        raise PolyscreenError(
            f"{path} is damaged, or is no polyscreen model ({error}). Export it again."
        ) from error
    return model
