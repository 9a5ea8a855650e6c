import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

SLOWEST_FOLDERS = ("identity", "models", "screening", "studies", "unattended")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests share their servers and stores, so one process runs them all.

    The slowest folders go first, so that no process is left to finish one of them alone.
    """
    items.sort(key=lambda item: item.path.parent.name not in SLOWEST_FOLDERS)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """Idle BLAS threads spin, which starves the other process of tests."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets. Tests that need it skip without it, except in CI."""
    folder = os.environ.get("POLYSCREEN_DATA")
    if folder and (Path(folder) / "4-block-polymer_data.csv").exists():
        return Path(folder).resolve()
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop("needs the public data sets: run `polyscreen data --fetch` and set POLYSCREEN_DATA")


@pytest.fixture(scope="session")
def engine():
    """One real Prefect server and Dask cluster, which every call in this process then shares."""
    import polylib

    with polylib.engine(workers=2):
        yield


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """Each test has a default store of its own, which does not exist yet."""
    monkeypatch.setenv("POLYSCREEN_STORE", str(tmp_path / "store"))
    return tmp_path / "store"


@pytest.fixture
def cli():
    """Runs a command in this process, checks its exit code, and gives click's result."""
    from click.testing import CliRunner

    from polylib.cli.main import main

    def run(*arguments, code=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run
