"""A store's properties, ready to predict. A model of an older version is fitted again from its labels."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from polylib.models.card import Card
from polylib.storage.labels import has_labels, save_labels, stored_measurements
from polylib.storage.models import current_cards, find_card, load_model, save_model
from polylib.storage.sources import record_source
from polylib.storage.store import Store, UnwritableStoreError

if TYPE_CHECKING:
    from polylib.models.labels import Labelled
    from polylib.models.model import Model

_log = logging.getLogger(__name__)


def card_finder(store: Store) -> Callable[[str], Card]:
    """A function from a property's name to the card of a model that is in the store and can predict."""
    cards = current_cards(store)
    return cache(lambda name: up_to_date(store, find_card(cards, name)))


def load_properties(store: Store, names: Sequence[str]) -> list[Model]:
    """The current model of each, once; of every property if none is named."""
    cards = current_cards(store)
    chosen = [find_card(cards, name) for name in dict.fromkeys(name.lower() for name in names or cards)]
    # Without names, one model that can no longer be used must not keep the others from predicting.
    usable = [card for card in chosen if names or not _is_stranded(store, card)]
    return [
        _migrated(store, card, must_save=False) if card.outdated else load_model(store, card)
        for card in usable
    ]


def up_to_date(store: Store, card: Card) -> Card:
    return _migrated(store, card, must_save=True).card if card.outdated else card


def keep_model(store: Store, model: Model, labelled: Labelled, data: object, *, current: bool = True) -> None:
    """Save a model with its labels, and note the file that they came from, if `data` names one."""
    store.create()
    save_labels(store, model.card, labelled)
    record_source(store, model.card, data)
    save_model(store, model, current=current)


def stored_labelled(store: Store, card: Card) -> Labelled:
    """A model's labels, ready to fit again, with the model that it borrows from."""
    from polylib.models.labels import merge_labels
    from polylib.models.migration import with_format_1_physics

    lender = None
    if card.lender:
        # An outdated model cannot lend, so the one that has its name now takes its place.
        lender = (
            load_properties(store, [card.lender["name"]])[0]
            if card.outdated
            else load_model(store, card).lender
        )
    labelled = merge_labels(stored_measurements(store, card), card.name, lender, stored=True)
    return with_format_1_physics(labelled) if card.format == 1 else labelled


def _is_stranded(store: Store, card: Card) -> bool:
    """Whether the model is of an older version and cannot be fitted again. That is logged."""
    stranded = card.outdated and not has_labels(store, card)
    if stranded:
        _log.warning(f"{card.name} is left out: it is of another version, and has no labels to refit.")
    return stranded


def _migrated(store: Store, card: Card, must_save: bool) -> Model:
    """Fit an outdated model again. The old one stays for its runs, and the name points to the new one."""
    from polylib.models.model import Model

    if (newer := current_cards(store)[card.name.lower()]) != card and not newer.outdated:
        return load_model(store, newer)
    if not has_labels(store, card):
        card.check_usable()
    _log.warning(f"Fitting {card.name} again from its {card.labels:,} labels, for this version.")
    labelled = stored_labelled(store, card)
    for row, reason in labelled.dropped:
        _log.warning(f"  Label {row} is left out: {reason}")
    model = Model.fit(card.provenance, labelled, card.options)
    try:
        # Another command may have trained this name in the meantime.
        keep_model(store, model, labelled, None, current=current_cards(store)[card.name.lower()] == card)
    except UnwritableStoreError:
        if must_save:
            raise
    return model
