"""What a screen looks for, with every property resolved and every bound in its model's unit."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from polylib.errors import PolyscreenError
from polylib.properties.conditions import FREQUENCY, Point, Setting
from polylib.properties.declaration import PASS_FAIL
from polylib.screening.eligibility import RULES, Rule

if TYPE_CHECKING:
    import numpy as np

    from polylib.models.card import Card

BUILTIN_RECIPES = {path.stem: path for path in sorted((Path(__file__).parent / "recipes").glob("*.toml"))}
DEFAULT_RECIPE = "high-k-wide-gap"

RecipeSource: TypeAlias = str | Path | Mapping[str, Any]  # a built-in name, a TOML file, or its content

SA_SCORE = "sa_score"
COUNTED_ROW = ("counted_file", "counted_row")  # the columns that say whose values of the pool a candidate has


class UnknownPropertyError(PolyscreenError):
    """No model has this name, which a recipe may then mean as a column of the pool."""


@dataclass(frozen=True)
class Quantity:
    """A property at one setting of each of its conditions, and the column that holds it in the results."""

    column: str
    property: str
    at: dict[str, Setting] = field(
        default_factory=dict
    )  # by condition, without the settings that are implied

    def point(self, card: Card) -> Point:
        return {one.name: one.default for one in card.conditions if one.default is not None} | self.at

    def words(self, card: Card) -> str:
        """As in ``eps at 1 kHz and 150 °C``."""
        return f"{self.property} at {card.words(self.point(card))}" if card.conditions else self.property


@dataclass(frozen=True)
class Derived:
    """Arithmetic on other columns. Like a prediction, it has an interval."""

    column: str
    name: str  # in [derive]; at other conditions, the same name has another column
    expression: str
    steps: tuple[str | float, ...]  # in postfix order, as `expressions.evaluate` takes them

    @property
    def inputs(self) -> list[str]:
        from polylib.screening.expressions import columns_in  # it needs NumPy, which --help does without

        return columns_in(self.steps)


class FactKind(StrEnum):
    POOL = "pool"
    CONTAINS = "contains"
    LACKS = "lacks"
    SIMILARITY = "similar_to"
    SA_SCORE = "sa_score"
    ROUTE = "route"


@dataclass(frozen=True)
class Fact:
    """Something that is known of a candidate without a model, and so has no interval."""

    column: str
    kind: FactKind
    subject: str  # the pool's column, the pattern, the structure, or the kind of route

    @property
    def is_number(self) -> bool:
        return self.kind in (FactKind.POOL, FactKind.SIMILARITY, FactKind.SA_SCORE)

    @property
    def is_slow(self) -> bool:
        return self.kind in (FactKind.SA_SCORE, FactKind.ROUTE)

    def words(self, holds: bool = True) -> str:
        """The name of a number, or else what is true of a candidate where the fact `holds` or does not."""
        if self.kind == FactKind.ROUTE:
            source = " from catalogue monomers" if self.subject == "catalogue" else ""
            return f"has {'a' if holds else 'no'} route{source}"
        if self.is_number:
            return (
                f"similarity to {self.subject}"
                if self.kind == FactKind.SIMILARITY
                else self.subject or SA_SCORE
            )
        return f"{'contains' if holds == (self.kind == FactKind.CONTAINS) else 'lacks'} {self.subject}"


@dataclass(frozen=True)
class Bound:
    column: str
    side: str  # "min" or "max", or "is" for a fact that must hold
    value: float

    def holds(self, values: np.ndarray) -> np.ndarray:
        """It never does for NaN."""
        return values <= self.value if self.side == "max" else values >= self.value


@dataclass(frozen=True)
class Curve:
    """Further settings of one condition at which a property is stored."""

    property: str
    condition: str
    settings: tuple[Setting, ...]


@dataclass(frozen=True)
class Recipe:
    name: str
    description: str
    quantities: tuple[Quantity, ...]
    bounds: tuple[Bound, ...]
    rank: str  # a column
    highest_first: bool
    sweep: tuple[Bound, ...] = ()  # each in turn takes the place of the bound on the same column and side
    curves: tuple[Curve, ...] = ()
    confident: bool = False  # the whole 95% interval must meet each bound
    exclusions: tuple[str, ...] = tuple(rule.name for rule in RULES)  # the rules of eligibility in force
    derived: tuple[Derived, ...] = ()  # each after its inputs
    facts: tuple[Fact, ...] = ()
    filters: tuple[Bound, ...] = ()  # the bounds on facts, which are met or missed for certain
    min_probability: float = 0.0  # of meeting every bound

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Recipe:
        """The inverse of `dataclasses.asdict`, also for a manifest of store format 1."""
        fields = fields if "exclusions" in fields else _from_format_1(fields)
        parts: dict[str, Any] = {
            "quantities": tuple(Quantity(**quantity) for quantity in fields["quantities"]),
            "bounds": tuple(Bound(**bound) for bound in fields["bounds"]),
            "sweep": tuple(Bound(**bound) for bound in fields["sweep"]),
            "curves": tuple(Curve(**own | {"settings": tuple(own["settings"])}) for own in fields["curves"]),
            "exclusions": tuple(fields["exclusions"]),
            "derived": tuple(
                Derived(**own | {"steps": tuple(own["steps"])}) for own in fields.get("derived", ())
            ),
            "facts": tuple(Fact(**own | {"kind": FactKind(own["kind"])}) for own in fields.get("facts", ())),
            "filters": tuple(Bound(**bound) for bound in fields.get("filters", ())),
        }
        return cls(**(fields | parts))

    @property
    def rules(self) -> list[Rule]:
        """Those that a candidate must pass to be eligible."""
        return [rule for rule in RULES if rule.name in self.exclusions]

    @property
    def properties(self) -> list[str]:
        return list(dict.fromkeys(quantity.property for quantity in self.quantities))

    @property
    def decisive(self) -> list[Quantity]:
        """Those that are bounded, ranked or swept, or inputs of one that is. The others are only reported."""
        columns = self.with_inputs(self._judged)
        return [quantity for quantity in self.quantities if quantity.column in columns]

    @property
    def estimates(self) -> list[Quantity | Derived]:
        """All that has an interval."""
        return [*self.quantities, *self.derived]

    @property
    def shown(self) -> list[Quantity | Derived]:
        """The estimates of a shortlist: the derived quantities that decide, and then the predictions."""
        return [*(derived for derived in self.derived if derived.column in self._judged), *self.decisive]

    @property
    def numeric_facts(self) -> list[Fact]:
        """The numbers that a shortlist shows beside the estimates. A ranked one is among those."""
        return [fact for fact in self.facts if fact.is_number and fact.column != self.rank]

    @property
    def pool_facts(self) -> list[Fact]:
        return [fact for fact in self.facts if fact.kind == FactKind.POOL]

    @property
    def lazy_facts(self) -> list[Fact]:
        """The slow ones, unless a derived quantity needs them for every candidate."""
        inputs = {column for derived in self.derived for column in derived.inputs}
        return [fact for fact in self.facts if fact.is_slow and fact.column not in inputs]

    @property
    def _judged(self) -> set[str]:
        return {self.rank, *(bound.column for bound in (*self.bounds, *self.sweep))}

    def fact(self, column: str) -> Fact | None:
        return next((fact for fact in self.facts if fact.column == column), None)

    def with_inputs(self, columns: Iterable[str]) -> set[str]:
        """These columns, and all that they are derived from."""
        found = set(columns)
        for derived in reversed(self.derived):
            if derived.column in found:
                found.update(derived.inputs)
        return found

    def requirement(self, bound: Bound, name: str | None = None, unit: str = "") -> str:
        """As in ``tg ≥ 450 K`` or ``lacks PFAS``."""
        fact = self.fact(bound.column)
        if fact and not fact.is_number:
            return fact.words()
        sign = "≥" if bound.side == "min" else "≤"
        return f"{fact.words() if fact else name or bound.column} {sign} {bound.value:g} {unit}".strip()

    @property
    def objectives(self) -> dict[str, bool]:
        """For the Pareto front, whether more is better: of the ranked column and those with one bound."""
        bounded = [bound.column for bound in self.bounds]
        objectives = {self.rank: self.highest_first}
        for bound in self.bounds:
            if bounded.count(bound.column) == 1:
                objectives.setdefault(bound.column, bound.side == "min")
        return objectives

    def points(self, card: Card) -> list[Point]:
        """Where to predict a property: at each of its quantities, and along each curve through the first."""
        own = [quantity.point(card) for quantity in self.quantities if quantity.property == card.name]
        along_curves = [
            {**own[0], curve.condition: setting}
            for curve in self.curves
            if curve.property == card.name
            for setting in curve.settings
        ]
        distinct = {tuple(point.values()): point for point in (*own, *along_curves)}
        return [distinct[settings] for settings in sorted(distinct)]

    def legend(self, cards: Mapping[str, Card]) -> list[str]:
        """What each deciding column stands for, where its name does not say it all."""
        needed = self.with_inputs(self._judged)
        lines = [
            f"The column {derived.column} is {derived.expression}"
            + (f", from {', '.join(derived.inputs)}" if derived.column != derived.name else "")
            for derived in self.derived
            if derived.column in needed and not self.fact(derived.column)
        ]
        for quantity in self.decisive:
            card = cards[quantity.property]
            meaning = quantity.words(card)
            if card.kind == PASS_FAIL:
                meaning = f"the probability of a pass for {meaning}"
            phrases = [meaning] if meaning != quantity.column else []
            if card.sources:
                phrases.append(f"on the scale of the source {card.sources[0]}")
            if phrases:
                lines.append(f"The column {quantity.column} is {', '.join(phrases)}")
        return lines

    def with_bound(self, bound: Bound) -> Recipe:
        others = self.without(bound)
        if self.fact(bound.column):
            return replace(others, filters=(*others.filters, bound))
        return replace(others, bounds=(*others.bounds, bound))

    def without(self, bound: Bound) -> Recipe:
        """With no bound or filter on that side of that column."""
        bounds, filters = (
            tuple(other for other in own if (other.column, other.side) != (bound.column, bound.side))
            for own in (self.bounds, self.filters)
        )
        return replace(self, bounds=bounds, filters=filters)


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Its only condition was frequency, and it had a switch for each of its two rules."""
    fields, quantities, curves = dict(fields), [], {}
    for old in fields["quantities"]:
        name, hertz = old["property"], old["frequency_hz"]
        at = {} if hertz is None else {FREQUENCY.name: hertz}
        quantities.append({"column": old["column"], "property": name, "at": at})
        if at and fields["curves"]:
            curves[name] = {"property": name, "condition": FREQUENCY.name, "settings": fields["curves"]}
    exclusions = [rule.name for rule in RULES if not fields.pop(rule.waiver, True)]
    return fields | {"quantities": quantities, "curves": list(curves.values()), "exclusions": exclusions}
