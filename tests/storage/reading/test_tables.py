import bz2
import csv
import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from polylib.cli.main import main
from polylib.errors import PolyscreenError
from polylib.storage.reading import delimited
from polylib.storage.reading.tables import open_table

CLEAN = 'name,smiles,eps\n"poly(1,4-é)",*CC=CC*,2.345\nPVC,*CC(*)Cl,3.125\n'
CELLS = {"name": ["poly(1,4-é)", "PVC"], "smiles": ["*CC=CC*", "*CC(*)Cl"], "eps": ["2.345", "3.125"]}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def save(content, name="pool.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


def structures(source, *arguments, **options):
    table = open_table(source, *arguments, **options)
    batch = table.read()
    return dict(zip(batch.rows.tolist(), batch.cells[table.structure].to_pylist(), strict=True))


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def workbook(sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


FORMS = {
    "clean": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "latin-1": CLEAN.encode("latin-1"),
    "utf-16": CLEAN.encode("utf-16"),
    "tabs": "name\tsmiles\teps\npoly(1,4-é)\t*CC=CC*\t2.345\nPVC\t*CC(*)Cl\t3.125\n",
    "decimal commas": "sep=;\nname;smiles;eps\npoly(1,4-é);*CC=CC*;2,345\nPVC;*CC(*)Cl;3,125\n",
    "spaces": ' name , smiles ,eps\n "poly(1,4-é)" ,\u00a0*CC=CC* , 2.345\nPVC, "*CC(*)Cl",3.125 \n',
    "aligned": 'name  smiles   eps\n"poly(1,4-é)" *CC=CC*  2.345\nPVC   *CC(*)Cl 3.125\n',
    "titles": "Polymers,,\nDate:,2024\n# by A, B, C and D\n\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "mac zip": zipped({"a/pool.csv": CLEAN, "__MACOSX/a/._pool.csv": "\0", "a/.DS_Store": "\0"}),
    "parquet": pd.read_csv(io.StringIO(CLEAN)).to_parquet(),
    "gzipped parquet": gzip.compress(pd.read_csv(io.StringIO(CLEAN)).to_parquet()),
    "xlsx": workbook({"Notes": [["none"]], "Data": [["Title"], [], *csv.reader(io.StringIO(CLEAN))]}),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_clean_result(saved, content):
    table = open_table(saved(content, "it's [my] pool, #2*.dat"))
    assert table.structure == "smiles"
    assert table.read().cells.to_pydict() == CELLS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-32-be", "gb18030"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_named_encoding_gives_the_clean_result(saved, encoding, mark):
    path = saved(gzip.compress((mark + CLEAN).encode(encoding)))
    assert open_table(path, encoding=encoding).read().cells.to_pydict() == CELLS


@pytest.mark.parametrize(
    ("encoding", "rows_before", "name"),
    [("cp1252", 40_000, "é"), ("shift_jis", 0, "ポリエチレン、低密度"), ("utf-16-le", 0, "PE")],
)
def test_text_that_cannot_be_decoded_asks_for_its_encoding(saved, encoding, rows_before, name):
    path = saved(("smiles,name\n" + f"*CC*,{'x' * 100}\n" * rows_before + f"*CO*,{name}\n").encode(encoding))
    with pytest.raises(PolyscreenError, match=r"name its encoding with \W*encoding"):
        open_table(path).read()
    assert open_table(path, encoding=encoding).read().cells["name"][-1].as_py() == name


@pytest.mark.parametrize("encoding", ["klingon", "hex", "", "utf-16", "ascii"])
def test_a_wrong_encoding_is_refused(saved, encoding):
    with pytest.raises(PolyscreenError, match="encoding"):
        open_table(saved(CLEAN), encoding=encoding)


def test_a_stray_quote_leaves_the_quoted_cells_of_its_row_whole(saved):
    cells = open_table(saved('name,smiles,note\n"a,b" ,*CC*,"open\n"5" film,*CO*,"c,""d"""\n')).read().cells
    assert cells.to_pydict() == {
        "name": ["a,b", '"5" film'],
        "smiles": ["*CC*", "*CO*"],
        "note": ['"open', 'c,"d"'],
    }


def test_a_dataframe():
    frame = pd.DataFrame({0: [1.5, None, None], "unit": [" *CC* ", None, 7], "Unit": [[1], None, None]})
    table = open_table(frame)
    assert table.read().cells.to_pydict() == {
        "0": ["1.5", None],
        "unit": ["*CC*", "7"],
        "Unit_2": ["[1]", None],
    }
    assert structures(frame) == {1: "*CC*", 3: "7"}


def test_a_named_index_is_a_column():
    assert structures(pd.DataFrame({"unit": ["*CC*"], "tg": [195]}).set_index("unit")) == {1: "*CC*"}


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [], [None, "unit", "f"], [None, "*CC*", 60], [None, None, 1000]:
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "merged.xlsx")
    assert structures(tmp_path / "merged.xlsx") == {3: "*CC*", 4: "*CC*"}


def test_a_workbook_keeps_its_row_numbers_and_numbers(saved):
    path = saved(
        workbook({"A": [[], [], [None, "unit", "f"], [None, "*CC*", 1000], [], [None, "*CO*", 0.5]]})
    )
    assert structures(path) == {4: "*CC*", 6: "*CO*"}
    assert open_table(path).read().cells["f"].to_pylist() == ["1000", "0.5"]


@pytest.mark.parametrize(
    "content",
    [workbook({"a": [["*CC*"]], "b": [["*CO*"]]}), zipped({"a": "*CC*", "b": "*CO*"})],
    ids=["xlsx", "zip"],
)
def test_one_of_several_tables_must_be_named(saved, content):
    with pytest.raises(PolyscreenError, match="#"):
        open_table(saved(content))
    assert structures(f"{saved(content)}#b") == {1: "*CO*"}


@pytest.mark.parametrize(
    ("content", "name", "expected"),
    [
        ("*CC*\n\n*CO*\n", "a.csv", {1: "*CC*", 3: "*CO*"}),
        ("My new polymers\ncandidates\n*CC*\n", "a.csv", {3: "*CC*"}),
        ("smiles\nnot a polymer\n*CC*\n", "a.csv", {2: "not a polymer", 3: "*CC*"}),
        ("unit,tg\nbad,n/a\nCCO,1\n*CC*,2\n", "a.csv", {2: "bad", 3: "CCO", 4: "*CC*"}),
        ("Polymers\n\nsmiles\n*CC*\n", "a.csv", {4: "*CC*"}),
        ("x\nsmiles\n*CC*\n", "a.csv", {3: "*CC*"}),
        ("bad,1\n*CC(,2\n*CC*,3\n", "a.csv", {1: "bad", 2: "*CC(", 3: "*CC*"}),
        ("CCO\nbad\n*CC*\n", "a.csv", {1: "CCO", 2: "bad", 3: "*CC*"}),
        ("bad\n*CC*\n", "a.smi", {1: "bad", 2: "*CC*"}),
        ("SMILES Name\n*CC* low density PE\n*CO*\n", "a.smi", {2: "*CC*", 3: "*CO*"}),
        ("repeat unit\nCH₂ – CO\nCH2 - NH\n", "a.txt", {2: "CH₂ – CO", 3: "CH2 - NH"}),
        ('"smiles","tg"\n"1","*CC*",195\n', "a.csv", {2: "*CC*"}),
        (",0,1\n0,*CC*,195\n", "a.csv", {2: "*CC*"}),
        ("unit,100,1000\n*CC*,2.2,2.1\n", "a.csv", {2: "*CC*"}),
        ("PSMILES*,Tg\n*CC*,2.2\n", "a.csv", {2: "*CC*"}),
    ],
)
def test_the_header_is_found_and_no_row_above_the_first_polymer_is_lost(saved, content, name, expected):
    assert structures(saved(content, name)) == expected


def test_thousands_of_rejects_at_the_top(saved):
    found = structures(saved("id;unit\n" + "1;CCO\n" * 50_000 + "2;*CC*\n"))
    assert list(found) == list(range(2, 50_003))
    assert found[50_002] == "*CC*"


def test_names_in_a_smi_file_keep_their_spaces(saved):
    cells = open_table(saved("*CC* low density PE\n*CO*\n", "a.smi")).read().cells
    assert cells.to_pydict() == {"column_1": ["*CC*", "*CO*"], "column_2": ["low density PE", None]}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("*CC*;2,5;1.000\n", ["2.5", "1000"]),
        ("*CC*\t2,5\t3,332\n", ["2.5", "3.332"]),
        (workbook({"a": [["*CC*", "2,5", "1.000", 2.345]]}), ["2.5", "1000", "2.345"]),
        ("*CC*;2.5;1,000\n", ["2.5", "1,000"]),
        ('*CC*,"1,4",2.345\n', ["1,4", "2.345"]),
    ],
    ids=range(5),
)
def test_commas_become_points_only_where_the_file_shows_them_to_be_decimal(saved, content, expected):
    assert list(open_table(saved(content)).read().cells.to_pylist()[0].values())[1:] == expected


