"""The estimators by name. To add one, write a module with an `Estimator` and list it here."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from polylib.models.estimators.protocol import Estimator

# Imported on first use, so that listing them costs nothing.
ESTIMATORS = {
    "auto": "polylib.models.estimators.auto.estimator:AUTO",
    "ridge": "polylib.models.estimators.tabular.estimator:RIDGE",
    "random-forest": "polylib.models.estimators.tabular.estimator:RANDOM_FOREST",
    "xgboost": "polylib.models.estimators.tabular.estimator:XGBOOST",
    "lightgbm": "polylib.models.estimators.tabular.estimator:LIGHTGBM",
    "process": "polylib.models.estimators.auto.estimator:AUTO",  # also where `auto` would take the network
    "network": "polylib.models.estimators.tabular.network:NETWORK",
    "gpr": "polylib.models.estimators.gpr.estimator:GPR",
    "gpr-rfe": "polylib.models.estimators.gpr.estimator:GPR_RFE",
}
_SHAREABLE = "polylib.models.estimators.auto.shareable:SHAREABLE"


def estimator(name: str, shareable: bool = False) -> "Estimator[Any, Any]":
    """The estimator of this name, or the shareable form of `auto`, which alone does not reveal its labels."""
    return resolve_name(_SHAREABLE if shareable else ESTIMATORS[name])
