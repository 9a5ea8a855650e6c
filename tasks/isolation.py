"""Spread jobs whose rows may crash or hang a worker, and find those rows."""

from collections.abc import Callable, Sequence
from typing import Any
from uuid import uuid4

from polylib.errors import PolyscreenError
from polylib.spread import Result
from polylib.storage.store import Store
from polylib.tasks.engine.spreading import Crashed, attempt
from polylib.tasks.jobs.guard import Guard

_MOST_CULPRITS = 20  # in one job; more than that is a sick worker, not bad rows


def isolating(
    label: str, function: Callable[..., Result], store: Store, jobs: Sequence[tuple[Any, ...]]
) -> list[Result]:
    """The result of ``function(store, guard, *job)`` for each job."""
    results = attempt(label, function, jobs, (store, Guard()))
    return [
        _row_by_row(label, function, store, job) if isinstance(result, Crashed) else result
        for job, result in zip(jobs, results, strict=True)
    ]


def _row_by_row(label: str, function: Callable[..., Result], store: Store, job: tuple[Any, ...]) -> Result:
    trail, culprits = f"scratch/{uuid4().hex}.trail", list[int]()
    while len(culprits) <= _MOST_CULPRITS:
        store.write_bytes(trail, b"")
        (result,) = attempt("Isolating", function, [job], (store, Guard(trail, tuple(culprits))))
        if not isinstance(result, Crashed):
            return result
        if not (row := store.read_bytes(trail)):
            break
        culprits.append(int(row))
    raise PolyscreenError(f"{label}: workers keep dying, and no few rows are to blame. Is memory short?")
