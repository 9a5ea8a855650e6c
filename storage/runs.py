"""A run's manifest: all that went into it, and where its results are."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from polylib.errors import PolyscreenError
from polylib.models.card import Card
from polylib.screening.recipe import Recipe
from polylib.storage.catalog import MANIFEST, Catalog, edition_of, inputs_part, run_file, run_ids_among
from polylib.storage.models import stored_card
from polylib.storage.searches import SearchRecord
from polylib.storage.store import FORMAT, DamagedPartError, Store

RESULTS = ("front", "nominations", "thresholds")


@dataclass(frozen=True)
class PoolFile:
    name: str
    sha256: str  # of the file or, for a DataFrame, of its chunks
    rows: int
    structure: str  # the name of the structure column
    columns: dict[str, str]  # the user's other columns and their SQL types; parts hold them as c0, c1, ...
    chunks: list[str]
    path: str | None = None  # absolute; format 1 did not record it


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
    search: SearchRecord | None = None  # of a run that `design` made

    @property
    def inputs(self) -> list[str]:
        return [inputs_part(chunk) for file in self.files for chunk in file.chunks]

    @property
    def manifest(self) -> str:
        return run_file(self.run_id, MANIFEST)

    @property
    def results(self) -> list[str]:
        return [run_file(self.run_id, f"{table}.parquet") for table in RESULTS]

    @property
    def parts(self) -> list[str]:
        """Every file that the run's own views read."""
        return [self.manifest, *self.inputs, *self.candidates, *self.results]

    @property
    def edition(self) -> str:
        """Of the code that made its parts. It is empty for a run of store format 1."""
        return edition_of(self.candidates[0])

    @property
    def has_copolymers(self) -> bool:
        return bool(self.counts.get("copolymers"))

    def shortlist_query(self, top: int) -> str:
        """The nominations to show: the best, or for a search the best that differ in their monomers."""
        ranks = self.search.shortlist if self.search else []
        if not 0 < top <= len(ranks):
            return f"FROM nominations LIMIT {top}"
        return f"FROM nominations WHERE rank IN ({', '.join(map(str, ranks[:top]))}) ORDER BY rank"

    def cards(self, store: Store) -> dict[str, Card]:
        """Of the models that it used, by property."""
        return {name: stored_card(store, model_id) for name, model_id in self.models.items()}

    def lost_parts(self, catalog: Catalog) -> list[str]:
        """The run's parts that were found damaged and have not been made again."""
        return [part for part in self.parts if part not in catalog.parts]

    def save(self, store: Store) -> None:
        store.write_json(self.manifest, asdict(self))

    @classmethod
    def load(cls, store: Store, run_id: str) -> Run:
        fields: dict[str, Any] = store.read_json(run_file(run_id, MANIFEST))
        try:
            parts: dict[str, Any] = {
                "recipe": Recipe.from_dict(fields["recipe"]),
                "files": [PoolFile(**file) for file in fields["files"]],
                "search": fields.get("search") and SearchRecord.from_dict(fields["search"]),
            }
            return cls(**(fields | parts))
        except (KeyError, TypeError) as error:
            raise DamagedPartError(f"{store.locate(run_file(run_id, MANIFEST))} is damaged.") from error


def stored_runs(store: Store, present: Iterable[str]) -> list[Run]:
    """The runs whose manifests are among these files and can be read, whatever the catalog says."""
    runs = []
    for run_id in run_ids_among(present):
        with suppress(PolyscreenError, FileNotFoundError):
            runs.append(Run.load(store, run_id))
    return runs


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
        problem = f"{len(matches)} runs match" if matches else "no run matches"
        raise PolyscreenError(
            f"In the store {store}, {problem} {run_id!r}. `polyscreen runs` lists their ids."
        )
    return matches[0]
