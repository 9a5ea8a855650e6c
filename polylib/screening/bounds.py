"""A recipe's requirements and filters as bounds on columns, each in its model's unit."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from polylib.errors import PolyscreenError
from polylib.models.card import Card
from polylib.properties.declaration import PASS_FAIL
from polylib.screening.messages import errors_of
from polylib.screening.recipe import Bound, FactKind, Quantity
from polylib.screening.uses import Uses

if TYPE_CHECKING:
    from polylib.screening.document import Filter, Requirement

_EVEN_ODDS = 0.5
_ALWAYS_MET = {"min": 0.0, "max": 1.0}  # by any probability


def required_bounds(uses: Uses, entry: Requirement | Filter) -> list[Bound]:
    bounds = read_bounds(uses, entry, "[[require]]")
    pass_fail = {own.column for own in uses.quantities if uses.card_of(own.property).kind == PASS_FAIL}
    # The outcomes are 0 and 1 themselves, so such a bound would seem to shut one of them out.
    return [own for own in bounds if own.column not in pass_fail or own.value != _ALWAYS_MET[own.side]]


def read_bounds(uses: Uses, entry: Requirement | Filter, where: str) -> list[Bound]:
    from polylib.screening.document import Filter

    if isinstance(entry, Filter):
        return _filters(uses, entry, where)
    used = uses.of(entry, where)
    card = uses.card_of(used.property) if isinstance(used, Quantity) else None
    name, is_pass_fail = card.name if card else entry.property, card and card.kind == PASS_FAIL
    limits = {"min": entry.min, "max": entry.max}
    if entry.outcome:
        if not is_pass_fail:
            raise PolyscreenError(f"{name} is a number. In {where}, give min or max in place of is.")
        if entry.min or entry.max:
            raise PolyscreenError(f"{where} for {name} takes either is, or min and max.")
        limits = {"min" if entry.outcome == "yes" else "max": [_EVEN_ODDS]}
    bounds = []
    for side, values in limits.items():
        with errors_of(f"{side} of {name} in {where}"):
            bounds += [Bound(used.column, side, _limit(card, value)) for value in values]
    if not bounds:
        advice = ', or is = "yes"' if is_pass_fail else ""
        raise PolyscreenError(f"{where} for {name} needs min or max{advice}.")
    return bounds


def _filters(uses: Uses, entry: Filter, where: str) -> list[Bound]:
    def checked(kind: FactKind, subject: str, stem: str) -> str:
        """Its column. A bad pattern or structure is refused now, before the engine starts."""
        from polylib.patterns.matching import read_pattern
        from polylib.patterns.similarity import read_reference

        # A name makes a good column, and SMARTS or SMILES does not.
        plain = re.fullmatch(r"[A-Za-z][\w ,-]{1,39}", subject, re.ASCII)
        number = 1 + sum(fact.kind == kind for fact in uses.facts)
        ending = re.sub(r"\W+", "_", subject).lower() if plain else number
        fact = uses.fact(kind, subject, f"{stem}_{ending}")
        with errors_of(f"{kind} in {where}"):
            (read_reference if kind == FactKind.SIMILARITY else read_pattern)(subject)
        return fact.column

    columns = [checked(FactKind.CONTAINS, pattern.strip(), "contains") for pattern in entry.contains]
    columns += [checked(FactKind.LACKS, pattern.strip(), "lacks") for pattern in entry.lacks]
    if entry.route:
        column = "has_route" if entry.route == "any" else "has_catalogue_route"
        columns.append(uses.fact(FactKind.ROUTE, entry.route, column).column)
    bounds = [Bound(column, "is", 1.0) for column in columns]
    if entry.similar_to is None:
        if entry.min or entry.max:
            raise PolyscreenError(f"min and max in {where} go with property or similar_to.")
        return bounds
    if not entry.min and not entry.max:
        raise PolyscreenError(f"similar_to in {where} needs min or max, such as min = 0.5.")
    column = checked(FactKind.SIMILARITY, entry.similar_to.strip(), "similarity_to")
    for side, values in {"min": entry.min, "max": entry.max}.items():
        with errors_of(f"{side} of similar_to in {where}"):
            bounds += [Bound(column, side, read_fraction(value, "similarity")) for value in values]
    return bounds


def _limit(card: Card | None, written: Any) -> float:
    """A bare number is in the model's unit. Without a model there is no unit to convert to."""
    from polylib.properties.units import amount_in

    if card:
        return (
            read_fraction(written, "probability") if card.kind == PASS_FAIL else amount_in(written, card.unit)
        )
    with suppress(ValueError, OverflowError):
        if math.isfinite(number := float(str(written))):
            return number
    raise PolyscreenError(f"{written!r} must be a number without a unit.")


def read_fraction(written: Any, noun: str) -> float:
    from polylib.properties.units import amount_in

    with suppress(PolyscreenError):
        if 0 <= (fraction := amount_in(written, "")) <= 1:
            return fraction
    raise PolyscreenError(f"{written!r} must be a {noun} from 0 to 1, such as 0.8.")


def check_consistent(bounds: list[Bound]) -> None:
    limits = {(bound.column, bound.side): bound.value for bound in bounds}
    for bound in bounds:
        if limits[bound.column, bound.side] != bound.value:
            raise PolyscreenError(
                f"{bound.column} has more than one {bound.side} in [[require]]. To try several, use [sweep]."
            )
        if limits.get((bound.column, "min"), -math.inf) > limits.get((bound.column, "max"), math.inf):
            raise PolyscreenError(f"min of {bound.column} is above its max in [[require]]. Swap them.")
