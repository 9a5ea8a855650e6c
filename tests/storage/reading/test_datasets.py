import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from polylib.errors import PolyscreenError
from polylib.storage.public import datasets
from polylib.storage.public.datasets import DATASETS, fetch, locate
from polylib.storage.reading.tables import open_table

CONTENT = b"smiles,tg\n*CC*,195\n"


@pytest.fixture
def published(tmp_path, monkeypatch):
    """The file behind the set `tg`, served on loopback, with an empty cache."""
    file = tmp_path / "tg.csv"
    file.write_bytes(CONTENT)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/tg.csv"
    served = replace(DATASETS["tg"], url=url, sha256=hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(DATASETS, "tg", served)
    monkeypatch.setattr(datasets, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.delenv("POLYSCREEN_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield file
    server.shutdown()
    server.server_close()


def test_a_set_is_downloaded_once_and_only_on_request(published):
    with pytest.raises(PolyscreenError, match="polyscreen data --fetch tg"):
        locate("tg")
    path = fetch("tg")
    published.unlink()
    assert fetch("tg") == locate("tg") == path
    assert path.read_bytes() == CONTENT


def test_a_damaged_cache_is_refused_and_then_replaced(published):
    fetch("tg").write_bytes(b"cut off")
    with pytest.raises(PolyscreenError, match="differs from the published"):
        locate("tg")
    assert fetch("tg").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("spoil", "message"),
    [(lambda file: file.write_bytes(b"other"), "checksum"), (lambda f: f.unlink(), "404")],
)
def test_a_failed_download_leaves_nothing(published, spoil, message):
    spoil(published)
    with pytest.raises(PolyscreenError, match=message):
        fetch("tg")
    assert not list(datasets.cache_folder().iterdir())


def test_the_users_folder_comes_first(published, monkeypatch):
    fetch("tg")
    monkeypatch.setenv("POLYSCREEN_DATA", str(published.parent))
    assert locate("tg") == published


def test_an_unknown_name_lists_the_sets():
    with pytest.raises(PolyscreenError, match="four-block, "):
        locate("nothing")


@pytest.mark.parametrize(
    ("name", "structure", "rows"),
    [
        ("four-block", "4-block polymer", 284),
        ("four-block-smiles", "4-block polymer", 285),  # its last row holds only an index
        ("four-block-candidates", "4-block polymer", 1087),
        ("permittivity", "smiles", 2403),
        ("loss", "RepeatUnitSMILES", 2868),
        ("tg", "PSMILES", 7252),
        ("radonpy", "smiles", 1077),
        ("khazana", "smiles", 6265),
        ("smipoly", "polym", 574_837),
        ("smipoly-monomers", "SMILES", 1083),
    ],
)
def test_public_sets_read_as_published(public_data, name, structure, rows):
    table = open_table(locate(name), kind="monomer" if name == "smipoly-monomers" else "polymer")
    assert table.structure == structure
    assert table.read().rows.tolist() == list(range(2, rows + 2))


def test_simpoly_is_read_below_its_comments(public_data):
    table = open_table(locate("simpoly"))
    assert table.structure == "smiles"
    assert table.read().rows.tolist() == list(range(14, 144))


def test_the_manual_lists_every_set():
    manual = (Path(__file__).parents[3] / "docs" / "files.md").read_text(encoding="utf-8")
    assert [name for name in DATASETS if f"`{name}`" not in manual] == []
