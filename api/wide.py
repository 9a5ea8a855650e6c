"""Predictions with a row for each input."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from polylib.models.card import Card
from polylib.properties.conditions import Point, column_at

_ENDINGS = {"value": "", "sigma": "_sigma", "lower": "_lower", "upper": "_upper", "in_domain": "_in_domain"}
_OF_THE_INPUT = ("input", "polymer_id", "reason", "row")


def widened(
    long: pa.Table, owners: np.ndarray, cards: Sequence[Card], points: Sequence[Sequence[Point]]
) -> pa.Table:
    """`owners` gives the input of each row of `long`, where a polymer has a row for each point in turn."""
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    is_rejected = long["reason"].take(firsts).is_valid().to_numpy()
    columns = {name: long[name].take(firsts) for name in ("input", "polymer_id")}
    names = [_name(card, point, own) for card, own in zip(cards, points, strict=True) for point in own]
    for offset, name in enumerate(names):
        while any(name + ending in (*columns, *_OF_THE_INPUT) for ending in _ENDINGS.values()):
            name += "_"
        rows = pa.array(firsts + offset, mask=is_rejected)
        columns |= {name + ending: long[estimate].take(rows) for estimate, ending in _ENDINGS.items()}
    return pa.table(columns | {"reason": long["reason"].take(firsts)})


def _name(card: Card, point: Point, points: Sequence[Point]) -> str:
    """The property's, with the settings that tell this point from the others, as in ``eps_at_1000hz``."""
    varied = [own for own in card.conditions if len({other[own.name] for other in points}) > 1]
    return column_at(card.name, [(own, point[own.name]) for own in varied]) if varied else card.name
