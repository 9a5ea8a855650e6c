"""A property comes out right whatever its unit makes of its size."""

import io
import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polylib
from polylib.deployments.summary import summary
from polylib.errors import PolyscreenError
from polylib.storage.catalog import Catalog
from polylib.storage.digits import rounded
from polylib.storage.runs import find_run
from polylib.storage.sql.summaries import summary_queries
from polylib.storage.store import Store
from polylib.storage.writing.outputs import checked_output
from polylib.tasks.engine.folders import private_folder

SCALES = {"tiny": 1e-99, "huge": 1e99}
RECIPE = """
    require = [{property = "tiny", min = 4e-100}, {property = "wide", min = 1e-13}]
    rank = {property = "huge", best = "highest"}
"""


@given(st.floats(1e-120, 1e120), st.sampled_from([1, -1]))
def test_an_estimate_is_the_double_of_its_six_digits(size, sign):
    (stored,) = rounded(np.array([sign * size]), np.array([size]))
    assert stored == float(f"{stored:.5e}") == pytest.approx(sign * size, rel=5.1e-6, abs=0)


def test_rounding_keeps_a_narrow_interval_and_what_is_no_number():
    estimates = np.array([-76000.123456, 0, np.nan, np.inf, 0.1])
    stored = rounded(estimates, np.array([0.02, 0, np.nan, np.inf, 0]))
    np.testing.assert_array_equal(stored, [-76000.1235, 0, np.nan, np.inf, 0.1])


