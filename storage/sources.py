"""Which of the user's files a store's runs, models and studies were made from, so no output replaces one."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from polylib.models.card import Card
from polylib.storage.models import stored_cards
from polylib.storage.paths import expanded, file_of
from polylib.storage.runs import stored_runs
from polylib.storage.store import Store, digest


def record_source(store: Store, card: Card, source: object) -> None:
    """Note any file that a model was trained on. The note stays in the store, since cards are shared."""
    if path := _existing_file(source):
        store.write_json(_note(card), sorted({*_noted_paths(store, card), str(path.resolve())}))


def record_study_source(store: Store, study: str, source: object) -> None:
    """Note any file that a study reads. Each has a note of its own, so that writers need no lock."""
    if path := _existing_file(source):
        note = [path.name, str(path.resolve()), _sha256(path)]
        store.write_json(f"studies/{study}/sources/{digest(*note)}.json", note)


def is_source(store: Store, path: Path) -> bool:
    """Whether this existing file is one of them, even if it has been edited, or is a copy of one."""
    if not store.check_format():
        return False
    sources = list(_sources(store))
    if any(_is_same_file(path, name, location) for name, location, _ in sources):
        return True
    return _sha256(path) in {sha256 for _, _, sha256 in sources}


def _existing_file(source: object) -> Path | None:
    """None for a DataFrame or a pipe."""
    return path if isinstance(source, str | Path) and (path := file_of(source)).is_file() else None


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _sources(store: Store) -> Iterator[tuple[str, str | None, str]]:
    """The name as it was given, the absolute path if that was recorded, and the hash of each."""
    for run in stored_runs(store, store.listing("runs")):
        yield from ((file.name, file.path, file.sha256) for file in run.files)
        yield from ((name, None, "") for name in run.skipped)
    for card in stored_cards(store):
        for location in _noted_paths(store, card) or [""]:
            yield card.data, location, card.data_sha256
    for note in store.listing("studies"):
        if PurePosixPath(note).match("studies/*/sources/*.json"):
            yield store.read_json(note)


def _is_same_file(path: Path, name: str, location: str | None) -> bool:
    if location and Path(location).exists():
        return path.samefile(location)
    # Format 1 recorded no location, and a folder may have moved. Any file that the name could mean counts.
    for spelling in filter(None, (name, name.rpartition("#")[0])):  # a sheet or member may follow a #
        named = Path(os.path.normpath(expanded(spelling)))
        tail = tuple(part for part in named.parts if part != "..")
        if any(whole.parts[-len(tail) :] == tail for whole in (path.absolute(), path.resolve())):
            return True
        if os.path.exists(named) and path.samefile(named):  # noqa: PTH110
            return True
    return False


def _noted_paths(store: Store, card: Card) -> list[str]:
    return store.read_json(_note(card)) if store.exists(_note(card)) else []


def _note(card: Card) -> str:
    return f"models/{card.model_id}.sources.json"
