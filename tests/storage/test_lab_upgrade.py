"""A store of format 1 with several runs, a frequency model and a study stays whole."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import polylib

LAB = Path(__file__).parent / "format-1" / "lab"
SHOWN = json.loads((LAB / "shown.json").read_text())
SPECTRAL_RUN = list(SHOWN["runs"])[-1]


@pytest.fixture
def lab(store):
    shutil.copytree(LAB / "store", store)
    return store


def assert_shows(query, recorded, run=None):
    """Every row and column that version 0.1.0 showed. There may be more columns now."""
    expected = pd.DataFrame(recorded["data"], columns=recorded["columns"])
    table = polylib.sql(query, run=run)[recorded["columns"]]
    found = json.loads(table.to_json(orient="split", index=False, double_precision=6))["data"]
    tables = [pd.DataFrame(found, columns=recorded["columns"]), expected]
    ordered = [table.sort_values(recorded["columns"], ignore_index=True) for table in tables]
    pd.testing.assert_frame_equal(*ordered, atol=1e-5, obj=f"{query} of {run}")


def assert_whole(store, folder):
    for run, views in SHOWN["runs"].items():
        for view, recorded in views.items():
            assert_shows(f"FROM {view}", recorded, run)
        assert_shows(f"FROM history.candidates WHERE run_id = '{run}'", views["candidates"])
        nominations = pd.DataFrame(**views["nominations"])
        page = polylib.report(folder / f"{run}.html", run=run).read_text()
        assert all(text in page for text in (run, *nominations["psmiles"]))
        untested = pd.DataFrame(**views["candidates"]).query("not in_training")
        suggested = set(polylib.suggest(3, run=run)["polymer_id"])
        assert len(suggested & set(untested["polymer_id"])) == 3
        worth = polylib.sql(f"FROM history.worth_measuring WHERE run_id = '{run}'")
        assert set(worth["polymer_id"]) >= set(untested.query("meets and not nominated")["polymer_id"])
        assert worth["objection"].isna().all()
        assert polylib.sql(f"FROM history.objections WHERE run_id = '{run}'").empty
    for view, recorded in SHOWN["shared"].items():
        assert_shows(f"FROM {view}", recorded, SPECTRAL_RUN)
    assert len(polylib.sql("FROM features", run=SPECTRAL_RUN)) == len(SHOWN["shared"]["polymers"]["data"])
    assert set(SHOWN["runs"]) <= set(polylib.sql("FROM runs")["run_id"])
    old_models = {path.stem for path in (LAB / "store").glob("models/*.npz")}
    assert old_models <= set(polylib.sql("FROM models")["model_id"])
    for table, recorded in SHOWN["study"].items():
        assert_shows(f"FROM study.lab_{table}", recorded)
    for path in (LAB / "store").glob("studies/**/*.*"):
        assert (store / path.relative_to(LAB / "store")).read_bytes() == path.read_bytes()


def test_all_is_whole_before_a_new_screen(lab, tmp_path):
    assert_whole(lab, tmp_path)


def test_all_is_whole_after_a_new_screen_and_upkeep(engine, lab, tmp_path):
    new = polylib.screen(LAB / "second.csv", LAB / "spectral.toml")
    assert json.loads((lab / "polyscreen.json").read_text()) == {"format": 2}
    old = pd.DataFrame(**SHOWN["runs"][SPECTRAL_RUN]["candidates"]).set_index("polymer_id")
    candidates = new.sql("FROM candidates").set_index("polymer_id").loc[old.index]
    for column in ("dk", "dk_at_1000000hz"):
        assert list(candidates[column]) == pytest.approx(list(old[column]), rel=0.05)
    changes = new.sql("FROM changes")
    moved = old.index[old["nominated"] != candidates["nominated"]]
    assert set(changes["polymer_id"]) == set(moved)
    assert set(changes["previous_run_id"]) <= {SPECTRAL_RUN}
    assert_whole(lab, tmp_path)
    polylib.tidy(compact=True, verify=True)
    for run, views in SHOWN["runs"].items():
        assert_shows("FROM candidates", views["candidates"], run)


def test_the_frequency_model_is_fitted_again_and_still_falls(lab):
    structures = list(pd.DataFrame(**SHOWN["shared"]["polymers"])["psmiles"])
    hertz = [1, 1e2, 1e3, 1e4, 1e6, 1e9]  # the first and the last lie beyond the labels
    predicted = polylib.predict(structures, "dk", hertz)
    curves = predicted.pivot_table("value", "polymer_id", "frequency_hz").to_numpy()
    assert curves.shape == (len(structures), len(hertz))
    assert (np.diff(curves) <= 0).all()
    assert (curves[:, 1] > curves[:, -2]).all()
    assert curves.min() >= 1
    (model_id,) = set(predicted["model_id"])
    assert not (LAB / "store" / "models" / f"{model_id}.npz").exists()
    assert json.loads((lab / "names" / "dk.json").read_text()) == {"model_id": model_id}
