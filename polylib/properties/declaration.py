"""A property is declared, never guessed: one record says all that a model may assume about it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import isfinite
from numbers import Real
from typing import Any, Literal

from polylib.errors import PolyscreenError
from polylib.properties.conditions import Condition, Point, Setting

NUMBER, PASS_FAIL = "number", "pass/fail"
SCALES = ("auto", "linear", "log")


@dataclass(frozen=True, kw_only=True)
class Property:
    """What a model predicts.

    Attributes:
        kind: A ``number``, or ``pass/fail``, whose value is the probability of a pass.
        unit: Of labels, predictions and bounds.
        scale: Whether errors are differences (``linear``) or factors (``log``). ``auto`` lets the labels say.
        minimum: A physical floor under every prediction and bound.
        maximum: A physical ceiling.
        conditions: What it depends on besides the structure.
        sources: The laboratories or methods that its labels come from. Predictions stand for the first.
        direct_sources: How many of them, from the first, tell the value itself and not a related one.
        strict_domain: Whether only close relatives of the training polymers can be trusted.
        least_similarity: A floor under the domain's threshold, which is otherwise set by held-out polymers.
        mixing: What a copolymer has, where no copolymers were measured: the ``mean`` of its units' values, or
            their ``lowest`` or ``highest``. ``phases`` is the mean too, but blocks may each keep their own.

    Example:
        >>> falling = replace(FREQUENCY, direction="falls")
        >>> permittivity = Property(minimum=1, conditions=(falling, TEMPERATURE))
    """

    kind: str = NUMBER
    unit: str = ""
    scale: Literal["auto", "linear", "log"] = "auto"
    minimum: float | None = None
    maximum: float | None = None
    conditions: tuple[Condition, ...] = ()
    sources: tuple[str, ...] = ()
    direct_sources: int = 1
    strict_domain: bool = False
    least_similarity: float = 0.0
    mixing: Literal["phases", "mean", "lowest", "highest"] = "phases"

    def __post_init__(self) -> None:
        if self.scale not in SCALES:
            raise PolyscreenError(f"--scale cannot be {self.scale!r}. Choose from {', '.join(SCALES)}.")
        for side in ("minimum", "maximum"):
            if (bound := getattr(self, side)) is not None:
                if not isinstance(bound, Real) or not isfinite(bound):
                    raise PolyscreenError(f"--{side} must be a number.")
                object.__setattr__(self, side, float(bound))  # NumPy's numbers do not fit in a card's JSON
        if self.minimum is not None and self.maximum is not None and self.minimum >= self.maximum:
            raise PolyscreenError("--minimum must be below --maximum.")

    def condition(self, name: str) -> Condition | None:
        """The condition that a user means by this name, if the property depends on it."""
        return next((condition for condition in self.conditions if condition.answers_to(name)), None)

    def points(self, asked: Mapping[str, Sequence[Setting]]) -> list[Point]:
        """Every combination of the settings that are asked for, and the default of each other condition.

        Args:
            asked: Settings as users write them, by a condition's name. Other properties' are passed over.

        Example:
            >>> permittivity.points({"frequency": [60, "1 kHz"]})
            [{'frequency': 60.0, 'temperature': 298.15}, {'frequency': 1000.0, 'temperature': 298.15}]
        """
        choices: list[list[Any]] = []
        for condition in self.conditions:
            texts = [text for name, own in asked.items() if condition.answers_to(name) for text in own]
            settings = list(dict.fromkeys(map(condition.parse, texts)))
            choices.append(settings if settings else [condition.default])
        names = [condition.name for condition in self.conditions]
        return [dict(zip(names, combination, strict=True)) for combination in product(*choices)]

    def words(self, point: Point) -> str:
        """A point for a sentence, as in ``1 kHz and 150 °C``; empty for a property without conditions."""
        return " and ".join(condition.words(point[condition.name]) for condition in self.conditions)
