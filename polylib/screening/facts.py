"""What is known of a candidate for certain, from its structure."""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polylib.features.table import Features
from polylib.identity.polymers import Polymers
from polylib.patterns.matching import matches
from polylib.patterns.similarity import features_similarity_to
from polylib.screening.recipe import Fact, FactKind


def quick_fact(fact: Fact, polymers: Polymers, periodic: Callable[[], Features]) -> NDArray[np.floating]:
    """A number for each polymer, with 1 for yes and 0 for no. `periodic` gives their features, if need be."""
    if fact.kind == FactKind.SIMILARITY:
        return features_similarity_to(periodic(), fact.subject)
    return (matches(polymers, fact.subject) == (fact.kind == FactKind.CONTAINS)).astype(np.float32)


def slow_fact(fact: Fact, units: Iterable[str]) -> NDArray[np.float64]:
    """One of those that take a millisecond or more for each repeat unit. Few recipes need their imports."""
    if fact.kind == FactKind.SA_SCORE:
        from polylib.screening.synthesis import synthetic_accessibility

        return np.array([round(synthetic_accessibility(unit), 2) for unit in units])
    from polylib.routes.finding import has_route, routes_of

    if fact.subject == "catalogue":
        return np.array([any(route.in_catalogue for route in routes_of(unit)) for unit in units], float)
    return np.array([has_route(unit) for unit in units], float)


def fact_array(fact: Fact, values: np.ndarray) -> pa.Array:
    """As it is stored: NULL for NaN, and yes or no as a Boolean."""
    numbers = pa.array(values, from_pandas=True)
    return numbers if fact.is_number else numbers.cast(pa.bool_())
