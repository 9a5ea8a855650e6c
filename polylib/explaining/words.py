"""Predictions and labels in words."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd

from polylib.explaining.effects import MIXING
from polylib.models.card import Card
from polylib.plots.naming import amount, listing, property_in_words
from polylib.properties.conditions import Point
from polylib.properties.declaration import PASS_FAIL

_OUTSIDE = " This prediction is outside the model's domain ({objection}): trust neither figure."
_WORTH_NAMING = 0.2  # of the strongest effect
_OUTCOMES = {0: "fail", 1: "pass"}


def verdict(prediction: Mapping[Any, Any], card: Card) -> str:
    """A row of an explanation's predictions, as sentences."""
    source = f", on the scale of the source {card.sources[0]}" if card.sources else ""
    caveat = "" if prediction["polyethylene_in_domain"] else " (an extrapolation)"
    warning = "" if prediction["in_domain"] else _OUTSIDE.format_map(prediction)
    difference = amount(prediction["value"] - prediction["polyethylene"], card.unit, signed=True)
    return (
        f"The predicted {property_in_words(card, point_of(prediction, card))} is "
        f"{amount(prediction['value'], card.unit)} (95% interval {_interval(prediction, card)}){source}. "
        f"The effects add up to {difference}, from polyethylene's "
        f"{amount(prediction['polyethylene'], card.unit)}{caveat}.{warning}"
    )


def conclusion(prediction: Mapping[Any, Any], groups: pd.DataFrame, card: Card) -> str:
    """One sentence on which kinds of this card's `groups` make the difference from polyethylene."""
    words, difference = property_in_words(card), prediction["value"] - prediction["polyethylene"]
    kinds = _by_kind(groups)
    if not kinds["effect"].any():
        return f"In short, no group sets the {words} of this polymer apart from polyethylene's."
    kinds = kinds[kinds["effect"].abs() >= _WORTH_NAMING * kinds["effect"].abs().max()]
    along = (kinds["effect"] > 0) == (difference > 0)

    def named(rows: pd.DataFrame) -> str:
        return listing(
            [
                f"{_kind_in_words(str(kind), count)} ({amount(effect, card.unit, signed=True)})"
                for kind, effect, count in zip(rows.index, rows["effect"], rows["count"], strict=True)
            ]
        )

    causes = f", mainly because of {named(kinds[along].head(2))}" if along.any() else ""
    against = f", in spite of {named(kinds[~along].head(1))}" if not along.all() else ""
    caveat = "" if prediction["in_domain"] else "; but outside its domain, that is a guess"
    return (
        f"In short, the model puts the {words} {amount(abs(difference), card.unit)} "
        f"{'above' if difference > 0 else 'below'} polyethylene's{causes}{against}{caveat}."
    )


def overall_conclusion(predictions: pd.DataFrame, groups: pd.DataFrame) -> str:
    """One sentence on several properties."""
    total, outside = len(predictions), int((~predictions["in_domain"]).sum())
    domain = f"{outside} of the {total} predictions lie{'s' * (outside == 1)} outside the model's domain"
    domain = domain if outside else "every prediction is within its model's domain"
    leaders = Counter(str(_by_kind(own).index[0]) for _, own in groups.groupby("property", sort=False))
    if not leaders:
        return f"Overall, no group sets this polymer apart from polyethylene, and {domain}."
    ((kind, count),) = leaders.most_common(1)
    several = (groups["group"] == kind).sum() // total
    return (
        f"Overall, the strongest effect on {count} of the {total} properties is that of "
        f"{_kind_in_words(kind, several)}, and {domain}."
    )


def overview(predictions: pd.DataFrame, groups: pd.DataFrame, cards: Mapping[str, Card]) -> pd.DataFrame:
    """A row for each property of an explanation, with the kind of group that has the largest effect on it."""
    rows = []
    for row in predictions.to_dict("records"):
        card, kinds = cards[row["property"]], _by_kind(groups[groups["property"] == row["property"]])
        count = int(kinds["count"].iloc[0]) if len(kinds) else 0
        rows.append(
            {
                "property": f"{card.name} {at_conditions(row, card)}".rstrip(),
                "value": amount(row["value"], card.unit),
                "95% interval": _interval(row, card, with_unit=False),
                "strongest group": f"{count} × " * (count > 1) + kinds.index[0] if count else None,
                "effect": amount(kinds["effect"].iloc[0], card.unit, signed=True) if count else None,
                "objection": row["objection"],
            }
        )
    return pd.DataFrame(rows).dropna(axis=1, how="all")


def effects_in_words(table: pd.DataFrame, card: Card) -> pd.DataFrame:
    """A table of groups or features, with each effect as text such as ``+31.0 K``."""
    return table.assign(effect=[amount(effect, card.unit, signed=True) for effect in table["effect"]])


def _by_kind(groups: pd.DataFrame) -> pd.DataFrame:
    """The summed ``effect`` and the ``count`` of the groups of each name, the strongest first."""
    kinds = groups.groupby("group", sort=False)["effect"].agg(effect="sum", count="size")
    return kinds.sort_values("effect", key=abs, ascending=False, kind="stable")


def _kind_in_words(kind: str, count: int) -> str:
    name = kind.partition(" (")[0]
    if kind == MIXING:
        return "the junctions and mixing of its units"
    name += "" if name.endswith(("ring", "system")) else " group"
    return f"its {count} {name}s" if count > 1 else f"its {name}"


def _interval(prediction: Mapping[Any, Any], card: Card, with_unit: bool = True) -> str:
    return f"{amount(prediction['lower'], '')} to {amount(prediction['upper'], card.unit * with_unit)}"


def point_of(row: Mapping[Any, Any], card: Card) -> Point:
    return {condition.name: row[condition.column] for condition in card.conditions}


def at_conditions(row: Mapping[Any, Any], card: Card) -> str:
    """A row's conditions, as in ``at 1 kHz and 150 °C``; empty for a property without any."""
    return f"at {card.words(point_of(row, card))}" if card.conditions else ""


def label_shown(value: float, card: Card) -> str:
    """A label with its unit, or as ``pass`` or ``fail`` unless its replicates disagree."""
    if card.kind == PASS_FAIL and value in _OUTCOMES:
        return _OUTCOMES[int(value)]
    return f"{value:.4g} {card.unit}".rstrip()
