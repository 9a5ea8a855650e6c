"""Schedules on real servers."""

import re
import stat
import sys
from datetime import UTC, datetime
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import httpx
import pytest
from harness import POLYSCREEN, Retrying, started, wait_until, write_broken_settings, write_pool
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import connect

import polylib
from polylib.deployments.timing import next_run
from polylib.storage.locking import writing
from polylib.storage.store import Store
from polylib.tasks.engine.prefect_settings import PREFECT_DEFAULTS


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def flow_runs(api, *states):
    wanted = {
        "flows": {"name": {"any_": ["scheduled-screen"]}},
        # Other tests call the flow directly on the same server, and their runs belong to no deployment.
        "flow_runs": {"state": {"type": {"any_": states}}, "deployment_id": {"is_null_": False}},
    }
    return api.post("/flow_runs/filter", json=wanted | {"sort": "START_TIME_ASC"}).raise_for_status().json()


def test_a_private_schedule_fires_twice_finds_a_new_file_and_dies_whole(tmp_path, cli):
    write_pool(tmp_path / "in" / "a.csv", 0, 60)
    write_broken_settings(tmp_path)
    arguments = ["schedule", "in", "--every", "3s", "--workers", "1"]
    with started([*POLYSCREEN, *arguments], tmp_path) as command:
        url, file = command.until(lambda: re.search(r"Open (\S+) .* is in (.+)\n", command.output)).groups()
        password = Path(file).read_text().strip()
        api = httpx.Client(
            base_url=f"{url}/api", auth=tuple(password.split(":")), timeout=60, transport=Retrying()
        )
        assert [stat.S_IMODE(path.stat().st_mode) for path in (Path(file), Path(file).parent)] == [
            0o600,
            0o700,
        ]
        assert "already being served" in cli(*arguments, code=1).stderr

        command.until(lambda: "of 60 polymers" in command.output)
        write_pool(tmp_path / "b.csv", 60, 120).rename(tmp_path / "in" / "b.csv")
        command.until(lambda: "of 120 polymers" in command.output)
        run = polylib.sql("SELECT min(run_id) FROM runs WHERE polymers = 120").iat[0, 0]
        changes = polylib.sql("FROM changes JOIN inputs USING (polymer_id)", run=run)
        assert {(row.change, row.reason, Path(row.file).name) for row in changes.itertuples()} == {
            ("entered", "new in the pool", "b.csv")
        }
        summaries = [str(artifact["data"]) for artifact in api.post("/artifacts/filter", json={}).json()]
        assert any(f"Entered the shortlist: {len(changes)}" in text and run in text for text in summaries)

        finished = command.until(lambda: (runs := flow_runs(api, "COMPLETED"))[1:] and runs)
        assert all(earlier["end_time"] < later["start_time"] for earlier, later in pairwise(finished))
        command.until(lambda: flow_runs(api, "CANCELLED"))  # those that fell due during a run

        command.until(lambda: flow_runs(api, "RUNNING"))
        assert command.listening() == {"127.0.0.1"}
        assert password.partition(":")[2] not in command.output + " ".join(
            " ".join(process.as_dict(["cmdline"])["cmdline"] or ()) for process in command.family()
        )
        command.kill()
        wait_until(lambda: not command.family(), 60)
        assert "Traceback" not in command.output


def test_on_the_users_server_a_killed_run_blocks_nothing_and_sigterm_pauses(server, cluster, tmp_path):
    write_pool(tmp_path / "a.csv", 0, 20)
    words = [*POLYSCREEN, "schedule", "*.csv", "--cron", "0 6 1 1 *", "--timezone", "Asia/Tokyo", "--now"]
    words += ["--scheduler", cluster.address, "--deployment", "yearly"]
    with writing(Store()), started(words, tmp_path, **server.environment) as command:
        command.until(lambda: "Waiting for another run" in command.output)
        command.kill()
        wait_until(lambda: not command.family(), 60)
    with started(words, tmp_path, **server.environment) as command:
        command.until(lambda: flow_runs(server.api, "COMPLETED"))
        command.terminate()
        assert command.wait(120) == 0
        wait_until(lambda: not command.family(), 60)
    assert len(flow_runs(server.api, "CRASHED")) == 1
    deployment = server.api.get("/deployments/name/scheduled-screen/yearly").json()
    assert deployment["paused"]
    assert deployment["schedules"][0]["schedule"]["timezone"] == "Asia/Tokyo"