def test_quotes_that_never_close_take_no_rows_along(saved):
    assert len(structures(saved("smiles,note\n*CC*,1\n" + 'a","b\n' * 5_000))) == 5_001


def test_headers_are_made_unique(saved):
    table = open_table(saved(",smiles,Tg (K),TG (k),Tg (K)_2,column_1\n0,*CC*,1,2,3,4,5\n"))
    assert table.columns == ["column_1_2", "smiles", "Tg (K)", "TG (k)_3", "Tg (K)_2", "column_1", "column_7"]
    assert table.find(" tg(k)") == "Tg (K)"
    with pytest.raises(PolyscreenError, match=r"no column 'eps'.*'smiles'"):
        table.find("eps")


def test_bad_rows_all_come_out(saved):
    long = "C" * 3_000_000
    lines = [
        "smiles,note",
        "*C*",
        "*CC*,a,b",
        '*CO*,"open',
        '*CS*,shut"',
        '"*CN*,x',
        f"{long},\0",
        '*CCO*,5" film',
    ]
    batch = open_table(saved("\n".join([*lines, "*N*,", "*O*,"]))).read()
    assert batch.rows.tolist() == list(range(2, 11))
    assert batch.cells["smiles"].to_pylist()[:7] == ["*C*", "*CC*", "*CO*", "*CS*", '"*CN*', long, "*CCO*"]
    assert batch.cells["note"].to_pylist()[:7] == [None, "a,b", '"open', 'shut"', "x", "\0", '5" film']


