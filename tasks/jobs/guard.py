"""Keep one bad row from taking its neighbours with it.

A watchdog turns a hang into a crash. After a crash the job is run again a row at a time, leaving the number
of each in the store before it starts on it, so that the culprit can be named and left out.
"""

import faulthandler
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polylib.features.periodic.feature_set import periodic_features
from polylib.identity.polymers import identify
from polylib.storage.store import Store

PATIENCE = 60.0  # seconds for one batch, or for one row after a crash
_BATCH = 2_000


@dataclass(frozen=True)
class Guard:
    trail: str | None = None  # where to leave the row in hand
    culprits: tuple[int, ...] = ()
    patience: float = field(default_factory=lambda: PATIENCE)  # the client's, on every worker

    def run(
        self, store: Store, compute: Callable[[NDArray[np.int64]], pa.Table], rows: NDArray[np.int64]
    ) -> pa.Table:
        """`compute` on all rows but the culprits, with their numbers as the column `row`."""
        _load_kernels()
        if self.trail:
            compute(rows[:0])  # compiles the other feature sets' kernels, for which no row is to blame
        rows, step, tables = rows[~np.isin(rows, self.culprits)], 1 if self.trail else _BATCH, []
        try:
            for first in range(0, max(len(rows), 1), step):
                batch = rows[first : first + step]
                if self.trail and len(batch):
                    store.write_bytes(self.trail, str(batch[0]).encode(), durable=False)
                faulthandler.dump_traceback_later(self.patience, exit=True, file=2)
                tables.append(compute(batch))
        finally:
            faulthandler.cancel_dump_traceback_later()
        if self.trail:
            store.write_bytes(self.trail, b"", durable=False)  # from here on, no row is to blame
        return pa.concat_tables(tables).append_column("row", pa.array(rows, pa.int32()))


@cache
def _load_kernels() -> None:
    """Compiling takes a while on first use, and must not count against a row."""
    periodic_features(identify(["*CC*"]))
