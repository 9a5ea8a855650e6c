"""Stores that other code wrote: format 1, and other editions."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from harness import assert_each_stands_once, assert_same, results, write_recipe

import polylib
from polylib import PolyscreenError
from polylib.storage.store import digest
from polylib.tasks.engine.spreading import current_client

FORMAT_1 = Path(__file__).parent / "format-1"
SHARED_VIEWS = ("polymers", "predictions", "features")


def shared(run=None):
    return {view: polylib.sql(f"FROM {view} ORDER BY ALL", run=run) for view in SHARED_VIEWS}


@pytest.fixture
def old_run(store):
    shutil.copytree(FORMAT_1 / "store", store)
    return next(store.glob("runs/*")).name


def test_reading_format_1_writes_nothing(old_run, store, tmp_path):
    def state():
        return {path: path.stat().st_mtime_ns for path in store.rglob("*")}

    before, stored = state(), results(store)
    assert [len(stored[view]) for view in ("inputs", "rejects", "candidates")] == [20, 1, 20]
    assert [len(table) for table in shared().values()] == [20, 20, 20]
    assert len(polylib.sql("FROM changes")) == len(stored["nominations"]) > 0
    assert old_run in polylib.report(tmp_path / "old.html").read_text()
    assert state() == before


def test_a_new_run_in_format_1_starts_afresh_and_leaves_the_old_one(engine, old_run, store, tmp_path):
    stored, stored_shared = results(store), shared()
    files = {path: path.read_bytes() for path in store.glob("runs/*/*")}
    run = polylib.screen(FORMAT_1 / "pool.csv", write_recipe(tmp_path / "gap.toml", "bandgap", 3)).run
    assert [run.counts[work] for work in ("parsed", "featurized", "predicted")] == [21, 20, 20]
    assert json.loads((store / "polyscreen.json").read_text()) == {"format": 2}
    for upkeep in ({}, {"compact": True, "verify": True}, {"rebuild": True}):
        polylib.tidy(**upkeep)
        assert [len(table) for table in shared().values()] == [20, 20, 20]
        assert set(shared()["predictions"]["model_id"]) == {run.models["bandgap"]}
        assert_same(results(store, old_run), stored)
        assert_same(shared(old_run), stored_shared)
    assert all(path.read_bytes() == content for path, content in files.items())
    polylib.tidy(old_run, compact=True)
    assert len(list(store.glob("polymers/*"))) == len(list(store.glob("predictions/*/*"))) == 1


def test_migration_gives_no_checksum_to_a_shortlist_that_is_already_wrong(engine, old_run, store, tmp_path):
    stored, path = results(store), store / "runs" / old_run / "nominations.parquet"
    table = pq.read_table(path)
    pq.write_table(table.set_column(0, "rank", pc.add(table["rank"], 1)), path)
    polylib.screen(["*CCO*"], write_recipe(tmp_path / "gap.toml", "bandgap", 3))
    stored["thresholds"] = stored["thresholds"].astype({"best": float})  # they are written again, as doubles
    assert_same(results(store, old_run), stored)


def test_the_default_names_of_deployments_stay():
    assert digest("/data/store") == "d87b86e542412554cdda"


@contextmanager
def older_rdkit(workers_too=True):
    """One that cannot read anything with sulfur in it."""

    def install():
        import polylib.editions
        import polylib.tasks.jobs.identities as jobs

        jobs.patch = patch = pytest.MonkeyPatch()
        identify = jobs.identify
        patch.setattr(polylib.editions, "version", lambda name: "2020.03.1")
        patch.setattr(jobs, "identify", lambda texts: identify([text.replace("S", "?") for text in texts]))
        polylib.editions._edition.cache_clear()

    def remove():
        import polylib.editions
        import polylib.tasks.jobs.identities as jobs

        jobs.patch.undo()
        polylib.editions._edition.cache_clear()

    def everywhere(step):
        step()
        if workers_too:
            current_client().run(step)

    current_client().wait_for_workers(2)
    everywhere(install)
    try:
        yield
    finally:
        everywhere(remove)


def test_a_stored_reject_is_read_again_by_another_rdkit(engine, store, tmp_path):
    pool, recipe = tmp_path / "pool.csv", tmp_path / "any.toml"
    pool.write_text("smiles\n*CCO*\n*CCS*\n")
    recipe.write_text(
        'rank = {property = "bandgap", best = "highest"}\n'
        "nominate = {allow_training = true, allow_out_of_domain = true}"
    )
    with older_rdkit():
        old = polylib.screen(pool, recipe)
    counts = polylib.screen(pool, recipe).run.counts
    assert [counts[name] for name in ("rejected", "parsed", "featurized", "predicted")] == [0, 2, 2, 2]
    assert list(old.sql("FROM rejects")["input"]) == ["*CCS*"]
    assert "reads its row differently" in polylib.sql("FROM changes")["reason"].item()
    assert_each_stands_once(store)


def test_workers_with_another_rdkit_are_refused(engine):
    with older_rdkit(workers_too=False), pytest.raises(PolyscreenError, match="another RDKit"):
        polylib.screen(["*CCO*"])


def test_a_model_of_format_1_is_fitted_again_from_its_labels(engine, old_run, store):
    stored, (old_model,) = results(store)["candidates"], store.glob("models/*.npz")
    content = old_model.read_bytes()
    predicted = polylib.predict(list(stored["psmiles"]), "own")
    assert list(predicted["value"]) == pytest.approx(
        list(stored["own"]), abs=0.15 * float(stored["own"].std())
    )
    run = polylib.screen(FORMAT_1 / "pool.csv", FORMAT_1 / "recipe.toml").run
    assert run.models["own"] == predicted["model_id"][0] != old_model.stem
    assert list(results(store)["candidates"]["own"]) == pytest.approx(list(predicted["value"]), abs=1e-4)
    assert old_model.read_bytes() == content
    assert len(polylib.suggest(3, run=old_run)) == 3


def test_an_old_model_without_labels_stops_only_itself(old_run, store):
    next(store.glob("models/*.parquet")).unlink()
    assert "tg" in set(polylib.predict("*CC*")["property"])
    with pytest.raises(PolyscreenError, match="Train it again"):
        polylib.predict("*CC*", "own")
