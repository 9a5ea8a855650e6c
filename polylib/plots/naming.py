"""Properties, bounds and numbers as a page words them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any

from polylib.models.card import Card
from polylib.properties.conditions import Point
from polylib.properties.declaration import PASS_FAIL
from polylib.screening.recipe import Bound, Recipe

_BRACKETED = re.compile(r"\s*[(\[].*[)\]]")  # a heading's unit, which the card states too
_CAPITALIZED_WORD = re.compile(r"^[A-Z][a-z]{3,}(?= |$)")  # not HSE, Tg or Young's


def property_title(card: Card, point: Point | None = None) -> str:
    """The property as a heading, as in ``Relative permittivity at 1 kHz and 150 °C``.

    It is what the model was trained to predict where that is a phrase, and otherwise the model's name.
    """
    target = _BRACKETED.sub("", card.target).strip()
    return _described(target if " " in target or target.lower() == card.name else card.name, card, point)


def property_in_words(card: Card, point: Point | None = None) -> str:
    """The property within a sentence, as in ``glass transition temperature``."""
    return _within_a_sentence(property_title(card, point))


def with_unit(title: str, unit: str) -> str:
    """As in ``Density (g/cm³)``."""
    return f"{title} ({unit})" if unit else title


def rounded(value: float | None) -> str:
    """A number to three significant digits, which is all that a prediction has."""
    if value is None or isnan(value):
        return ""
    return f"{value:,.0f}" if 99.95 <= abs(value) < 1e7 else f"{value:#.3g}"


def amount(value: float | None, unit: str, signed: bool = False) -> str:
    """As in ``4.12 eV``, or ``+0.310 eV`` if `signed`."""
    sign = "+" if signed and value is not None and value >= 0 else ""
    return f"{sign}{rounded(value) or '?'} {unit}".rstrip()


def chance(probability: float) -> str:
    """A probability in percent, but never 0 or 100, since no calibration can tell 99% from certainty."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


def listing(phrases: Sequence[str]) -> str:
    """As in ``a, b and c``, with a further comma where a phrase has an "and" of its own."""
    if len(phrases) < 2:
        return "".join(phrases)
    comma = "," * any(" and " in phrase for phrase in phrases)
    return f"{', '.join(phrases[:-1])}{comma} and {phrases[-1]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class Names:
    """The columns of a run in words.

    Attributes:
        words: By column, for a sentence: ``glass transition temperature``.
        units: By column; empty for a plain number.
        labels: By column, for a heading or an axis: ``Glass transition temperature (K)``.
        columns: Those that a shortlist shows, the ranked one first.
    """

    def __init__(self, recipe: Recipe, cards: Mapping[str, Card]) -> None:
        self.recipe, self.cards = recipe, cards
        namesakes = Counter(property_title(cards[name]) for name in recipe.properties)
        titles = {}
        for quantity in recipe.quantities:
            card = cards[quantity.property]
            point, shared = quantity.point(card), namesakes[property_title(card)] > 1
            titles[quantity.column] = (
                _described(card.name, card, point) if shared else property_title(card, point)
            )
        own = {derived.column: derived.column for derived in recipe.derived}
        own |= {fact.column: fact.words() for fact in recipe.facts}
        self.words = {column: _within_a_sentence(title) for column, title in titles.items()} | own
        self.units = dict.fromkeys(own, "") | {q.column: cards[q.property].unit for q in recipe.quantities}
        self.labels = {
            column: with_unit(title, self.units[column]) for column, title in (titles | own).items()
        }
        shown = (*recipe.shown, *recipe.estimates, *recipe.numeric_facts)
        self.columns = list(dict.fromkeys([recipe.rank, *(one.column for one in shown)]))

    def requirement(self, bound: Bound) -> str:
        """As in ``HSE band gap ≥ 4 eV`` or ``lacks PFAS``."""
        return self.recipe.requirement(bound, self.words[bound.column], self.units[bound.column])

    def requirements(self, bounds: Sequence[Bound]) -> str:
        return listing([self.requirement(bound) for bound in bounds])

    def objections(self, text: str) -> str:
        """With words in place of the models' names in ``eps: nothing similar; tg: nothing similar``."""
        words = {name: property_in_words(card) for name, card in self.cards.items()}
        return re.sub(r"\w+(?=: )", lambda name: words.get(name[0], name[0]), text)

    def estimate(self, row: Mapping[str, Any], column: str) -> str:
        """As in ``4.12 eV (95% interval 3.50 to 4.90 eV)``. A fact has no interval."""
        unit = self.units[column]
        if self.recipe.fact(column):
            return f"{row[column]:g}"
        return _with_interval(row, column, unit)

    def difference(self, row: Mapping[str, Any], column: str) -> str:
        """An analogue's difference from its lead, with its interval; empty where there is none."""
        own = f"{column}_difference"
        return "" if row.get(own) is None else _with_interval(row, own, self.units[column], signed=True)


def _with_interval(row: Mapping[str, Any], column: str, unit: str, signed: bool = False) -> str:
    ends = f"{amount(row[f'{column}_lower'], '', signed)} to {amount(row[f'{column}_upper'], unit, signed)}"
    return f"{amount(row[column], unit, signed)} (95% interval {ends})"


def _described(subject: str, card: Card, point: Point | None) -> str:
    if card.kind == PASS_FAIL:
        subject = f"Probability of a pass for {_within_a_sentence(subject)}"
    return f"{subject} at {card.words(point)}" if point and card.conditions else subject


def _within_a_sentence(title: str) -> str:
    return _CAPITALIZED_WORD.sub(lambda word: word[0].lower(), title)
