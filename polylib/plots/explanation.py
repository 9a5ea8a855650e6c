"""The page that explains a prediction."""

from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem

from polylib.catalogue.names import names_by_id
from polylib.explaining.words import (
    at_conditions,
    conclusion,
    effects_in_words,
    label_shown,
    overall_conclusion,
    overview,
    point_of,
    verdict,
)
from polylib.identity.compositions import units_in
from polylib.models.card import Card
from polylib.plots.colours import BLUE, RED
from polylib.plots.naming import property_title
from polylib.plots.page import render
from polylib.plots.structures import Drawing, Highlight, structure_svg

_FEATURES = 8


def explanation_page(psmiles: str, predictions: pd.DataFrame, groups: pd.DataFrame, **others: Any) -> str:
    """The whole page, from the fields of an `Explanation`."""
    parts = sections(psmiles, predictions, groups, **others)
    page = render(
        "explanation.html",
        title="Why this prediction",
        psmiles=psmiles,
        name=names_by_id().get(predictions["polymer_id"].iloc[0]),
        overview=overview(predictions, groups, others["cards"]).assign(
            property=[one["title"] for one in parts]
        ),
        sections=parts,
        conclusion=overall_conclusion(predictions, groups),
    )
    return str(page)


def sections(
    psmiles: str,
    predictions: pd.DataFrame,
    groups: pd.DataFrame,
    features: pd.DataFrame,
    neighbours: pd.DataFrame,
    notes: dict[str, str],
    cards: dict[str, Card],
) -> list[dict[str, Any]]:
    """What the macro ``section`` of explanation_parts.html shows, for each property."""
    made = []
    for prediction in predictions.to_dict("records"):
        name = prediction["property"]
        card = cards[name]
        own_groups, own_features, nearest = (
            frame[frame["property"] == name].drop(columns="property")
            for frame in (groups, features, neighbours)
        )
        made.append(
            {
                "name": name,
                "title": property_title(card, point_of(prediction, card)),
                "psmiles": psmiles,
                "verdict": verdict(prediction, card),
                "drawing": effects_drawing(psmiles, own_groups),
                "caption": _caption(psmiles, own_groups, card),
                "groups": effects_in_words(own_groups.drop(columns="atoms"), card),
                "features": effects_in_words(own_features.head(_FEATURES), card).rename(
                    columns={"value": "here", "polyethylene": "in polyethylene"}
                ),
                "neighbours": [_neighbour(row, card) for row in nearest.to_dict("records")],
                "note": notes.get(name),
                "conclusion": conclusion(prediction, own_groups, card),
            }
        )
    return made


def _caption(psmiles: str, groups: pd.DataFrame, card: Card) -> str:
    """A caption that mentions only what the drawing shows."""
    drawn = groups[groups["atoms"].map(len) > 0]
    if drawn.empty:
        return "The chain is saturated carbon, which is the reference."
    molecule = Chem.MolFromSmiles(".".join(units_in(psmiles)))
    tinted = {atom for atoms in drawn["atoms"] for atom in atoms}
    sentences = {
        f"Each number is a group’s effect{f', in {card.unit}' if card.unit else ''}.": True,
        "Orange raises the value.": (drawn["effect"] > 0).any(),
        "Blue lowers the value.": (drawn["effect"] < 0).any(),
        "Saturated backbone carbon is the reference, and has no number.": any(
            atom.GetAtomicNum() and atom.GetIdx() not in tinted for atom in molecule.GetAtoms()
        ),
        "The two ends join to form one group, which has one number.": any(
            "." in Chem.MolFragmentToSmiles(molecule, list(atoms)) for atoms in drawn["atoms"]
        ),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _neighbour(row: dict[Any, Any], card: Card) -> dict[str, Any]:
    return row | {
        "name": names_by_id().get(row["polymer_id"]),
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
