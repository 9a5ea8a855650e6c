"""The SQL views over a store's Parquet files.

`inputs`, `rejects`, `candidates`, `nominations`, `worth_measuring`, `objections` and `thresholds` show one
run, and their namesakes in the schema `history` show every run. `changes` compares one run's nominations with
those of the run before.
`analogues` and `leads` show one run of `design --from`, whose nominations also name their changes.
`models` and `runs` span the store. `polymers`, `features` and `predictions` span all that was made by the
shown run's edition of the code, so that each polymer stands once.
`catalogue_monomers` and `catalogue_polymers` come with the package.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePosixPath

from polylib.catalogue.tables import MONOMERS, POLYMERS
from polylib.errors import PolyscreenError
from polylib.identity.reasons import CRASH
from polylib.models.forecast import OBJECTIONS
from polylib.screening.objections import objections_query, worth_measuring_query
from polylib.screening.recipe import Recipe
from polylib.screening.selection import eligible, meets, ranking
from polylib.screening.series import IS_COPOLYMER, first_of_each
from polylib.storage.catalog import MANIFEST, Catalog, edition_of, inputs_part, run_file
from polylib.storage.checksums import check_before_reading
from polylib.storage.runs import PoolFile, Run, find_run
from polylib.storage.schemas import ESTIMATES, PREDICTED
from polylib.storage.sql.analogues import NO_ANALOGUES, NO_LEADS, is_of_analogues, leads_query, with_changes
from polylib.storage.sql.changes import CHANGES, changes_query, previous_run
from polylib.storage.sql.database import name, scan, text
from polylib.storage.sql.listings import catalogue_query, models_query, rows_query, runs_query
from polylib.storage.store import Store

_ID = {"polymer_id": "TEXT"}
_PREDICTIONS = _ID | {"property": "TEXT", "frequency_hz": "DOUBLE"}
_PREDICTIONS |= dict.fromkeys(ESTIMATES, "DOUBLE") | {"similarity": "FLOAT"}
_PREDICTIONS |= {"in_domain": "BOOLEAN", "in_training": "BOOLEAN", "model_id": "TEXT", "objection": "TEXT"}
# What tells one model's predictions apart: the polymer, and whichever conditions the model has.
PREDICTION_KEY = f"struct_pack(*COLUMNS(lambda own: own NOT IN ('row', {', '.join(map(text, PREDICTED))})))"
_PLACE = {"run_id": "TEXT", "file": "TEXT", "row": "BIGINT", "input": "TEXT"}
_WITHOUT_A_RUN = {
    "inputs": _PLACE | _ID,
    "rejects": _PLACE | {"reason": "TEXT"},
    "candidates": {"run_id": "TEXT", **_ID, "psmiles": "TEXT"},
    "nominations": {"rank": "BIGINT", "run_id": "TEXT", **_ID, "psmiles": "TEXT"},
    "worth_measuring": {"rank": "BIGINT", "run_id": "TEXT", **_ID, "psmiles": "TEXT", "objection": "TEXT"},
    "objections": {"run_id": "TEXT", "property": "TEXT", "objection": "TEXT", "polymers": "BIGINT"},
    "thresholds": {"run_id": "TEXT", "property": "TEXT", "threshold": "DOUBLE", "nominated": "BIGINT"},
    "analogues": NO_ANALOGUES,
    "leads": NO_LEADS,
}
NOT_IN_FORMAT_1 = "NULL::BOOLEAN AS unstable, NULL::TEXT AS unstable_links, NULL::TEXT AS objection"
_OF_CANDIDATES = ("candidates", "worth_measuring", "objections", "analogues")
_WITH_CHANGES = ("nominations", "worth_measuring", "analogues")


def view_definitions(store: Store, run_id: str | None = None) -> dict[str, Callable[[], str]]:
    """Each view's SQL, made only when it is asked for, from the catalog as it is now."""
    catalog = Catalog.load(store)
    shown = [find_run(store, catalog, run_id)] if catalog.runs or run_id else []
    editions = [edition_of(path) for path in catalog.parts if path.startswith("polymers/")]
    edition = shown[0].edition if shown else next(reversed(editions), "")

    def parts(folder: str, columns: str, otherwise: dict[str, str]) -> str:
        paths = catalog.under(folder, edition)
        return f"SELECT {columns} FROM {scan(store, paths)}" if paths else rows_query(otherwise)

    def every_run() -> list[Run]:
        check_before_reading(store, catalog, (run_file(known, MANIFEST) for known in catalog.runs))
        return [Run.load(store, known) for known in catalog.runs]

    def checked(view: str, runs: list[Run]) -> list[Run]:
        for run in runs:
            if lost := [part for part in _parts_read(view, run) if part not in catalog.parts]:
                raise PolyscreenError(
                    f"Run {run.run_id} has lost {lost[0]} to damage. Screening its pool again, with the "
                    "polyscreen and RDKit that made it, restores it."
                )
        check_before_reading(store, catalog, (part for run in runs for part in _parts_read(view, run)))
        return runs

    def this_run(view: str) -> str:
        return _of_runs(store, view, checked(view, shown))

    def history(view: str) -> str:
        whole = [run for run in every_run() if not run.lost_parts(catalog)]
        return _of_runs(store, view, checked(view, whole))

    def changes() -> str:
        if not shown:
            return rows_query(CHANGES)
        previous = previous_run(store, catalog, shown[0])
        checked("changes", [*shown, previous] if previous else shown)
        return changes_query(store, shown[0], previous)

    views: dict[str, Callable[[], str]] = {
        "changes": changes,
        "runs": lambda: runs_query(every_run()),
        "models": partial(models_query, store),
        "polymers": partial(parts, "polymers", "polymer_id, psmiles", _ID | {"psmiles": "TEXT"}),
        "predictions": lambda: _predictions(store, catalog.under("predictions", edition)),
        "features": partial(rows_query, _ID),
        "catalogue_monomers": partial(catalogue_query, MONOMERS),
        "catalogue_polymers": partial(catalogue_query, POLYMERS),
    }
    versions = {tuple(path.split("/")[1].rsplit("-", 1)) for path in catalog.under("features", edition)}
    for feature_set, version in sorted(versions, key=lambda pair: int(pair[1])):  # the newest version wins
        view = "features" if feature_set == "periodic" else f"features_{feature_set}"
        views[view] = partial(parts, f"features/{feature_set}-{version}", '* EXCLUDE ("row")', _ID)
    for view in _WITHOUT_A_RUN:
        views[view] = partial(this_run, view)
        views[f"history.{view}"] = partial(history, view)
    for path in map(PurePosixPath, store.listing("studies")):
        if path.suffix == ".parquet" and len(path.parts) == 3:
            view = re.sub(r"\W", "_", f"{path.parent.name}_{path.stem}").lower()
            views[f"study.{view}"] = partial("SELECT * FROM {}".format, scan(store, [str(path)]))
    return views


