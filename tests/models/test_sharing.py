"""Models that are passed on must not be copies of their data."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import synthetic
from recovery import recover_labels
from synthetic import labels_of

import polylib
from polylib.api.builtin import builtin_labels
from polylib.identity.polymers import identify
from polylib.models.builtin.definitions import BUILTIN
from polylib.models.card import BUILTIN_FOLDER, Provenance
from polylib.models.ensemble import fit_ensemble, fit_members
from polylib.models.estimators.auto.covariance import noise_variances
from polylib.models.model import Model
from polylib.models.options import ModelOptions
from polylib.models.records import flatten
from polylib.models.scores import summarize
from polylib.models.splits import folds
from polylib.models.training import cross_validate

SHAREABLE = ModelOptions(shareable=True)


def shipped(name):
    return Model.from_bytes((BUILTIN_FOLDER / f"{name}.npz").read_bytes())


def recovery_errors(model, labelled):
    return np.abs(recover_labels(model, labelled.sample()) - labelled.values)


def test_the_attack_recovers_an_exact_model_and_not_a_shareable_one():
    labelled = synthetic.labelled(200, noise=0.2)
    exact, shared = (Model.fit(Provenance("y"), labelled, options) for options in (ModelOptions(), SHAREABLE))
    assert np.median(recovery_errors(exact, labelled)) < 0.005
    assert np.median(recovery_errors(shared, labelled)) > 0.06


@pytest.mark.parametrize("name", [name for name, definition in BUILTIN.items() if not definition.parts])
def test_a_shipped_model_does_not_give_its_labels_back(public_data, name):
    model = shipped(name)
    labelled, scale = builtin_labels(name), model.fitted.ensemble.scale
    sample, dispersion = labelled.sample(), model.fitted.ensemble.dispersion
    sample = dispersion.at_reference(sample) if dispersion else sample  # the attacker can undo that law
    recovered = replace(sample, values=recover_labels(model, sample))
    noises = noise_variances(model.fitted.ensemble.fit.kernel.parameters, sample.places, sample.noises)
    errors = np.abs(scale.standardize(recovered).values - scale.standardize(sample).values) / noises**0.5
    assert np.median(errors) > 0.25  # the blur alone would leave 0.34
    assert np.mean(errors < 0.01) < 0.05


@pytest.mark.parametrize("name", [name for name, definition in BUILTIN.items() if not definition.parts])
def test_a_shipped_model_has_no_number_for_each_label(name):
    model = shipped(name)
    card = model.card
    assert card.shareable and not card.labels_sha256
    arrays, process = {}, model.fitted.ensemble.fit
    flatten(model.fitted, arrays)
    assert not any({card.labels, card.polymers} & set(array.shape) for array in arrays.values())
    assert len(process.weights) <= card.labels / 2
    assert len(process.kernel.basis.descriptors) <= card.polymers / 2


def test_no_label_enters_the_members():
    sample = synthetic.labelled(60).sample()
    core = fit_ensemble(sample, SHAREABLE, {})
    own, others = (
        fit_members(replace(sample, values=values), SHAREABLE, {}, core, range(3))
        for values in (sample.values, sample.values[::-1])
    )
    assert len(own) == 3
    assert np.array_equal(own, others)


def test_the_order_of_a_table_that_is_sorted_by_label_does_not_show():
    frame = synthetic.table(60)
    first, second = (
        fit_ensemble(labels_of(identify(rows.polymer), rows.y.to_numpy()).sample(), SHAREABLE, {})
        for rows in (frame.sort_values("y"), frame)
    )
    assert np.array_equal(first.domain.owners, second.domain.owners)
    assert np.all(np.diff(first.fit.kernel.basis.descriptors[:, -1]) >= 0)


@pytest.mark.parametrize("name", ["electron_affinity", "eps_ionic", "eps"])
def test_the_shareable_form_costs_at_most_3_percent(public_data, name):
    sample = builtin_labels(name).sample()
    exact, shared = (
        summarize(cross_validate(sample, options, folds(sample, 5, 42), calibrated=False), sample.declared)[
            "rmse"
        ]
        for options in (ModelOptions(), SHAREABLE)
    )
    assert shared < 1.03 * exact


def test_an_exported_model_predicts_in_another_store(engine, cli, tmp_path):
    frame, new, file = synthetic.table(80), synthetic.table(20, seed=1), tmp_path / "shared.npz"
    polylib.train(frame, "y", "own", estimator="ridge", members=4)
    exported = cli("models", "--export", "own", file, "--format", "json")
    assert "fitted by auto" in exported.stderr
    assert json.loads(exported.stdout)[0]["r2"] > 0.9

    other = tmp_path / "other"
    cli("models", "--import", file, "--store", other)
    assert polylib.predict(new.polymer, "own", store=other).value.tolist() == pytest.approx(new.y, abs=0.3)
    assert polylib.predict(frame.polymer, "own", store=other).in_training.all()
    assert "without its labels" in polylib.explain("CH2-O", "own", store=other).notes["own"]
    polylib.export_model("own", tmp_path / "again.npz", store=other)
    assert (tmp_path / "again.npz").read_bytes() == file.read_bytes()


@pytest.mark.parametrize("change", [{"model_id": "../../elsewhere"}, {"unit": "°C"}, {"surprise": 1}, None])
def test_a_changed_or_cut_file_is_not_imported(store, tmp_path, change):
    content, changed = (BUILTIN_FOLDER / "eps_dft.npz").read_bytes(), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(changed, "w") as copy:
        for name in source.namelist():
            entry = source.read(name)
            copy.writestr(name, json.dumps(json.loads(entry) | (change or {})) if ".json" in name else entry)
    (tmp_path / "model.npz").write_bytes(changed.getvalue() if change else content[:9999])
    with pytest.raises(polylib.PolyscreenError, match="damaged"):
        polylib.import_model(tmp_path / "model.npz")
    assert not store.exists()


@pytest.mark.parametrize("name", BUILTIN)
def test_a_built_in_model_is_exported_and_imported_under_its_own_id(name, tmp_path):
    exported = polylib.export_model(name, tmp_path / "model.npz", store=tmp_path / "ours")
    imported = polylib.import_model(tmp_path / "model.npz", store=tmp_path / "theirs")
    assert imported["model_id"].item() == exported["model_id"].item()
