"""The four standard regressors of doi:10.3390/polym18182182, with the grids of its Table 1."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polylib.models.estimators.protocol import Settings


@dataclass(frozen=True)
class Classical:
    """``build(settings, seed)`` gives an unfitted, single-threaded regressor that expects no NaN."""

    label: str
    grid: Mapping[str, tuple[Any, ...]]
    build: Callable[[Settings, int], Any]
    descriptors_only: bool = False
    for_rows: Callable[[int], Settings] = lambda rows: {}  # the settings that depend on the training size

    def fit(self, settings: Settings, seed: int, matrix: NDArray[np.floating], values: NDArray) -> Any:
        return self.build({**settings, **self.for_rows(len(values))}, seed).fit(matrix, values)

    @property
    def candidates(self) -> list[dict[str, Any]]:
        """Every point of the grid, in the order in which scikit-learn's search tries them."""
        names = sorted(self.grid)
        return [
            dict(zip(names, values, strict=True)) for values in product(*map(self.grid.__getitem__, names))
        ]


def columns_of_distinct_order(matrix: NDArray[np.float32]) -> NDArray[np.int64]:
    """The columns that a tree can tell apart: the first of each set that sorts the rows in one order."""
    firsts: dict[bytes, int] = {}
    for place, column in enumerate(matrix.T):
        firsts.setdefault(np.sort(column).searchsorted(column).tobytes(), place)
    return np.array(list(firsts.values()))


def _ridge(settings: Settings, seed: int) -> Any:
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    # The paper leaves the descriptors unscaled; only the study that reproduces it does the same.
    scaler = StandardScaler(with_std=settings.get("scaled", True))
    return make_pipeline(scaler, Ridge(alpha=settings["alpha"], random_state=seed))


def _random_forest(settings: Settings, seed: int) -> Any:
    from sklearn.ensemble import RandomForestRegressor

    return RandomForestRegressor(**settings, random_state=seed, n_jobs=1)


def _xgboost(settings: Settings, seed: int) -> Any:
    from xgboost import XGBRegressor

    return XGBRegressor(**settings, random_state=seed, n_jobs=1)


def _lightgbm(settings: Settings, seed: int) -> Any:
    from lightgbm import LGBMRegressor

    return LGBMRegressor(**settings, random_state=seed, n_jobs=1, verbose=-1, force_col_wise=True)


def _leaves_that_fit(rows: int) -> Settings:
    """LightGBM's own least leaf of 20 rows would leave a small set without a split, and so constant."""
    return {"min_child_samples": min(20, max(rows // 7, 2))}


CLASSICAL = {
    "ridge": Classical("Ridge", {"alpha": (0.1, 1.0, 10.0, 100.0)}, _ridge, descriptors_only=True),
    "random-forest": Classical(
        "Random forest",
        {"n_estimators": (400,), "max_depth": (None, 12), "min_samples_leaf": (1, 2)},
        _random_forest,
    ),
    "xgboost": Classical(
        "XGBoost",
        {"n_estimators": (400,), "max_depth": (3, 5), "learning_rate": (0.03, 0.08), "subsample": (0.9,)},
        _xgboost,
    ),
    "lightgbm": Classical(
        "LightGBM",
        {"n_estimators": (400,), "num_leaves": (15, 31), "learning_rate": (0.03, 0.08)},
        _lightgbm,
        for_rows=_leaves_that_fit,
    ),
}
