"""Homes, proxies and working folders as users have them."""

import os
import select
import socket
import sys

import pytest
from harness import POLYSCREEN, assert_same, results, started, write_broken_settings

from polylib.errors import PolyscreenError
from polylib.tasks.engine.folders import private_folder
from polylib.tasks.engine.prefect_settings import configure_prefect


@pytest.fixture
def outsider(monkeypatch):
    """A port of the test's own, which stands for a proxy or a server. Nothing may connect to it."""
    for name in list(os.environ):
        if name.startswith(("PREFECT_", "XDG_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        assert select.select([listener], [], [], 0)[0] == []


def test_an_unwritable_home_a_socks_proxy_and_settings_files_change_nothing(
    clean, cluster, store, tmp_path, outsider
):
    write_broken_settings(tmp_path)
    (tmp_path / "home").touch()  # not even root can make a folder in a file
    environment = {
        "HOME": str(tmp_path / "home"),
        "TMPDIR": str(tmp_path),
        "ALL_PROXY": f"socks5://{outsider}",
        "https_proxy": f"socks://{outsider}",
    }
    for words in (["screen", clean.pool, "--scheduler", cluster.address], ["report"]):
        with started([*POLYSCREEN, *words], tmp_path, **environment) as command:
            assert command.wait(300) == 0, command.output
        assert "Traceback" not in command.output
    assert_same(results(store), clean.results)


def test_a_script_that_imported_prefect_first_reports_to_no_server_of_its_settings(
    clean, cluster, tmp_path, outsider
):
    (tmp_path / "prefect.toml").write_text(
        f'api.url = "http://{outsider}/api"\nserver.api.base_path = "/other"'
    )
    script = f"import prefect, polylib; polylib.screen({str(clean.pool)!r}, scheduler={cluster.address!r})"
    environment = {"HOME": str(tmp_path), "DO_NOT_TRACK": "1"}
    with started([sys.executable, "-c", script], tmp_path, **environment) as command:
        assert command.wait(300) == 0, command.output


def test_a_proxy_that_prefect_cannot_use_is_named(outsider, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ | {"ALL_PROXY": f"socks4://{outsider}"})
    with pytest.raises(PolyscreenError, match="ALL_PROXY names a socks4 proxy"):
        configure_prefect()


def test_the_spare_home_is_private_and_stays_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "home").touch()
    folder = private_folder(tmp_path / "home", "schedules/a")
    assert folder.is_dir()
    assert folder == private_folder(tmp_path / "home", "schedules/a")
    folder.parents[1].chmod(0o777)
    with pytest.raises(PolyscreenError, match="not yours alone"):
        private_folder(tmp_path / "home", "schedules/a")
