"""What a whole Prefect server learns of each flow, and when a stage is tried again."""

import errno
import itertools
import json
import os
from dataclasses import dataclass

import pandas as pd
import pytest
import synthetic
from harness import assert_same, chains, results, wait_until, write_measurements, write_pool

import polylib
from polylib.errors import PolyscreenError
from polylib.storage.faults import may_pass
from polylib.storage.store import Store, UnwritableStoreError

SCREEN = ["verify", "read", "canonicalize", "deduplicate", "featurize", "predict", "nominate", "commit"]


@pytest.fixture
def latest(engine, server):
    """Flows report to the whole server. This gives what it holds of the latest one of a name."""
    from prefect import settings
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    def read(kind, **filters):
        return server.api.post(f"/{kind}/filter", json=filters).raise_for_status().json()

    def fetch(flow, stage_count):
        EventsWorker.drain_all()
        APILogWorker.drain_all()
        started = {"start_time": {"is_null_": False}}  # other tests leave runs scheduled for tomorrow
        run = read("flow_runs", flows={"name": {"any_": [flow]}}, flow_runs=started, sort="START_TIME_DESC")[
            0
        ]
        own = {"flow_runs": {"id": {"any_": [run["id"]]}}}

        def finished():
            tasks = read("task_runs", **own, sort="EXPECTED_START_TIME_ASC")
            return (
                sum(task["state_type"] in ("COMPLETED", "FAILED") for task in tasks) == stage_count and tasks
            )

        tasks = wait_until(finished, seconds=60)
        names = {task["id"]: task["name"].split()[0] for task in tasks}
        return {
            "run": run,
            "stages": {names[task["id"]]: task for task in tasks},
            "edges": {
                (names[source["id"]], names[task["id"]])
                for task in tasks
                for sources in task["task_inputs"].values()
                for source in sources
            },
            "logs": [log["message"] for log in read("logs", logs={"flow_run_id": {"any_": [run["id"]]}})],
            "artifacts": read("artifacts", **own),
        }

    updates = {getattr(settings, name): value for name, value in server.environment.items()}
    EventsWorker.drain_all()  # a worker stays with the server for which it was started
    with settings.temporary_settings(updates | {settings.PREFECT_LOGGING_TO_API_ENABLED: True}):
        yield fetch
        EventsWorker.drain_all()


def test_a_screen_is_a_graph_with_a_name_and_logs_but_no_structures(latest):
    structures = chains()[:30]
    run = polylib.screen(structures).run
    seen = latest("screen", len(SCREEN))
    assert seen["run"]["name"] == "high-k-wide-gap on list"
    assert list(seen["stages"]) == SCREEN
    assert seen["edges"] >= set(itertools.pairwise(SCREEN))
    assert all(SCREEN.index(source) < SCREEN.index(target) for source, target in seen["edges"])
    assert {"Featurized 30 polymers.", f"Run {run.run_id} is in the store."} <= set(seen["logs"])
    told = json.dumps(seen, default=list)
    assert not [structure for structure in structures if structure in told]


def test_training_and_evaluation_are_graphs_without_labels(latest):
    table = synthetic.table(30).assign(y=lambda table: table["y"].round(1) + 0.0123)
    polylib.train(table, "y", name="own", estimator="ridge")
    polylib.evaluate(table, "y", estimator="ridge", folds=2)
    for flow, name, last in (("train", "train own", "fit"), ("evaluate", "evaluate y", "validate")):
        seen = latest(flow, 2)
        assert (seen["run"]["name"], seen["edges"]) == (name, {("featurize", last)})
        assert len(seen["logs"]) == 2
        told = json.dumps(seen, default=list)
        assert not [
            cell for cell in (*table.iloc[:, 0], *(f"{y:.4f}" for y in table["y"])) if f'{cell}"' in told
        ]
        assert seen["run"]["parameters"] == {}


