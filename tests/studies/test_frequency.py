"""The frequency study, on a table whose causes are known."""

import json
from dataclasses import replace

import numpy as np
import pytest
import synthetic

import polylib
from polylib.errors import PolyscreenError
from polylib.spread import serial
from polylib.studies.fits import Fits
from polylib.studies.frequency.agreement import CHECKS
from polylib.studies.frequency.definition import frequency_study
from polylib.studies.frequency.protocol import QUICK
from polylib.studies.frequency.ranges import frequency_ranges


@pytest.fixture(scope="module")
def study(labelled, spectra):
    pool = [*synthetic.table(30, seed=1).polymer, *spectra.polymer, "CCO", None]
    return frequency_study("own", "y <b>", "A table.", labelled, pool, QUICK, serial)


def tables(study, name):
    (analysis,) = study.select([name])
    findings = study.run(analysis, Fits())
    assert all(figure.picture.png.startswith(b"\x89PNG") for figure in findings.figures)
    assert "y <b>" not in study.page({name: study.section(analysis, findings)})
    found = {table.name: table.frame for table in findings.tables}
    assert all(check.judge(found[check.table]) for check in CHECKS if check.analysis == name)
    return found


def test_every_method_predicts_every_point_on_the_same_folds(study):
    found = tables(study, "accuracy")
    predictions = found["predictions"]
    points = predictions.groupby(["split", "polymer_id", "frequency_hz"])
    assert points.ngroups == 2 * 120
    assert (points.method.nunique() == 4).all()
    assert (points.fold.nunique() == 1).all()
    assert predictions.groupby("split").seen.any().to_dict() == {"point": True, "polymer": False}
    rmse = found["scores"].pivot(index="split", columns="method", values="rmse")
    expected = 100 * (1 - rmse["polyscreen default"] / rmse["GPR, LASSO"])
    assert found["gains"].set_index("split").gain_percent.to_dict() == pytest.approx(expected.to_dict())


def test_a_learning_curves_draws_differ_and_keep_polymers_whole(study):
    sample = study.subject.spectra.sample
    (training, test), (other, _) = (QUICK.random_split(sample, "polymer", 0.9, repeat) for repeat in (0, 1))
    assert (len(training), len(test)) == (108, 12)
    assert not set(sample.polymers[training]) & set(sample.polymers[test])
    assert set(training) != set(other)
    curves = tables(study, "learning-curves")["learning_curves"]
    assert len(curves) == 8
    assert (curves.training_rmse < curves.test_rmse).all()


def test_a_held_out_polymers_own_labels_do_not_move_its_curve(study, labelled, monkeypatch):
    first = labelled.structures.psmiles[0].as_py()
    monkeypatch.setattr("polylib.studies.frequency.held_out._chosen", lambda spectra: {"first": first})
    changed = replace(labelled, values=labelled.values + 50 * (labelled.places.polymers == 0))
    other = frequency_study("other", "y", "", changed, None, QUICK, serial)
    before, after = (tables(one, "held-out")["curves"] for one in (study, other))
    assert before.predicted.tolist() == after.predicted.tolist()
    assert before[before.value.isna()].frequency_hz.unique().tolist() == [1e2, 1e3, 1e4, 1e5, 1e6]
    assert "space" not in [analysis.name for analysis in other.analyses]


def test_the_ranges_part_the_points(study):
    assert sorted(np.concatenate(frequency_ranges(study.subject.spectra))) == list(range(120))
    assert tables(study, "ranges")["ranges"].frequencies.tolist() == ["100 Hz", "10 kHz", "1 MHz", "all"]


def test_effects_have_the_signs_of_the_causes(study):
    effects = tables(study, "effects")["effects"].set_index("feature")
    assert effects.effect["log frequency"] < 0
    assert effects.folds_agreeing["log frequency"] == QUICK.folds
    assert effects.effect[effects.index.str.contains("N|donors")].sum() > 0


def test_the_pool_is_new_polymers_each_once(study):
    found = tables(study, "space")
    assert found["space"].polymer_id.is_unique
    assert found["space"].similarity.between(0, 1, inclusive="neither").all()
    assert found["clusters"].training.sum() == 40


def test_the_command_takes_long_and_wide_tables_alike(engine, cli, spectra, tmp_path):
    spectra.to_csv(tmp_path / "long.csv", index=False)
    spectra.pivot(index="polymer", columns="hz", values="y").add_suffix(" Hz", axis=1).to_csv(
        tmp_path / "wide.csv"
    )
    options = ["--target", "y", "--quick", "--only", "data", "--pool", tmp_path / "wide.csv"]
    assert "pool has no valid polymer" in cli("study", tmp_path / "wide.csv", *options, code=1).stderr

    synthetic.table(10, seed=1).to_csv(tmp_path / "pool.csv", index=False)
    options[-1] = tmp_path / "pool.csv"
    cli("study", tmp_path / "long.csv", *options)  # the column hz is taken as the frequency unasked
    views = json.loads(cli("study", tmp_path / "wide.csv", *options, "--format", "json").stdout)
    long, wide = polylib.sql("FROM study.long_y_quick_frequencies"), polylib.sql(f"FROM {views[0]['view']}")
    assert long.equals(wide)
    assert wide.points.tolist() == [40, 40, 40]


def test_the_public_study_logs_what_it_drops(engine, public_data):
    found = polylib.study("frequency", only="data", quick=True, pool=["*CC(*)(F)F"]).tables
    assert found["cleaning"].rows.sum() == len(found["dropped"]) > 1_300


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"data": "frequency", "target": "y"}, "has its own data"),
        ({"data": "four-block", "pool": ["*CC*"]}, "`pool` applies only"),
        ({"target": "y", "frequency_column": "hz", "frequency_unit": "kHs"}, "'kHs' is not a unit"),
        ({"target": "y", "frequency_unit": "kHz"}, "needs `frequency_column`"),
    ],
)
def test_options_that_do_not_fit_are_refused(spectra, arguments, message):
    with pytest.raises(PolyscreenError, match=message):
        polylib.study(**{"data": spectra} | arguments)
