import os
import shutil

import pytest
from harness import (
    assert_each_stands_once,
    assert_same,
    results,
    write_measurements,
    write_pool,
    write_recipe,
)

import polylib
from polylib.tasks.engine.spreading import current_client


def work(screened):
    return tuple(screened.run.counts[kind] for kind in ("parsed", "featurized", "predicted"))


def test_an_unchanged_or_renamed_file_costs_nothing(screened, store, tmp_path):
    assert work(screened) == (121, 120, 120 * len(screened.run.models))
    assert work(polylib.screen(screened.pool)) == (0, 0, 0)
    assert work(polylib.screen(shutil.copy(screened.pool, tmp_path / "renamed.csv"))) == (0, 0, 0)
    assert_same(results(store), screened.results)


def test_only_new_polymers_are_featurized_and_predicted(screened, store, tmp_path):
    pools = [screened.pool, write_pool(tmp_path / "more.csv", 100, 130)]
    assert work(polylib.screen(pools)) == (31, 10, 10 * len(screened.run.models))
    assert_each_stands_once(store)
    polylib.screen(pools, store=tmp_path / "fresh")
    assert_same(results(store), results(tmp_path / "fresh"))


def test_a_changed_file_is_read_again_even_with_its_old_size_and_date(engine, tmp_path):
    pool = tmp_path / "pool.csv"
    for smiles in ("*CCO*", "*CCS*"):
        pool.write_text(f"smiles\n{smiles}\n")
        os.utime(pool, (1e9, 1e9))
        found = polylib.screen(pool).sql("SELECT polymer_id FROM candidates")
        assert list(found["polymer_id"]) == list(polylib.identify([smiles])["polymer_id"])


def test_a_new_threshold_reuses_predictions(screened, tmp_path):
    result = polylib.screen(screened.pool, write_recipe(tmp_path / "wide.toml", "bandgap", 3.3))
    assert work(result) == (0, 0, 0)
    expected = screened.results["candidates"].query("bandgap >= 3.3")
    assert set(result.sql("FROM candidates WHERE meets")["polymer_id"]) == set(expected["polymer_id"])


def test_a_new_model_reuses_features_and_never_an_old_prediction(screened, tmp_path):
    recipe, means = write_recipe(tmp_path / "own.toml", "own", 0), []
    for shift in (0, 100):
        data = write_measurements(tmp_path / "lab.csv", lambda smiles, shift=shift: shift + smiles.count("O"))
        polylib.train(data, "y", "own", estimator="ridge", members=2)
        result = polylib.screen(screened.pool, recipe)
        assert work(result) == (0, 0, 120)
        means.append(result.sql("SELECT avg(own) FROM candidates").iat[0, 0])
    assert means[1] - means[0] == pytest.approx(100, abs=1)


def test_a_new_feature_version_is_computed_afresh_and_refuses_old_models(screened, tmp_path):
    def bump(step):
        from polylib.features.sets import FEATURE_VERSIONS
        from polylib.storage.models import _load

        _load.cache_clear()
        FEATURE_VERSIONS["periodic"] += step

    def everywhere(step):
        bump(step)
        current_client().run(bump, step)

    current_client().wait_for_workers(2)
    everywhere(1)
    try:
        with pytest.raises(polylib.PolyscreenError, match="Train it again"):
            polylib.screen(write_pool(tmp_path / "more.csv", 100, 130))
        polylib.train(write_measurements(tmp_path / "lab.csv"), "y", "own", estimator="ridge", members=2)
        result = polylib.screen(screened.pool, write_recipe(tmp_path / "own.toml", "own", 0))
        assert work(result) == (0, 120, 120)
    finally:
        everywhere(-1)
