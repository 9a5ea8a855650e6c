"""Files of structures as people write them, each with its right result."""

import gzip
import io
import json
from pathlib import Path

import pandas as pd
import pytest
from rdkit import Chem

import polylib
from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.storage.reading.tables import open_table

CASES = Path(__file__).with_name("structures")
PVF, PVB, OXETANE, THIIRANE = "*CC(*)F", "*CC(*)Br", "*CCCO*", "*CCS*"
PS, PMMA, NYLON_66 = "*CC(*)c1ccccc1", "*CC(*)(C)C(=O)OC", "*NCCCCCCNC(=O)CCCCC(*)=O"
RECORDS = [PVF, "*C/C=C\\C*", THIIRANE]
# An entry without a * is a part of the reason for which its row is rejected.
RIGHT = {
    "abbreviations-as-elements.csv": ["likely an abbreviation"] * 3,
    "bigsmiles-homopolymers.csv": [PVF, OXETANE, PVB],
    "curly.csv": [PVF, OXETANE, PVB],
    "copolymer-columns.csv": [f"{PVF}.*CCS*|0.1|0.9", f"{PVF}.*CCCO*|0.5|0.5", f"{PVB}.*CCS*|0.3|0.7"],
    "copolymer-in-one-cell.csv": ["*CC(*)Cl", PVF, *["2 units whose fractions are missing"] * 2],
    "cxsmiles.csv": [PVF, PVB, OXETANE, THIIRANE],
    "cxsmiles-brackets.smi": [PVF, "only a part of the chain", "fractions are missing", "head to head"],
    "letter-ends.csv": [PVF, PVB, OXETANE, "ladder"],
    "metal-ends.csv": [PVF, OXETANE, THIIRANE, PVB, "*CC(*)OC"],
    "monomer-pairs.csv": [
        "*OCCCOC(=O)CCC(*)=O",
        "*NCCCCNC(=O)CCCC(*)=O",
        "fractions are missing",
        "*CC(*)Cl",
    ],
    "records.json": RECORDS,
    "records.jsonl": RECORDS,
    "sru.sdf": [PVF, THIIRANE, OXETANE],
    "tabs-with-one-cxsmiles.tsv": [
        *(OXETANE, PVF, THIIRANE, PVB),
        *("*CC(*)(C)C", "*CC(*)CC", "*CC(*)C=O", "*c1ccc(*)s1"),
    ],
    "wdmpnn.csv": [PVF, THIIRANE, "their fractions contradict"],
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(("name", "expected"), RIGHT.items())
def test_each_file_gives_its_polymers(name, expected, check_rows):
    check_rows(CASES / name, expected)


def test_a_pointer_to_a_large_file_says_what_it_is():
    with pytest.raises(PolyscreenError, match="Git LFS pointer, and not the data"):
        open_table(CASES / "lfs-pointer.csv")


def test_placeholders_are_noted_and_are_no_monomers(caplog):
    polylib.identify(CASES / "metal-ends.csv")
    assert "are read as the ends" in caplog.text
    with pytest.raises(PolyscreenError, match="placeholder atoms at its ends"):
        polylib.enumerate_monomers(CASES / "metal-ends.csv")


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ((CASES / "wdmpnn.csv").read_text(), ["polymer", "gap"]),
        ((CASES / "cxsmiles-brackets.smi").read_text(), ["column_1", "column_2"]),
        ("name\tsmiles\na\t*CC*\nb\t*CO* impure\nc\t*CS*\n", ["name", "smiles"]),
        ("smiles;note\n*CC*;a\n*CO*, dry;b\n", ["smiles", "note"]),
        ("smiles\n*CC*.*CO*|0.3|0.7\n*CC*.*CS*|0.1|0.9\n", ["smiles"]),
        ("*CC*.*CO*|0.3|0.7\n*CC*.*CS*|0.1|0.9\n", ["column_1"]),
        ("smiles\tTg\n*CC*.*CO*|30 wt%|70 wt%\t1\n", ["smiles", "Tg"]),
        ("*CC*.*CO*|30 wt%|70 wt% first\n*CS* second\n", ["column_1", "column_2"]),
        ("smiles|Tg\n*CC*|195\n*CO*|1\n", ["smiles", "Tg"]),
        ("*CC*|195\n*CO*|200\n", ["column_1", "column_2"]),
        ("*CC* |Sg:n:1,2::ht|\n*CO* |Sg:n:1,2::ht|\n", ["column_1"]),
        ("{[][$]CC[$],[$]CC(C)[$][]}\n{[][$]CC[$][]}\n", ["column_1"]),
    ],
    ids=range(12),
)
def test_the_delimiter_follows_the_shape_of_the_table(saved, content, columns):
    assert open_table(saved(content)).columns == columns


