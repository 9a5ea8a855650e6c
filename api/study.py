"""Run a paper's analyses, on its own data or on a table."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from polylib.api.arguments import StoreLocation, listed
from polylib.api.train import Names, read_targets
from polylib.errors import PolyscreenError
from polylib.models.options import ModelOptions
from polylib.storage.datasets import locate
from polylib.storage.measurements import Selection
from polylib.storage.store import Store
from polylib.storage.studies import page_path
from polylib.storage.tables import Source
from polylib.studies.four_block.definition import four_block_study
from polylib.studies.interpretable.own_table import table_study
from polylib.studies.interpretable.protocol import QUICK, Protocol
from polylib.studies.study import Study
from polylib.tasks.engine import engine
from polylib.tasks.parcels import Parcel

Definition = Callable[..., Study]  # of a name and a `Spread`
_LONGEST_NAME = 80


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
    where: Names = (),
    column: str | None = None,
    only: Names = (),
    quick: bool = False,
    seed: int = 42,
    name: str | None = None,
    store: StoreLocation = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> StudyResult:
    """Study ``"four-block"``, or a ``target`` of a table. ``part`` names columns that add up to it."""
    if name is not None and not re.fullmatch(rf"[a-z][a-z0-9_]{{0,{_LONGEST_NAME}}}", name):
        raise PolyscreenError(f"--name {name!r} must be a short word of a to z, digits and _.")
    protocol = replace(QUICK if quick else Protocol(), seed=seed)
    if isinstance(data, str) and data == "four-block":
        if target or listed(part) or listed(where) or column:
            raise PolyscreenError(
                "four-block has its own data: leave out --target, --part, --where and --column."
            )
        subject, definition = data, _four_block(protocol)
    elif target:
        subject, definition = _of_table(data, [target, *listed(part)], listed(where), column, protocol)
    else:
        raise PolyscreenError("Name the study four-block, or give a table and its --target COLUMN.")
    variant = "_quick" * quick + f"_seed{seed}" * (seed != Protocol.seed)
    name = name or re.sub(r"\W+", "_", subject.lower())[-_LONGEST_NAME:].strip("_") + variant

    store = Store(store)
    store.create()
    with engine(workers, scheduler):
        from polylib.flows.study import study_flow

        tables = study_flow(Parcel(lambda spread: definition(name, spread=spread)), listed(only), store.url)
    return StudyResult(name, store.locate(page_path(name)), tables)


def _four_block(protocol: Protocol) -> Definition:
    training, candidates = (
        pd.read_csv(locate(name)) for name in ("four-block-smiles", "four-block-candidates")
    )
    return partial(four_block_study, training=training, candidates=candidates, protocol=protocol)


def _of_table(
    data: Source, headings: list[str], where: list[str], column: str | None, protocol: Protocol
) -> tuple[str, Definition]:
    """What the study is of, in words, and the study."""
    if len(headings) == 2 or len(set(headings)) < len(headings):
        raise PolyscreenError("Give --part for each of two or more other columns that add up to the target.")
    names = [f"column{place}" for place in range(len(headings))]
    targets = read_targets(data, headings, names, (), column, Selection(where), ModelOptions())
    columns = {heading: labelled for heading, (_, labelled, _) in zip(headings, targets, strict=True)}
    file = targets[0][0].data
    source = f"{file}, where {' and '.join(where)}" if where else file
    subject = " ".join([Path(file).stem, *where, headings[0]])
    return subject, partial(table_study, source=source, columns=columns, protocol=protocol)
