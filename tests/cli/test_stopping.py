"""Whole commands that are killed, interrupted, or run side by side."""

import multiprocessing
import os
import signal
import sys

import pytest
from harness import (
    POLYSCREEN,
    assert_each_stands_once,
    assert_same,
    results,
    screen_but_never_commit,
    started,
    wait_until,
    write_pool,
)
from sabotage import sabotaged, wait_at

import polylib

FIRST_WRITES = {
    "read": "scratch/*-rows.parquet",
    "canonicalize": "inputs/*.parquet",
    "deduplicate": "polymers/*.parquet",
    "featurize": "features/*/*.parquet",
    "predict": "predictions/*/*.parquet",
    "judge": "candidates/*.parquet",
    "nominate": "runs/*/front.parquet",
    "commit": "held",
}


def written(store, pattern):
    return {*store.glob(pattern), *store.glob("held")}


def test_sigkill_at_each_stage_shows_readers_nothing_and_the_run_resumes(
    clean, server, cluster, store, tmp_path, monkeypatch
):
    earlier = polylib.screen(write_pool(tmp_path / "earlier.csv", 110, 130)).run.run_id
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    context = multiprocessing.get_context("forkserver")  # so that Prefect is imported once for all of them
    context.set_forkserver_preload(["polylib.api.screen", "polylib.flows.screen", "harness"])
    arguments = [str(clean.pool), "--scheduler", cluster.address, "--store", str(store)]

    def kill_at(pattern):
        (store / "held").unlink(missing_ok=True)
        before = set(store.glob(pattern))
        run = context.Process(target=screen_but_never_commit, args=[arguments], daemon=True)
        run.start()
        wait_until(lambda: written(store, pattern) - before or not run.is_alive(), pause=0.005)
        run.kill()
        run.join()
        return run.exitcode

    for stage, pattern in FIRST_WRITES.items():
        assert kill_at(pattern) == -signal.SIGKILL, stage
        seen = "SELECT run_id, (SELECT count(*) FROM polymers), (SELECT count(*) FROM features) FROM runs"
        assert polylib.sql(seen).to_numpy().tolist() == [[earlier, 20, 20]], stage
    counts = polylib.screen(clean.pool).run.counts
    assert counts["parsed"] == counts["featurized"] == counts["predicted"] == 0
    assert_same(results(store), clean.results)
    assert_each_stands_once(store)


def test_ctrl_c_sigterm_and_sigkill_leave_nothing_behind_and_a_good_run_is_quiet(
    clean, store, tmp_path_factory
):
    folder, arguments = tmp_path_factory.mktemp("t"), [str(clean.pool), "--workers", "1"]
    held = f"from harness import screen_but_never_commit as run; run({arguments})"
    environment = {"TMPDIR": str(folder), "PYTHONPATH": os.pathsep.join(sys.path)}

    def stop_at(stage, sent):
        (store / "held").unlink(missing_ok=True)
        before = written(store, FIRST_WRITES[stage])
        with started([sys.executable, "-c", held], folder, **environment) as command:
            command.until(lambda: written(store, FIRST_WRITES[stage]) - before, pause=0.005)
            assert command.listening() == {"127.0.0.1"}
            os.killpg(command.pid, sent)
            command.wait(120)
            wait_until(lambda: not command.family(), 60)
            assert "Traceback" not in command.output
        return command.returncode

    assert stop_at("canonicalize", signal.SIGINT) == 128 + signal.SIGINT
    assert stop_at("featurize", signal.SIGTERM) == 128 + signal.SIGTERM
    assert list(folder.glob("polyscreen-*")) == []
    assert stop_at("predict", signal.SIGKILL) == -signal.SIGKILL
    with started([*POLYSCREEN, "screen", *arguments], folder, **environment) as command:
        assert command.wait(300) == 0, command.output
        wait_until(lambda: not command.family(), 60)
        assert "Traceback" not in command.output
    assert [path for path in folder.rglob("*") if not path.is_dir() and path.suffix != ".log"] == []
    assert_same(results(store), clean.results)


INTERRUPTED_IN_A_FINALIZER = """
import signal, sys, time
import polylib.cli.identify
from polylib.cli.main import main

class Future:
    def __del__(self):
        signal.raise_signal(int(sys.argv[1]))

def work(**arguments):
    Future()
    for _ in range(300):
        time.sleep(0.1)

polylib.cli.identify.command.callback = work
main(["identify", "-"])
"""


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_that_lands_in_a_finalizer_still_stops_the_command(tmp_path, sent):
    with started([sys.executable, "-c", INTERRUPTED_IN_A_FINALIZER, int(sent)], tmp_path) as command:
        assert command.wait(120) == 128 + sent, command.output
        assert "Traceback" not in command.output


def test_two_runs_take_turns_while_queries_go_on_and_the_users_server_sees_them(
    screened, server, cluster, store, tmp_path
):
    (gate := tmp_path / "gate").mkdir()
    words = [*POLYSCREEN, "screen", "--scheduler", cluster.address]
    pools = write_pool(tmp_path / "a.csv", 100, 150), write_pool(tmp_path / "b.csv", 130, 170)
    with (
        sabotaged(cluster.client, "featurize", 0, lambda: wait_at(gate)),
        started([*words, pools[0]], tmp_path, **server.environment) as first,
        started([*words, pools[1]], tmp_path, **server.environment) as second,
    ):
        try:
            first.until(
                lambda: any(gate.iterdir()) and "Waiting for another run" in first.output + second.output
            )
            assert_same(results(store), screened.results)
        finally:
            (gate / "open").touch()
        while first.poll() is None or second.poll() is None:
            assert polylib.sql("SELECT count(*) FROM candidates").iat[0, 0] in (120, 50, 40)
        assert first.returncode == second.returncode == 0, first.output + second.output
    assert sorted(polylib.list_runs()["polymers"]) == [40, 50, 120]
    assert len(polylib.sql("FROM polymers")) == 170
    assert_each_stands_once(store)

    done = {"state": {"type": {"any_": ["COMPLETED"]}}}
    (run,) = server.api.post(
        "/flow_runs/filter", json={"flow_runs": done, "sort": "START_TIME_DESC", "limit": 1}
    ).json()
    assert run["name"].startswith("high-k-wide-gap on ")

    def stages():
        wanted = {"flow_runs": {"id": {"any_": [run["id"]]}}, "task_runs": done}
        return {task["name"] for task in server.api.post("/task_runs/filter", json=wanted).json()}

    wait_until(
        lambda: stages() >= {"read", "canonicalize", "deduplicate", "featurize", "predict", "nominate"}, 60
    )