def candidates_query(
    store: Store, run_id: str, recipe: Recipe, parts: Sequence[str], by_series: bool = False
) -> str:
    nominated = f"meets AND {eligible(recipe)}"
    if by_series:
        qualified = (
            f"FROM {scan(store, parts)} WHERE {IS_COPOLYMER} AND {meets(recipe)} AND {eligible(recipe)}"
        )
        best = f"SELECT polymer_id {qualified}{first_of_each(ranking(recipe))}"
        nominated += f" AND (NOT {IS_COPOLYMER} OR polymer_id IN ({best}))"
    return (
        f"SELECT {text(run_id)} AS run_id, * EXCLUDE (contender), {meets(recipe)} AS meets, "
        f"{nominated} AS nominated, "
        f"polymer_id IN (FROM {scan(store, [run_file(run_id, 'front.parquet')])}) AS pareto "
        f"FROM {scan(store, parts)}"
    )


def _predictions(store: Store, paths: Sequence[str]) -> str:
    """Each model's folder has a column for each of its own conditions, which is NULL for other models."""
    if not paths:
        return rows_query(_PREDICTIONS)
    folders = defaultdict(list)
    for path in paths:
        folders[PurePosixPath(path).parent].append(path)
    union = " UNION ALL BY NAME ".join(f"FROM {scan(store, own)}" for own in folders.values())
    union += " UNION ALL BY NAME SELECT NULL::TINYINT AS objection WHERE false"  # format 1 has no such column
    words = " ".join(f"WHEN {number} THEN {text(own)}" for number, own in enumerate(OBJECTIONS) if own)
    results = ", ".join(PREDICTED)
    ordered = f'SELECT * EXCLUDE ("row", {results}), {results} FROM ({union})'
    return f"SELECT * REPLACE (CASE objection {words} END AS objection) FROM ({ordered})"


