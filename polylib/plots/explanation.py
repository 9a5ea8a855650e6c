"""The page that explains a prediction."""

from typing import Any

import numpy as np
import pandas as pd

from polylib.explaining.words import at_conditions, label_shown, overview, verdict
from polylib.models.card import Card
from polylib.plots.colours import BLUE, RED
from polylib.plots.page import render
from polylib.plots.structures import Drawing, Highlight, structure_svg

_FEATURES = 8


def explanation_page(
    psmiles: str,
    predictions: pd.DataFrame,
    groups: pd.DataFrame,
    features: pd.DataFrame,
    neighbours: pd.DataFrame,
    notes: dict[str, str],
    cards: dict[str, Card],
) -> str:
    sections = []
    for prediction in predictions.to_dict("records"):
        name = prediction["property"]
        own_groups, own_features, nearest = (
            frame[frame["property"] == name].drop(columns="property")
            for frame in (groups, features, neighbours)
        )
        sections.append(
            {
                "name": name,
                "verdict": verdict(prediction, cards[name]),
                "drawing": effects_drawing(psmiles, own_groups),
                "groups": own_groups.drop(columns="atoms"),
                "features": own_features.head(_FEATURES),
                "neighbours": [_neighbour(row, cards[name]) for row in nearest.to_dict("records")],
                "note": notes.get(name),
            }
        )
    page = render(
        "explanation.html",
        title="Why this prediction",
        psmiles=psmiles,
        overview=overview(predictions, groups, cards),
        sections=sections,
    )
    return str(page)


def _neighbour(row: dict[Any, Any], card: Card) -> dict[str, Any]:
    return row | {
        "value": label_shown(row["value"], card),
        "conditions": at_conditions(row, card),
        "source": row["source"] if card.sources else "",
    }


def effects_drawing(psmiles: str, groups: pd.DataFrame) -> Drawing | None:
    """Each group tinted and labelled by its effect: orange raises the value, and blue lowers it."""
    strongest = np.abs(groups["effect"].to_numpy(float)).max(initial=0) or 1.0
    decimals = max(2 - int(np.floor(np.log10(strongest * 3))), 0)
    form = f"+.{decimals}f" if 1e-4 <= strongest < 1e6 else "+.1e"
    highlights = []
    for members, effect in zip(groups["atoms"], groups["effect"], strict=True):
        if members:  # a copolymer's junctions have none
            depth = 0.7 * abs(effect) / strongest
            levels = bytes.fromhex((RED if effect > 0 else BLUE).removeprefix("#"))
            tint = tuple(float(1 - depth * (1 - level / 255)) for level in levels)
            highlights.append(Highlight(tuple(members), tint, format(effect, form)))
    return structure_svg(psmiles, tuple(highlights))
