"""Headers of several rows, and the titles and data that must not be taken for them."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from polylib.errors import PolyscreenError
from polylib.storage.reading.tables import open_table

CASES = Path(__file__).parent / "headers"
TWO_ROWS = ["smiles", "Tg (°C) measured", "Tg (°C) simulated", "Density (g/cm3) measured"]


def test_two_header_rows_are_joined():
    table = open_table(CASES / "two-header-rows.csv")
    assert (table.columns, table.read().rows[0]) == (TWO_ROWS, 3)
    assert [table.find(name) for name in ("tg measured", "simulated", "Density")] == TWO_ROWS[1:]
    with pytest.raises(PolyscreenError, match=r"several columns.*measured', 'Tg \(°C\) simulated'\.$"):
        table.find("Tg")


def test_a_row_of_units_joins_the_names():
    path = CASES / "units-row.csv"
    for source, first_row in (path, 3), (pd.read_csv(path), 2), (pd.read_csv(path, header=[0, 1]), 1):
        table = open_table(source)
        assert (table.columns, table.find("Tg")) == (["smiles", "Tg (°C)"], "Tg (°C)")
        assert (table.read().rows[0], table.read().cells["Tg (°C)"][0].as_py()) == (first_row, "10")


def test_merged_header_cells(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Results of May"],
        ["smiles", "Tg (°C)", None, "Density (g/cm3)"],
        [None, "measured", "simulated", "measured"],
        ["*CC*", 1, 2, 3],
    ):
        book.active.append(row)
    for cells in "A1:D1", "A2:A3", "B2:C2":
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    table = open_table(tmp_path / "a.xlsx")
    assert (table.columns, table.read().rows.tolist()) == (TWO_ROWS, [4])


def test_the_levels_of_a_dataframe_are_joined():
    labels = [("Sample", "smiles"), *(name.rsplit(" ", 1) for name in TWO_ROWS[1:])]
    frame = pd.DataFrame([["*CC*", 1, 2, 3]], columns=pd.MultiIndex.from_tuples(labels))
    assert open_table(frame).columns == TWO_ROWS
    assert open_table(frame.iloc[:, 1:].set_axis(pd.Index(["*CC*"], name="smiles"))).columns == TWO_ROWS
    assert open_table(pd.read_csv(CASES / "two-header-rows.csv", header=[0, 1])).columns == TWO_ROWS


@pytest.mark.parametrize(
    ("top", "names", "first_row"),
    [
        ("smiles,Tg,k,Dk\n-,[K],W/(m·K),-", "Tg [K]|k (W/(m·K))|Dk", 3),
        ("smiles,Tg,E,P\nunits,deg C,GPa,Barrer", "Tg (deg C)|E (GPa)|P Barrer", 3),
        ("smiles,Tg,,E\n,lab A,lab B,", "Tg lab A|Tg lab B|E", 3),
        ("smiles,Dk,,Df\n,1 kHz,1 MHz,1 kHz", "Dk 1 kHz|Dk 1 MHz|Df 1 kHz", 3),
        (",Dk,,Df\nsmiles,1 kHz,1 MHz,1 kHz", "Dk 1 kHz|Dk 1 MHz|Df 1 kHz", 3),
        (",Tg,,\nsmiles,exp,calc,Mw\n,K,K,kg/mol", "Tg exp (K)|Tg calc (K)|Mw (kg/mol)", 4),
        ("Author,J. Smith\nsmiles,Tg,Tg,E", "Tg|Tg_2|E", 3),
        ("Source,Handbook (2019)\nsmiles,Tg,Tm,E", "Tg|Tm|E", 3),
        ("Temperatures (K)\nsmiles,min,max,E", "min|max|E", 3),
        (",Thermal,,Mechanical\nsmiles,Tg,Tm,E", "Tg|Tm|E", 3),
        (",Frequency (Hz),,\nsmiles,100,1000,10000", "100|1000|10000", 3),
        ("smiles,Tg,Tm,E\n,n/a,N/A,none", "Tg|Tm|E", 2),
        ("smiles,Tg,Tm,E\n,300 K,400,", "Tg|Tm|E", 2),
        ("smiles,Tg,Tm,E\nbad,K,K,", "Tg|Tm|E", 2),
        ("smiles,Tg,Tm,E\n,-,-,-", "Tg|Tm|E", 3),
        ("smiles,Tg,Tm,E\n,,,", "Tg|Tm|E", 3),
    ],
)
def test_a_row_joins_the_header_only_on_evidence(tmp_path, top, names, first_row):
    (tmp_path / "a.csv").write_text(f"{top}\n*CC*,1,2,3\n", "utf-8")
    table = open_table(tmp_path / "a.csv")
    assert (table.columns, table.read().rows[0]) == (["smiles", *names.split("|")], first_row)


def test_a_whole_name_wins_over_one_without_its_unit():
    table = open_table(pd.DataFrame({"smiles": ["*CC*"], "Tg (K)": [1], "tg": [2]}))
    assert table.find("Tg") == "tg"
