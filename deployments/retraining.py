"""Keep a schedule's models up with its measurements, unless the new model is clearly worse."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from polylib.api.properties import keep_model, up_to_date
from polylib.api.targets import Target, TrainingRequest, read_targets
from polylib.api.train import fit_targets
from polylib.deployments.pools import BEING_WRITTEN, being_written
from polylib.errors import PolyscreenError
from polylib.models.card import Card
from polylib.models.kinds import kind_of
from polylib.models.model import Model
from polylib.models.scores import lack_of_skill
from polylib.properties.declaration import Property
from polylib.storage.models import current_cards, load_model, save_model, stored_cards
from polylib.storage.store import Store


def targets_of(arguments: Mapping[str, Any], store: Store) -> list[Target]:
    """`arguments` are those of `polylib.train` that describe the data and the model."""
    request = TrainingRequest.of(arguments)
    return read_targets(request, _without_own_descendants(request.lender(store), request.names))


def _without_own_descendants(lender: Model | None, names: Sequence[str]) -> Model | None:
    """A lender that descends from a model being retrained would grow by one model at every run.

    So its earliest version lends instead, which is the one from before the schedule began.
    """
    if lender is None:
        return None
    lineage = [lender]
    while earlier := lineage[-1].lender:
        lineage.append(earlier)
    if not {model.card.name.lower() for model in lineage} & {name.lower() for name in names}:
        return lender
    return next(model for model in reversed(lineage) if model.card.name.lower() == lender.card.name.lower())


def refresh_models(request: Mapping[str, Any], store: Store) -> list[str]:
    """Returns what became of each model. Measurements that cannot be used leave the models as they are."""
    try:
        if being_written([request["data"]]):
            raise PolyscreenError(f"{request['data']}: {BEING_WRITTEN}")
        store.create()
        return [_refresh(target, request["data"], store) for target in targets_of(request, store)]
    except (PolyscreenError, OSError) as error:
        return [f"Not retrained. {error}"]


def clearly_worse(new: Mapping[str, Any], old: Mapping[str, Any], declared: Property) -> bool:
    """The two were validated on different data: a wider range raises the RMSE, a narrower one lowers R².

    So both must be somewhat worse, or one of them far worse.
    """
    if ("log_rmse" in new) != ("log_rmse" in old):  # only one of them spans decades, so compare plain values
        new, old = ({name: scores[name] for name in ("r2", "rmse")} for scores in (new, old))
    (new_r2, new_rmse), (old_r2, old_rmse) = map(kind_of(declared).skill_and_error, (new, old))
    fall = old_r2 - new_r2
    return (fall > 0.05 and new_rmse > 1.1 * old_rmse) or fall > 0.25 or new_rmse > 2 * old_rmse


def _refresh(target: Target, data: str, store: Store) -> str:
    name = target[0].name
    current = current_cards(store).get(name.lower())
    with suppress(PolyscreenError):  # an outdated model without its labels is simply replaced
        current = current and up_to_date(store, current)
    if current and _made_from(current, target):
        return f"{name}: its measurements are unchanged."
    card = next((card for card in stored_cards(store) if _made_from(card, target)), None)
    if card is None:
        (model,) = fit_targets([target], None, None)
        keep_model(store, model, target[1], data, current=False)  # kept, so a worse one is fitted only once
        card = model.card
    # An error in another unit cannot be compared.
    comparable = current and not current.outdated and (current.kind, current.unit) == (card.kind, card.unit)
    if current and comparable and clearly_worse(card.accuracy, current.accuracy, card):
        return (
            f"{name}: the current model stays ({_score(current)}), since the new one is clearly worse "
            f"({_score(card)}). Check the measurements; `polyscreen train` replaces it regardless."
        )
    save_model(store, load_model(store, card))
    replaced = f", in place of {_score(current)}" if current else ""
    warning = lack_of_skill(name, card.accuracy, card, card.polymers) or ""
    return f"{name}: retrained ({_score(card)}){replaced}. {warning}".rstrip()


def _made_from(card: Card, target: Target) -> bool:
    """The labels are compared, and not their file: options can change them, and an edit need not."""
    provenance, labelled, options = target
    same_labels = card.labels_sha256 == labelled.digest() and card.declared == labelled.declared
    same_words = replace(card.provenance, data_sha256="") == replace(provenance, data_sha256="")
    same_lender = (card.lender or {}).get("model_id") == (labelled.lender and labelled.lender.card.model_id)
    return same_labels and same_lender and same_words and card.options == options and not card.outdated


def _score(card: Card) -> str:
    return f"{kind_of(card).in_words(card.accuracy)} on {card.polymers:,} polymers"