FRAME = pd.DataFrame({"name": ["a/b", "é", "c"], "smiles": RECORDS, "tg": [-20.5, None, 3.25]})


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table", "values", "lines"])
@pytest.mark.parametrize("index", [[0, 1, 2], [7, 3, 5], ["x", "y", "z"]])
@pytest.mark.parametrize("rows", [1, 3])
def test_json_as_pandas_writes_it(saved, orient, index, rows):
    frame = FRAME.set_axis(index)[:rows]
    text = frame.to_json(orient="records", lines=True) if orient == "lines" else frame.to_json(orient=orient)
    cells = open_table(saved(gzip.compress(text.encode()))).read().cells
    expected = [["a/b", "é", "c"], RECORDS, ["-20.5", None, "3.25"]]
    assert [column.to_pylist() for column in cells.columns[-3:]] == [own[:rows] for own in expected]
    assert orient == "values" or cells.column_names[-3:] == list(FRAME)


@pytest.mark.parametrize(
    "value",
    [
        RECORDS,
        {"smiles": RECORDS, "tg": [1, 2, 3]},
        dict(zip("abc", RECORDS, strict=True)),
        {"version": 2, "polymers": [{"unit": {"smiles": smiles}} for smiles in RECORDS]},
        [["smiles", "tg"], *([smiles, 1] for smiles in RECORDS)],
    ],
    ids=range(5),
)
def test_other_shapes_of_json(saved, value, check_rows):
    check_rows(saved("\ufeff" + json.dumps(value, indent=1)), RECORDS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"smiles": "*CC*"},\n{"smiles": "*C', "not valid JSON at line 2"),
        ('{"smiles": "*CC*"}\n{"smiles": "*CO*"}\n{oops}\n', "not valid JSON at line 3"),
        ('{"a":' * 100_000, "nested too deeply"),
        ("[]", "no rows"),
        ('// mine\n[{"smiles": "*CC*"}]', "not valid JSON at line 1"),
    ],
    ids=range(5),
)
def test_broken_json_says_where(saved, content, message):
    with pytest.raises(PolyscreenError, match=message):
        open_table(saved(content))


