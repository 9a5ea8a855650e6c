"""Give each name that a recipe uses its column: a property, a derived quantity, or a fact."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from polylib.errors import PolyscreenError
from polylib.models.card import Card
from polylib.properties.conditions import Setting, column_at
from polylib.screening.expressions import Input, parse
from polylib.screening.messages import errors_of
from polylib.screening.recipe import (
    COUNTED_ROW,
    SA_SCORE,
    Derived,
    Fact,
    FactKind,
    Quantity,
    UnknownPropertyError,
)
from polylib.screening.series import RANGE_COLUMNS
from polylib.screening.settings import read_settings, unknown_condition, without_implied

if TYPE_CHECKING:
    from polylib.screening.document import Document, Use

# From a name to that of the pool's numeric column. It raises `UnknownPropertyError` if there is none.
ColumnFinder = Callable[[str], str]

MAX_DERIVED = 32
_OUR_COLUMNS = {
    "run_id", "polymer_id", "psmiles", "rank", "probability", "similarity", "in_domain",
    "in_training", "unstable", "unstable_links", "objection", "contender", "meets", "nominated", "pareto",
    *COUNTED_ROW, *RANGE_COLUMNS,
}  # fmt: skip
_ENDS = ("", "_sigma", "_lower", "_upper")


class Uses:
    """Collects the quantities and facts in the order of their first use, which names their columns."""

    def __init__(self, document: Document, card_of: Callable[[str], Card], find_column: ColumnFinder) -> None:
        self.card_of, self._find_column = card_of, find_column
        self.quantities: list[Quantity] = []
        self.derived: list[Derived] = []
        self.facts: list[Fact] = []
        self._taken = set(_OUR_COLUMNS)
        self._expressions: dict[str, tuple[str, str, list[str | float | Input]]] = {}
        self._resolved: dict[str, tuple[Derived, set[str]]] = {}
        self._first_conditions: dict[str, Mapping[str, Any]] = {}
        for entry in reversed(document.uses):
            if entry.model_extra:
                self._first_conditions[entry.property.lower()] = entry.model_extra
        if len(document.derive) > MAX_DERIVED:
            raise PolyscreenError(f"[derive] may have {MAX_DERIVED} quantities.")
        for name, expression in document.derive.items():
            with errors_of(f"{name} in [derive]"):
                self._check_new_name(name)
                self._expressions[name.lower()] = name, expression, parse(expression)

    def of(self, entry: Use, where: str) -> Quantity | Derived | Fact:
        name, written = entry.property, entry.model_extra or {}
        if name.lower() in self._expressions:
            derived, understood = self._derive(name, written, ())
            if unused := [key for key in written if key not in understood]:
                raise PolyscreenError(unknown_condition(unused[0], entry, where, []))
            return derived
        source = self._source(name)
        if isinstance(source, Fact):
            if written:
                raise PolyscreenError(unknown_condition(next(iter(written)), entry, where, []))
            return source
        if unused := [key for key in written if not source.condition(key)]:
            raise PolyscreenError(unknown_condition(unused[0], entry, where, list(source.conditions)))
        return self._quantity(source, read_settings(source, written, where), where)

    def derive_the_unused(self) -> None:
        """They are stored like those in `also`, so that a mistake in one does not pass unnoticed."""
        for name, _, _ in self._expressions.values():
            if all(derived.name != name for derived in self.derived):
                self._derive(name, {}, ())

    def fact(self, kind: FactKind, subject: str, column: str) -> Fact:
        for fact in self.facts:
            if (fact.kind, fact.subject) == (kind, subject):
                return fact
        self.facts.append(Fact(self._free(column, "_own" if kind == FactKind.POOL else "_"), kind, subject))
        return self.facts[-1]

    def rankable(self, fact: Fact) -> Derived:
        """The same column with an interval of no width, so that it can stand wherever a prediction does."""
        self.derived.append(Derived(fact.column, fact.column, fact.column, (fact.column,)))
        return self.derived[-1]

    def _check_new_name(self, name: str) -> None:
        if not re.fullmatch(r"[A-Za-z]\w{0,63}", name, re.ASCII):
            raise PolyscreenError("A name has up to 64 letters, digits and _, and starts with a letter.")
        try:
            self.card_of(name)
        except UnknownPropertyError:
            if name.lower() not in {*_OUR_COLUMNS, "pick", "gain", SA_SCORE, *self._expressions}:
                return
        raise PolyscreenError("A property or a column of the results has that name. Choose another.")

    def _source(self, name: str) -> Card | Fact:
        """A model comes before a column of the same name, which often holds a few measurements of it."""
        try:
            return self.card_of(name)
        except UnknownPropertyError as error:
            if name.lower() == SA_SCORE:
                return self.fact(FactKind.SA_SCORE, "", SA_SCORE)
            try:
                column = self._find_column(name)
            except UnknownPropertyError as of_pool:
                close = get_close_matches(name.lower(), [*self._expressions, SA_SCORE], 1)
                sentences = [str(error), str(of_pool), *(f"Did you mean {other}?" for other in close)]
                raise PolyscreenError(" ".join(filter(None, sentences))) from error
            return self.fact(FactKind.POOL, column, re.sub(r"\W+", "_", name).strip("_") or "column")

    def _derive(self, name: str, given: Mapping[str, Any], path: tuple[str, ...]) -> tuple[Derived, set[str]]:
        """Also those of the `given` conditions that some input depends on."""
        name, expression, parsed = self._expressions[name.lower()]
        if name in path:
            raise PolyscreenError(f"{name} is derived from itself: {' needs '.join([*path, name])}.")
        conditions = {**self._first_conditions.get(name.lower(), {}), **given}
        key = repr((name, sorted(conditions.items())))
        if key not in self._resolved:
            steps, understood = list[str | float](), set[str]()
            for step in parsed:
                if isinstance(step, Input):
                    column, own = self._input(step, conditions, (*path, name))
                    steps.append(column)
                    understood |= own - {written.lower() for written in step.conditions}
                else:
                    steps.append(step)
            if not any(isinstance(step, Input) for step in parsed):
                raise PolyscreenError(f"{name} in [derive] names no property. Write its number in its place.")
            self._resolved[key] = self._column_for(name, expression, tuple(steps)), understood
            if len(self._resolved) > 4 * MAX_DERIVED:
                raise PolyscreenError("[derive] asks for its quantities at too many different conditions.")
        return self._resolved[key]

    def _input(
        self, step: Input, inherited: Mapping[str, Any], path: tuple[str, ...]
    ) -> tuple[str, set[str]]:
        """A condition comes from the expression, else from its use, else from the input's first use."""
        where, own = f"{path[-1]} in [derive]", {key.lower(): value for key, value in step.conditions.items()}
        understood: set[str] = set()
        found: Quantity | Derived | Fact
        if step.name.lower() in self._expressions:
            found, understood = self._derive(step.name, {**inherited, **own}, path)
        else:
            with errors_of(where):
                source = self._source(step.name)
            if isinstance(source, Fact):
                found = source
            else:
                stated = {one.name: one.default for one in source.conditions if one.default is not None}
                for written in (self._first_conditions.get(step.name.lower(), {}), inherited, own):
                    stated |= read_settings(source, written, where)
                found = self._quantity(source, stated, where)
                understood = {key for key in (*inherited, *own) if source.condition(key)}
        if unused := [key for key in own if key not in understood]:
            raise PolyscreenError(f"{step.name} does not depend on {unused[0]}. Remove it from {where}.")
        return found.column, understood

    def _column_for(self, name: str, expression: str, steps: tuple[str | float, ...]) -> Derived:
        earlier = [derived for derived in self.derived if derived.name == name]
        for derived in earlier:
            if derived.steps == steps:
                return derived
        column = self._free(f"{name}_{len(earlier) + 1}" if earlier else name)
        self.derived.append(Derived(column, name, " ".join(expression.split()), steps))
        return self.derived[-1]

    def _quantity(self, card: Card, stated: Mapping[str, Setting], where: str) -> Quantity:
        at = without_implied(card, stated, where)
        earlier = [quantity for quantity in self.quantities if quantity.property == card.name]
        for quantity in earlier:
            if quantity.at == at:
                return quantity
        # A later use is named by its settings, or by the defaults if it states none.
        settings = at or {own.name: own.default for own in card.conditions if own.default is not None}
        named = [(own, settings[own.name]) for own in card.conditions if own.name in settings]
        column = self._free(column_at(card.name, named) if earlier else card.name)
        self.quantities.append(Quantity(column, card.name, at))
        return self.quantities[-1]

    def _free(self, column: str, suffix: str = "_") -> str:
        """Categories and patterns may differ only in characters that a column's name leaves out."""
        while any(column.lower() + end in self._taken for end in _ENDS):
            column += suffix
        self._taken.update(column.lower() + end for end in _ENDS)
        return column
