import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
import synthetic

import polylib
from polylib.models.card import Provenance
from polylib.models.model import Model, featurize
from polylib.models.options import ModelOptions
from polylib.models.training import train


@pytest.fixture
def data(tmp_path):
    synthetic.table(60).to_csv(tmp_path / "data.csv", index=False)
    return tmp_path / "data.csv"


def test_a_trained_property_serves_predict_and_recipes_at_once(engine, cli, data, tmp_path):
    cli("train", data, "--target", "y", "--name", "Polarity", "--unit", "D")
    row = polylib.predict("NH-NH-CS-CO-O", "polarity").iloc[0]
    assert row.lower < 6.9 < row.upper
    (tmp_path / "polar.toml").write_text(
        '[rank]\nproperty = "polarity"\nbest = "highest"\n'
        "[nominate]\nallow_out_of_domain = true\nallow_unstable = true"
    )
    best = polylib.screen(["CH2-CH2", "NH-CS", "C6H4-O"], tmp_path / "polar.toml").nominations.iloc[0]
    assert (best.psmiles, best.Polarity > 6) == ("*NC(=S)*", True)
    (card,) = json.loads(cli("models", "polarity", "--format", "json").stdout)
    assert (card["unit"], card["polymers"], card["data"]) == ("D", 60, "data.csv")


def test_a_name_moves_on_and_old_runs_keep_their_model(engine, data):
    old = polylib.train(data, "y", "bandgap", unit="eV").model_id[0]
    run = polylib.screen(["CH2-O"]).run
    new = polylib.train(data, "y", "bandgap", unit="eV", seed=1).model_id[0]
    models = polylib.list_models().set_index("model_id").current
    assert (models[old], models[new], run.models["bandgap"]) == (False, True, old)
    assert polylib.predict("CH2-O", "bandgap").model_id[0] == new
    assert polylib.train(data, "y", "bandgap", unit="eV").model_id[0] == old


def test_workers_give_the_same_model_as_one_process(engine):
    from threadpoolctl import threadpool_limits

    from polylib.api.train import fit_targets

    target = (Provenance("y"), synthetic.labelled(50), ModelOptions())
    with threadpool_limits(1):
        serial = Model.assemble(*target, train(target[1].sample(), target[2]))
    assert fit_targets([target], None, None)[0].card.model_id == serial.card.model_id


@pytest.mark.parametrize("features", ["capped", "hierarchical"])
def test_other_feature_sets_train_and_screen(engine, features):
    assert (
        polylib.train(synthetic.table(80), "y", "bandgap", unit="eV", features=features, members=2).r2[0]
        > 0.5
    )
    screened = polylib.screen(["CH2-NH", "C6H4-O"]).sql("SELECT bandgap FROM candidates ORDER BY psmiles")
    assert screened.bandgap.tolist() == pytest.approx(
        polylib.predict(["CH2-NH", "C6H4-O"], "bandgap").value.tolist()
    )
    assert len(polylib.sql(f"FROM features_{features}")) == 2


def test_evaluate_takes_no_name(data):
    with pytest.raises(polylib.PolyscreenError, match="`name` applies only to `train`"):
        polylib.evaluate(data, "y", name="mine")


def test_evaluate_prints_one_object(engine, cli, data):
    summary = json.loads(cli("evaluate", data, "--target", "y", "--folds", 3, "--format", "json").stdout)
    assert summary["r2"] > 0.9
    assert 0 < summary["mae"] <= summary["rmse"] < 0.25
    assert summary["coverage"] > 0.85


def test_long_and_wide_tables_give_the_same_models(engine):
    wide = synthetic.table(30).assign(z=lambda frame: -2 * frame.y)
    long = wide.melt("polymer", var_name="property")
    from_wide, from_long = (polylib.train(frame, ["y", "z"], unit=["a", "b"]) for frame in (wide, long))
    pd.testing.assert_frame_equal(from_wide.drop(columns="model_id"), from_long.drop(columns="model_id"))
    assert polylib.train(long, "value", "z", where="property=Z").rmse[0] == from_wide.rmse[1]
    with pytest.raises(polylib.PolyscreenError, match="mix several kinds of 'property'"):
        polylib.train(long, "value", "both")


def test_unusable_and_conflicting_rows_are_reported(engine, cli, tmp_path):
    frame = synthetic.table(30).astype({"y": object})
    extra = [("*CC*", "n/a"), ("*CO*", ">400"), ("CCO", 1), ("*CS*", 1), ("*SCSC*", 2), ("*SC*", 9)]
    pd.concat([frame, pd.DataFrame(extra, columns=frame.columns)]).to_csv(tmp_path / "d.csv", index=False)
    log = cli("train", tmp_path / "d.csv", "--target", "y").stderr
    assert "31 labels of 31 polymers" in log
    assert "Dropped 2 (row 32, 33): the label is missing" in log
    assert "Dropped 1 (row 34): a plain molecule" in log
    assert "*SC*: 1 to 9 in rows 35, 36, 37" in log


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        (lambda frame: frame.assign(y=3), {}, "constant"),
        (lambda frame: frame.head(9), {}, "too few"),
        (lambda frame: frame.assign(y="high"), {}, "holds text"),
        (lambda frame: frame.rename(columns={"y": "x"}), {}, "no column 'y'"),
        (lambda frame: frame, {"where": "y>99"}, "No row"),
        (lambda frame: frame, {"name": "a b; DROP"}, "cannot name a property"),
        (lambda frame: frame, {"name": "../up"}, "cannot name a property"),
        (lambda frame: frame, {"estimator": "magic"}, "Choose from auto"),
        (lambda frame: frame.assign(f=1), {"frequency_column": "f", "frequency_unit": "kHs"}, "kHs"),
    ],
)
def test_bad_data_gets_a_clear_error_and_no_model(store, change, arguments, message):
    with pytest.raises(polylib.PolyscreenError, match=message):
        polylib.train(change(synthetic.table(30)), "y", **arguments)
    assert not store.exists()


def test_a_model_file_is_plain_arrays_and_refuses_what_it_cannot_honour():
    target = (Provenance("y"), synthetic.labelled(30), ModelOptions(members=2))
    model = Model.assemble(*target, train(target[1].sample(), target[2]))
    features = featurize([model], target[1].structures)
    assert np.array_equal(
        Model.from_bytes(model.to_bytes()).predict(features).upper, model.predict(features).upper
    )
    for change, message in (
        ({"format": 99}, "newer"),
        ({"feature_versions": {"periodic": 0}}, "Train it again"),
    ):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr("card.json", json.dumps(json.loads(model.card.as_json()) | change))
        with pytest.raises(polylib.PolyscreenError, match=message):
            Model.from_bytes(content.getvalue())
