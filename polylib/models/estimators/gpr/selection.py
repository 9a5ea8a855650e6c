"""Scaling from 0 to 1 and two ways to select columns. Each sees only the rows that it is given."""

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from polylib.models.estimators.gpr.rbf import Matrix

# Takes scaled rows, labels and a seed, and gives each column's linear coefficient: zero if it is dropped.
Selector = Callable[[Matrix, Matrix, int], Matrix]
_FOLDS = 5
_PENALTIES = np.geomspace(1, 1e-3, 16)[1:]  # as shares of the least penalty that drops every column
_PATIENCE = 2  # steps without a better cross-validated error, after which a search ends
_SURVIVING = 0.7  # the share of columns that outlives a round of elimination


def unit_scaling(matrix: Matrix) -> NDArray[np.float64]:
    """The offsets and factors that take each column from 0 to 1, and a constant one to 0."""
    low, span = matrix.min(axis=0).astype(np.float64), np.ptp(matrix, axis=0).astype(np.float64)
    varies = span > 1e-6 * np.abs(low)
    return np.array([low, varies / np.where(varies, span, 1)])


def scaled(matrix: Matrix, scaling: Matrix) -> NDArray[np.float64]:
    return (matrix.astype(np.float64) - scaling[0]) * scaling[1]


def lasso(matrix: Matrix, values: Matrix, seed: int) -> Matrix:
    """The LASSO whose penalty has the best cross-validated R². Each step starts from the one before."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lasso_path

    def problem(rows: NDArray[np.bool_]) -> Callable[[float], tuple[Matrix, float]]:
        """A function that fits these rows at a penalty, and gives the slopes and the other rows' error."""
        columns, target = matrix - matrix[rows].mean(axis=0), values - values[rows].mean()
        known, slopes = np.asfortranarray(columns[rows]), np.zeros(matrix.shape[1])
        moments = {"precompute": known.T @ known, "Xy": known.T @ target[rows]}

        def step(penalty: float) -> tuple[Matrix, float]:
            slopes[:] = lasso_path(
                known,
                target[rows],
                alphas=[penalty],
                coef_init=slopes,
                tol=1e-3,
                check_input=False,
                **moments,
            )[1][:, 0]
            return slopes, float(np.sum((target - columns @ slopes)[~rows] ** 2))

        return step

    penalties = _PENALTIES * np.abs((values - values.mean()) @ matrix).max() / len(values)
    steps, errors = [problem(rows) for rows in _training_masks(len(values), seed)], []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # near-copies among columns trade weight slowly
        for penalty in penalties:
            errors.append(sum(step(penalty)[1] for step in steps))
            if len(errors) - 1 - np.argmin(errors) >= _PATIENCE:
                break
        final = problem(np.ones(len(values), np.bool_))
        return [final(penalty)[0] for penalty in penalties[: np.argmin(errors) + 1]][-1]


def recursive_elimination(matrix: Matrix, values: Matrix, seed: int) -> Matrix:
    """Drop the lightest columns of a linear support vector regression, down to a cross-validated number."""
    from sklearn.svm import LinearSVR

    target = (values - values.mean()) / (values.std() or 1.0)

    def rounds(rows: NDArray[np.bool_]) -> list[tuple[Matrix, float]]:
        kept = np.arange(matrix.shape[1])
        results: list[tuple[Matrix, float]] = []
        while len(kept):
            machine = LinearSVR(loss="squared_epsilon_insensitive", dual=False, tol=1e-3)
            slopes = np.zeros(matrix.shape[1])
            slopes[kept] = machine.fit(matrix[np.ix_(rows, kept)], target[rows]).coef_
            results.append((slopes, np.sum((target - matrix @ slopes - machine.intercept_)[~rows] ** 2)))
            kept = kept[np.argsort(-np.abs(slopes[kept]), kind="stable")[: int(_SURVIVING * len(kept))]]
        return results

    errors = np.sum([[error for _, error in rounds(rows)] for rows in _training_masks(len(values), seed)], 0)
    return rounds(np.ones(len(values), np.bool_))[errors.argmin()][0] * values.std()


def _training_masks(rows: int, seed: int) -> list[NDArray[np.bool_]]:
    fold = np.random.default_rng(seed).permutation(rows) % _FOLDS
    return [fold != number for number in np.unique(fold)]
