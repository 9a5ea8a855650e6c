"""The conditions at which a recipe uses a property."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from polylib.errors import PolyscreenError
from polylib.models.card import Card
from polylib.properties.conditions import STANDARD_CONDITIONS, Condition, Setting
from polylib.screening.messages import errors_of

if TYPE_CHECKING:
    from polylib.screening.document import Use


def read_settings(card: Card, written: Mapping[str, Any], where: str) -> dict[str, Setting]:
    """Of those conditions that the property depends on."""
    stated = {}
    for key, setting in written.items():
        if condition := card.condition(key):
            if condition.name in stated or isinstance(setting, list | tuple):
                raise PolyscreenError(f"{where} takes one {condition.name}. For several, repeat [[require]].")
            with errors_of(f"{key} in {where}"):
                stated[condition.name] = condition.parse(setting)
    return stated


def unknown_condition(key: str, entry: Use, where: str, conditions: list[Condition]) -> str:
    from polylib.screening.document import unknown_key

    if any(standard.answers_to(key) for standard in STANDARD_CONDITIONS):
        return f"{entry.property} does not depend on {key}. Remove {key} from {where}."
    keys = [*entry.key_names(), *(condition.name for condition in conditions)]
    return unknown_key(key, f"{where} for {entry.property}", keys)


def without_implied(card: Card, stated: Mapping[str, Setting], where: str) -> dict[str, Setting]:
    """In the order of the card's conditions, and without those that go without saying."""
    at = {}
    for condition in card.conditions:
        if condition.implied and stated.get(condition.name, condition.default) == condition.default:
            continue
        if condition.name not in stated:
            raise PolyscreenError(
                f"{card.name} depends on {condition.name}. In {where}, give it one, "
                f"such as {_example(condition)}."
            )
        at[condition.name] = stated[condition.name]
    return at


def _example(condition: Condition) -> str:
    """A line of TOML that states the default."""
    key = condition.name if re.fullmatch(r"[\w-]+", condition.name, re.ASCII) else condition.column
    default = condition.default if condition.categories else f"{condition.default:g} {condition.unit}".strip()
    return f'{key} = "{default}"'
