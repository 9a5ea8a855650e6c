"""Commands on a served store. An empty context stands for another process, since it has no engine."""

import json
import logging
import pickle
import socket
import subprocess
import sys
import threading
import time
from contextvars import Context
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from harness import wait_until, write_measurements

import polylib
from polylib.storage.reading.tables import open_table
from polylib.storage.store import Store
from polylib.tasks.engine import channel, handover
from polylib.tasks.engine.handover import connect, on_engine, spread_on_engine
from polylib.tasks.engine.start import engine_for

READING = Path(__file__).parents[1] / "storage" / "reading"
COMMAND = """
import sys
from polylib.cli.main import main
try:
    main()
finally:
    assert not {"prefect", "distributed"} & sys.modules.keys()
"""


def elsewhere(store, function, *arguments):
    def call():
        with engine_for(store, None, None):
            assert handover.is_handing_over()
            return function(*arguments)

    return Context().run(call)


def test_a_command_screens_a_relative_path_and_a_pipe_without_importing_prefect(served, tmp_path):
    (tmp_path / "pool.csv").write_text("monomer_1,monomer_2\nOCCO,OC(=O)CCCCC(=O)O\n")
    words = ["screen", "pool.csv", "-", "--store", str(served.store), "--format", "json"]
    done = subprocess.run(
        [sys.executable, "-c", COMMAND, *words],
        input="*CC(*)F\nCCO\n*CCS*\n",
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "4 rows, 1 rejected, 3 distinct polymers" in done.stderr and "Predicting" in done.stderr
    assert isinstance(json.loads(done.stdout), list)
    assert list(polylib.list_runs(store=served.store)["files"].iloc[-1]) == ["pool.csv", "standard input"]


def test_training_gives_the_same_model_and_evaluation_is_handed_over_too(served, tmp_path):
    data, options = write_measurements(tmp_path / "y.csv", count=16), {"store": served.store}
    train = partial(polylib.train, data, "y", "handed_over", members=8, **options)
    pd.testing.assert_frame_equal(elsewhere(served.store, train), train())
    scores = elsewhere(served.store, partial(polylib.evaluate, data, "y", folds=2, **options))
    assert scores["polymers"].tolist() == [16] and scores["rmse"].gt(0).all()


def test_every_kind_of_table_travels(tmp_path):
    frame = pd.DataFrame({"smiles": ["*CC*", "*CCO*"], "price": [1.5, 2]})
    frame.to_excel(tmp_path / "book.xlsx")
    frame.to_parquet(tmp_path / "table.parquet")
    frame.to_csv(tmp_path / "table.csv.gz")
    travelled = 0
    for source in [frame, *tmp_path.iterdir(), *(READING / "structures").iterdir()]:
        try:
            table = open_table(source)
            cells = table.read().cells
        except polylib.PolyscreenError:
            continue
        assert pickle.loads(channel.packed(table))[0].read().cells == cells
        travelled += 1
    assert travelled > 15


def test_progress_messages_and_errors_come_back(served, caplog):
    def fail():
        logging.getLogger("polylib.test").warning("100% of --column")
        spread_on_engine("Adding")(sum, [([1],), ([2],)])
        raise polylib.PolyscreenError("Give --column.")

    def call():
        with polylib.progress(lambda *step: steps.append(step)):
            on_engine(fail)

    steps = []
    with pytest.raises(polylib.PolyscreenError, match="Give `column`"):
        elsewhere(served.store, call)
    assert steps == [("Adding", done, 2) for done in range(3)]
    assert [own.message for own in caplog.records if own.name == handover.__name__] == ["100% of `column`"]
    with pytest.raises(ZeroDivisionError):
        elsewhere(served.store, on_engine, divmod, 1, 0)


def test_ctrl_c_cancels_the_jobs_and_the_server_goes_on(served, tmp_path):
    def work():
        try:
            spread_on_engine("Sleeping")(time.sleep, [(0.2,)] * 200)
        except Exception as error:
            (tmp_path / type(error).__name__).touch()
            raise

    def interrupt(*step):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        elsewhere(served.store, polylib.progress(interrupt)(on_engine), work)
    wait_until((tmp_path / "CancelledCallError").exists, seconds=60)
    assert elsewhere(served.store, spread_on_engine("Adding"), sum, [([1, 2],)]) == [3]


def test_another_cluster_or_other_code_is_not_handed_over(served, monkeypatch, caplog):
    connect(served.store, 2, None).close()
    assert connect(served.store, 3, None) is connect(served.store, None, "tcp://127.0.0.1:1") is None
    monkeypatch.setattr(handover, "code_stamp", lambda: "edited")
    assert connect(served.store, None, None) is None
    assert "another version" in caplog.text


def test_a_stale_or_foreign_socket_is_ignored(served, store, tmp_path_factory, monkeypatch):
    path = channel.socket_path(served.store)
    assert not (path.stat().st_mode | path.parent.stat().st_mode) & 0o077

    monkeypatch.setattr(channel, "_SOCKETS", tmp_path_factory.mktemp("s"))
    path = channel.socket_path(Store(store))
    monkeypatch.chdir(path.parent)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path.name)
        assert connect(Store(store), None, None) is None
        listener.listen()
        threading.Thread(target=lambda: listener.accept()[0].sendall(b"\0\0\0\2[]"), daemon=True).start()
        assert connect(Store(store), None, None) is None
    path.parent.chmod(0o755)
    assert channel.socket_path(Store(store)) is None
