"""The feature sets and estimators under scikit-learn's conventions, with structures as `X`."""

from __future__ import annotations

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from polylib.errors import PolyscreenError
from polylib.features.sets import feature_set
from polylib.features.table import Features
from polylib.identity.polymers import Polymers, identify
from polylib.models.card import Provenance
from polylib.models.estimators.matrix import Columns
from polylib.models.labels import merge_labels
from polylib.models.measurements import Measurements
from polylib.models.model import Model, featurize
from polylib.models.options import ModelOptions


class PolymerFeaturizer(TransformerMixin, BaseEstimator):
    """Descriptors and the 1,024 commonest fingerprint keys. It learns those, and the descriptors' ranges."""

    def __init__(self, features: str = "periodic") -> None:
        self.features = features

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        self.columns_ = Columns.of_structures(self._featurize(X))
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None, **fit_params: Any) -> NDArray[np.float32]:
        features = self._featurize(X)
        self.columns_ = Columns.of_structures(features)
        return self.columns_.for_structures(features)

    def transform(self, X: ArrayLike) -> NDArray[np.float32]:
        check_is_fitted(self)
        return self.columns_.for_structures(self._featurize(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        keys = (f"key_{key:08x}" for key in self.columns_.vocabulary)
        return np.array([*feature_set(self.features).meanings, *keys], object)

    def _featurize(self, X: ArrayLike) -> Features:
        return feature_set(ModelOptions(self.features).features).compute(_polymers(X))


class PolymerRegressor(RegressorMixin, BaseEstimator):
    """What `train` fits, for one target without conditions. A `seed` of None draws a new one."""

    def __init__(
        self, features: str = "periodic", estimator: str = "auto", seed: int | None = 42, members: int = 32
    ) -> None:
        self.features, self.estimator, self.seed, self.members = features, estimator, seed, members

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_consistent_length(X, y)
        seed = int(np.random.default_rng().integers(2**31)) if self.seed is None else self.seed
        options = ModelOptions(self.features, self.estimator, seed, self.members)
        labelled = merge_labels(Measurements(_polymers(X), column_or_1d(y, dtype=np.float64)))
        for row, reason in labelled.dropped:
            warnings.warn(f"y[{row - 1}] is left out: {reason}.", stacklevel=2)
        self.model_ = Model.fit(Provenance("y"), labelled, options)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> np.ndarray | tuple[np.ndarray, np.ndarray]:
        """The standard deviation is the calibrated one."""
        check_is_fitted(self)
        predicted = self.model_.predict(featurize([self.model_], _polymers(X)))
        return (predicted.value, predicted.sigma) if return_std else predicted.value


def _polymers(X: ArrayLike) -> Polymers:
    """An unreadable structure is an error, since a feature matrix has no column for a reason."""
    texts = column_or_1d(np.asarray(X, object))
    polymers = identify(text if isinstance(text, str) else None for text in texts)
    if not polymers.accepted.all():
        row = int(polymers.accepted.argmin())
        raise PolyscreenError(f"X[{row}]: {polymers.reasons[row]}. `polylib.identify` finds all such rows.")
    return polymers
