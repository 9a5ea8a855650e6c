"""What one scheduled run does. The schedule itself is in test_serving.py."""

import os
import random
import time
from functools import partial
from types import SimpleNamespace

import pandas as pd
import pytest
import synthetic
from harness import write_measurements, write_pool, write_recipe
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import polylib
from polylib.api.builtin import training_labels
from polylib.deployments.pools import BEING_WRITTEN, anchored, being_written, open_pools
from polylib.deployments.retraining import clearly_worse, refresh_models
from polylib.deployments.summary import code
from polylib.properties.declaration import Property
from polylib.storage.models import current_cards
from polylib.storage.store import Store


@pytest.fixture
def fire(engine, store):
    """Runs the flow, and gives its artifact."""
    from prefect import get_client
    from prefect.client.schemas.sorting import ArtifactSort

    from polylib.deployments.scheduled import scheduled_screen

    def run(*pools, **arguments):
        scheduled_screen(list(map(str, pools)), str(store), **arguments, return_state=True)
        with get_client(sync_client=True) as client:
            artifacts = client.read_artifacts(sort=ArtifactSort.CREATED_DESC)
        return next(artifact.data for artifact in artifacts if artifact.type == "markdown")

    return run


def reasons(change):
    return set(polylib.sql(f"SELECT reason FROM changes WHERE change = '{change}'")["reason"])


def test_bad_files_are_reported_and_the_changes_say_why(fire, tmp_path):
    folder, recipe = tmp_path / "in", write_recipe(tmp_path / "gap.toml", "bandgap", 3)
    fire = partial(fire, recipe=str(recipe))
    first, second = write_pool(folder / "a.csv", 0, 60), write_pool(folder / "it's b.csv", 60, 120)
    fire(folder)
    assert reasons("entered") == {"first run"}
    before = set(polylib.sql("FROM nominations")["polymer_id"])
    polylib.screen(first, recipe)  # a run by hand, which the schedule's next is not compared with

    first.unlink()
    second.write_bytes(b"\x1f\x8b cut short")
    os.utime(second, (0, 0))
    write_pool(folder / "c.csv", 120, 180)
    with write_pool(folder / "slow.csv", 180, 240).open("a"):
        artifact = fire(folder, tmp_path / "missing.csv")
    for words in (
        "a.csv: It is gone",
        "Is the file complete",
        f"slow.csv: {BEING_WRITTEN}",
        "no such file",
    ):
        assert words in artifact
    assert set(polylib.sql("FROM changes WHERE change = 'left'")["polymer_id"]) == before
    assert reasons("left") == {"no longer in the pool", f"{second} could not be read"}
    assert reasons("entered") == {"new in the pool"}
    assert f"Left the shortlist: {len(before)}" in artifact

    write_pool(second, 60, 120)
    fire(folder)
    assert reasons("entered") == {f"{file} can be read now" for file in (second, folder / "slow.csv")}
    assert reasons("left") == set()


def test_a_changed_recipe_is_named_with_the_bound(screened, tmp_path):
    for least, change, words in ((3, "entered", "first run"), (4, "left", "is now"), (3, "entered", "was")):
        polylib.screen(screened.pool, write_recipe(tmp_path / "gap.toml", "bandgap", least))
        changes = polylib.sql("FROM changes JOIN candidates USING (polymer_id)")
        assert set(changes["change"]) == {change}
        for row in changes.itertuples():
            assert row.reason in (words, f"changed recipe: bandgap {words} {row.bandgap:.4g}, below 4")


def test_retraining_follows_the_measurements_but_not_into_a_worse_model(fire, tmp_path):
    pool, data = (
        write_pool(tmp_path / "in" / "pool.csv", 0, 200),
        write_measurements(tmp_path / "in" / "lab.csv"),
    )
    recipe = write_recipe(tmp_path / "own.toml", "own", 1)
    retrain = {"data": str(data), "target": "y", "name": "own", "estimator": "ridge", "members": 2}

    def morning():
        artifact = fire(pool.parent, recipe=str(recipe), retrain=retrain)
        return artifact, polylib.sql("SELECT models->>'own' FROM runs").iat[-1, 0]

    artifact, first = morning()
    assert "own: retrained" in artifact
    assert "201 rows" in artifact  # the measurements lie among the pools, and are not one
    assert len(training_labels(Store(), current_cards(Store())["own"])) == 40
    assert "unchanged" in morning()[0]

    noise = random.Random(0)
    write_measurements(data, lambda _: noise.uniform(0, 5))
    artifact, model = morning()
    assert "clearly worse" in artifact
    assert model == first

    write_measurements(data, lambda smiles: 20 * smiles.count("O") / len(smiles) - 0.5, count=50)
    assert morning()[1] != first
    assert any(reason.startswith("new model of own: own is now") for reason in reasons("left"))

    data.unlink()
    artifact, _ = morning()
    assert "Not retrained" in artifact
    assert "nominated" in artifact


def test_retraining_compares_the_labels_and_not_their_file(engine, tmp_path):
    frame = synthetic.table(20).merge(pd.DataFrame({"f": [1, 100]}), how="cross")
    frame.assign(g=10 * frame.f).to_csv(tmp_path / "lab.csv", index=False)
    os.utime(tmp_path / "lab.csv", (0, 0))
    request = {"data": str(tmp_path / "lab.csv"), "target": "y", "frequency_column": "f", "members": 2}
    for change, outcome in (
        ({}, "retrained"),
        ({}, "unchanged"),
        ({"frequency_unit": "kHz"}, "retrained"),
        ({"frequency_column": "g"}, "retrained"),
    ):
        assert outcome in refresh_models(request | change, Store())[0]
    frame.assign(g=10 * frame.f, note="checked").to_csv(tmp_path / "lab.csv", index=False)
    os.utime(tmp_path / "lab.csv", (0, 0))
    assert "unchanged" in refresh_models(request | change, Store())[0]


