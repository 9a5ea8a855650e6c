import pytest

from polylib import saved_tables
from polylib.saved_tables import saved_table


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(saved_tables.platformdirs, "user_cache_path", lambda name: tmp_path / name)
    return tmp_path / "polyscreen"


def test_a_table_is_derived_once_for_each_edition(folder, monkeypatch):
    assert saved_table("diols", lambda: {"OCCO": 1}) == saved_table("diols", dict) == {"OCCO": 1}
    monkeypatch.setattr(saved_tables, "screening_edition", lambda: "another")
    assert saved_table("diols", lambda: {"OCCO": 2}) == {"OCCO": 2}


def test_a_damaged_table_is_derived_again(folder):
    saved_table("diols", lambda: {"OCCO": 1})
    (path,) = folder.rglob("*.json")
    path.write_bytes(path.read_bytes()[:-3])
    assert saved_table("diols", lambda: {"OCCO": 2}) == saved_table("diols", dict) == {"OCCO": 2}


def test_a_folder_that_cannot_be_written_is_no_obstacle(folder):
    folder.touch()
    assert saved_table("diols", lambda: {"OCCO": 1}) == {"OCCO": 1}
