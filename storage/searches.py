"""What a run of `design` records of its search."""

from __future__ import annotations

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

_LATE = 0.25  # a search is still improving if its best came in this last share of its predictions


@dataclass(frozen=True)
class Round:
    predicted: int  # distinct polymers, up to the end of this round
    best: float | None  # the ranked value of the best nomination so far


@dataclass(frozen=True)
class SearchRecord:
    space: int  # its polymers, each counted once for every route to it, as `enumerate` writes them
    budget: int
    seed: int
    comonomers: int
    step: int
    whole: bool  # every polymer of the space was predicted
    rounds: list[Round]
    shortlist: list[int]  # ranks of nominations, in the order in which they join a varied shortlist

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> SearchRecord:
        return replace(cls(**fields), rounds=[Round(**own) for own in fields["rounds"]])

    @property
    def predicted(self) -> int:
        return self.rounds[-1].predicted

    @property
    def best_round(self) -> int:
        """The round that found the best nomination, from 1."""
        return [own.best for own in self.rounds].index(self.rounds[-1].best) + 1

    @property
    def improving(self) -> bool:
        """Whether the best came so late that a larger budget may well beat it."""
        if self.whole or self.rounds[-1].best is None:
            return False
        return self.rounds[self.best_round - 1].predicted > (1 - _LATE) * self.predicted

    def in_words(self, rank: str) -> str:
        """How large the space was, how much of it was predicted, and whether `rank` was still improving."""
        if self.whole:
            return f"The space has {self.space:,} candidates, and all of them were predicted."
        percent = Decimal(f"{100 * self.predicted / self.space:.2g}")  # to be shown without an exponent
        extent = (
            f"The space has {self.space:,} candidates, of which {self.predicted:,} ({percent:f}%) were "
            f"predicted by round {len(self.rounds)}."
        )
        if self.rounds[-1].best is None:
            return f"{extent} None of them is nominated, but one that was not predicted might be."
        if self.improving:
            return (
                f"{extent} The best {rank} was still improving in round {self.best_round}, so a larger "
                "budget may find better."
            )
        return f"{extent} The best {rank} has not improved since round {self.best_round}."
