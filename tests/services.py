"""Fixtures for a clean run to compare with, and for servers that stand for the user's own."""

import os
import shutil
import sys
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import httpx
import pytest
from harness import Retrying, free_ports, results, started, write_pool

import polylib
from polylib.tasks.engine.prefect_settings import without_prefect_settings
from polylib.tasks.engine.services import service

# Explicit, so that boto looks for no others.
S3_ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test-secret",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_MAX_ATTEMPTS": "1",
}


@pytest.fixture(scope="session")
def clean(engine, tmp_path_factory):
    """A pool, and what an undisturbed run of it gives."""
    folder = tmp_path_factory.mktemp("clean")
    pool = write_pool(folder / "pool.csv", 0, 120)
    run = polylib.screen(pool, store=folder / "store").run
    return SimpleNamespace(pool=pool, run=run, store=folder / "store", results=results(folder / "store"))


@pytest.fixture
def screened(clean, store):
    """The test's store is a copy of the clean one."""
    shutil.copytree(clean.store, store)
    return clean


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A whole Prefect server, which also stands for the user's own."""
    home = tmp_path_factory.mktemp("server")
    with service(
        "polylib.deployments.server", str(home), "0", environment=without_prefect_settings()
    ) as ready:
        url, password = ready()["url"], ready()["password"]
        with httpx.Client(
            base_url=f"{url}/api", auth=tuple(password.split(":")), timeout=60, transport=Retrying()
        ) as api:
            environment = {"PREFECT_API_URL": f"{url}/api", "PREFECT_API_AUTH_STRING": password}
            yield SimpleNamespace(url=url, password=password, api=api, environment=environment)


@pytest.fixture(scope="session")
def s3_environment():
    return S3_ENVIRONMENT | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_ports(1)[0]}"}


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, s3_environment):
    """`dask scheduler` and one `dask worker`, started on their own."""
    from distributed import Client

    folder, (port,) = tmp_path_factory.mktemp("cluster"), free_ports(1)
    address = f"tcp://127.0.0.1:{port}"
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def dask(*words):
            command = [sys.executable, "-m", "dask", *words, *loopback]
            return stack.enter_context(started(command, folder, TMPDIR=str(folder), **s3_environment))

        def add_worker():
            before = client.nthreads().keys()
            worker = dask("worker", address, "--nthreads", "1", "--no-nanny")
            worker.until(lambda: client.nthreads().keys() - before)
            return worker

        dask("scheduler", "--port", port)
        client = stack.enter_context(Client(address, timeout=120, set_as_default=False))
        yield SimpleNamespace(address=address, client=client, add_worker=add_worker, worker=add_worker())


@pytest.fixture(scope="session")
def bucket(tmp_path_factory, s3_environment):
    """The URL of a bucket on SeaweedFS."""
    if not shutil.which("weed"):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs SeaweedFS: install seaweedfs from conda-forge, and put `weed` on PATH")
    import s3fs
    from botocore.exceptions import BotoCoreError

    folder = tmp_path_factory.mktemp("s3")
    kinds = ("master.port", "volume.port", "filer.port")
    names = (*kinds, *(f"{kind}.grpc" for kind in kinds), "s3.port.grpc")
    command = [
        *("weed", "server", "-s3", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *("-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-master.peers=none"),
        *("-volume.minFreeSpace=0", "-s3.port.iceberg=0"),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        f"-s3.port={s3_environment['AWS_ENDPOINT_URL'].rpartition(':')[2]}",
        *(f"-{name}={port}" for name, port in zip(names, free_ports(len(names)), strict=True)),
    ]

    def takes_an_object():
        with suppress(OSError, BotoCoreError):
            fs = s3fs.S3FileSystem(skip_instance_cache=True)
            fs.makedirs("polyscreen", exist_ok=True)
            fs.pipe_file("polyscreen/first", bytes(10_000))
            return True

    with pytest.MonkeyPatch.context() as patch, started(command, folder, **s3_environment) as weed:
        for name, value in s3_environment.items():
            patch.setenv(name, value)
        weed.until(takes_an_object)
        assert weed.listening() == {"127.0.0.1"}
        yield "s3://polyscreen"
