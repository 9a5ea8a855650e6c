"""Share out the difference between a polymer's prediction and polyethylene's.

Both ways of sharing ask a model for nothing but predictions, so they suit every estimator and feature set.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rdkit import Chem

from polylib.explaining.groups import Unit
from polylib.explaining.shapley import shapley
from polylib.features.sets import feature_set
from polylib.features.table import Features
from polylib.identity.compositions import is_composition
from polylib.identity.copolymers import Copolymer
from polylib.identity.polymers import Polymers, identify
from polylib.models.model import Model, featurize
from polylib.properties.conditions import Point

REFERENCE = "*CC*"
FINGERPRINT = "the fingerprint: which atoms lie near which"
MIXING = "junctions, and the rule of mixing"
_VARIANTS, _MIXTURES = 800, 3_000  # about so many predictions explain the groups, and the features


def group_effects(models: Sequence[Model], psmiles: str, points: Sequence[Point]) -> list[pd.DataFrame]:
    """For each model, a table of ``group, place, effect, atoms``, by Shapley values over the groups.

    In a copolymer, a group has its effect in its own unit's homopolymer, times that unit's share of atoms.
    """
    if not is_composition(psmiles):
        return _effects_in_homopolymer(models, psmiles, points)
    copolymer = Copolymer.read(psmiles)
    sizes = np.array([unit.atoms for unit in copolymer.units])
    shares = sizes * copolymer.fractions / (sizes @ copolymer.fractions)
    drawn_atoms = [Chem.MolFromSmiles(unit).GetNumAtoms() for unit in copolymer.spellings]
    firsts = np.cumsum([0, *drawn_atoms]).tolist()
    by_unit = [
        [
            table.assign(
                place=[f"{own} of unit {place + 1}" for own in table["place"]],
                effect=table["effect"] * shares[place],
                atoms=[[firsts[place] + atom for atom in atoms] for atoms in table["atoms"]],
            )
            for table in _effects_in_homopolymer(models, unit, points)
        ]
        for place, unit in enumerate(copolymer.spellings)
    ]
    tables = [pd.concat([one for one in own if len(one)] or own) for own in zip(*by_unit, strict=True)]
    rest = {"group": MIXING, "place": "between units", "atoms": []}
    return _with_remainder(tables, rest, models, identify([psmiles]), points)


def _with_remainder(
    tables: Sequence[pd.DataFrame],
    row: Mapping[str, object],
    models: Sequence[Model],
    polymer: Polymers,
    points: Sequence[Point],
) -> list[pd.DataFrame]:
    """Add to each table the row that makes its effects add up to the difference from polyethylene."""
    own, reference = featurize(models, polymer), featurize(models, identify([REFERENCE]))
    completed = []
    for table, model, point in zip(tables, models, points, strict=True):
        difference = model.predict(own, [point]).value[0] - model.predict(reference, [point]).value[0]
        remainder = pd.DataFrame([{**row, "effect": difference - table["effect"].sum()}])
        completed.append(_strongest_first(pd.concat([table, remainder])))
    return completed


def _effects_in_homopolymer(
    models: Sequence[Model], psmiles: str, points: Sequence[Point]
) -> list[pd.DataFrame]:
    unit = Unit(psmiles)

    def predicted(coalitions: NDArray[np.bool_]) -> NDArray[np.float64]:
        texts = [psmiles if kept.all() else unit.keeping(kept) for kept in coalitions]
        distinct, places = np.unique(texts, return_inverse=True)
        features = featurize(models, identify(distinct.tolist()))
        values = [model.predict(features, [point]).value for model, point in zip(models, points, strict=True)]
        return np.column_stack(values)[places]

    groups = {
        "group": [group.name for group in unit.groups],
        "place": ["backbone" if group.backbone else "side" for group in unit.groups],
    }
    atoms = [list(group.atoms) for group in unit.groups]
    return [
        _strongest_first(pd.DataFrame(groups | {"effect": effects, "atoms": atoms}))
        for effects in shapley(predicted, len(unit.groups), _VARIANTS).T
    ]


def feature_effects(
    models: Sequence[Model], polymer: Polymers, points: Sequence[Point]
) -> list[pd.DataFrame]:
    """For each model, a table of ``feature, value, polyethylene, effect``, by Shapley values.

    A feature that is left out takes polyethylene's value.
    """
    tables: dict[str, pd.DataFrame] = {}
    for name in {model.card.features for model in models}:
        alike = [pair for pair in zip(models, points, strict=True) if pair[0].card.features == name]
        tables |= _effects_in_feature_set(name, alike, polymer)
    ordered = [tables[model.card.name] for model in models]
    if polymer.has_copolymers:
        return _with_remainder(ordered, {"feature": MIXING}, models, polymer, points)
    return ordered


def _effects_in_feature_set(
    name: str, asked: Sequence[tuple[Model, Point]], polymer: Polymers
) -> dict[str, pd.DataFrame]:
    """The tables of all models that use one feature set, which share their mixtures of features."""
    own = featurize([model for model, _ in asked], polymer)
    own = {key: replace(features, chains=None) for key, features in own.items()}
    pair = Features.joined([feature_set(name).compute(identify([REFERENCE])), own[name]])
    before, after = pair.descriptors
    differing = np.flatnonzero((before != after) & ~(np.isnan(before) & np.isnan(after)))

    def predicted(coalitions: NDArray[np.bool_]) -> NDArray[np.float64]:
        descriptors = np.tile(before, (len(coalitions), 1))
        descriptors[:, differing] = np.where(coalitions[:, :-1], after[differing], before[differing])
        mixed = replace(pair.take(coalitions[:, -1].astype(np.int64)), descriptors=descriptors)
        others = {key: features.take(np.zeros(len(mixed), np.int64)) for key, features in own.items()}
        return np.column_stack(
            [model.predict(others | {name: mixed}, [point]).value for model, point in asked]
        )

    meanings = list(feature_set(name).meanings.values())
    plain_before, plain_after = feature_set(name).plain(pair.descriptors)
    features = {
        "feature": [*(meanings[place] for place in differing), FINGERPRINT],
        "value": np.append(plain_after[differing], np.nan),
        "polyethylene": np.append(plain_before[differing], np.nan),
    }
    by_model = shapley(predicted, len(differing) + 1, _MIXTURES).T
    return {
        model.card.name: _strongest_first(pd.DataFrame(features | {"effect": effects}))
        for (model, _), effects in zip(asked, by_model, strict=True)
    }


def _strongest_first(effects: pd.DataFrame) -> pd.DataFrame:
    return effects.sort_values("effect", key=abs, ascending=False, kind="stable", ignore_index=True)