@given(
    st.lists(st.tuples(*[st.text('ab,;\t" \né', max_size=8)] * 2), min_size=1, max_size=20),
    st.sampled_from(",;\t"),
    st.sampled_from([1, 50, 1 << 20]),
)
def test_what_a_csv_writer_wrote_comes_back(saved, notes, delimiter, block):
    rows = [[before, "*CC*", after] for before, after in notes]
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter).writerows([["two\nlines", "smiles", "note"], *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BLOCK", block)
        batch = open_table(saved(content.getvalue())).read()
    assert batch.rows.tolist() == list(range(2, len(rows) + 2))
    assert [list(row.values()) for row in batch.cells.to_pylist()] == [
        [c.strip() or None for c in r] for r in rows
    ]


def test_tabs_beside_cells_of_several_lines_are_not_taken_for_spaces(saved):
    assert structures(saved('a\tsmiles\tb\n\t*CC*\t\n"\n"\t*CO*\t"\n"\n')) == {2: "*CC*", 3: "*CO*"}


@given(st.lists(st.text('a," \t', max_size=6), min_size=1, max_size=12))
def test_no_note_however_broken_swallows_a_polymer(saved, notes):
    content = "smiles,note\n*CC*,x\n" + "".join(f"*CC*,{note}\n" for note in notes)
    assert structures(saved(content)) == dict.fromkeys(range(2, len(notes) + 3), "*CC*")


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("SMILES,big,unit\nC=CCl,{[$]CC(Cl)[$]},*CC(*)Cl\n", "unit"),
        ("monomer,unit\n*CC*,*CC(*)Cl\n", "unit"),
        ("blocks,smiles\nCH2-O,*OCOC*\nCH2-CO,*C(=O)C*\n", "smiles"),
        ("p,unit\n***,*CC*\n", "unit"),
    ],
)
def test_the_structure_column_is_found_by_content(saved, content, column):
    assert open_table(saved(content)).structure == column


def test_two_plausible_columns_need_a_choice(saved):
    path = saved("A,B\n*CC*,*CC*\n*CO*,*CS*\n")
    with pytest.raises(PolyscreenError, match=r"'A', 'B'.*column="):
        open_table(path)
    assert structures(path, "b") == {2: "*CC*", 3: "*CS*"}


def test_a_named_column_needs_no_polymer(saved):
    assert structures(saved("Title\nid;my unit\n1;CCO\n"), "My Unit") == {3: "CCO"}


def test_monomers_are_told_from_formulas_and_codes(saved):
    path = saved("id,formula,sold,s\nCID174,C2H6O2,NO,OCCO\nCID6325,C2H4,NO,C=C\n")
    assert structures(path, kind="monomer") == {2: "OCCO", 3: "C=C"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("smiles\n", "No row"),
        ("smiles\nC=CCl\n", "polyscreen enumerate --monomers"),
        (bytes(range(256)) * 20, "as text"),
        (gzip.compress(CLEAN.encode())[:-12], "Cannot read"),
        (b"PAR1 cut off", "Cannot read"),
        (FORMS["xlsx"][:500], "Cannot read"),
        ("smiles\n*CC*\n" + "C" * (delimited.MAX_ROW_LENGTH + 1), "Row 3 .* limit"),
        ("*CC*" + ",1" * 20_000, "limit is 16,384"),
    ],
    ids=range(9),
)
def test_unreadable_files_say_why(saved, content, message):
    with pytest.raises(PolyscreenError, match=message):
        open_table(saved(content)).read()


def test_a_missing_file_and_a_folder(tmp_path):
    for path, message in ((tmp_path / "none.csv", "no file"), (tmp_path, "is a folder")):
        with pytest.raises(PolyscreenError, match=message):
            open_table(path)


def test_standard_input_can_be_read_twice_without_heavy_imports():
    code = (
        "import sys; from polylib.storage.reading.tables import open_table;"
        "print([len(open_table('-').read()) for _ in 'ab'], {'pandas', 'rdkit'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], input=CLEAN.encode(), capture_output=True, check=True)
    assert done.stdout.decode().strip() == "[2, 2] set()"


def test_the_commands_take_an_encoding(saved):
    path = saved("monomer,smiles\nC=CCl,*CC(*)Cl\n".encode("utf-16-le"))
    for words in ["identify"], ["enumerate", "--monomers"]:
        result = CliRunner().invoke(main, [*words, str(path), "--encoding", "utf-16-le", "--format", "csv"])
        assert (result.exit_code, result.stdout.count("\n")) == (0, 2), result.output
