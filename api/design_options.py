"""What `design` is asked to search, whether from monomers or from leads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from polylib.api.arguments import Names, refuse_unused
from polylib.errors import PolyscreenError
from polylib.storage.reading.tables import Source


@dataclass(frozen=True)
class DesignOptions:
    """`design` describes each field. The defaults of `comonomers` and `budget` depend on `leads`."""

    monomers: Source | Sequence[str] | None = None
    comonomers: int | None = None
    budget: int | None = None
    seed: int = 0
    step: int = 10
    reaction: Names = ()
    column: str | None = None
    encoding: str | None = None
    leads: Names | None = None

    def __post_init__(self) -> None:
        if self.monomers is None:
            refuse_unused("a table given as --monomers", column=self.column, encoding=self.encoding)
        if self.step != DesignOptions.step and self.comonomers is None and self.leads is None:
            raise PolyscreenError("--step applies only to copolymers. Ask for them with --comonomers.")
