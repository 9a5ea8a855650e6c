"""The feature sets by name. To add one, write a module with a `FeatureSet` and list it here."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polylib.features.table import FeatureSet

# Imported on first use, so that listing them costs nothing.
FEATURE_SETS = {
    "periodic": "polylib.features.periodic.feature_set:PERIODIC",
    "capped": "polylib.features.capped:CAPPED",
    "hierarchical": "polylib.features.hierarchical.feature_set:HIERARCHICAL",
}
# Raise a set's version whenever any number that it gives changes.
FEATURE_VERSIONS = {"periodic": 2, "capped": 1, "hierarchical": 1}


def feature_set(name: str) -> "FeatureSet":
    return resolve_name(FEATURE_SETS[name])
