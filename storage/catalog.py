"""What a store holds. Replacing this one file commits a run; until then readers see none of it.

Parts are immutable, and named after what they were made from:

    inputs/CHUNK.parquet                   consecutive rows of a pool, with their ids or reasons
    polymers/SHARD.parquet                 the polymers that a chunk was first to bring; each is in one shard
    features/SET-VERSION/SHARD-*.parquet   for rows of a shard; no row is in two parts
    predictions/MODEL/SHARD-*.parquet      likewise, for rows and frequencies
    candidates/SHARD-*.parquet             one pool's rows of a shard, as one recipe sees them
    runs/RUN/                              manifest.json, nominations, thresholds and front

A shard's name starts with the edition of the code that made it, and only that edition reuses it.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import asdict, dataclass, field
from pathlib import PurePosixPath
from typing import Any

from polylib.errors import PolyscreenError
from polylib.storage.store import CATALOG, DIGEST_LENGTH, Store

MANIFEST = "manifest.json"


class LostCatalogError(PolyscreenError):
    def __str__(self) -> str:
        return (
            f"{self.args[0]} Nothing was changed. `polyscreen runs --rebuild` makes it again from the runs."
        )


@dataclass
class Catalog:
    runs: list[str] = field(default_factory=list)  # complete ones, oldest first
    parts: dict[str, str] = field(default_factory=dict)  # path, and its stamp when it was known to be whole
    files: dict[str, dict[str, Any]] = field(default_factory=dict)  # each `PoolFile` read so far, by its key
    # Candidates whose features and predictions are all here, with the ids that were left out for crashing.
    judged: dict[str, list[str]] = field(default_factory=dict)
    checksums: dict[str, int] = field(default_factory=dict)  # the CRC-32 of files that runs are read from
    removed: list[str] = field(default_factory=list)  # runs that the user removed, until their files are gone
    absent: list[str] = field(default_factory=list)  # runs whose manifest went missing, and may come back

    @classmethod
    def load(cls, store: Store) -> Catalog:
        """The catalog is empty only if the store has never held a run. A lost catalog is an error."""
        if not store.check_format():
            return cls()
        try:
            with store.reaching():
                content = store.read_bytes(CATALOG)
        except FileNotFoundError:
            if run_ids_among(store.listing("runs")):
                raise LostCatalogError(f"{store.locate(CATALOG)} is missing.") from None
            return cls()
        try:
            fields = json.loads(content)
            if "settled" in fields:  # its name in format 1
                fields["judged"] = fields.pop("settled")
            return cls(fields.pop("runs"), fields.pop("parts"), **fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise LostCatalogError(f"{store.locate(CATALOG)} is damaged.") from error

    def save(self, store: Store) -> None:
        store.write_json(CATALOG, asdict(self))

    def with_parts(self, paths: Iterable[str]) -> Catalog:
        """A copy that also lists these parts. One that is new has no stamp yet."""
        extended = Catalog(**{name: copy(value) for name, value in vars(self).items()})
        for path in paths:
            extended.parts.setdefault(path, "")
        return extended

    def under(self, folder: str, edition: str | None = None) -> list[str]:
        paths = sorted(path for path in self.parts if path.startswith(f"{folder}/"))
        return paths if edition is None else [path for path in paths if edition_of(path) == edition]

    def size(self, path: str) -> int:
        """In bytes, from the part's stamp."""
        return int(self.parts[path].partition(" ")[0] or 0)

    def by_shard(self, folder: str) -> defaultdict[str, list[str]]:
        parts = defaultdict(list)
        for path in self.under(folder):
            parts[shard_of(path)].append(path)
        return parts

    def forget(self, paths: list[str]) -> None:
        """Drop parts, and with a shard all that was derived from it, so that a later run makes them again."""
        lost = {shard_of(path) for path in paths if path.startswith("polymers/")}
        derived = [
            path for path in (*self.under("features"), *self.under("predictions")) if shard_of(path) in lost
        ]
        for path in (*paths, *derived):
            self.parts.pop(path, None)
            self.checksums.pop(path, None)
        self.runs = [run_id for run_id in self.runs if run_file(run_id, MANIFEST) not in paths]
        touched = {shard_of(path) for path in paths}
        self.judged = {path: ids for path, ids in self.judged.items() if shard_of(path) not in touched}


def shard_of(path: str) -> str:
    return PurePosixPath(path).stem.partition("-")[0]


def shard_name(edition: str, content_digest: str) -> str:
    return edition + content_digest


def edition_of(path: str) -> str:
    """Of a shard, or of a part derived from one. It is empty for those of format 1."""
    return shard_of(path)[:-DIGEST_LENGTH]


def run_ids_among(paths: Iterable[str]) -> list[str]:
    """The runs whose manifests are among these files."""
    return [path.split("/")[1] for path in paths if PurePosixPath(path).match(run_file("*", MANIFEST))]


def inputs_part(chunk: str) -> str:
    return f"inputs/{chunk}.parquet"


def polymers_part(shard: str) -> str:
    return f"polymers/{shard}.parquet"


def features_folder(name: str, version: int) -> str:
    return f"features/{name}-{version}"


def predictions_folder(model_id: str) -> str:
    return f"predictions/{model_id}"


def run_file(run_id: str, name: str) -> str:
    return f"runs/{run_id}/{name}"
