"""How alike polymers are to one structure, by the measure of the models' applicability domain."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from polylib.errors import PolyscreenError
from polylib.features.periodic.feature_set import periodic_features
from polylib.features.table import Features
from polylib.identity.polymers import Polymers, identify
from polylib.models.domain import Domain, describe_domain


def similarity_to(polymers: Polymers, structure: str) -> NDArray[np.float32]:
    """For each polymer, from 0 to 1, which is the structure itself; NaN for a rejected one.

    Args:
        polymers: As `identify` gives them.
        structure: A repeat unit, or a polymer's name.
    """
    rows, similarities = np.flatnonzero(polymers.accepted), np.full(len(polymers), np.nan, np.float32)
    similarities[rows] = features_similarity_to(periodic_features(polymers.take(rows)), structure)
    return similarities


def features_similarity_to(periodic: Features, structure: str) -> NDArray[np.float32]:
    """The same, from periodic features that are already computed."""
    return read_reference(structure).assess(periodic)[0].copy()


@lru_cache(maxsize=256)
def read_reference(structure: str) -> Domain:
    """The domain of this one polymer. It also serves to check a structure before any work is done."""
    polymers = identify([structure])
    if reason := polymers.reasons[0].as_py():
        raise PolyscreenError(f"Cannot compare with {structure[:80]!r}: {reason}")
    return Domain(describe_domain(periodic_features(polymers)))
