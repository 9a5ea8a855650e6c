"""What each stage of a screen returns: names of parts and small records, never the pool itself.

No stage changes another's result. The new parts enter the catalog together, at the commit.
"""

import time
from dataclasses import dataclass, field
from datetime import datetime

from polylib.storage.catalog import Catalog
from polylib.storage.runs import PoolFile
from polylib.tasks.jobs.shard_rows import ShardRows


@dataclass(frozen=True)
class Verified:
    run_id: str
    started: datetime
    edition: str
    catalog: Catalog  # as it was before this run, without damaged parts
    seconds: float


@dataclass(frozen=True)
class Pool:
    files: list[PoolFile]
    skipped: dict[str, str]  # the reason for each file that was left out
    files_by_key: dict[str, PoolFile]  # for the catalog, so that an unchanged file is not read again
    seconds: float


@dataclass(frozen=True)
class Canonicalized:
    chunks: list[str]
    parts: list[str]
    parsed: int
    seconds: float


@dataclass(frozen=True)
class Deduplicated:
    shards: list[ShardRows]  # the pool's distinct polymers
    pending: list[ShardRows]  # those that no earlier run has judged by the same recipe and models
    parts: list[str]
    seconds: float


@dataclass(frozen=True)
class Featurized:
    usable: list[ShardRows]  # the pending shards, without the polymers that crashed a worker
    crashed: dict[str, list[str]]  # the ids of those polymers, by shard
    parts: list[str]
    count: int
    seconds: float


@dataclass(frozen=True)
class Predicted:
    parts: list[str]
    count: int
    seconds: float


@dataclass(frozen=True)
class Nominated:
    candidates: list[str]  # the parts that hold all of the run's candidates
    judged: dict[str, list[str]]  # those just written, each with the ids that it leaves out for crashing
    restored: list[str]  # results of earlier runs that were written again
    counts: dict[str, int]
    seconds: float


@dataclass(frozen=True)
class Work:
    """How much some stages did, and how long each took."""

    counts: dict[str, int] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        pool: Pool,
        canonicalized: Canonicalized,
        deduplicated: Deduplicated,
        featurized: Featurized,
        predicted: Predicted,
        nominating: float,
    ) -> "Work":
        counts = {
            "parsed": canonicalized.parsed,
            "featurized": featurized.count,
            "predicted": predicted.count,
        }
        seconds = {
            "read": pool.seconds,
            "canonicalize": canonicalized.seconds,
            "deduplicate": deduplicated.seconds,
            "featurize": featurized.seconds,
            "predict": predicted.seconds,
            "nominate": nominating,
        }
        return cls(counts, seconds)

    def __add__(self, other: "Work") -> "Work":
        counts = {key: self.counts.get(key, 0) + count for key, count in other.counts.items()}
        seconds = {key: round(self.seconds.get(key, 0) + spent, 3) for key, spent in other.seconds.items()}
        return Work(self.counts | counts, self.seconds | seconds)


def seconds_since(start: float) -> float:
    """`start` is a reading of `time.perf_counter`."""
    return round(time.perf_counter() - start, 3)
