import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

DOCS = Path(__file__).parents[1] / "docs"


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"))


def notebook():
    cells = json.loads((DOCS / "tutorial/tutorial.ipynb").read_text("utf-8"))["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


@pytest.fixture(autouse=True)
def folder(engine, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(DOCS / "tutorial", tmp_path / "work"))


def test_the_commands(cli):
    # A command goes on past the end of its line while a quotation is open.
    for command in re.findall(r"(?m)^\$ polyscreen ((?:[^'\n]|'[^']*')*)", "".join(blocks("console"))):
        cli(*shlex.split(command))
    assert pd.read_excel("shortlist.xlsx", engine="calamine")["lab_tg"].min() >= 150
    assert pd.read_excel("next.xlsx", engine="calamine")["monomer_1"].count() == 5
    assert "lab_tg ≥ 150 °C" in Path("hot-film.html").read_text("utf-8")
    assert Path("why.html").read_text("utf-8").count("similarity") == 5


@pytest.mark.parametrize("cells", [blocks("python"), notebook()], ids=["page", "notebook"])
def test_the_python(cells):
    names = {}
    for cell in cells:
        exec(cell, names)
    assert names["accuracy"]["r2"][0] > 0.8
    assert names["shortlist"]["lab_tg"].min() >= 150
    assert len(names["why"].groups) > 2 and len(names["batch"]) == 5
