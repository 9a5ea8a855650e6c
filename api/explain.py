"""Why a polymer is predicted as it is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from polylib.api.arguments import Names, StoreLocation, listed
from polylib.api.builtin import training_labels
from polylib.api.conditions import At, points_asked
from polylib.api.predict import predicted_rows
from polylib.api.properties import load_properties
from polylib.errors import PolyscreenError
from polylib.explaining.effects import REFERENCE, feature_effects, group_effects
from polylib.features.periodic.feature_set import periodic_features
from polylib.identity.compositions import units_in
from polylib.identity.polymers import Polymers, identify
from polylib.models.card import Card
from polylib.models.domain import Domain, describe_domain
from polylib.properties.conditions import Point, Setting
from polylib.storage.schemas import condition_columns
from polylib.storage.store import Store
from polylib.storage.writing.outputs import checked_output, replacing

MAX_ATOMS = 250
_NEIGHBOURS = 5
_OTHER_CATEGORY = 1e6  # a squared distance that no difference between numeric settings reaches


@dataclass(frozen=True)
class Explanation:
    """Each table has a ``property`` column. A property's effects add up to ``value - polyethylene``."""

    psmiles: str
    predictions: pd.DataFrame  # as `predict`, with unit, polyethylene and polyethylene_in_domain
    groups: pd.DataFrame  # group, place, effect, and its atoms as RDKit numbers `psmiles`
    features: pd.DataFrame  # feature, value, polyethylene, effect
    neighbours: pd.DataFrame  # similarity, value, each condition, any source, psmiles, polymer_id
    notes: dict[str, str]  # for a property without neighbours, why
    cards: dict[str, Card] = field(repr=False)  # of each property's model

    def page(self) -> str:
        """One HTML page, with the unit coloured by each group's effect."""
        from polylib.plots.explanation import explanation_page

        return explanation_page(**vars(self))

    def save(self, output: str | Path) -> None:
        with replacing(checked_output(output, [".html"])) as partial:
            partial.write_text(self.page(), "utf-8")

    def _repr_html_(self) -> str:
        return (
            f'<iframe srcdoc="{escape(self.page())}" style="width: 100%; height: 50rem; border: 0"></iframe>'
        )


def explain(
    structure: str,
    properties: Names = (),
    frequency: Setting | None = None,
    *,
    at: At | None = None,
    store: StoreLocation = None,
) -> Explanation:
    """Find the effects of a polymer's groups and features, and the nearest training polymers.

    Args:
        structure: A repeat unit of at most 250 atoms.
        properties: Their names; by default all.
        frequency: In Hz or with a unit. A short form of ``at={"frequency": ...}``.
        at: One setting for each condition, by its name. The others take their model's default.
        store: Where your own models are.

    Returns:
        Tables of predictions, effects and neighbours, which a notebook shows as a page.

    Example:
        >>> polylib.explain("*CC(*)Cl", "eps", at={"frequency": "1 kHz"}).save("why.html")
    """
    polymer, store = identify([structure]), Store(store)
    if reason := polymer.reasons[0].as_py():
        raise PolyscreenError(f"{structure[:200]!r}: {reason}.")
    psmiles = polymer.psmiles[0].as_py()
    if (atoms := len(identify(units_in(psmiles)).graphs()[0])) > MAX_ATOMS:
        raise PolyscreenError(f"This structure has {atoms:,} atoms, and `explain` takes at most {MAX_ATOMS}.")
    models = load_properties(store, listed(properties))
    cards = {model.card.name: model.card for model in models}
    asked = points_asked(list(cards.values()), at, frequency)
    if any(len(own) > 1 for own in asked):
        raise PolyscreenError("`explain` takes one setting of each condition. `predict` takes several.")
    points = [point for (point,) in asked]

    own, reference = (
        predicted_rows([text], identify([text]), models, asked).to_pandas() for text in (psmiles, REFERENCE)
    )
    predictions = own.drop(columns="reason").assign(
        input=structure,
        unit=[model.card.unit for model in models],
        polyethylene=reference["value"],
        polyethylene_in_domain=reference["in_domain"],
    )
    labels, notes = [], {}
    for card, point in zip(cards.values(), points, strict=True):
        try:
            labels.append(_closest_labels(store, card, point))
        except PolyscreenError as error:
            notes[card.name] = str(error)
            labels.append(pd.DataFrame(columns=["psmiles", "value"]).astype({"value": float}))
    with threadpool_limits(1):  # the matrices are so small that more threads are slower
        groups, features = group_effects(models, psmiles, points), feature_effects(models, polymer, points)
    source = ["source"] if any(card.sources for card in cards.values()) else []
    measured = ["value", *condition_columns(cards.values()), *source]

    def stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(tables, keys=list(cards), names=["property"]).reset_index(0).reset_index(drop=True)

    return Explanation(
        psmiles,
        predictions,
        stacked(groups),
        stacked(features),
        stacked(_neighbours(labels, polymer)).reindex(
            columns=["property", "similarity", *measured, "psmiles", "polymer_id"]
        ),
        notes,
        cards,
    )


def _closest_labels(store: Store, card: Card, point: Point) -> pd.DataFrame:
    """One label for each polymer, preferring the reference source and then the nearest conditions."""
    labels = training_labels(store, card).to_pandas()
    distances = np.zeros(len(labels))
    for condition in card.conditions:
        measured = condition.coordinates(labels[condition.column].to_numpy())
        steps = measured - condition.coordinates([point[condition.name]])
        distances += np.where(steps == 0, 0, _OTHER_CATEGORY) if condition.categories else steps**2
    of_other_source = labels["source"] != card.sources[0] if card.sources else np.zeros(len(labels), bool)
    return labels.iloc[np.lexsort([distances, of_other_source])].drop_duplicates("polymer_id")


def _neighbours(labels: Sequence[pd.DataFrame], polymer: Polymers) -> list[pd.DataFrame]:
    """The most similar polymers of each table. Models share many, and each of those is compared once."""
    units = pd.concat([own["psmiles"] for own in labels]).unique()
    similarity = pd.Series(np.nan, units, np.float32)
    if len(units):
        domain = Domain(describe_domain(periodic_features(identify(units.tolist()))))
        similarity[:] = domain.similarities(periodic_features(polymer))[0].round(4)
    return [
        own.assign(similarity=similarity[own["psmiles"]].to_numpy()).nlargest(_NEIGHBOURS, "similarity")
        for own in labels
    ]
