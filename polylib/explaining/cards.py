"""What a model's card declares, in words."""

from polylib.models.card import Card
from polylib.properties.conditions import Condition
from polylib.properties.declaration import PASS_FAIL


def declaration_in_words(card: Card) -> dict[str, str]:
    """A sentence for ``kind``, ``conditions``, ``sources``, ``parts`` and ``lender``, where needed."""
    words = {}
    if card.kind == PASS_FAIL:
        words["kind"] = "pass/fail: the value is the probability of a pass"
    if card.conditions:
        words["conditions"] = "; ".join(map(_measured_range, card.conditions))
    if card.sources:
        reference, *others = card.sources
        words["sources"] = f"predictions stand for {reference}"
        words["sources"] += f"; it also learned from {' and from '.join(others)}" if others else ""
    if card.parts:
        words["parts"] = f"the sum of {' and '.join(part['name'] for part in card.parts)}"
    if lender := card.lender:
        credit = f", from {lender['credit']}" if lender["credit"] else ""
        words["lender"] = f"starts from {lender['name']} (model {lender['model_id']}{credit})"
    return words


def _measured_range(condition: Condition) -> str:
    if condition.categories:
        measured = ", ".join(condition.categories)
    else:
        measured = " to ".join(dict.fromkeys(map(condition.written, condition.measured)))
    default = "" if condition.default is None else f" (default {condition.written(condition.default)})"
    return f"{condition.name}: {measured}{default}"
