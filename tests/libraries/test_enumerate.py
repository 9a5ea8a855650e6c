import io
import json

import pandas as pd
import pytest
from click.testing import CliRunner

from polylib.api.data import datasets
from polylib.api.enumerate import enumerate_chains, enumerate_monomers
from polylib.cli import data
from polylib.cli.enumerate import command
from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.libraries.catalogued import catalogue_library
from polylib.storage.reading.tables import open_table

STOCK = "name;SMILES\nbutanediol;OCCCCO\nadipic acid;OC(=O)CCCCC(=O)O\nglycerol;OCC(O)CO\n"


def run(*arguments, code=0):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


@pytest.fixture
def stock(tmp_path):
    (tmp_path / "stock.csv").write_text(STOCK)
    return tmp_path / "stock.csv"


def test_the_command_prints_what_the_api_returns():
    printed = pd.read_csv(io.StringIO(run("--blocks", "2-3,5", "--forbid", "O-O", "--format", "csv").stdout))
    assert printed.to_dict("list") == enumerate_chains([2, 3, 5], forbidden="O-O").to_dict("list")


def test_own_blocks():
    result = run("--blocks", 2, "--only", "ch2", "--add", "CF2=*C(F)(F)*", "--format", "json")
    assert [row["sequence"] for row in json.loads(result.stdout)] == ["CH2-CH2", "CF2-CF2", "CH2-CF2"]


def test_an_empty_library_keeps_its_columns():
    assert enumerate_chains(2, {"O": "*O*"}, ["O-O"]).to_dict("list") == {"sequence": [], "smiles": []}


@pytest.mark.parametrize("name", ["chains.csv", "chains.parquet"])
def test_an_output_file_reads_back_as_a_pool(tmp_path, name):
    run("--blocks", 7, "--output", tmp_path / name)
    table = open_table(tmp_path / name)
    assert (table.structure, len(table.read())) == ("smiles", 60_028)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_monomers_and_routes_are_kept_and_the_unused_reported(stock, tmp_path):
    result = run("--monomers", stock, "--reaction", "polyester", "--output", tmp_path / "made.csv")
    assert "OCC(O)CO: it would cross-link" in result.stderr
    table = open_table(tmp_path / "made.csv")
    assert table.structure == "smiles"
    assert table.read().cells.drop_columns("smiles").to_pylist() == [
        {
            "reaction": "polyester",
            "monomer_1": "OC(=O)CCCCC(=O)O",
            "monomer_2": "OCCCCO",
            "monomer_1_name": "adipic acid",
            "monomer_2_name": "butanediol",
        }
    ]


def test_the_stock_lists_own_columns_follow_each_monomer():
    stock = pd.DataFrame(
        {"id": ["007", "12", "3"], "smiles": ["OCCCCO", "C(", "OC(=O)CCCCC(=O)O"], "price": [2.5, 1, 40]}
    )
    carbonate, ester = enumerate_monomers(stock).to_dict("records")
    assert (carbonate["monomer_1_id"], carbonate["monomer_1_price"]) == ("007", 2.5)
    assert pd.isna(carbonate["monomer_2_id"])
    assert (ester["monomer_1_id"], ester["monomer_1_price"], ester["monomer_2_price"]) == ("3", 40, 2.5)


def test_names_stand_for_structures():
    made = enumerate_monomers(["PMDA", "4,4'-oxydianiline", "ODA", "adipik acid", "C=C("])
    assert made[["reaction", "monomer_1_name", "monomer_2_name"]].to_numpy().tolist() == [
        ["polyimide", "PMDA", "4,4'-oxydianiline"]
    ]
    assert made["monomer_2"][0] == "Nc1ccc(Oc2ccc(N)cc2)cc1"
    unused = made.attrs["unused"]
    assert unused["ODA"] == "the same monomer as 4,4'-oxydianiline"
    assert '"adipic acid"' in unused["adipik acid"]
    assert unused["C=C("] == "not a valid SMILES"


def test_a_file_may_hold_names_alone(tmp_path):
    (tmp_path / "stock.csv").write_text("name\nadipic acid\nhexamethylenediamine\nPMDA\n")
    made = enumerate_monomers(tmp_path / "stock.csv")
    assert made["monomer_1_name"].tolist() == ["adipic acid", "PMDA"]


def test_an_abbreviation_that_is_also_a_smiles_is_the_monomer():
    assert list(enumerate_monomers(["BPS"])["reaction"]) == ["polycarbonate", "polysulfate"]


def test_the_catalogues_library_is_large_and_named():
    library = catalogue_library()
    assert len(library) >= 11_000
    assert library["monomer_1_name"].null_count == 0
    assert library["monomer_2_name"].null_count == library["monomer_2"].null_count
    assert identify(library["smiles"].to_pylist()[::20]).accepted.all()


def test_the_catalogues_library_can_be_held_to_one_reaction():
    assert set(catalogue_library(["polyimide"])["reaction"].to_pylist()) == {"polyimide"}


def test_monomers_from_a_file_a_frame_or_a_list(stock):
    frame = pd.read_csv(stock, sep=";")
    for source in stock, frame, frame["SMILES"].tolist(), frame["SMILES"]:
        made = enumerate_monomers(source)
        assert made["reaction"].tolist() == ["polycarbonate", "polyester"]
        assert list(made.attrs["unused"]) == ["OCC(O)CO"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--blocks", "four"], "--blocks takes"),
        (["--only", "CF2"], "--add NAME=SMILES"),
        (["--add", "*C(=O)O*"], "--add takes"),
        (["--add", "CO=*CO*"], "already"),
        (["--output", "chains.docx"], "parquet"),
    ],
)
def test_mistakes_name_the_fix(cli, arguments, message):
    assert message in cli("enumerate", *arguments, code=1).stderr


def test_options_that_do_not_go_together(cli, stock):
    assert "does not go with" in run("--monomers", stock, "--blocks", 4, code=2).stderr
    assert "need --monomers" in run("--reaction", "romp", code=2).stderr
    assert "overwrite" in cli("enumerate", "--monomers", stock, "--output", stock, code=1).stderr
    assert stock.read_text() == STOCK


def test_monomers_that_make_nothing_say_why():
    with pytest.raises(PolyscreenError, match="NCCN: the list holds no partner"):
        enumerate_monomers(["NCCN"])


def test_data_lists_the_sets_and_fetches_none_that_is_at_hand(public_data):
    assert datasets()["path"].notna().all()
    result = CliRunner().invoke(data.command, ["--fetch", "tg", "--format", "json"], catch_exceptions=False)
    assert [row["path"] for row in json.loads(result.stdout)] == [str(public_data / "Polymer_Tg.csv")]


def test_a_list_may_have_gaps_and_a_polymer_in_it_is_called_one():
    unused = enumerate_monomers(["styrene", None, float("nan"), "PS", "Kapton"]).attrs["unused"]
    assert unused == dict.fromkeys(("PS", "Kapton"), "the name of a polymer, and not a monomer")
