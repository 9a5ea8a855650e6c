"""A study's folder in the store, and the fits that all studies share."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile

import pandas as pd
import pyarrow as pa

from polylib.storage.locking import writing
from polylib.storage.store import Store
from polylib.studies.study import Analysis, Findings, Study


@dataclass(frozen=True)
class StoredFits:
    """Checkpoints, each named by what it was computed from, so that writers need no lock."""

    store: Store

    def get(self, key: str) -> bytes | None:
        try:
            content = self.store.read_bytes(f"study-fits/{key}.npz")
            return None if ZipFile(BytesIO(content)).testzip() else content
        except (FileNotFoundError, BadZipFile):  # a damaged fit is made again
            return None

    def __setitem__(self, key: str, value: bytes) -> None:
        self.store.write_bytes(f"study-fits/{key}.npz", value)


def page_path(name: str) -> str:
    return f"studies/{name}/study.html"


def save_findings(store: Store, study: Study, analysis: Analysis, findings: Findings) -> None:
    """Write the tables and figures, and the page of every analysis that has run on the same data."""
    folder = f"studies/{study.name}"
    with writing(store):
        _clear_if_other(store, folder, study.digest)
        for table in findings.tables:
            rows = pa.Table.from_pandas(table.frame, preserve_index=False)
            store.write_table(f"{folder}/{table.name}.parquet", rows)
        for figure in findings.figures:
            store.write_bytes(f"{folder}/figures/{figure.name}.png", figure.picture.png)
        store.write_bytes(
            f"{folder}/sections/{analysis.name}.html", study.section(analysis, findings).encode()
        )
        sections = {
            PurePosixPath(path).stem: store.read_bytes(path).decode()
            for path in store.listing(f"{folder}/sections")
        }
        checked = {check.table: f"{folder}/{check.table}.parquet" for check in study.checks}
        tables = {
            table: pd.read_parquet(BytesIO(store.read_bytes(path)))
            for table, path in checked.items()
            if store.exists(path)
        }
        store.write_bytes(page_path(study.name), study.page(sections, tables).encode())


def _clear_if_other(store: Store, folder: str, digest: str) -> None:
    """Results of other data or settings must not stand beside the new ones. Their fits are kept."""
    record = f"{folder}/study.json"
    if not store.exists(record) or store.read_json(record)["digest"] != digest:
        ours = ("*.parquet", "figures/*.png", "sections/*.html")
        store.remove(path for path in store.listing(folder) if any(map(PurePosixPath(path).match, ours)))
        store.write_json(record, {"digest": digest})
