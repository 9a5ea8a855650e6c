"""Telling a path from a structure, and what becomes of a pipe."""

import os
import signal
import subprocess
import sys

import pytest

import polylib
from polylib.api.arguments import is_table


@pytest.mark.parametrize("name", ["a*.csv", "*new*.csv", "a*b", "*my*/pool.csv"])
def test_a_file_with_stars_in_its_name_is_a_file(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("smiles\n*CC*\n*CO*\n")
    for path in (name, str(tmp_path / name)):
        assert list(polylib.identify(path)["input"]) == ["*CC*", "*CO*"]


@pytest.mark.parametrize("pattern", ["*.csv", "in/**/*.parquet", "./*"])
def test_a_pattern_is_refused_as_one(pattern):
    with pytest.raises(polylib.PolyscreenError, match="pattern is not expanded"):
        polylib.identify(pattern)


@pytest.mark.parametrize(
    "text", ["*CC*", "*/C=C/*", "*CC(*)C(=O)[O-].[Na+]", "CCO.Cl", "*C", "C" * 5000], ids=range(6)
)
def test_a_structure_is_no_path_even_if_it_is_no_polymer(text):
    assert not is_table(text)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the copy has a name")
def test_a_killed_script_leaves_no_copy_of_its_standard_input(tmp_path):
    code = (
        "import os; from polylib.storage.reading.tables import open_table;"
        "print(len(open_table('-').read()), flush=True); os.kill(os.getpid(), 15)"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", code], input=b"*CC*\n", capture_output=True, env=environment)
    assert (done.stdout, done.returncode) == (b"1\n", -signal.SIGTERM)
    assert list(tmp_path.iterdir()) == []
