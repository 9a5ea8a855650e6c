import csv
import json
import math
import shutil
from functools import partial
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from harness import write_measurements
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import polylib
from polylib.errors import PolyscreenError
from polylib.storage.models import current_cards
from polylib.storage.sources import record_source
from polylib.storage.store import Store
from polylib.storage.writing.cells import json_objects
from polylib.storage.writing.exports import write_batches
from polylib.storage.writing.workbooks import EXCEL_ROWS

READERS = {"csv": pd.read_csv, "parquet": pd.read_parquet, "xlsx": partial(pd.read_excel, engine="openpyxl")}
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1"]


@pytest.mark.parametrize("suffix", READERS)
def test_each_command_writes_what_it_would_print(cli, three_runs, tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    for command in (
        ["sql", "SELECT rank, psmiles, bandgap, pareto FROM nominations"],
        ["identify", three_runs.pool],
        ["predict", "*CC*", "*CCO*", "--property", "eps"],
    ):
        printed = cli(*command, "--store", three_runs.store, "--format", "csv").stdout
        (tmp_path / "printed.csv").write_text(printed)
        assert cli(*command, "--store", three_runs.store, "--output", path).stdout == ""
        written, expected = (
            frame.dropna(axis=1, how="all").drop(columns="note", errors="ignore")  # a CSV file guards it
            for frame in (READERS[suffix](path), pd.read_csv(tmp_path / "printed.csv"))
        )
        pd.testing.assert_frame_equal(written, expected, check_dtype=False)


def test_a_shortlist_has_every_nomination_and_the_users_own_columns(cli, three_runs, tmp_path):
    cli("screen", three_runs.pool, "--store", three_runs.store, "--output", tmp_path / "short.xlsx")
    sheet = READERS["xlsx"](tmp_path / "short.xlsx")
    assert sheet["rank"].tolist() == list(range(1, three_runs.runs["default"].counts["nominated"] + 1))
    assert set(sheet["note"]) == {three_runs.note}
    assert set(sheet["Rank_own"]) == {"mine"}


def test_text_is_never_a_formula(tmp_path):
    texts = [*FORMULAS, "-2.5", "007", "{=A1}", "https://example.org", "<r>&</r>", "a;=1"]
    table = pa.table({"=head": texts, "number": [-1.5] * len(texts), "long": [2**60] * len(texts)})
    for name in ("out.csv", "out.xlsx"):
        write_batches([table], tmp_path / name)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (text, "s") for text in ["=head", *texts]
    ]
    assert (sheet["B2"].value, sheet["C2"].value) == (-1.5, str(2**60))
    with (tmp_path / "out.csv").open(newline="") as file:
        first, second, _ = zip(*csv.reader(file), strict=True)
    assert first == ("'=head", *(f"'{text}" for text in FORMULAS), *texts[len(FORMULAS) :])
    assert set(second[1:]) == {"-1.5"}