@pytest.mark.parametrize(
    ("cron", "expected"),
    [
        ("0 6 */2 * 1", "2027-01-03 06:00"),
        ("0 6 L * *", "2027-01-31 06:00"),
        ("30 6 * * 1", "2027-01-04 06:30"),
    ],
)
def test_the_announced_run_is_the_one_that_prefect_schedules(server, cron, expected):
    saturday = datetime(2027, 1, 2, 12, tzinfo=UTC)
    assert f"{next_run(cron, 'Asia/Tokyo', saturday):%Y-%m-%d %H:%M}" == expected

    flow = server.api.post("/flows/", json={"name": "timing"}).json()["id"]
    schedules = [{"schedule": {"cron": cron, "timezone": "Asia/Tokyo"}, "active": True}]
    made = server.api.post(
        "/deployments/", json={"name": "t", "flow_id": flow, "schedules": schedules}
    ).json()
    server.api.post(f"/deployments/{made['id']}/schedule", json={}).raise_for_status()
    runs = server.api.post("/flow_runs/filter", json={"deployments": {"id": {"any_": [made["id"]]}}}).json()
    server.api.delete(f"/deployments/{made['id']}")
    assert min(datetime.fromisoformat(run["expected_start_time"]) for run in runs) == next_run(
        cron, "Asia/Tokyo"
    )


def test_prefect_yaml_runs_on_a_process_work_pool(server, tmp_path):
    write_pool(tmp_path / "candidates" / "a.csv", 0, 20)
    text = (files("polylib.deployments") / "prefect.yaml").read_text()
    (tmp_path / "prefect.yaml").write_text(text.replace("/srv/polyscreen", str(tmp_path)))
    commands = re.findall(r"^# +(prefect [^#\n]+)", text, re.MULTILINE)
    work, deploy = ([sys.executable, "-m", *command.split()] for command in commands)
    environment = PREFECT_DEFAULTS | server.environment | {"PREFECT_HOME": str(tmp_path / "home")}
    with started(work, tmp_path, **environment, PREFECT_WORKER_QUERY_SECONDS="1") as worker:
        worker.until(lambda: server.api.get("/work_pools/polyscreen").is_success)
        with started(deploy, tmp_path, **environment) as command:
            assert command.wait(300) == 0, command.output
        deployment = server.api.get("/deployments/name/scheduled-screen/morning-shortlist").json()
        assert deployment["global_concurrency_limit"]["limit"] == 1
        server.api.post(f"/deployments/{deployment['id']}/create_flow_run", json={}).raise_for_status()
        worker.until(lambda: re.search("morning-shortlist: (the )?run", worker.output))
        assert "of 20 polymers" in worker.output
    assert list(polylib.list_runs()["polymers"]) == [20]


def test_the_private_server_serves_only_its_user_and_its_own_pages(server):
    def status(**headers):
        return server.api.post("/flows/filter", headers=headers).status_code

    assert httpx.post(f"{server.url}/api/flows/filter").status_code == 401
    assert status() == status(origin=server.url) == 200
    assert status(origin="http://page.invalid") == status(origin="null") == status(host="page.invalid") == 403
    page = httpx.get(server.url)
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert server.password not in page.text + httpx.get(f"{server.url}/ui-settings").text

    def greet(token, origin=None):
        address = f"{server.url.replace('http', 'ws')}/api/events/in"
        with connect(address, subprotocols=["prefect"], origin=origin, proxy=None, open_timeout=60) as socket:
            socket.send(f'{{"type": "auth", "token": "{token}"}}')
            return socket.recv(60)

    assert "auth_success" in greet(server.password)
    with pytest.raises(InvalidStatus):
        greet(server.password, "http://page.invalid")
    with pytest.raises(WebSocketException):
        greet("a guess")
