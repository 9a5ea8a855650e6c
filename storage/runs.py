"""A run's manifest: all that went into it, and where its results are."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from polylib.errors import PolyscreenError
from polylib.screening.recipe import Recipe
from polylib.storage.catalog import MANIFEST, Catalog, inputs_part, run_file
from polylib.storage.store import FORMAT, Store

RESULTS = ("front", "nominations", "thresholds")


@dataclass(frozen=True)
class PoolFile:
    name: str
    sha256: str  # of the file or, for a DataFrame, of its chunks
    rows: int
    structure: str  # the name of the structure column
    columns: dict[str, str]  # the user's other columns and their SQL types; parts hold them as c0, c1, ...
    chunks: list[str]


@dataclass(frozen=True)
class Run:
    run_id: str
    started: str  # ISO 8601, UTC
    recipe: Recipe
    models: dict[str, str]  # the model_id of each property
    seeds: dict[str, int]  # each model's; a screen draws no random number of its own
    files: list[PoolFile]
    skipped: dict[str, str]  # files that could not be read, and why
    crashed: list[str]  # polymers that were rejected since their features crashed a worker
    candidates: list[str]
    counts: dict[str, int]
    seconds: dict[str, float]
    versions: dict[str, str]
    schedule: str | None = None  # the deployment that started it
    format: int = FORMAT

    @property
    def inputs(self) -> list[str]:
        return [inputs_part(chunk) for file in self.files for chunk in file.chunks]

    def lost_parts(self, catalog: Catalog) -> list[str]:
        """Those that were found damaged and have not been made again."""
        results = [run_file(self.run_id, f"{table}.parquet") for table in RESULTS]
        return [part for part in (*self.inputs, *self.candidates, *results) if part not in catalog.parts]

    def save(self, store: Store) -> None:
        store.write_json(run_file(self.run_id, MANIFEST), asdict(self))

    @classmethod
    def load(cls, store: Store, run_id: str) -> Run:
        fields: dict[str, Any] = store.read_json(run_file(run_id, MANIFEST))
        parts: dict[str, Any] = {
            "recipe": Recipe.from_dict(fields["recipe"]),
            "files": [PoolFile(**file) for file in fields["files"]],
        }
        return cls(**(fields | parts))


def find_run(store: Store, catalog: Catalog, run_id: str | None = None) -> Run:
    """The run whose id starts or ends like this; by default the latest."""
    return Run.load(store, find_run_id(store, catalog, run_id))


def find_run_id(store: Store, catalog: Catalog, run_id: str | None) -> str:
    if not catalog.runs:
        raise PolyscreenError(
            f"The store {store} has no run yet. Run `polyscreen screen`, or name another with --store."
        )
    if run_id is None:
        return catalog.runs[-1]
    matches = [known for known in catalog.runs if known.startswith(run_id) or known.endswith(run_id)]
    if len(matches) != 1 or not run_id:
        raise PolyscreenError(
            f"{run_id!r} names {len(matches)} runs of {store}. `polyscreen runs` lists their ids."
        )
    return matches[0]
