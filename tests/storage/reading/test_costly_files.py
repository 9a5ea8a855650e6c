"""Small files that stand for huge tables, and workbooks with cells that their format cannot show."""

import gzip
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from polylib.errors import PolyscreenError
from polylib.storage.reading.tables import open_table

CASES = Path(__file__).parent / "costly"
ODS_CELL = '<table:table-cell office:value-type="string"><text:p>*CC*</text:p></table:table-cell>'
READ_UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
from polylib.errors import PolyscreenError
from polylib.storage.reading.tables import open_table
for path in sys.argv[1:]:
    try:
        print(sum(map(len, open_table(path).batches())))
    except PolyscreenError as error:
        print(error)
"""


def workbook(path, cells, formats=None):
    book = openpyxl.Workbook()
    for address, value in {"A1": "smiles", "A2": "*CC*", **cells}.items():
        book.active[address] = value
    for address, number_format in (formats or {}).items():
        book.active[address].number_format = number_format
    book.save(path)
    return path


def open_document(path, rows_below):
    """A polymer in A1 and, after a run of empty rows, `rows_below`."""
    gap = '<table:table-row table:number-rows-repeated="1048570"><table:table-cell/></table:table-row>'
    first = f"<table:table-row>{ODS_CELL}</table:table-row>"
    sheet = f'<table:table table:name="S">{first}{gap}{rows_below}</table:table>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:spreadsheet>{sheet}</office:spreadsheet>")
    return path


def test_a_stray_cell_in_an_ods_sheet_is_refused_and_empty_rows_are_not(tmp_path):
    row = '<table:table-row><table:table-cell table:number-columns-repeated="25"/>{}</table:table-row>'
    assert len(open_table(open_document(tmp_path / "a.ods", row.format(""))).read()) == 1
    with pytest.raises(PolyscreenError, match="row 1,048,572 and column 26"):
        open_table(open_document(tmp_path / "b.ods", row.format(ODS_CELL)))


def test_costly_files_are_refused_within_two_gigabytes(tmp_path):
    def gigabyte_of(name, start, piece):
        (tmp_path / name).write_bytes(
            gzip.compress(start) + gzip.compress(piece * (10**7 // len(piece))) * 100
        )
        return tmp_path / name

    with xlsxwriter.Workbook(tmp_path / "repeated.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["*CC*", *["x" * 32_000] * 10_000])
    expected = {
        tmp_path / "repeated.xlsx": "1,000 times its size",
        CASES / "repeated-cell.parquet": "1,000 times its size",
        CASES / "stray-cell.xlsx": "reaches to Z1048576",
        workbook(tmp_path / "corners.xlsx", {"XFD1": 1, "A99999": 1}): "reaches to A99999 and XFD1",
        gigabyte_of("feeds.gz", b"", b"\n"): "empty lines",
        gigabyte_of("late.gz", b"smiles,x\n" + b"*CC*,1\n" * 300, b",\r\n"): "empty lines",
    }
    command = [sys.executable, "-c", READ_UNDER_A_CAP, *expected]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    for line, words in zip(lines, expected.values(), strict=True):
        assert words in line


def test_a_whole_sheet_of_empty_lines_is_read(tmp_path):
    (tmp_path / "a.csv").write_text("smiles,x\n*CC*,1\n" + ",\n" * (1 << 20) + "*CO*,2\n")
    assert open_table(tmp_path / "a.csv").read().rows.tolist() == [2, (1 << 20) + 3]


@pytest.mark.parametrize("categorical", [False, True])
def test_a_long_repeated_cell_within_the_limit_comes_whole_in_small_batches(tmp_path, categorical):
    notes = pa.DictionaryArray.from_arrays([0, None, 1] * 100, ["x" * 1_000_000, "short"])
    table = pa.table({"smiles": ["*CC*"] * 300, "note": notes})
    pq.write_table(table, tmp_path / "a.parquet", store_schema=categorical, row_group_size=240)
    batches = list(open_table(tmp_path / "a.parquet").batches())
    assert max(batch.cells.nbytes for batch in batches) < 70_000_000
    lengths = [len(note.as_py() or "") for batch in batches for note in batch.cells["note"]]
    assert lengths == [1_000_000, 0, 5] * 100


def test_lists_structs_bytes_and_empty_columns_of_parquet_are_read(tmp_path):
    long = "x" * 5_000
    columns = {
        "list": [[long]],
        "struct": [{"a": long}],
        "bytes": [long.encode()],
        "none": pa.nulls(1, pa.string()),
    }
    pq.write_table(pa.table({"smiles": ["*CC*"], **columns}), tmp_path / "a.parquet")
    (row,) = open_table(tmp_path / "a.parquet").read().cells.to_pylist()
    assert list(row.values()) == ["*CC*", str([long]), str({"a": long}), long, None]


def test_a_far_cell_that_is_only_formatted_is_no_stray_cell(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {}, {"XFD1048576": "0.00"})
    assert open_table(path).read().rows.tolist() == [2]


def test_a_stray_cell_on_another_sheet_does_not_stop_the_named_one(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", {"Z1048576": "x"}))
    book.create_sheet("Good & small")["A1"] = "*CO*"
    book.save(tmp_path / "a.xlsx")
    assert len(open_table(f"{tmp_path}/a.xlsx#Good & small").read()) == 1


@pytest.mark.parametrize(("number", "shown_as"), [(1e10, "[h]:mm:ss"), (-1e300, "yyyy-mm-dd")])
def test_a_number_too_large_for_its_format_is_named_by_its_row(tmp_path, number, shown_as):
    path = workbook(tmp_path / "a.xlsx", {"B4": number}, {"B4": shown_as})
    with pytest.raises(PolyscreenError, match=r"Row 4 of the sheet Sheet .* date or a duration"):
        open_table(path)