def test_each_analysis_of_a_study_follows_its_preparation(latest, store):
    from polylib.flows.study import study_flow
    from polylib.studies.study import Analysis, Findings, Study, Table

    def count(subject, fits):
        return Findings("Counted.", [Table("rows", "Rows", pd.DataFrame({"rows": [len(subject)]}))])

    def definition(name, spread):
        return Study(name, "Own", [], chains()[:5], "0", [Analysis(name, name, count) for name in ("a", "b")])

    assert study_flow("own", definition, [], Store(store))["rows"].iat[0, 0] == 5
    seen = latest("study", 3)
    assert (seen["run"]["name"], seen["edges"]) == ("study own", {("prepare", "a"), ("prepare", "b")})
    assert chains()[0] not in json.dumps(seen, default=list)


def test_a_scheduled_run_holds_its_stages_and_its_summary(latest, tmp_path, store):
    from polylib.deployments.scheduled import scheduled_screen

    pool, data = write_pool(tmp_path / "pool.csv", 0, 30), write_measurements(tmp_path / "lab.csv")
    retrain = {"data": str(data), "target": "y", "name": "own", "estimator": "ridge", "members": 2}
    scheduled_screen([str(pool)], str(store), retrain=retrain)
    seen = latest("scheduled-screen", len(SCREEN) + 5)  # one stands for the flow that trains
    assert seen["run"]["name"].startswith("unnamed at 2")
    assert seen["edges"] >= {
        ("retrain", "choose"),
        ("choose", "verify"),
        ("find", "read"),
        ("commit", "summarize"),
    }
    (artifact,) = seen["artifacts"]
    assert artifact["task_run_id"] == seen["stages"]["summarize"]["id"]


def test_a_passing_fault_is_retried_and_leaves_no_trace(latest, clean, store, monkeypatch, caplog):
    """The commit fails at its very end, when the most has been done that could be done twice."""
    remove, faults = Store.remove, [OSError(errno.ESTALE, "Stale file handle")]

    def flaky(self, paths):
        paths = list(paths)
        if faults and any(path.startswith("scratch/") for path in paths):
            raise faults.pop()
        remove(self, paths)

    monkeypatch.setattr(Store, "remove", flaky)
    polylib.screen(clean.pool)
    attempts = {name: task["run_count"] for name, task in latest("screen", len(SCREEN))["stages"].items()}
    assert attempts == dict.fromkeys(SCREEN, 1) | {"commit": 2}
    assert "Stale file handle" in caplog.text
    assert len(polylib.list_runs()) == 1
    assert_same(results(store), clean.results)


def test_a_mistake_of_the_user_is_not_retried(latest):
    with pytest.raises(PolyscreenError, match="No row of the pool"):
        polylib.screen(["CCO"])
    failed = latest("screen", 4)["stages"]["deduplicate"]
    assert (failed["state_type"], failed["run_count"]) == ("FAILED", 1)


@pytest.mark.parametrize(
    ("code", "passing"),
    [(errno.EIO, True), (errno.ECONNRESET, True), (errno.ENOSPC, False), (errno.EACCES, False)],
)
def test_a_fault_on_a_worker_keeps_its_kind(engine, code, passing):
    from polylib.tasks.engine.spreading import over_dask

    def fail():
        raise UnwritableStoreError("Cannot write.") from OSError(code, os.strerror(code))

    with pytest.raises(UnwritableStoreError) as raised:
        over_dask("Failing")(fail, [()])
    assert may_pass(raised.value) == passing


def test_prefect_does_not_look_into_arguments(engine):
    from polylib.tasks.engine.stage import private_flow, stage

    class Unwalkable(list):
        def __iter__(self):
            raise AssertionError("Prefect walked through an argument.")

    @dataclass
    class Holder:
        rows: list

    @stage("count")
    def count(holder):
        return len(holder.rows)

    assert private_flow("count", lambda holder: "count")(count)(Holder(Unwalkable([1, 2]))) == 2
