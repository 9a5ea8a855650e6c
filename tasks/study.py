"""The stages of a study. A parcel keeps Prefect from walking through the data."""

import pandas as pd

from polylib.storage.store import Store
from polylib.storage.studies import StoredFits, save_findings
from polylib.studies.fits import Fits
from polylib.studies.study import Analysis, Study
from polylib.tasks.engine.parcels import Parcel
from polylib.tasks.engine.spreading import over_dask
from polylib.tasks.engine.stage import stage


@stage
def prepare_study(definition: Parcel) -> Study:
    """``definition`` holds a function from a `Spread` to a study."""
    return definition.open()(spread=over_dask("Featurizing"))


@stage
def run_analysis(study: Parcel, analysis: Analysis, store: Store) -> dict[str, pd.DataFrame]:
    findings = study.open().run(analysis, Fits(over_dask(analysis.name), StoredFits(store)))
    save_findings(store, study.open(), analysis, findings)
    return {table.name: table.frame for table in findings.tables}
