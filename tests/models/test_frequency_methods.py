"""The paper's Gaussian process and its selection, and the curves of every estimator."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.isotonic import isotonic_regression

from polylib.models.calibration import calibrate
from polylib.models.ensemble import Ensemble, fit_ensemble
from polylib.models.estimators.gpr.rbf import Rbf
from polylib.models.estimators.gpr.selection import lasso, recursive_elimination
from polylib.models.forecast import Forecast
from polylib.models.metrics import accuracy
from polylib.models.monotonic import never_rising
from polylib.models.options import ModelOptions
from polylib.models.splits import folds
from polylib.models.training import cross_validate
from polylib.properties.declaration import Property

METHODS = [("hierarchical", "gpr"), ("hierarchical", "gpr-rfe"), ("periodic", "auto")]


def test_the_process_is_scikit_learns():
    random = np.random.default_rng(0)
    x, new = random.random((60, 3)), random.random((10, 3))
    y = np.sin(4 * x[:, 0]) + x[:, 1] + random.normal(0, 0.1, 60)
    theirs = GaussianProcessRegressor(1.0 * RBF() + WhiteKernel(0.1)).fit(x, y - y.mean())
    mean, sigma = theirs.predict(new, return_std=True)
    ours = Rbf.fitted(x, y).posterior(x, y, new)
    assert ours[0] == pytest.approx(mean + y.mean(), abs=0.01)
    assert ours[1] == pytest.approx(sigma, rel=0.03)


@pytest.mark.parametrize("select", [lasso, recursive_elimination])
def test_selection_finds_the_causes_with_their_signs(select):
    random = np.random.default_rng(0)
    x = random.random((200, 40))
    slopes = select(x, 3 * x[:, 4] - 2 * x[:, 9] + random.normal(0, 0.1, 200), 0)
    assert slopes[[4, 9]] == pytest.approx([3, -2], abs=0.25)
    assert np.count_nonzero(slopes) < 20


@pytest.mark.parametrize(("features", "estimator"), METHODS)
def test_a_fold_is_learned_from_its_training_rows_alone(labelled, features, estimator):
    sample, options = labelled.sample(features), ModelOptions(features, estimator)
    training, test = fold = folds(sample, 5, 0)[0]
    (honest,) = cross_validate(sample, options, [fold], calibrated=False)
    assert accuracy(honest.truth, honest.predicted.value)["r2"] > 0.8

    # Nothing of the held-out rows may count: not their labels, nor the range of their frequencies.
    values, decades = sample.values.copy(), sample.places.conditions.copy()
    values[test], decades[test[0]] = -1e3, 20
    changed = replace(sample, values=values, places=replace(sample.places, conditions=decades))
    (again,) = cross_validate(changed, options, [(training, test)], calibrated=False)
    assert again.predicted.value[1:] == pytest.approx(honest.predicted.value[1:], abs=1e-4)


def test_one_point_of_an_odd_polymer_moves_its_whole_curve(labelled):
    sample = labelled.sample()
    own = np.flatnonzero(sample.polymers == 0)
    offsets = np.random.default_rng(0).normal(0, 0.3, len(sample.features))
    offsets[0] = 0.6
    sample = replace(sample, values=sample.values + offsets[sample.polymers])
    arrays = fit_ensemble(sample.take(np.setdiff1d(np.arange(len(sample)), own[1:])), ModelOptions(), {})
    found = Ensemble("auto", sample.declared, arrays).forecast_sample(sample.take(own))
    assert found.centre == pytest.approx(sample.values[own], abs=0.2)


@given(st.lists(st.tuples(st.floats(1, 10), st.floats(1, 100)), min_size=1, max_size=12))
def test_the_projection_is_the_weighted_isotonic_one(knots):
    curve, weights = np.array(knots).T.copy()
    expected = isotonic_regression(curve, sample_weight=weights, increasing=False)
    assert never_rising(curve[None], weights)[0] == pytest.approx(expected)


@pytest.mark.parametrize(("factor", "expected"), [(5, 0.12), (1, 0.03)])
def test_a_strict_domain_ends_where_errors_grow(factor, expected):
    similarity, yes = np.linspace(0, 1, 1000, dtype=np.float32), np.ones(1000, np.bool_)
    errors = np.random.default_rng(0).normal(size=1000) * np.where(similarity < 0.12, factor, 1)
    zeros, ones = np.zeros(1000), np.ones(1000)
    forecast = Forecast(zeros, ~yes, ones, zeros, ones[:, None], zeros, similarity, yes)
    threshold = calibrate(forecast, errors, Property(strict_domain=True)).least_similarity
    assert threshold == pytest.approx(expected, abs=0.015)
