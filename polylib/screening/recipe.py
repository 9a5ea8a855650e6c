"""What a screen looks for, with every property resolved and every bound in its model's unit."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

BUILTIN_RECIPES = {path.stem: path for path in sorted((Path(__file__).parent / "recipes").glob("*.toml"))}
DEFAULT_RECIPE = "high-k-wide-gap"


@dataclass(frozen=True)
class Quantity:
    """A property, at a frequency if it has one, and the column that holds it in the results."""

    column: str
    property: str
    frequency_hz: float | None = None


@dataclass(frozen=True)
class Bound:
    column: str
    side: str  # "min" or "max"
    value: float


@dataclass(frozen=True)
class Recipe:
    name: str
    description: str
    quantities: tuple[Quantity, ...]
    bounds: tuple[Bound, ...]
    rank: str  # a column
    highest_first: bool
    sweep: tuple[Bound, ...] = ()  # each in turn takes the place of the bound on the same column and side
    curves: tuple[float, ...] = ()  # further frequencies to store
    confident: bool = False  # the whole 95% interval must meet each bound
    allow_training: bool = False
    allow_out_of_domain: bool = False

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Recipe:
        """The inverse of `dataclasses.asdict`."""
        parts: dict[str, Any] = {
            "quantities": tuple(Quantity(**quantity) for quantity in fields["quantities"]),
            "bounds": tuple(Bound(**bound) for bound in fields["bounds"]),
            "sweep": tuple(Bound(**bound) for bound in fields["sweep"]),
            "curves": tuple(fields["curves"]),
        }
        return cls(**(fields | parts))

    @property
    def properties(self) -> list[str]:
        return list(dict.fromkeys(quantity.property for quantity in self.quantities))

    @property
    def decisive(self) -> list[Quantity]:
        """Those that are bounded, ranked or swept; the others are only reported."""
        columns = {self.rank, *(bound.column for bound in (*self.bounds, *self.sweep))}
        return [quantity for quantity in self.quantities if quantity.column in columns]

    @property
    def objectives(self) -> dict[str, bool]:
        """For the Pareto front, whether more is better: of the ranked column and those with one bound."""
        sides = [bound.column for bound in self.bounds]
        one_sided = {
            bound.column: bound.side == "min" for bound in self.bounds if sides.count(bound.column) == 1
        }
        return {self.rank: self.highest_first} | {
            name: more for name, more in one_sided.items() if name != self.rank
        }

    def frequencies(self, name: str) -> list[float]:
        """Where to predict a property; empty for one without frequency."""
        own = {q.frequency_hz for q in self.quantities if q.property == name and q.frequency_hz is not None}
        return sorted(own.union(self.curves)) if own else []

    def with_bound(self, bound: Bound) -> Recipe:
        others = (other for other in self.bounds if (other.column, other.side) != (bound.column, bound.side))
        return replace(self, bounds=(*others, bound))