def test_an_encoding_is_part_of_how_a_pool_was_read(fire, cli, tmp_path):
    pool = tmp_path / "pool.csv"
    pool.write_bytes("smiles,name\n*CC*,полиэтилен\n".encode("cp1251"))
    os.utime(pool, (0, 0))
    cli("screen", pool, "--encoding", "koi8-r")
    assert polylib.sql("SELECT name FROM inputs").iat[0, 0] == "полиэтилен".encode("cp1251").decode("koi8-r")
    fire(pool, encoding="cp1251")
    assert polylib.sql("SELECT name FROM inputs").iat[0, 0] == "полиэтилен"


def test_a_failed_run_leaves_its_cause(fire, tmp_path):
    assert "No file of the pool could be read" in fire(tmp_path / "missing")
    assert "absolute paths" in fire("relative.csv")


def test_an_unwritable_store_fails_the_run_and_is_not_blamed_on_a_file(fire, screened, tmp_path):
    (tmp_path / "store" / "scratch").rmdir()
    (tmp_path / "store" / "scratch").symlink_to("nowhere")  # nothing new can be staged
    artifact = fire(screened.pool, write_pool(tmp_path / "new.csv", 120, 130))
    assert "The run failed" in artifact
    assert "Cannot write to the store" in artifact
    assert len(polylib.list_runs()) == 1


@pytest.mark.parametrize(
    ("r2", "rmse", "worse"),
    [
        (0.78, 10.5, False),
        (0.85, 15, False),
        (0.7, 9, False),
        (0.7, 12, True),
        (0.3, 9, True),
        (0.8, 99, True),
    ],
)
def test_clearly_worse(r2, rmse, worse):
    assert clearly_worse({"r2": r2, "rmse": rmse}, {"r2": 0.8, "rmse": 10}, Property()) == worse


def test_a_file_that_changes_while_we_watch_is_being_written(tmp_path, monkeypatch):
    growing, done = tmp_path / "growing.csv", write_pool(tmp_path / "done.csv", 0, 3)
    growing.write_text("smiles\n")
    os.utime(growing, (time.time() + 9,) * 2)  # a file server's clock may be ahead
    clock = SimpleNamespace(time=time.time, sleep=lambda _: growing.write_text("smiles\n*CC*\n"))
    monkeypatch.setattr("polylib.deployments.pools.time", clock)
    assert being_written([str(growing), str(done)]) == [str(growing)]


def test_folders_and_globs(tmp_path, monkeypatch):
    folder = tmp_path / "odd [name]"
    for name in ("a.csv", ".hidden.csv", "~$book.xlsx", "b.csv.part", "deep/er/c.csv", "store/d.csv"):
        write_pool(folder / name, 0, 3)
    os.mkfifo(folder / "pipe")
    (folder / "dead.csv").symlink_to("nowhere")
    monkeypatch.chdir(folder)
    monkeypatch.setattr("polylib.deployments.pools.QUIET", 0)
    tables, skipped = open_pools([anchored("."), anchored("**/*.csv")], None, ["store"])
    assert [table.path.name for table in tables] == ["a.csv", "c.csv"]
    assert sorted(skipped) == [str(folder / "b.csv.part"), str(folder / "dead.csv")]


@given(st.text("`|\\*_[]()<>!#&; \n\r\u2028a", min_size=1))
def test_users_text_stays_text_in_markdown(text):
    (inline,) = [token for token in MarkdownIt().parse(f"- {code(text)}: {code(text)}") if token.children]
    assert [token.type for token in inline.children] == ["code_inline", "text", "code_inline"]
    assert inline.children[0].content.split() == text.split()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "either --cron"),
        (["--cron", "0 6 * * *", "--every", "1h"], "either --cron"),
        (["--cron", "61 * * * *"], "--cron cannot be"),
        (["--cron", "0 6 31 2 *"], "--cron cannot be"),
        (["--cron", "0 6 * * *", "--timezone", "Mars/Olympus"], "no time zone"),
        (["--every", "soon"], "--every cannot be"),
        (["--every", "0"], "--every cannot be"),
        (["--every", "1h", "--recipe", "nonesuch"], "nonesuch"),
        (["--every", "1h", "--retrain", "nonesuch.csv", "--target", "y"], "no file"),
        (["--every", "1h", "--deployment", "../up"], "--deployment takes"),
        (["--every", "1h", "--workers", "1", "--scheduler", "tcp://127.0.0.1:1"], "not both"),
    ],
)
def test_a_wrong_schedule_is_refused_at_once(cli, store, options, words):
    assert words in cli("schedule", "pools", *options, code=1).stderr
    assert not store.exists()


@pytest.mark.parametrize("option", [["--like", "tg"], ["--seed", 1], ["--keep-all"]])
def test_a_training_option_needs_measurements_to_apply_to(cli, option):
    assert f"{option[0]} needs --retrain" in cli("schedule", "pools", "--every", "1h", *option, code=2).stderr
