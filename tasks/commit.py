"""The last stage: record the run, and make it visible in one step."""

import platform
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, replace
from importlib.metadata import version

from polylib import __version__
from polylib.storage.catalog import Catalog, run_file
from polylib.storage.checksums import record_checksums
from polylib.storage.runs import Run
from polylib.storage.searches import SearchRecord
from polylib.storage.sql.queries import count_rejects
from polylib.storage.store import DamagedPartError, Store
from polylib.tasks.engine.stage import run_log, stage
from polylib.tasks.request import Plan
from polylib.tasks.results import (
    Canonicalized,
    Deduplicated,
    Featurized,
    Nominated,
    Pool,
    Predicted,
    Verified,
    Work,
)

_LIBRARIES = ("rdkit", "numpy", "numba", "pyarrow", "duckdb", "distributed", "prefect")


@stage("commit {verified.run_id}")
def commit(
    plan: Plan,
    verified: Verified,
    pool: Pool,
    canonicalized: Canonicalized,
    deduplicated: Deduplicated,
    featurized: Featurized,
    predicted: Predicted,
    nominated: Nominated,
    still_held: Callable[[], None],
    search: SearchRecord | None = None,
    in_rounds: Work | None = None,
) -> Run:
    """Write the manifest, and then a catalog with all that the stages made."""
    parts = [*canonicalized.parts, *deduplicated.parts, *featurized.parts, *predicted.parts]
    catalog = with_work(verified.catalog, parts, nominated.judged, nominated.restored)
    catalog.files |= {key: asdict(file) for key, file in pool.files_by_key.items()}

    work = Work.of(pool, canonicalized, deduplicated, featurized, predicted, nominated.seconds)
    work += in_rounds or Work()
    run = Run(
        run_id=verified.run_id,
        started=f"{verified.started:%Y-%m-%dT%H:%M:%SZ}",
        recipe=plan.recipe,
        models={card.name: card.model_id for card in plan.cards},
        seeds={card.name: card.seed for card in plan.cards},
        files=pool.files,
        skipped=pool.skipped,
        crashed=[polymer for part in nominated.candidates for polymer in catalog.judged[part]],
        candidates=nominated.candidates,
        counts=work.counts | nominated.counts,
        seconds={"verify": verified.seconds} | work.seconds,
        versions={"polyscreen": __version__, "edition": verified.edition, "python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
        schedule=plan.schedule,
        search=search,
    )
    totals = {"rows": sum(file.rows for file in pool.files), "rejected": count_rejects(plan.store, run)}
    run = replace(run, counts=totals | run.counts)
    run.save(plan.store)
    _publish(plan.store, catalog, run, still_held)
    run_log.info(f"Run {run.run_id} is in the store.")
    return run


def with_work(
    catalog: Catalog, parts: Iterable[str], judged: Mapping[str, list[str]], restored: Iterable[str] = ()
) -> Catalog:
    """A copy that also lists what some stages have made."""
    catalog = catalog.with_parts(parts)
    for path in (*judged, *restored):  # these may have replaced a file of the same name
        catalog.parts[path] = ""
        catalog.checksums.pop(path, None)
    catalog.judged |= judged
    return catalog


def _publish(store: Store, catalog: Catalog, run: Run, still_held: Callable[[], None]) -> None:
    present = store.part_stamps()
    catalog = catalog.with_parts(path for path in present if path.startswith(run_file(run.run_id, "")))
    for path in catalog.parts.keys() - present.keys():
        raise DamagedPartError(f"{store.locate(path)} went missing during the run.")
    new_results = [path for path in catalog.under("runs") if not catalog.parts[path]]
    # A known part keeps its stamp, so that a change to it during this run is still noticed by the next.
    catalog.parts = {path: stamp or present[path] for path, stamp in catalog.parts.items()}
    record_checksums(store, catalog, [*run.parts, *new_results])
    catalog.runs.append(run.run_id)
    still_held()
    catalog.save(store)
    store.remove(path for path in present if path.startswith("scratch/") or path.endswith(".partial"))
