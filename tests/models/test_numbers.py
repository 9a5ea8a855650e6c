"""Intervals, scores and probabilities that hold for any target."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
import synthetic
from hypothesis import given
from hypothesis import strategies as st
from synthetic import labels_of

import polylib
from polylib.api.builtin import builtin_labels
from polylib.identity.polymers import identify
from polylib.models.card import Provenance
from polylib.models.error_distribution import ErrorDistribution, error_quantiles
from polylib.models.membership import are_members, build_filter
from polylib.models.metrics import accuracy
from polylib.models.model import Model, featurize
from polylib.models.options import ModelOptions
from polylib.models.scores import lack_of_skill, summarize
from polylib.models.splits import folds
from polylib.models.training import cross_validate
from polylib.storage.models import save_model
from polylib.storage.store import Store


def fit_and_predict(labelled, values, **options):
    model = Model.fit(Provenance("y"), replace(labelled, values=values), ModelOptions(members=4, **options))
    return model, model.predict(featurize([model], identify(synthetic.table(30, seed=1).polymer)))


@pytest.mark.parametrize("estimator", ["auto", "ridge"])
def test_a_target_over_twelve_decades_gets_intervals_as_wide_as_its_noise(estimator):
    labelled = synthetic.labelled(80)
    exponents = 12 * (labelled.values - labelled.values.max()) / np.ptp(labelled.values)
    model, predicted = fit_and_predict(labelled, 10**exponents, estimator=estimator)
    assert 0.3 < np.median(np.log10(predicted.upper / predicted.lower)) < 3
    assert model.card.accuracy["log_r2"] > 0.85
    save_model(Store(), model)
    assert polylib.list_models().query("not builtin")["log_r2"].tolist() == [model.card.accuracy["log_r2"]]
    assert lack_of_skill("y", model.card.accuracy, model.card, 80) is None


@pytest.mark.parametrize("factor", [1e-46, 1e40])
def test_the_magnitude_of_a_target_changes_nothing_else(factor):
    labelled = synthetic.labelled(40)
    plain, scaled = (fit_and_predict(labelled, labelled.values * by)[1] for by in (1, factor))
    assert (scaled.upper - scaled.lower) / factor == pytest.approx(plain.upper - plain.lower, rel=0.05)
    assert scaled.value / factor == pytest.approx(plain.value, rel=1e-3)


def test_scores_are_of_all_held_out_predictions_together():
    sample = synthetic.labelled(16, noise=0.2).sample()
    held_out = cross_validate(sample, ModelOptions(), folds(sample, 8, 0), calibrated=False)
    truth, value = np.hstack([(fold.truth, fold.predicted.value) for fold in held_out])
    assert summarize(held_out, sample.declared)["r2"] == pytest.approx(accuracy(truth, value)["r2"], rel=1e-5)


def test_a_model_without_skill_says_so(engine, cli, tmp_path):
    frame = synthetic.table(40)
    frame.assign(noise=np.random.default_rng(0).normal(size=40)).to_csv(tmp_path / "data.csv", index=False)
    log = cli("train", tmp_path / "data.csv", "--target", "y", "--target", "noise", "--members", 2).stderr
    assert "noise: the model is no better than the mean" in log
    assert "y: the model" not in log


@given(st.floats(1e-9, 1 - 1e-9), st.booleans(), st.booleans())
def test_a_quantile_has_its_share_beyond_it(share, logarithmic, downwards):
    quantiles = error_quantiles(np.abs(np.random.default_rng(0).laplace(size=500))).tolist()
    errors, interval = ErrorDistribution(quantiles, logarithmic), np.array([[4.0], [3.0], [6.0]])
    (limit,) = errors.quantile(np.array([share]), *interval, downwards=downwards)
    assert errors.share_beyond(limit, *interval, downwards=downwards) == pytest.approx([share], rel=1e-5)


def test_stated_probabilities_come_true_within_five_points(public_data):
    """Each tenth of the stated probabilities, for Tg limits near the prediction, on unseen polymers."""
    labelled = builtin_labels("tg")
    training, test = np.split(np.random.default_rng(0).permutation(len(labelled.values)), [1000])
    model = Model.fit(
        Provenance("tg"),
        labels_of(labelled.structures.take(training), labelled.values[training]),
        ModelOptions(shareable=True),
    )
    predicted = model.predict(featurize([model], labelled.structures.take(test)))
    errors = ErrorDistribution(model.card.error_quantiles, model.card.logarithmic)
    limits, interval = range(250, 650, 25), (predicted.value, predicted.lower, predicted.upper)
    stated = np.concatenate([errors.share_beyond(limit, *interval) for limit in limits])
    outcomes = np.concatenate([labelled.values[test] > limit for limit in limits])
    tenths = np.minimum(stated * 10, 9).astype(int)
    assert np.abs(np.bincount(tenths, stated - outcomes) / np.bincount(tenths)).max() < 0.05
    low, high = (errors.quantile(np.full(len(test), share), *interval) for share in (0.75, 0.25))
    assert np.mean((low < labelled.values[test]) & (labelled.values[test] < high)) == pytest.approx(
        0.5, abs=0.05
    )


def test_the_filter_knows_its_polymers_and_no_others():
    ids = identify(polylib.enumerate_chains([5, 6]).smiles).ids.to_pylist()
    assert are_members(build_filter(ids[:3000]), ids).tolist() == [place < 3000 for place in range(len(ids))]


@pytest.mark.parametrize("estimator", ["auto", "ridge", "gpr"])
@pytest.mark.parametrize("seed", [None, np.int64(3)])
def test_a_regressor_takes_numpys_integers_and_pickles_after_predicting(estimator, seed):
    frame = synthetic.table(20)
    regressor = polylib.PolymerRegressor(estimator=estimator, seed=seed, members=np.int32(2))
    before = regressor.fit(frame.polymer, frame.y).predict(frame.polymer)
    assert pickle.loads(pickle.dumps(regressor)).predict(frame.polymer) == pytest.approx(before)
