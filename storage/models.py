"""A store's models. Each file is immutable and named by its content; a name points to the newest."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import lru_cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from zipfile import BadZipFile

from polylib.errors import PolyscreenError
from polylib.models.card import BUILTIN_FOLDER, Card, read_card
from polylib.screening.recipe import UnknownPropertyError
from polylib.storage.store import Store

if TYPE_CHECKING:
    from polylib.models.model import Model


def builtin_cards() -> dict[str, Card]:
    return {path.stem: read_card(path) for path in sorted(BUILTIN_FOLDER.glob("*.npz"))}


def stored_cards(store: Store) -> list[Card]:
    return [
        stored_card(store, PurePosixPath(path).stem)
        for path in store.listing("models")
        if path.endswith(".npz")
    ]


def stored_card(store: Store, model_id: str) -> Card:
    with _intact(store, model_id), store.fs.open(store.locate(_file(model_id))) as file:
        return read_card(file)


def current_cards(store: Store) -> dict[str, Card]:
    """By lower-case name. A model of the user's takes the place of a built-in one of the same name."""
    pointers = (
        [path for path in store.listing("names") if path.endswith(".json")] if store.check_format() else []
    )
    own = [stored_card(store, store.read_json(path)["model_id"]) for path in sorted(pointers)]
    return builtin_cards() | {card.name.lower(): card for card in own}


def find_card(cards: dict[str, Card], name: str) -> Card:
    if name.lower() not in cards:
        advice = "".join(f" Did you mean {close}?" for close in get_close_matches(name.lower(), cards, 1))
        known = ", ".join(card.name for card in cards.values())
        raise UnknownPropertyError(
            f"There is no property {name!r}.{advice} The properties are {known}; `polyscreen train` adds one."
        )
    return cards[name.lower()]


def save_model(store: Store, model: Model, *, current: bool = True) -> None:
    """Keep a model, and by default point its name to it."""
    store.create()
    store.write_bytes(_file(model.card.model_id), model.to_bytes())
    if current:
        store.write_json(f"names/{model.card.name.lower()}.json", {"model_id": model.card.model_id})


def keep_builtin(store: Store, card: Card) -> None:
    """Copy a built-in model into the store, so that a run keeps its model through upgrades."""
    if content := _builtin_bytes(card.name, card.model_id):
        path = _file(card.model_id)
        if not store.exists(path) or store.read_bytes(path) != content:
            store.write_bytes(path, content)


def load_model(store: Store, card: Card) -> Model:
    return _load(store.url, card.name, card.model_id)


@lru_cache(maxsize=16)
def _load(url: str, name: str, model_id: str) -> Model:
    from polylib.models.model import Model

    store = Store(url)
    with _intact(store, model_id):
        return Model.from_bytes(_builtin_bytes(name, model_id) or store.read_bytes(_file(model_id)))


def _builtin_bytes(name: str, model_id: str) -> bytes | None:
    path = BUILTIN_FOLDER / f"{name}.npz"
    return path.read_bytes() if path.exists() and read_card(path).model_id == model_id else None


def _file(model_id: str) -> str:
    return f"models/{model_id}.npz"


@contextmanager
def _intact(store: Store, model_id: str) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, FileNotFoundError) as error:
        raise PolyscreenError(
            f"{store.locate(_file(model_id))} is damaged or missing. Train that model again."
        ) from error
