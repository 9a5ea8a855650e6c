"""Conditions, sources, borrowing and pass or fail, on model-labelled data with a known cause."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import synthetic
from hypothesis import given
from hypothesis import strategies as st
from synthetic import labels_of

from polylib.api.builtin import builtin_labels, public_table
from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.models.card import Provenance
from polylib.models.labels import merge_labels
from polylib.models.measurements import Measurements
from polylib.models.model import Model, featurize
from polylib.models.options import ModelOptions
from polylib.models.scores import summarize
from polylib.models.splits import folds
from polylib.models.training import cross_validate
from polylib.properties.conditions import FREQUENCY, TEMPERATURE, Condition
from polylib.properties.declaration import PASS_FAIL, Property

NEW = synthetic.table(40, seed=1, noise=0)


def fit(labelled, **options):
    """Through its file, as users get it."""
    model = Model.fit(Provenance("y"), labelled, ModelOptions(members=8, **options))
    return Model.from_bytes(model.to_bytes())


def predict(model, structures=NEW.polymer, **asked):
    return model.predict(featurize([model], identify(structures)), model.card.points(asked))


def held_out_scores(labelled, count=5, seed=42):
    sample = labelled.sample()
    return summarize(
        cross_validate(sample, ModelOptions(), folds(sample, count, seed), calibrated=False), sample.declared
    )


def under(conditions, effect, count=30, **declared):
    """Each polymer at every combination of the settings, whose effect is added to its label."""
    frame = synthetic.table(count)
    for condition, settings in conditions.items():
        frame = frame.merge(pd.DataFrame({condition.name: settings}), how="cross")
    values = frame.y + effect(frame) + np.random.default_rng(1).normal(0, 0.02, len(frame))
    settings = {condition.name: frame[condition.name].to_numpy() for condition in conditions}
    declared = Property(conditions=tuple(conditions), **declared)
    return merge_labels(Measurements(identify(frame.polymer), values.to_numpy(), declared, settings))


@pytest.mark.parametrize("factor", [1, 0.01])
def test_a_property_that_rises_with_frequency_is_learned_in_any_unit(factor):
    frame = synthetic.table(40)
    hertz = 10 ** np.random.default_rng(0).uniform(1, 6, 40)
    assert (
        held_out_scores(labels_of(frame.polymer, factor * (frame.y + 10 * np.log10(hertz)), hertz))["r2"]
        > 0.98
    )


@pytest.mark.parametrize(
    "options", [{}, {"shareable": True}, {"estimator": "ridge"}, {"estimator": "gpr"}], ids=str
)
def test_a_number_and_a_category_act_together(options):
    film = Condition.of_column("film", "", np.array(["cast", "drawn"]))
    conditions = {TEMPERATURE: [300.0, 375, 450], film: ["cast", "drawn"]}
    model = fit(
        under(conditions, lambda rows: 0.01 * (rows.temperature - 300) + (rows.film == "drawn")), **options
    )
    values = predict(model, temperature=["300 K", "150 °C"], film=["Cast", "drawn"]).value.reshape(-1, 4)
    assert np.mean(values - values[:, :1], axis=0) == pytest.approx([0, 1, 1.23, 2.23], abs=0.15)
    with pytest.raises(PolyscreenError, match="cast, drawn"):
        predict(model, film=["spun"])


def test_beyond_the_measured_range_the_interval_widens_and_the_domain_ends():
    model = fit(under({TEMPERATURE: [300.0, 350, 400]}, lambda rows: 0.01 * (rows.temperature - 300)))
    found = predict(model, temperature=[400, 450, 600])
    sigma, in_domain = found.sigma.reshape(-1, 3), found.in_domain.reshape(-1, 3)
    assert (np.diff(sigma) > 0).all()
    assert in_domain[:, 0].mean() > 0.8 and not in_domain[:, 1:].any()
    assert (found.upper.reshape(-1, 3)[:, 2] > NEW.y + 3).all()  # where the measured trend would lead


def test_declared_directions_and_bounds_hold_against_the_labels():
    conditions = {
        replace(FREQUENCY, direction="falls"): [1e2, 1e4, 1e6],
        replace(TEMPERATURE, direction="rises"): [300.0, 400],
    }
    bump = lambda rows: 0.3 * (rows.frequency == 1e4) - 0.001 * (rows.temperature - 300)  # noqa: E731
    model = fit(under(conditions, bump, count=20, minimum=5, maximum=6))
    found = predict(model, frequency=[1e2, 3e3, 1e4, 1e6], temperature=[300, 330, 400])
    values = found.value.reshape(-1, 4, 3)
    assert (np.diff(values, axis=1) <= 1e-9).all() and (np.diff(values, axis=2) >= -1e-9).all()
    assert (found.lower.min(), found.upper.max()) == (5, 6)


@given(st.lists(st.floats(1e-3, 1e7), min_size=2, max_size=9))
def test_any_numeric_condition_gives_its_settings_back(settings):
    condition = Condition.of_column("Mw", "g/mol", np.array(settings))
    assert condition.settings(condition.coordinates(settings)) == pytest.approx(settings)


def test_a_label_that_states_a_wide_range_counts_for_less():
    frame, noises = synthetic.table(60), np.where(np.arange(60) % 2, 1.0, 0)
    values = frame.y.to_numpy() + noises * np.random.default_rng(1).normal(size=60)
    errors = [
        np.std(
            predict(fit(merge_labels(Measurements(identify(frame.polymer), values, noises=own)))).value
            - NEW.y
        )
        for own in (None, noises)
    ]
    assert errors[1] < 0.8 * errors[0]


def two_laboratories():
    """Ours has 12 polymers. Theirs has those and 100 more, with another offset, scale and noise."""
    theirs = synthetic.table(112, seed=2, noise=0.1)
    frame = pd.concat([theirs[:12].assign(lab="ours"), theirs.assign(y=100 + 3 * theirs.y, lab="theirs")])
    declared = Property(sources=("ours", "theirs"))
    return merge_labels(
        Measurements(identify(frame.polymer), frame.y.to_numpy(), declared, sources=frame.lab)
    )


@pytest.mark.parametrize("shareable", [False, True])
def test_predictions_stand_for_the_reference_and_learn_from_the_other_source(shareable):
    labelled = two_laboratories()
    model, ids = fit(labelled, shareable=shareable), labelled.structures.ids.to_pylist()
    assert np.sqrt(np.mean((predict(model).value - NEW.y) ** 2)) < 0.35 * NEW.y.std()
    assert (model.in_training(ids).sum(), model.has_seen(ids).sum()) == (12, 112)


@pytest.mark.parametrize("split", ["polymer", "cluster"])
def test_a_held_out_polymer_is_absent_from_every_source(split):
    sample = two_laboratories().sample()
    parts = folds(sample, 3, 0, split)
    assert sorted(np.concatenate([test for _, test in parts])) == list(range(12))
    assert not any(set(sample.polymers[training]) & set(sample.polymers[test]) for training, test in parts)


def test_chain_gaps_improve_crystal_gaps(public_data):
    """`benchmarks/accuracy.py` has the figure for all chain gaps. A third of them shows the effect."""
    table = public_table("khazana")
    kinds, ids = (
        np.array(table.cells["property"].to_pylist()),
        np.array(table.structures.ids.to_pylist(), str),
    )
    useful = (kinds == "Egc") & (np.isin(ids, ids[kinds == "Egb"]) | (np.arange(len(ids)) % 5 == 0))

    def rmse(rows, sources):
        declared, rows = (
            Property(sources=sources),
            np.append(np.flatnonzero(kinds == "Egb"), rows).astype(int),
        )
        gaps = Measurements(
            table.structures.take(rows), table.numbers("value")[rows], declared, sources=kinds[rows]
        )
        return held_out_scores(merge_labels(gaps), count=3)["rmse"]

    assert rmse(np.flatnonzero(useful), ("Egb", "Egc")) < 0.98 * rmse([], ("Egb",))


@pytest.fixture(scope="module")
def lender():
    return fit(synthetic.labelled(150, seed=3))


def test_five_labels_are_enough_with_a_borrowed_model(lender):
    frame = synthetic.table(5, seed=4)
    with pytest.raises(PolyscreenError, match="too few"):
        labels_of(frame.polymer, frame.y)
    found = predict(fit(labels_of(frame.polymer, frame.y + 10, lender=lender)))
    assert np.abs(found.value - NEW.y - 10).mean() < 0.2 * NEW.y.std()
    assert np.mean((found.lower < NEW.y + 10) & (NEW.y + 10 < found.upper)) >= 0.85


def test_no_credit_is_given_for_polymers_that_the_lender_has_seen(lender):
    seen = synthetic.table(150, seed=3)[:20]
    alone, borrowing = (
        held_out_scores(labels_of(seen.polymer, seen.y, lender=own)) for own in (None, lender)
    )
    assert borrowing["rmse"] == alone["rmse"]


def test_borrowing_helps_within_a_family_and_an_irrelevant_lender_does_no_harm(public_data):
    tg, random = builtin_labels("tg"), np.random.default_rng(0)
    order = random.permutation(len(tg.values))
    relevant = fit(labels_of(tg.structures.take(order[:800]), tg.values[order[:800]]), shareable=True)
    irrelevant = fit(builtin_labels("eps_ionic"), shareable=True)
    units = np.array(tg.structures.psmiles.to_pylist())
    imides = [row for row in order[800:] if "N1C(=O)c" in units[row] or "N2C(=O)c" in units[row]]

    def rmse(own):
        errors = []
        for rows in np.reshape(imides[:360], (4, 90)):
            sample = labels_of(units[rows], tg.values[rows] - 260, lender=own).sample()
            (found,) = cross_validate(
                sample, ModelOptions(), [np.split(np.arange(len(sample)), [30])], calibrated=False
            )
            errors.append(np.sqrt(np.mean((found.truth - found.predicted.value) ** 2)))
        return np.mean(errors)

    alone = rmse(None)
    assert rmse(relevant) < 0.9 * alone
    assert rmse(irrelevant) < 1.05 * alone


def test_pass_or_fail_gives_a_calibrated_probability():
    frame, random = synthetic.table(1500, noise=0), np.random.default_rng(0)
    passes = random.random(1500) < 1 / (1 + np.exp(-3 * (frame.y.to_numpy() - 5.5)))
    model = fit(labels_of(frame.polymer[:300], passes[:300], kind=PASS_FAIL))
    found, outcomes = predict(model, frame.polymer[300:]), passes[300:]
    assert (
        (found.lower > 0) & (found.lower < found.value) & (found.value < found.upper) & (found.upper < 1)
    ).all()
    for rows in np.array_split(np.argsort(found.value), 4):
        assert found.value[rows].mean() == pytest.approx(outcomes[rows].mean(), abs=0.08)
    assert model.card.accuracy["auc"] > 0.8
    assert model.card.accuracy["brier"] == pytest.approx(np.mean((found.value - outcomes) ** 2), abs=0.03)


def test_pass_or_fail_needs_some_of_each():
    with pytest.raises(PolyscreenError, match="18 passes and 2 fails"):
        labels_of(synthetic.table(20).polymer, np.arange(20) > 1, kind=PASS_FAIL)


def test_eight_polymers_are_enough_if_each_was_measured_twice():
    frame = synthetic.table(8)
    with pytest.raises(PolyscreenError, match="too few"):
        labels_of(frame.polymer, frame.y)
    found = predict(fit(labels_of([*frame.polymer] * 2, [*frame.y, *frame.y + 0.05])))
    assert np.mean(np.abs(found.value - NEW.y) < (found.upper - found.lower) / 2) >= 0.85


def test_an_estimator_is_tuned_where_a_fold_leaves_two_polymers_of_the_reference_source():
    frame = synthetic.table(30)
    sources, declared = ["ours"] * 5 + ["theirs"] * 25, Property(sources=("ours", "theirs"))
    rows = Measurements(identify(frame.polymer), frame.y.to_numpy(), declared, sources=sources)
    sample = merge_labels(rows).sample()
    held_out = cross_validate(sample, ModelOptions(estimator="ridge"), folds(sample, 2, seed=0))
    assert sorted(len(fold.rows) for fold in held_out) == [2, 3]
    assert all(np.isfinite(fold.predicted.value).all() for fold in held_out)