@pytest.fixture(scope="module")
def extreme(engine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("magnitudes")
    store, chains = folder / "store", polylib.enumerate_chains(4)["smiles"].tolist()
    gaps = np.array(
        [6 - chain.count("c") / 8 - chain.count("S") / 3 + chain.count("O") / 7 for chain in chains[::5]]
    )
    labels = {name: gaps * scale for name, scale in SCALES.items()}
    labels["wide"] = 10 ** (12 * (gaps - gaps.min()) / np.ptp(gaps) - 15)
    data = pd.DataFrame({"smiles": chains[::5], **labels})
    polylib.train(data, list(labels), estimator="ridge", members=2, store=store)
    (folder / "recipe.toml").write_text(RECIPE)
    pool = pd.DataFrame({"smiles": chains})
    polylib.screen(pool, folder / "recipe.toml", store=store)
    run = find_run(Store(store), Catalog.load(Store(store)), None)
    return SimpleNamespace(store=store, chains=chains, run=run, gaps=gaps)


@pytest.mark.parametrize("name", SCALES)
def test_predictions_keep_their_size_and_their_width(extreme, name):
    predicted = polylib.predict(extreme.chains[::5], name, store=extreme.store)
    assert np.abs(predicted["value"] / SCALES[name] - extreme.gaps).mean() < 0.3
    assert ((predicted["lower"] < predicted["value"]) & (predicted["value"] < predicted["upper"])).all()


def test_bounds_ranks_and_thresholds_agree(extreme):
    candidates, nominations, thresholds = (
        polylib.sql(f"FROM {view}", store=extreme.store)
        for view in ("candidates", "nominations", "thresholds")
    )
    assert candidates["meets"].equals((candidates["tiny"] >= 4e-100) & (candidates["wide"] >= 1e-13))
    assert 0 < len(nominations) < len(candidates)
    assert nominations["huge"].is_monotonic_decreasing
    assert (thresholds["best"] == nominations["huge"][0]).all()


def test_every_export_holds_the_same_numbers(extreme, cli, tmp_path):
    query = "SELECT tiny, huge_lower, wide FROM nominations"
    command, stored = ("sql", query, "--store", extreme.store), polylib.sql(query, store=extreme.store)
    for suffix in ("csv", "parquet", "xlsx"):
        cli(*command, "--output", tmp_path / f"out.{suffix}")
    assert pd.read_csv(tmp_path / "out.csv", dtype=str).map(float).equals(stored)
    assert pd.read_parquet(tmp_path / "out.parquet").equals(stored)
    assert pd.DataFrame(json.loads(cli(*command, "--format", "json").stdout)).equals(stored)
    sheet = pd.read_excel(tmp_path / "out.xlsx", engine="calamine", dtype=object)
    np.testing.assert_allclose(sheet.astype(float), stored, rtol=1e-15)
    shown = np.loadtxt(io.StringIO(cli(*command, "--format", "table").stdout), skiprows=2)
    np.testing.assert_allclose(shown, stored, rtol=5e-3)


def test_the_report_and_the_summary_show_the_digits(extreme, tmp_path):
    best = polylib.sql("FROM nominations LIMIT 1", store=extreme.store).iloc[0]
    polylib.report(output=tmp_path / "report.html", store=extreme.store)
    page, text = (tmp_path / "report.html").read_text(), summary(Store(extreme.store), extreme.run, [])
    assert page.count("of the logarithms, RMSE") == 1  # only `wide` spans decades
    for name in ("tiny", "huge", "wide"):
        assert f"<b>{best[name]:#.3g}</b>" in page
        assert f"{best[name]:.4g} ({best[name + '_lower']:.4g} to " in text
    assert f">{best['huge']:#.3g}</td>" in page


def test_only_a_quantity_that_spans_decades_gets_a_log_axis(extreme):
    store = Store(extreme.store)
    queries = summary_queries(extreme.run, extreme.run.cards(store))
    for name in ("tiny", "wide"):
        cells = polylib.sql(queries[f"landscape {name}"], store=extreme.store)
        assert (set(cells["log_x"]), set(cells["log_y"])) == ({name == "wide"}, {False})
        assert cells["cell"].nunique() > 80


@pytest.mark.parametrize("name", SCALES)
def test_effects_add_up(extreme, name):
    why = polylib.explain("*Nc1ccc(cc1)OC(=O)*", name, store=extreme.store)
    (difference,) = why.predictions["value"] - why.predictions["polyethylene"]
    for effects in (why.groups, why.features):
        assert effects["effect"].sum() == pytest.approx(difference, rel=1e-3, abs=0)
    assert f">{why.groups['effect'][0]:+#.3g}" in why.page()


def test_gains_are_in_the_unit_of_the_ranked_property(extreme):
    assert 1e96 < polylib.suggest(3, store=extreme.store)["gain"].max() < 1e101


def test_history_keeps_the_digits_of_format_1_beside_new_runs(engine, store, tmp_path):
    old = Path(__file__).parents[1] / "storage" / "format-1"
    shutil.copytree(old / "store", store)
    views = {"candidates": "own_lower", "nominations": "own", "thresholds": "best"}
    printed = {view: polylib.sql(f"SELECT run_id, {views[view]}::TEXT AS n FROM {view}") for view in views}
    (name,) = polylib.sql("FROM runs")["recipe"]
    recipe = tmp_path / f"{name}.toml"
    recipe.write_text(
        'require = [{property = "own", min = 1e40}]\nrank = {property = "own", best = "highest"}'
    )
    polylib.screen(old / "pool.csv", recipe)
    for view, before in printed.items():
        now = polylib.sql(
            f"SELECT {views[view]} AS n FROM history.{view} WHERE run_id = '{before.run_id[0]}'"
        )
        assert sorted(now["n"]) == sorted(map(float, before["n"]))
    assert polylib.sql("FROM changes")["reason"].str.contains(r"own is now [\d.]{1,5}, below 1e\+40").any()


def test_no_output_replaces_the_files_of_a_study(tmp_path, monkeypatch):
    def interrupt(*_):
        raise PolyscreenError("interrupted")

    monkeypatch.setattr("polylib.api.study.engine", interrupt)
    chains, data, pool = polylib.enumerate_chains(3)["smiles"], tmp_path / "data.csv", tmp_path / "pool.csv"
    spectra = [(chain, hertz, 3 + place / 50) for place, chain in enumerate(chains) for hertz in (1e2, 1e6)]
    pd.DataFrame(spectra, columns=["smiles", "frequency_hz", "k"]).to_csv(data, index=False)
    chains.to_csv(pool, index=False)
    with pytest.raises(PolyscreenError, match="interrupted"):
        polylib.study(data, "k", frequency_column="frequency_hz", pool=pool)
    for file in (data, pool):
        file.write_text(edited := file.read_text() + "*CC*\n")
        with pytest.raises(PolyscreenError, match="would overwrite"):
            checked_output(file, [".csv"])
        assert file.read_text() == edited


@pytest.mark.parametrize("planted", ["link", "folder of another user"])
def test_a_spare_home_that_someone_else_made_is_not_used(planted, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "home").touch()
    other = os.getuid() + 1
    theirs = tmp_path / f"polyscreen-home-{other}"
    theirs.mkdir(mode=0o700)
    if planted == "link":
        (tmp_path / f"polyscreen-home-{os.getuid()}").symlink_to(theirs)
    else:
        monkeypatch.setattr(os, "getuid", lambda: other)
    with pytest.raises(PolyscreenError, match="not yours alone"):
        private_folder(tmp_path / "home", "prefect")
    assert not list(theirs.iterdir())
