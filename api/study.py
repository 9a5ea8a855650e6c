"""Run a paper's analyses, on its own data or on a table."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from polylib.api.arguments import Names, StoreLocation, Structures, is_table, listed
from polylib.api.builtin import labels_of
from polylib.api.inputs import input_batches
from polylib.api.targets import TrainingRequest, read_labels
from polylib.errors import PolyscreenError
from polylib.models.builtin.definitions import FREQUENCY_STUDY
from polylib.models.labels import Labelled
from polylib.properties.conditions import FREQUENCY
from polylib.properties.declaration import NUMBER
from polylib.storage.public.datasets import DATASETS, local_copy, locate
from polylib.storage.reading.hidden_conditions import MixedLabelsError
from polylib.storage.reading.tables import Source, open_table
from polylib.storage.sources import record_study_source
from polylib.storage.store import Store
from polylib.storage.studies import page_path
from polylib.studies.four_block.definition import four_block_study
from polylib.studies.frequency import protocol as spectral
from polylib.studies.frequency.definition import frequency_study
from polylib.studies.interpretable.own_table import table_study
from polylib.studies.interpretable.protocol import QUICK, Protocol
from polylib.studies.study import Study
from polylib.tasks.engine.start import engine

Definition = Callable[..., Study]  # of a name and a `Spread`
_LONGEST_NAME = 80
_TABLE_OPTIONS = (
    "column", "encoding", "reaction", "where", "frequency_column", "frequency_unit", "keep_all", "minimum",
    "maximum", "scale", "falls_with", "rises_with",
)  # fmt: skip


@dataclass(frozen=True)
class StudyResult:
    """Each of the tables is also the SQL view ``study.<name>_<table>``."""

    name: str
    page: str
    tables: dict[str, pd.DataFrame]


def study(
    data: Source,
    target: str | None = None,
    *,
    part: Names = (),
    pool: Structures | None = None,
    only: Names = (),
    quick: bool = False,
    seed: int = 42,
    name: str | None = None,
    store: StoreLocation = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> StudyResult:
    """Run a paper's analyses on its own data or on a table, and write one HTML page.

    Args:
        data: ``"four-block"``, ``"frequency"``, a file or a DataFrame.
        target: The column of a table to study. One with frequencies gets the analyses of ``"frequency"``.
        part: Columns that add up to the target.
        pool: With frequencies, the polymers to compare with; SMiPoly's by default.
        only: The analyses to run; all by default.
        quick: Few folds, repeats and trees, for a trial.
        seed: For folds and models.
        name: The study's name in the store and in SQL.
        store: A folder or URL.
        workers: How many local processes to use.
        scheduler: The address of a Dask scheduler to use in their place.
        **options: How to read a table, as for `train`: `column`, `encoding`, `reaction`, `where`,
            `frequency_column`, `frequency_unit`, `keep_all`, `minimum`, `maximum`, `scale`, `falls_with` and
            `rises_with`.

    Returns:
        The study's name, its page and its tables.

    Example:
        >>> polylib.study("lab.csv", "Dk", where="T=25", quick=True).page
    """
    if unknown := sorted(options.keys() - set(_TABLE_OPTIONS)):
        raise PolyscreenError(
            f"A study has no option {unknown[0]!r}. For a table it takes {', '.join(_TABLE_OPTIONS)}."
        )
    if name is not None and not re.fullmatch(rf"[a-z][a-z0-9_]{{0,{_LONGEST_NAME}}}", name):
        raise PolyscreenError(f"--name {name!r} must be a short word of a to z, digits and _.")
    request = TrainingRequest(data=data, target=[target or "", *listed(part)], **options)
    if isinstance(data, str) and data in ("four-block", "frequency"):
        if request != TrainingRequest(data=data, target=""):
            raise PolyscreenError(
                f"{data} has its own data: leave out --target and the other options for a table. "
                f"To study a table of yours, give its file in place of {data}."
            )
        subject = data
        definition = _four_block(pool, quick, seed) if data == "four-block" else _frequency(pool, quick, seed)
    elif target:
        subject, definition = _of_table(request, pool, quick, seed)
    else:
        raise PolyscreenError(
            "Name the study four-block or frequency, or give a table and its --target COLUMN."
        )
    variant = "_quick" * quick + f"_seed{seed}" * (seed != Protocol.seed)
    name = name or re.sub(r"\W+", "_", subject.lower())[-_LONGEST_NAME:].strip("_") + variant

    store = Store(store)
    store.create()
    for source in (data if target else None, pool):
        if source is not None and is_table(source):
            record_study_source(store, name, source)
    with engine(workers, scheduler):
        from polylib.flows.study import study_flow

        tables = study_flow(name, definition, listed(only), store)
    return StudyResult(name, store.locate(page_path(name)), tables)


def _four_block(pool: Structures | None, quick: bool, seed: int) -> Definition:
    protocol = _plain_protocol(pool, quick, seed)
    training, candidates = (
        pd.read_csv(locate(name)) for name in ("four-block-smiles", "four-block-candidates")
    )
    return partial(four_block_study, training=training, candidates=candidates, protocol=protocol)


def _frequency(pool: Structures | None, quick: bool, seed: int) -> Definition:
    credit, labelled = DATASETS["permittivity"].credit, labels_of(FREQUENCY_STUDY)
    source = (
        f"Permittivity measured at room temperature, from {credit}. The paper's data could not "
        "be found, so no figure here reproduces its RMSE of 0.67 by polymer and 0.35 by point."
    )
    return partial(_of_spectra("permittivity", source, labelled, pool, quick, seed), against_paper=True)


def _of_table(
    request: TrainingRequest,
    pool: Structures | None,
    quick: bool,
    seed: int,
) -> tuple[str, Definition]:
    """What the study is of, in words, and the study."""
    headings = request.targets
    if len(headings) == 2 or len(set(headings)) < len(headings):
        raise PolyscreenError("Give --part for each of two or more other columns that add up to the target.")
    table = request.open()
    try:
        columns = dict(zip(headings, read_labels(request, table), strict=True))
    except MixedLabelsError as error:
        raise PolyscreenError(error.without_options) from None
    for heading, labelled in columns.items():
        _check_studied(heading, labelled)
    file, where, target = Path(table.name).name, listed(request.where), headings[0]
    source = f"{file}, where {' and '.join(where)}" if where else file
    subject = " ".join([Path(file).stem, *where, target])
    if not any(labelled.declared.conditions for labelled in columns.values()):
        protocol = _plain_protocol(pool, quick, seed)
        return subject, partial(table_study, source=source, columns=columns, protocol=protocol)
    if len(columns) > 1:
        raise PolyscreenError("--part does not apply to a target with frequencies.")
    return subject, _of_spectra(target, f"The values are from {source}.", columns[target], pool, quick, seed)


def _check_studied(heading: str, labelled: Labelled) -> None:
    """The papers' methods are for a number that depends on the structure, and at most on frequency."""
    if labelled.declared.kind != NUMBER:
        raise PolyscreenError(f"{heading!r} is a pass or a fail, and a study needs numbers. Use `evaluate`.")
    for condition in labelled.declared.conditions:
        if condition.name != FREQUENCY.name:
            raise PolyscreenError(
                f"{heading!r} changes with {condition.name}, which the papers' methods do not take. Choose "
                f"one {condition.name} with --where, or use `evaluate`."
            )


def _plain_protocol(pool: Structures | None, quick: bool, seed: int) -> Protocol:
    if pool is not None:
        raise PolyscreenError("--pool applies only to the study of a target with frequencies.")
    return replace(QUICK if quick else Protocol(), seed=seed)


def _of_spectra(
    target: str, source: str, labelled: Labelled, pool: Structures | None, quick: bool, seed: int
) -> Definition:
    protocol = replace(spectral.QUICK if quick else spectral.Protocol(), seed=seed)
    texts = None
    if pool is not None:
        texts = [text for batch in input_batches(pool, None) for text in batch.texts]
    elif local_copy("smipoly"):
        cells = open_table(locate("smipoly")).read().cells
        texts = cells.filter(pc.field("polymer_class") != "polyolefin")["polym"].to_pylist()
        source += " The pool is SMiPoly's step-growth and ring-opening polymers."
    return partial(
        frequency_study, target=target, source=source, labelled=labelled, pool=texts, protocol=protocol
    )
