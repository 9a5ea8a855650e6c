import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

pytest_plugins = ["browsers", "services", "spectra"]

# The tests of these folders share the servers and the clean run of services.py.
SHARING_SERVICES = ("cli", "deployments", "flows", "storage", "tasks")
SLOWEST_GROUPS = ("identity", "models", "screening", "services", "studies")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def group_of(item):
    folder = item.path.parent.name
    return "services" if folder in SHARING_SERVICES else folder


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A group's tests share their servers and stores, so one process runs them all.

    The slowest groups go first, so that no process is left to finish one of them alone.
    """
    items.sort(key=lambda item: group_of(item) not in SLOWEST_GROUPS)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))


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