def _parts_read(view: str, run: Run) -> list[str]:
    if view in ("inputs", "rejects", "leads"):
        return [run.manifest, *run.inputs]
    if view in _WITH_CHANGES and is_of_analogues(run):
        return run.parts
    if view in _OF_CANDIDATES:
        return [run.manifest, run_file(run.run_id, "front.parquet"), *run.candidates]
    return run.parts if view == "changes" else [run.manifest, run_file(run.run_id, f"{view}.parquet")]


def _of_runs(store: Store, view: str, runs: list[Run]) -> str:
    selects = []
    for run in runs:
        if view in ("inputs", "rejects"):
            selects += [file_rows(store, run, file, view == "rejects") for file in run.files]
            continue
        if view in ("analogues", "leads") and not is_of_analogues(run):
            continue
        if view == "leads":
            selects.append(leads_query(run, file_rows(store, run, run.files[0], rejected=False)))
            continue
        if view in _OF_CANDIDATES:
            select = _of_candidates(store, view, run)
        else:
            select = f"SELECT * FROM {scan(store, [run_file(run.run_id, f'{view}.parquet')])}"
        if view in _WITH_CHANGES and is_of_analogues(run):
            select = with_changes(run, select, file_rows(store, run, run.files[0], rejected=False))
            select += f" ORDER BY {ranking(run.recipe) if view == 'analogues' else 'rank'}"
        mixes_formats = view != "objections" and not run.edition and any(other.edition for other in runs)
        selects.append(_widened(select, view, run.recipe) if mixes_formats else select)
    return " UNION ALL BY NAME ".join(f"({select})" for select in selects) or rows_query(_WITHOUT_A_RUN[view])


def _of_candidates(store: Store, view: str, run: Run) -> str:
    candidates = candidates_query(store, run.run_id, run.recipe, run.candidates, run.has_copolymers)
    if not run.edition:  # format 1 did not record why a candidate is out of domain, nor its unstable links
        candidates = f"SELECT *, {NOT_IN_FORMAT_1} FROM ({candidates})"
    if view == "worth_measuring":
        return worth_measuring_query(run.recipe, f"({candidates})")
    if view == "objections":
        return (
            f"SELECT {text(run.run_id)} AS run_id, * FROM ({objections_query(run.recipe, f'({candidates})')})"
        )
    return candidates


def _widened(select: str, view: str, recipe: Recipe) -> str:
    """Format 1 held estimates as FLOAT. A plain cast would turn 4.1 into 4.0999999, which fails >= 4.1."""
    ends = ["" if estimate == "value" else f"_{estimate}" for estimate in ESTIMATES]
    estimates = [name(quantity.column + end) for quantity in recipe.quantities for end in ends]
    columns = ["best"] if view == "thresholds" else estimates
    casts = ", ".join(f"{column}::TEXT::DOUBLE AS {column}" for column in columns)
    return f"SELECT * REPLACE ({casts}) FROM ({select})"


def file_rows(store: Store, run: Run, file: PoolFile, rejected: bool) -> str:
    reason = "reason"
    if run.crashed:
        reason = f"if(polymer_id IN ({', '.join(map(text, run.crashed))}), {text(CRASH)}, reason)"
    own = {file.structure: "input"} | {
        column: f"c{place}::{kind}" for place, (column, kind) in enumerate(file.columns.items())
    }
    ours = {*_PLACE, "polymer_id", "reason"}
    columns = "".join(
        f", {source} AS {name(f'{column}_own' if column.lower() in ours else column)}"
        for column, source in own.items()
    )
    return (
        f'SELECT {text(run.run_id)} AS run_id, {text(file.name)} AS file, "row", input, '
        f"{f'{reason} AS reason' if rejected else 'polymer_id'}{columns} "
        f"FROM {scan(store, map(inputs_part, file.chunks))} WHERE {reason} IS {'NOT ' * rejected}NULL"
    )
