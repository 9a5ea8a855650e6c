"""A Dask scheduler and workers that were started on their own, and a store on S3."""

import contextvars
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest
from harness import assert_each_stands_once, assert_same, results, wait_until, write_pool
from sabotage import sabotaged, wait_at

import polylib
from polylib import PolyscreenError
from polylib.storage.locking import writing
from polylib.storage.store import Store


@contextmanager
def in_background(function, *arguments, **options):
    with ThreadPoolExecutor(1) as thread:
        yield thread.submit(contextvars.copy_context().run, function, *arguments, **options)


def test_workers_that_leave_and_join_mid_run_give_the_local_rows(clean, cluster, store, tmp_path):
    (gate := tmp_path / "gate").mkdir()
    with (
        sabotaged(cluster.client, "featurize", 0, partial(wait_at, gate)),
        in_background(polylib.screen, clean.pool, scheduler=cluster.address) as run,
    ):
        try:
            wait_until(lambda: any(gate.iterdir()) or run.done())
            cluster.worker.end()
            cluster.worker = cluster.add_worker()
        finally:
            (gate / "open").touch()
        run.result()
    assert (gate / str(cluster.worker.pid)).exists()
    assert_same(results(store), clean.results)


def test_a_worker_of_another_version_is_refused_at_the_start_or_when_it_joins(clean, cluster, store):
    from polylib.tasks.engine.spreading import over_dask

    def claim(version):
        import polylib

        polylib.__version__ = version

    cluster.client.run(claim, "0.0.0")
    try:
        with pytest.raises(PolyscreenError, match=r"worker tcp://\S+ has polyscreen 0\.0\.0"):
            polylib.screen(clean.pool, scheduler=cluster.address)
        with polylib.engine(scheduler=cluster.address), pytest.raises(PolyscreenError, match=r"0\.0\.0"):
            over_dask("Unchecked")(abs, [(-1,)])
    finally:
        cluster.client.run(claim, polylib.__version__)
    assert not list(store.rglob("*.parquet"))


def test_a_worker_that_cannot_see_the_store_is_refused_at_the_start(clean, cluster):
    with pytest.raises(PolyscreenError, match=r"worker tcp://\S+ cannot reach the store"):
        polylib.screen(clean.pool, scheduler=cluster.address, store="memory://only-in-this-process")


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("tls://127.0.0.1:{}", "no certificates"),
        ("tpc://127.0.0.1:{}", "scheme"),
        ("127.0.0.1", "missing port"),
    ],
)
def test_a_wrong_address_is_a_clear_error(clean, cluster, address, words):
    with pytest.raises(PolyscreenError, match=words):
        polylib.screen(clean.pool, scheduler=address.format(cluster.address.rpartition(":")[2]))


def test_a_store_on_s3_gives_the_local_rows_and_is_incremental_and_tidy(clean, cluster, bucket, tmp_path):
    store = f"{bucket}/store"
    with polylib.engine(scheduler=cluster.address):
        polylib.screen(write_pool(tmp_path / "earlier.csv", 110, 130), store=store)
        assert polylib.screen(clean.pool, store=store).run.counts["featurized"] == 110
        assert_same(results(store), clean.results)

        polylib.tidy(keep=1, compact=True, store=store)
        assert len(polylib.sql("FROM polymers", store=store)) == 120
        Store(store).write_bytes(next(iter(Store(store).listing("features"))), b"damaged")
        counts = polylib.screen(clean.pool, store=store).run.counts
    assert [counts[kind] for kind in ("parsed", "featurized", "predicted")] == [0, 120, 0]
    assert_same(results(store), clean.results)
    assert_each_stands_once(store)


def test_writers_on_s3_take_turns(bucket, monkeypatch):
    monkeypatch.setattr("polylib.storage.locking._HEARTBEAT", 0.1)
    store, inside = Store(f"{bucket}/turns"), []

    def write(_):
        with writing(Store(store)) as still_held:
            inside.append(1)
            time.sleep(0.2)
            still_held()
            inside.append(-1)

    store.create()
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(write, range(3)))
    assert inside == [1, -1] * 3


def test_a_dead_writers_lease_expires_and_a_stalled_writer_cannot_commit(bucket, monkeypatch):
    store = Store(f"{bucket}/lease")
    with writing(store) as still_held, pytest.raises(PolyscreenError, match="took over"):
        while True:  # a heartbeat that is under way may win once
            store.write_bytes("writer.lock", b"of a run that took over, and was then killed")
            still_held()
    monkeypatch.setattr("polylib.storage.locking._HEARTBEAT", 0.1)
    monkeypatch.setattr("polylib.storage.locking._EXPIRY", 0.3)
    with writing(store) as still_held:
        still_held()
    assert not store.exists("writer.lock")


def test_a_wrong_key_is_a_clear_error(bucket):
    import s3fs

    store = Store(f"{bucket}/store")
    store.fs = s3fs.S3FileSystem(key="test", secret="wrong", skip_instance_cache=True)
    with pytest.raises(PolyscreenError, match="Cannot reach the store"):
        store.create()
