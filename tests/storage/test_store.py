"""Damage, tidying, and stores of format 1."""

import io
import os

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness import assert_each_stands_once, assert_same, results, write_pool, write_recipe

import polylib
from polylib import PolyscreenError
from polylib.storage.store import Store
from polylib.storage.studies import StoredFits

PARTS = ["inputs/*", "polymers/*", "features/*/*", "predictions/*/*", "candidates/*", "runs/*/nominations.*"]


def rot(path, name="polymer_id"):
    """Flip one bit of a column, and keep the size and the date."""
    status, content = path.stat(), bytearray(path.read_bytes())
    columns = pq.read_metadata(path).row_group(0).to_dict()["columns"]
    (hit,) = [column for column in columns if column["path_in_schema"] == name]
    content[hit["data_page_offset"] + hit["total_compressed_size"] // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("pattern", PARTS)
def test_a_cut_part_is_made_again_also_for_earlier_runs(screened, store, pattern, caplog):
    os.truncate(next(store.glob(pattern)), 300)
    polylib.screen(screened.pool)
    assert "Damaged or missing parts: 1" in caplog.text
    assert_same(results(store), screened.results)
    assert_same(results(store, screened.run.run_id), screened.results)
    assert_each_stands_once(store)
    assert len(polylib.sql("FROM predictions JOIN features USING (polymer_id)")) == 120 * len(
        screened.run.models
    )


@pytest.mark.parametrize("pattern", ["inputs/*", "polymers/*", "candidates/*"])
def test_rot_in_a_part_that_a_run_reuses_is_repaired(screened, store, pattern):
    rot(next(store.glob(pattern)))
    polylib.screen(screened.pool)
    assert_same(results(store), screened.results)
    assert len(polylib.sql("FROM polymers JOIN candidates USING (polymer_id)")) == len(
        polylib.sql("FROM polymers")
    )


def test_rot_in_predictions_never_reaches_a_new_recipe(screened, store, tmp_path):
    rot(next(store.glob(f"predictions/{screened.run.models['bandgap']}/*")), "value")
    result = polylib.screen(screened.pool, write_recipe(tmp_path / "wide.toml", "bandgap", 3))
    assert (
        len(result.sql("SELECT polymer_id, bandgap FROM candidates").merge(screened.results["candidates"]))
        == 120
    )


def test_verify_finds_rot_and_readers_are_told(screened, store, cli):
    rot(next(store.glob("candidates/*")))
    assert "Damaged or missing parts: 1" in cli("runs", "--verify").stderr
    assert "Screening its pool again" in cli("sql", "FROM candidates", code=1).stderr
    assert polylib.sql("FROM history.candidates").empty


def test_a_damaged_manifest_costs_only_its_run(screened, store):
    os.truncate(next(store.glob("runs/*/manifest.json")), 10)
    result = polylib.screen(screened.pool)
    assert list(polylib.list_runs()["run_id"]) == [result.run.run_id]
    assert result.run.counts["predicted"] == 0


def test_removing_and_compacting_keep_what_remains(screened, store, cli, tmp_path):
    pools = [write_pool(tmp_path / "a.csv", 100, 140), write_pool(tmp_path / "b.csv", 140, 150)]
    second, third = polylib.screen(pools[0]).run.run_id, polylib.screen(pools).run.run_id
    expected = results(store)
    predictions = "FROM predictions SEMI JOIN candidates USING (polymer_id) ORDER BY ALL"
    before = polylib.sql(predictions)
    (store / "inputs" / "notes.txt").write_text("the user's own")

    cli("runs", "--remove", second[-6:])
    assert list(polylib.list_runs()["run_id"]) == [screened.run.run_id, third]
    assert_same(results(store, screened.run.run_id), screened.results)
    cli("runs", "--keep", 1, "--compact")
    assert [path.name for path in (store / "runs").iterdir()] == [third]
    assert len(list(store.glob("polymers/*"))) == 1
    assert len(polylib.sql("FROM polymers")) == 50
    assert (store / "inputs" / "notes.txt").exists()
    assert polylib.sql(predictions).equals(before)
    assert_same(results(store), expected)

    counts = polylib.screen(pools).run.counts
    assert counts["parsed"] == counts["featurized"] == counts["predicted"] == 0
    assert_same(results(store), expected)
    assert polylib.screen(screened.pool).run.counts["featurized"] == 100
    assert_same(results(store), screened.results)
    assert_each_stands_once(store)


@pytest.mark.parametrize("step", ["Catalog.save", "sweep"])
def test_interrupted_upkeep_loses_nothing(screened, store, tmp_path, step):
    def interrupt(*arguments):
        if step == "Catalog.save" or len(polylib.list_runs()) == 1:
            raise KeyboardInterrupt

    polylib.screen(write_pool(tmp_path / "a.csv", 110, 130))
    expected = results(store)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"polylib.api.tidy.{step}", interrupt)
        polylib.tidy(keep=1, compact=True)
    assert_same(results(store), expected)
    polylib.tidy(keep=1, compact=True)
    assert_same(results(store), expected)
    assert len(polylib.sql("FROM polymers JOIN features USING (polymer_id)")) == 20


def test_removing_every_run_leaves_a_usable_store(screened, store):
    assert polylib.tidy(screened.run.run_id, compact=True) > 0
    assert not list(store.rglob("*.parquet"))
    polylib.screen(screened.pool)
    assert_same(results(store), screened.results)


@pytest.mark.parametrize("arguments", [{"remove": ""}, {"remove": "nonesuch"}, {"keep": 0}])
def test_a_doubtful_removal_removes_nothing(screened, arguments):
    with pytest.raises(PolyscreenError):
        polylib.tidy(**arguments)
    assert len(polylib.list_runs()) == 1


def test_upkeep_spares_studies_and_their_fits_unless_they_are_damaged(screened, store, cli):
    fits, fit = StoredFits(Store()), io.BytesIO()
    np.savez(fit, values=np.arange(100))
    fits["whole"], fits["cut"] = fit.getvalue(), fit.getvalue()[:300]
    fits["rotten"] = fit.getvalue()[:300] + b"?" + fit.getvalue()[301:]
    for table in ("whole", "cut"):
        Store().write_table(f"studies/own/{table}.parquet", pa.table({"r2": [0.5]}))
    os.truncate(store / "studies/own/cut.parquet", 30)

    told = cli("runs", "--remove", screened.run.run_id, "--compact", "--verify").stderr
    assert "studies/own/cut.parquet is damaged" in told
    assert [path.name for path in store.glob("studies/own/*")] == ["whole.parquet"]
    assert polylib.sql("FROM study.own_whole").iat[0, 0] == 0.5
    assert list(map(fits.get, ("whole", "cut", "rotten"))) == [fit.getvalue(), None, None]


@pytest.mark.parametrize("name", ["runs/a", "studies/a", "study-fits/a", "catalog.json", "polyscreen.json"])
def test_a_users_folder_with_one_of_our_names_does_not_become_a_store(store, name):
    (store / name).parent.mkdir(parents=True)
    (store / name).write_text("{}")
    with pytest.raises(PolyscreenError, match="is not a store"):
        Store().create()
    assert len(list(store.iterdir())) == 1


def test_a_newer_format_is_refused(screened, store):
    (store / "polyscreen.json").write_text('{"format": 99}')
    with pytest.raises(PolyscreenError, match="newer polyscreen"):
        polylib.screen(screened.pool)
