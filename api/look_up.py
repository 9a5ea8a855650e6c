"""The predictions, curves and routes of one polymer, given as a name or a structure and never as a file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from polylib.api.arguments import StoreLocation
from polylib.api.conditions import At, points_asked
from polylib.api.predict import predicted_rows
from polylib.api.properties import load_properties
from polylib.api.route import route_batches
from polylib.catalogue.names import name_of, nearest_names
from polylib.errors import PolyscreenError
from polylib.identity.polymers import Polymers, identify
from polylib.models.card import Card
from polylib.models.model import Model
from polylib.patterns.stability import SEPARATOR, UNSTABLE_LINKS, UnstableLink, instabilities
from polylib.properties.conditions import Condition, Point, Setting
from polylib.storage.store import Store

_FEWEST_STEPS = 8  # along a curve


class UnknownPolymerError(PolyscreenError):
    """A text that is no polymer. `nearest` has the names that are most like it."""

    nearest: Sequence[str] = ()


@dataclass(frozen=True)
class Estimate:
    card: Card
    point: Point
    figures: Mapping[str, Any]  # as a row of `predict`


@dataclass(frozen=True)
class PropertyCurve:
    card: Card
    condition: Condition
    through: Point  # the settings of the other conditions
    table: pd.DataFrame  # setting, value, lower, upper


@dataclass(frozen=True)
class Profile:
    polymer_id: str
    psmiles: str
    name: str | None
    unstable_links: list[UnstableLink]
    estimates: list[Estimate]
    _polymer: Polymers
    _models: Sequence[Model]

    def curves(self) -> list[PropertyCurve]:
        """Each property along each of its conditions, over the range that was measured."""
        curves = []
        for model, estimate in zip(self._models, self.estimates, strict=True):
            for condition in model.card.conditions:
                if len(settings := _measured_settings(condition)) > 1:
                    line = [{**estimate.point, condition.name: setting} for setting in settings]
                    rows = predicted_rows([self.psmiles], self._polymer, [model], [line])
                    table = rows.select(["value", "lower", "upper"]).to_pandas().assign(setting=settings)
                    curves.append(PropertyCurve(model.card, condition, estimate.point, table))
        return curves

    def routes(self) -> list[dict[str, Any]]:
        """As the rows of `route`."""
        return pa.concat_tables(route_batches([self.psmiles])).to_pylist()


def look_up(structure: str, *, at: At | None = None, store: StoreLocation = None) -> Profile:
    """Predict every property of one polymer, at one setting of each condition."""
    polymer = identify([structure])
    if reason := polymer.reasons[0].as_py():
        error = UnknownPolymerError(f"“{structure[:200]}”: {reason}.")
        error.nearest = [] if "*" in structure else nearest_names(structure)
        raise error
    models = load_properties(Store(store), [])
    points = [own[:1] for own in points_asked([model.card for model in models], at, None)]
    polymer_id, psmiles = polymer.ids[0].as_py(), polymer.psmiles[0].as_py()
    rows = predicted_rows([psmiles], polymer, models, points).to_pylist()
    links = (instabilities(polymer)[0].as_py() or "").split(SEPARATOR)
    return Profile(
        polymer_id,
        psmiles,
        name_of(polymer_id),
        [link for link in UNSTABLE_LINKS if link.name in links],
        [Estimate(model.card, point, row) for model, (point,), row in zip(models, points, rows, strict=True)],
        polymer,
        models,
    )


def _measured_settings(condition: Condition) -> list[Setting]:
    if condition.categories:
        return list(condition.categories)
    low, high = condition.coordinates(condition.measured)
    if low == high or condition.default is None:
        return []
    # Counted from the default in whole steps, or in halves of them, the settings are round numbers.
    (start,), step = (
        condition.coordinates([condition.default]),
        2.0 ** np.floor(np.log2((high - low) / _FEWEST_STEPS)),
    )
    counts = np.arange(np.ceil((low - start) / step - 1e-9), np.floor((high - start) / step + 1e-9) + 1)
    return condition.settings(start + step * counts).tolist()
