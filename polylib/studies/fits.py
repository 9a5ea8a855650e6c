"""Runs a study's fits, each at most once: its result is kept under a digest of all that it depends on."""

import hashlib
import io
import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import distributions
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from polylib.editions import study_edition
from polylib.spread import Spread, serial

_LIBRARIES = ("lightgbm", "numpy", "scikit-learn", "scipy", "xgboost", "xgboost-cpu")

Arrays = dict[str, np.ndarray]  # a job's result, which is saved without pickle
Name = TypeVar("Name", bound=Hashable)


class Checkpoints(Protocol):
    """Where results outlive the process. Workers write to it, so a stopped study loses only running jobs."""

    def get(self, key: str, /) -> bytes | None: ...

    def __setitem__(self, key: str, value: bytes, /) -> None: ...


class Inputs(Protocol):
    """The large argument of a job, which is sent to a worker only once."""

    @property
    def digest(self) -> str: ...


@dataclass(frozen=True, eq=False)
class Problem:
    """The first ``len(y)`` rows of ``x`` are labelled. Its columns are ``descriptors``, then bits."""

    x: NDArray[np.float32]
    y: NDArray[np.float64]
    descriptors: int

    @cached_property
    def digest(self) -> str:
        return digest_of(self.x, self.y, self.descriptors)


@dataclass(frozen=True, eq=False)
class Job:
    """The call ``function(inputs, *arguments)``. ``cost`` only has to rank the jobs of one batch."""

    function: Callable[..., Arrays]
    inputs: Inputs
    arguments: tuple[Any, ...]
    cost: float = 1.0

    @cached_property
    def key(self) -> str:
        code = (study_edition(), _versions(), self.function.__name__)
        return digest_of(*code, self.inputs.digest, *self.arguments)


@dataclass
class Fits:
    spread: Spread = serial
    checkpoints: Checkpoints = field(default_factory=dict[str, bytes])
    _results: dict[str, Arrays] = field(default_factory=dict, init=False)

    def run(self, groups: Mapping[Name, Sequence[Job]]) -> dict[Name, list[Arrays]]:
        """The results of named groups of jobs. All start together, longest first, so that no core waits."""
        jobs = {job.key: job for group in groups.values() for job in group}
        for key in jobs.keys() - self._results.keys():
            if (saved := self.checkpoints.get(key)) is not None:
                self._results[key] = dict(np.load(io.BytesIO(saved)))
        waiting = sorted(
            (job for job in jobs.values() if job.key not in self._results), key=lambda j: -j.cost
        )
        if waiting:
            inputs = {job.inputs.digest: job.inputs for job in waiting}
            calls = [(job.key, job.function, job.inputs.digest, job.arguments) for job in waiting]
            results = self.spread(_run_and_save, calls, (inputs, self.checkpoints))
            self._results.update(zip((job.key for job in waiting), results, strict=True))
        return {name: [self._results[job.key] for job in group] for name, group in groups.items()}


def digest_of(*parts: Any) -> str:
    """A lasting digest of numeric arrays and of anything that JSON can hold."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(f"{part.dtype}{part.shape}".encode() + part.tobytes())
        else:
            digest.update(json.dumps(part, sort_keys=True).encode() + b"\0")
    return digest.hexdigest()[:32]


@cache
def _versions() -> list[str]:
    return [found.version for name in _LIBRARIES for found in distributions(name=name)]


def _run_and_save(
    inputs: Mapping[str, Inputs],
    checkpoints: Checkpoints,
    key: str,
    function: Callable[..., Arrays],
    digest: str,
    arguments: tuple[Any, ...],
) -> Arrays:
    result = function(inputs[digest], *arguments)
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **result)
    checkpoints[key] = buffer.getvalue()
    return result