@settings(max_examples=25)
@given(st.lists(st.text('=<>r&",\n éx_0', min_size=1), min_size=1, max_size=5))
def test_any_text_comes_back_from_a_sheet(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("sheet") / "out.xlsx"
    assert write_batches([pa.table({"text": [text]}) for text in texts], path) == len(texts)
    assert CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()[
        1:
    ] == [[text] for text in texts]


@pytest.mark.parametrize("cells", [pa.nulls(EXCEL_ROWS + 1, pa.int8()), ["x" * 40_000]])
def test_too_much_for_excel_is_refused_and_the_old_file_stays(tmp_path, cells):
    (tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(PolyscreenError, match="Excel sheet holds at most"):
        write_batches([pa.table({"cells": cells})], tmp_path / "out.xlsx")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.xlsx", "old")]


@pytest.mark.parametrize("suffix", READERS)
def test_an_empty_result_keeps_its_columns(cli, tmp_path, suffix):
    cli("sql", "SELECT 1 AS one, [2] AS many, now() AS time WHERE false", "-o", tmp_path / f"out.{suffix}")
    assert list(READERS[suffix](tmp_path / f"out.{suffix}")) == ["one", "many", "time"]


def test_a_result_that_comes_in_pieces_is_printed_in_aligned_columns(cli):
    lines = cli("sql", "SELECT 'a' AS x, 1 AS n UNION ALL SELECT 'much longer', 2").stdout.splitlines()
    assert len(lines) == 4 and len(set(map(len, lines))) == 1


def test_a_tilde_in_an_output_is_the_home_folder(cli, three_runs, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    cli("sql", "SELECT 1", "--output=~/one.csv")
    polylib.explore(store=three_runs.store).view().save_recipe("~/recipe.toml")
    assert (home / "one.csv").exists() and (home / "recipe.toml").exists() and not Path("~").exists()


def test_inputs_and_the_store_are_never_overwritten(cli, three_runs, tmp_path):
    own, link = tmp_path / "own.csv", tmp_path / "link.csv"
    own.write_text("smiles\n*CC*\n")
    link.symlink_to(own)
    part = next(three_runs.store.glob("polymers/*.parquet"))
    before = [path.read_bytes() for path in (own, three_runs.pool, part)]
    for *command, output in (
        ("screen", own, own),
        ("identify", own, link),
        ("predict", "--input", link, own),
        ("sql", f"FROM '{own}'", own),
        ("sql", f"FROM '{tmp_path}/*.csv'", own),
        ("sql", "FROM nominations", three_runs.pool),
        ("suggest", three_runs.pool),
        ("sql", "SELECT 1", part),
    ):
        assert str(output) in cli(*command, "--store", three_runs.store, "-o", output, code=1).stderr
    assert [path.read_bytes() for path in (own, three_runs.pool, part)] == before


@given(st.text(), st.lists(st.tuples(st.none() | st.text(), st.floats(), st.integers(-(2**63), 2**63 - 1))))
def test_json_reads_back_as_it_was(name, rows):
    schema = pa.schema({f"text {name}": pa.string(), "real": pa.float64(), "whole": pa.int64()})
    records = [dict(zip(schema.names, row, strict=True)) for row in rows]
    found = list(map(json.loads, json_objects(pa.Table.from_pylist(records, schema))))
    assert found == [row | {"real": row["real"] if math.isfinite(row["real"]) else None} for row in records]
    assert not any(isinstance(row["real"], int) for row in found)


def test_an_input_is_protected_after_it_is_edited_or_its_folder_is_moved(engine, cli, tmp_path, monkeypatch):
    project, elsewhere = tmp_path / "project", tmp_path / "elsewhere"
    for folder in (project, elsewhere):
        folder.mkdir()
        (folder / "pool.csv").write_text(f"smiles,note\n*CCO*,{folder.name}\n")
    monkeypatch.chdir(project)
    cli("screen", "pool.csv")
    (project / "pool.csv").write_text("smiles\n*CCO*\n*CCS*\n")
    monkeypatch.chdir(elsewhere)
    cli("sql", "SELECT 1", "-o", "pool.csv")  # another file of the same name
    for command in (["sql", "SELECT 1"], ["enumerate", "--blocks", 2]):
        assert "input of a run" in cli(*command, "-o", project / "pool.csv", code=1).stderr
    moved = project.rename(tmp_path / "moved") / "pool.csv"
    cli("sql", "SELECT 1", "-o", moved, code=1)
    assert moved.read_text() == "smiles\n*CCO*\n*CCS*\n"


def test_format_1_protects_its_inputs_by_name(cli, store, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "storage/format-1/store", store)
    for name, code in (("pool.csv", 1), ("other.csv", 0)):
        (tmp_path / name).write_text("edited")
        cli("sql", "SELECT 1", "-o", tmp_path / name, code=code)
    assert (tmp_path / "pool.csv").read_text() == "edited"


def test_a_models_data_is_protected_by_its_name_or_its_noted_path(engine, cli, store, tmp_path):
    data, namesake = write_measurements(tmp_path / "lab.csv"), tmp_path / "out" / "lab.csv"
    polylib.train(data, "y", "own", estimator="ridge", members=2)
    data.write_text(data.read_text() + "*CCO*,1\n")
    cli("sql", "SELECT 1", "-o", data, code=1)
    record_source(Store(), current_cards(Store())["own"], data)
    cli("sql", "SELECT 1", "-o", data, code=1)
    for _ in range(2):
        cli("sql", "SELECT 1", "-o", namesake)
    assert str(tmp_path) not in current_cards(Store())["own"].as_json()