@pytest.mark.parametrize("v3000", [False, True])
def test_molfiles_keep_their_brackets_stereo_and_fields(saved, v3000, check_rows):
    drawn = ["OC[C@H](C)O[C@H](C)CC |Sg:n:1,2,3,4::ht|", "CC/C=C\\CC |Sg:n:1,2,3,4::ht|", "*c1ccc(*)[nH]1"]
    content = io.StringIO()
    with Chem.SDWriter(content) as writer:
        writer.SetForceV3000(v3000)
        for number, text in enumerate([*drawn, "*CC(Br)* |Sg:n:1,2,3::hh|", "CCO"]):
            molecule = Chem.MolFromSmiles(text)
            molecule.SetProp("Tg (K)", str(200 + number))
            writer.write(molecule)
    text = (content.getvalue() + "broken\n$$$$\n").replace("\n", "\r\n")
    expected = [
        "*C[C@H](C)O*",
        "*C/C=C\\C*",
        drawn[2],
        "head to head",
        "plain molecule",
        "not a valid molfile",
    ]
    found = check_rows(saved(text, "a.sdf"), expected)
    assert found["Tg (K)"][:5].tolist() == [200, 201, 202, 203, 204]
    check_rows(saved(text[: text.index("M  END") + 6], "a.mol"), expected[:1])


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("PS\nPMMA\nnylon 6,6\n", [1, 2, 3]),
        ("name\nPS\nPMMA\nnylon 6,6\n", [2, 3, 4]),
        ('My films\n\nsample,Polymer,PS\n1,PS,0.2\n2,PMMA,0.3\n3,"nylon 6,6",1\n', [4, 5, 6]),
        ("PS;Tg\npolystyrene;100\npoly(methyl methacrylate);105\nPA66;50\n", [2, 3, 4]),
        ("PS\tn/a\nPMMA\t105\nPA66\t50\n", [1, 2, 3]),
        (f"PS,100\nPMMA,105\n{NYLON_66},50\n", [1, 2, 3]),
        (f"unit\nPS\nPMMA\n{NYLON_66}\n", [2, 3, 4]),
        (f"PS,Tg\n{PS},100\n{PMMA},105\n{NYLON_66},50\n", [2, 3, 4]),
        (f"name,smiles\nPVC,{PS}\nPE,{PMMA}\nPP,{NYLON_66}\n", [2, 3, 4]),
        ("name,abbreviation\npolystyrene,PS\nPlexiglas,PMMA\nnylon 66,PA66\n", [2, 3, 4]),
        ("name,monomer\nPS,styrene\nPMMA,MMA\nPA66,adipic acid\n", [2, 3, 4]),
        ("name,Tg\nPS,100\nPMMA,105\nnylon 6,6,50\n", [2, 3, 4]),
        ("PS,100\nPMMA,105\nnylon 6,6,50\n", [1, 2, 3]),
    ],
    ids=range(13),
)
def test_a_column_of_names(saved, content, rows, check_rows):
    assert check_rows(saved(content), [PS, PMMA, NYLON_66])["row"].tolist() == rows


def test_names_in_python_are_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("PS", "PMDA"):
        (tmp_path / folder).mkdir()
    for name in ("PS", "PMDA/ODA", "PA 6.6", "PS.PMMA|0.3|0.7", "{[][$]CC[$][]}"):
        assert polylib.identify(name)["polymer_id"][0] == identify([name]).ids[0].as_py() is not None
    assert "did you mean" in polylib.identify("nylon 6.17")["reason"][0]


def test_a_stock_list_of_names(saved):
    table = open_table(saved("4,4'-oxydianiline\nBPS\nadipic acid\n"), kind="monomer")
    assert table.read().cells[table.structure].to_pylist() == ["4,4'-oxydianiline", "BPS", "adipic acid"]


@pytest.mark.parametrize("rows_before", [5, 500])
def test_a_column_of_structures_is_not_passed_over_in_silence(saved, caplog, rows_before):
    polylib.identify(saved("smiles,other\n" + "*CC*,\n" * rows_before + "*CC*,*CO*\n"))
    assert caplog.text.count("'other' holds structures too") == 1


def test_the_same_polymers_in_another_notation_need_no_note(saved, caplog):
    assert open_table(saved("big,smiles\n{[][$]CC(F)[$][]},*C(F)C*\n")).structure == "smiles"
    assert not caplog.text


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_names_in_typed_files(tmp_path, suffix, check_rows):
    frame = pd.DataFrame({"name": ["PS", "my own resin", "nylon 6,6"], "Tg": [373, 300, 323]})
    path = tmp_path / f"a.{suffix}"
    frame.to_excel(path, index=False) if suffix == "xlsx" else frame.to_parquet(path)
    assert check_rows(path, [PS, "known polymer", NYLON_66])["Tg"].tolist() == [373, 300, 323]
