"""Run a study's analyses in order. Every fit is checkpointed, so the same call resumes it."""

from collections.abc import Sequence

import pandas as pd
from prefect import flow

from polylib.storage.store import Store
from polylib.tasks.engine.parcels import Parcel
from polylib.tasks.engine.workers import check_workers
from polylib.tasks.study import prepare_study, run_analysis


@flow(name="study", validate_parameters=False, persist_result=False)
def study_flow(definition: Parcel, only: Sequence[str], location: str) -> dict[str, pd.DataFrame]:
    store = Store(location)
    check_workers(store)
    study = prepare_study(definition)
    tables: dict[str, pd.DataFrame] = {}
    for analysis in study.select(only):
        tables |= run_analysis(Parcel(study), analysis, store)
    return tables
