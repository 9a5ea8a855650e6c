"""Nothing is deleted, and nothing is shown, on the strength of an absence or of a damaged file."""

import errno
import os
import shutil

import pytest
from harness import assert_each_stands_once, assert_same, results, write_pool

import polylib
from polylib import PolyscreenError
from polylib.storage.store import Store


def files(store):
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file() and path.suffix != ".lock"}


def flip_a_bit(path, place=0.3):
    """The size and the date stay."""
    status, content = path.stat(), bytearray(path.read_bytes())
    content[int(place * len(content))] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("content", [None, "", "{}", "[]"])
def test_a_lost_catalog_stops_every_command_until_it_is_rebuilt(screened, store, cli, content):
    (store / "catalog.json").unlink()
    if content is not None:
        (store / "catalog.json").write_text(content)
    before = files(store)
    for command in (["runs", "--verify"], ["runs", "--keep", 1], ["screen", screened.pool], ["runs"]):
        assert "runs --rebuild" in cli(*command, code=1).stderr
    assert files(store) == before
    assert screened.run.run_id in cli("runs", "--rebuild").stdout
    assert_same(results(store), screened.results)
    assert len(polylib.sql("FROM predictions")) == 120 * len(screened.run.models)


def test_a_rebuilt_catalog_leaves_out_repeated_parts_and_saves_all_work(screened, store, tmp_path):
    polylib.screen(write_pool(tmp_path / "more.csv", 110, 130))
    shutil.copytree(store, tmp_path / "before")
    polylib.tidy(compact=True)
    shutil.copytree(tmp_path / "before", store, dirs_exist_ok=True)  # as if killed before it deleted
    (store / "catalog.json").unlink()
    polylib.tidy(rebuild=True, compact=True)
    assert_each_stands_once(store)
    assert list(polylib.list_runs()["polymers"]) == [120, 20]
    assert polylib.screen(screened.pool).run.counts["predicted"] == 0
    assert_same(results(store), screened.results)


def test_an_old_copy_of_the_catalog_costs_no_later_run(screened, store, cli, tmp_path):
    backup = (store / "catalog.json").read_bytes()
    later = polylib.screen(write_pool(tmp_path / "more.csv", 110, 130)).run.run_id
    expected = results(store)
    (store / "catalog.json").write_bytes(backup)
    assert f"Run {later} is not in the catalog" in cli("runs", "--verify", "--compact").stderr
    polylib.tidy(rebuild=True)
    assert_same(results(store, later), expected)


@pytest.mark.parametrize("call", ["stat", "scandir"])
@pytest.mark.parametrize("name", ["catalog.json", "runs", "inputs", "periodic-"])
def test_a_failing_file_system_is_not_an_empty_one(screened, store, call, name):
    before, real = files(store), getattr(os, call)
    failures = []

    def failing(path, *arguments, **options):
        if os.path.basename(str(path)).startswith(name):  # noqa: PTH119
            failures.append(path)
            raise OSError(errno.EIO, "Input/output error")
        return real(path, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, call, failing)
        try:
            polylib.tidy(keep=1, verify=True)
        except PolyscreenError as error:
            assert "Cannot reach the store" in str(error)
        else:
            assert not failures
    assert files(store).keys() == before.keys()
    assert_same(results(store), screened.results)


@pytest.mark.parametrize("folder", ["inputs", "candidates"])
def test_a_folder_that_is_away_for_a_while_costs_no_run(screened, store, tmp_path, folder):
    (store / folder).rename(tmp_path / "away")
    polylib.tidy(verify=True, compact=True)
    (tmp_path / "away").rename(store / folder)
    polylib.tidy(verify=True)
    assert_same(results(store), screened.results)
    assert len(polylib.sql("FROM polymers")) == 120


def test_a_run_whose_manifest_is_missing_is_deleted_only_by_name(screened, store, tmp_path):
    (manifest,) = store.glob("runs/*/manifest.json")
    manifest.unlink()
    with pytest.raises(PolyscreenError, match="went missing"):
        polylib.tidy(verify=True)
    polylib.screen(write_pool(tmp_path / "more.csv", 110, 130))
    with pytest.raises(PolyscreenError, match="went missing"):
        polylib.tidy(keep=1)
    assert manifest.with_name("nominations.parquet").exists()
    polylib.tidy(screened.run.run_id)
    assert not manifest.parent.exists()
    polylib.tidy(verify=True)


def test_a_store_without_its_marker_is_not_an_empty_one(screened, store):
    (store / "polyscreen.json").unlink()
    with pytest.raises(PolyscreenError, match="has lost its"):
        Store().check_format()


@pytest.mark.parametrize(
    ("pattern", "readers"),
    [
        ("runs/*/nominations.*", ["nominations", "history.nominations", "changes", "report"]),
        ("runs/*/thresholds.*", ["thresholds", "report"]),
        ("runs/*/front.*", ["candidates", "report", "suggest"]),
        ("candidates/*", ["candidates", "changes", "report", "suggest"]),
        ("inputs/*", ["inputs", "rejects", "report", "suggest"]),
    ],
)
def test_a_flipped_bit_is_never_served_and_is_repaired(screened, store, cli, tmp_path, pattern, readers):
    flip_a_bit(next(store.glob(pattern)))
    for reader in readers:
        command = [reader] if reader in ("report", "suggest") else ["sql", f"FROM {reader}"]
        output = tmp_path / ("out.html" if reader == "report" else "out.csv")
        assert "fails its checksum" in cli(*command, "--output", output, code=1).stderr
        assert not output.exists()
    assert "Damaged or missing parts: 1" in cli("runs", "--verify").stderr
    polylib.screen(screened.pool)
    assert_same(results(store, screened.run.run_id), screened.results)


def test_an_altered_bound_in_a_manifest_is_noticed(screened, store):
    (manifest,) = store.glob("runs/*/manifest.json")
    manifest.write_text(manifest.read_text().replace('"value": 4.0', '"value": 5.0'))
    with pytest.raises(PolyscreenError, match="fails its checksum"):
        polylib.sql("FROM candidates")
