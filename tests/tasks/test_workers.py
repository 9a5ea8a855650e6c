"""Workers that die, rows that kill them, and a disk that fills up."""

import resource
from functools import partial

import httpx
import pytest
from harness import assert_same, chains, results, write_pool
from sabotage import crash, die_once, hang, sabotaged

import polylib
from polylib.identity.reasons import CRASH, MAX_ATOMS, MAX_CHARACTERS
from polylib.tasks.engine.spreading import current_client


@pytest.fixture
def client(engine):
    yield current_client()
    current_client().wait_for_workers(2, timeout=120)


def test_a_killed_worker_loses_nothing(client, clean, store, tmp_path):
    with sabotaged(client, "featurize", 5, partial(die_once, tmp_path / "died")):
        polylib.screen(clean.pool)
    assert (tmp_path / "died").exists()
    assert_same(results(store), clean.results)


@pytest.mark.parametrize(("stage", "deed"), [("identify", crash), ("featurize", crash), ("featurize", hang)])
def test_a_row_that_crashes_or_hangs_a_worker_is_rejected_alone(
    client, clean, tmp_path, monkeypatch, stage, deed
):
    if deed is hang:
        monkeypatch.setattr("polylib.tasks.jobs.guard.PATIENCE", 2)
    pool = write_pool(tmp_path / "pool.csv", 0, 12)
    with sabotaged(client, stage, 5, deed):
        runs = [polylib.screen(pool), polylib.screen(pool)]
    assert runs[1].run.counts["featurized"] == 0
    for result in runs:
        rejects = result.sql("SELECT input, reason FROM rejects ORDER BY row")
        assert list(rejects["input"]) == [chains()[5], "CCO"]
        assert rejects["reason"][0] == CRASH
        assert [result.run.counts[count] for count in ("rows", "rejected", "polymers")] == [13, 2, 11]
        found = result.sql("SELECT polymer_id, bandgap FROM candidates").set_index("polymer_id")["bandgap"]
        expected = clean.results["candidates"].set_index("polymer_id")["bandgap"]
        assert len(found) == 11
        assert list(found) == pytest.approx(list(expected[found.index]), rel=1e-5)


def test_a_full_disk_is_named_and_the_run_resumes(client, clean, cli, store):
    def limit(size):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))

    (features,) = clean.store.glob("features/*/*.parquet")
    client.run(limit, features.stat().st_size - 1)
    try:
        assert "Cannot write to the store" in cli("screen", clean.pool, code=1).stderr
    finally:
        client.run(limit, resource.getrlimit(resource.RLIMIT_FSIZE)[0])
    assert polylib.list_runs().empty
    assert not list(store.rglob("*.partial"))
    assert polylib.screen(clean.pool).run.counts["parsed"] == 0
    assert_same(results(store), clean.results)


def test_structures_past_the_limits_are_rejected_and_those_at_them_are_screened(engine):
    def chain(atoms):
        return f"*O{'C' * (atoms - 1)}*"

    result = polylib.screen([chain(MAX_ATOMS - 2), chain(MAX_ATOMS + 1), chain(MAX_CHARACTERS)])
    assert result.run.counts["polymers"] == 1
    assert list(result.sql("SELECT reason FROM rejects")["reason"].str[:9]) == ["too large"] * 2


def test_a_commands_own_prefect_server_needs_its_password(engine):
    from prefect.settings import PREFECT_API_URL

    assert httpx.post(f"{PREFECT_API_URL.value()}/flows/filter").status_code == 401
