"""Keep a schedule's models up with its measurements, unless the new model is clearly worse."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from polylib.api.arguments import listed
from polylib.api.targets import Target, read_targets
from polylib.api.train import fit_targets
from polylib.deployments.pools import BEING_WRITTEN, being_written
from polylib.errors import PolyscreenError
from polylib.models.card import Card
from polylib.models.options import ModelOptions
from polylib.storage.labels import save_labels
from polylib.storage.models import current_cards, load_model, save_model, stored_cards
from polylib.storage.reading.measurements import Selection
from polylib.storage.store import Store

_READING = ("data", "target", "name", "unit", "where", "column", "frequency_column", "frequency_unit")
_MODELLING = tuple(field.name for field in fields(ModelOptions))


def targets_of(request: Mapping[str, Any]) -> list[Target]:
    """`request` has the arguments of `polylib.train` that describe the data and the model."""
    if "data" not in request or request.keys() - {*_READING, *_MODELLING}:
        raise PolyscreenError(
            f"`retrain` needs data and target, and takes {', '.join(_READING + _MODELLING)}."
        )
    data, target, name, unit, where, column, *frequency = map(request.get, _READING)
    options = ModelOptions(**{key: request[key] for key in _MODELLING if key in request})
    selection = Selection(listed(where), *frequency)
    return read_targets(str(data), listed(target), listed(name), listed(unit), column, selection, options)


def refresh_models(request: Mapping[str, Any], store: Store) -> list[str]:
    """Returns what became of each model. Measurements that cannot be used leave the models as they are."""
    try:
        if being_written([request["data"]]):
            raise PolyscreenError(f"{request['data']}: {BEING_WRITTEN}")
        store.create()
        return [_refresh(target, store) for target in targets_of(request)]
    except (PolyscreenError, OSError) as error:
        return [f"Not retrained. {error}"]


def clearly_worse(new: Mapping[str, Any], old: Mapping[str, Any]) -> bool:
    """The two were validated on different data: a wider range raises the RMSE, a narrower one lowers R².

    So both must be somewhat worse, or one of them far worse.
    """
    fall = (old["r2"] or 0) - (new["r2"] or 0)
    return (fall > 0.05 and new["rmse"] > 1.1 * old["rmse"]) or fall > 0.25 or new["rmse"] > 2 * old["rmse"]


def _refresh(target: Target, store: Store) -> str:
    name = target[0].name
    current = current_cards(store).get(name.lower())
    if current and _made_from(current, target):
        return f"{name}: its measurements are unchanged."
    card = next((card for card in stored_cards(store) if _made_from(card, target)), None)
    if card is None:
        (model,) = fit_targets([target], None, None)
        save_labels(store, model.card, target[1])
        save_model(store, model, current=False)  # also if it is refused, so that it is not fitted every day
        card = model.card
    if current and not current.outdated_features and clearly_worse(card.accuracy, current.accuracy):
        return (
            f"{name}: the current model stays ({_score(current)}), since the new one is clearly worse "
            f"({_score(card)}). Check the measurements; `polyscreen train` replaces it regardless."
        )
    save_model(store, load_model(store, card))
    return f"{name}: retrained ({_score(card)})" + (f", in place of {_score(current)}." if current else ".")


def _made_from(card: Card, target: Target) -> bool:
    provenance, labelled, options = target
    wanted = asdict(provenance) | asdict(options) | {"labels": len(labelled.values)}
    return not card.outdated_features and all(getattr(card, key) == value for key, value in wanted.items())


def _score(card: Card) -> str:
    return (
        f"R² {card.accuracy['r2'] or 0:.3f}, RMSE {card.accuracy['rmse']:.3g} on {card.polymers:,} polymers"
    )
