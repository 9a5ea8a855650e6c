"""Tables in which several columns make up a row's polymer: copolymers, and polymers by their monomers."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lab_table import read

import polylib
from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.storage.reading.tables import open_table

CASES = Path(__file__).with_name("structures")
A, B, C = "*CC(*)F", "*CCS*", "*CCCO*"
AB = f"{A}.{B}|0.7|0.3"
BY_WEIGHT = f"{A}.{B}|70 wt%|30 wt%"
PS, PMMA = "*CC(*)c1ccccc1", "*CC(*)(C)C(=O)OC"


def table(text):
    return pd.read_csv(io.StringIO(text.format(A=A, B=B, C=C)), dtype=str, keep_default_na=False)


def unit(name):
    return identify([name]).psmiles[0].as_py()


@pytest.mark.parametrize(
    "text",
    [
        "smiles_1,smiles_2,fraction_1\n{A},{B},0.7",
        "SMILES A,SMILES B,fracA,fracB\n{A},{B},0.7,0.3",
        "smiles1,c1,smiles2,c2\n{A},0.7,{B},0.3",
        "smiles1,smiles2,f1,F1\n{A},{B},0.5,0.7",
        "smiles2,smiles1,x2\n{B},{A},0.3",
        "Unit 1,Unit 2,Unit 2 (mol%)\n{A},{B},30",
        "monoA,monoB,mole fraction of A\n{A},{B},70%",
        "smiles,smiles_2,composition_1\n{A},{B},70",
        "smiles,comonomer,comonomer content (mol %)\n{A},{B},30",
        "sample,smiles,co-monomer SMILES,mol_pct\nA/B 30:70,{B},{A},30",
        "smiles_1,smiles_2,ratio\n{A},{B},70:30",
        "smiles_2,ratio,smiles_1\n{B},70:30,{A}",
        "comonomer,smiles,ratio\n{B},{A},70:30",
        "smiles_1,smiles_2,composition\n{A},{B},7/3",
        "smiles_1,smiles_2,ratio_1,ratio_2\n{A},{B},14,6",
        "smiles_1,smiles_2,smiles_3,f1,f2,f3\n{A},{B},-,0.7,0.3,0",
        "smiles_1,smiles_2,smiles_3,ratio\n{A},,{B},70:0:30",
        "smiles,molar ratio\n{A}.{B},70:30",
        'smiles,fraction_1\n"{A}, {B}",0.7',
        "name_1,smiles_1,smiles_2,feed_fraction_1,wt%_1,fraction_1\nPVF,{A},{B},0.5,64,0.7",
        "smiles_1,smiles_2,fraction_1,architecture\nPVF,[R]CCS[R],0.7,Statistical",
        "smiles_1,smiles_2,mol%_1,mol%_2\n{A},{B},0.7,0.3",
        "smiles_1,smiles_2,mol_weight_1,fraction_1,filler wt%\n{A},{B},46,0.7,5",
        "smiles,unit_1,unit_2,fraction_1\n{A}.{B}|0.7|0.3,{A},{B},0.7",
    ],
)
def test_the_usual_headers(text, check_rows):
    check_rows(table(text), [AB])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("smiles_1,smiles_2,wt%_1\n{A},{B},70", [f"{A}.{B}|70 wt%|30 wt%"]),
        ("smiles_1,smiles_2,w2\n{A},{B},0.3", [f"{A}.{B}|70 wt%|30 wt%"]),
        ("smiles_1,smiles_2,content_1\n{A},{B},70 wt%", [f"{A}.{B}|70 wt%|30 wt%"]),
        ("smiles_1,smiles_2,ratio_1\n{A},{B},3", ["only one term"]),
        ("smiles_1,smiles_2,vol%_1\n{A},{B},70", ["by volume"]),
        ("smiles_1,smiles_2,smiles_3,x1,x2\n{A},{B},{C},0.5,0.2", [f"{A}.{B}.{C}|0.5|0.2|0.3"]),
        ("smiles_1,smiles_2,smiles_3,x1\n{A},{B},{C},0.5", ["lack a fraction"]),
        ("smiles_1,smiles_2\n{A},\n{A},{B}", [A, "fractions are missing"]),
        ("smiles_1,smiles_2,sequence\n{A},{B},alt", [f"{A}.{B}|0.5|0.5|alternating"]),
        ("smiles_1,smiles_2,x1,x2\n{A},{B},0.7,0.7", ["add up to 1.4"]),
        ("smiles_1,smiles_2,x1\n{A},,0.7\n{A},{B},\n{A},{B},ca. 0.5", ["0.7", "missing", "not a fraction"]),
        ("smiles_1,smiles_2,x2\n{A},,0.3\n{A},,0\n,{B},1", ["its unit is missing", A, B]),
        ("smiles_1,smiles_2,x1\n{A},CCO,0.7\n{A},*CC(*)O[Ac],0.7", ["no repeat unit", "abbreviation"]),
        ("smiles_1,smiles_2,x1,sequence\n{A},{B},0.7,diblock\n{A},{B},0.7,graft", [f"{AB}|block", "'graft'"]),
        ("smiles_1,smiles_2,x1,type\n{A},{B},0.7,Blend\n{A},{B},0.7,copolymer", ["a blend", AB]),
        ("polymer_1,polymer_2,blend ratio\n{A},{B},70:30\n{A},,", ["a blend", A]),
        ("smiles_1,smiles_2,x1,is_blend\n{A},{B},0.7,yes\n{A},{B},0.7,no", ["a blend", AB]),
        ("unit_1,unit_2,x1\nPS,PMMA,0.7\nPS,,1", [f"{PS}.{PMMA}|0.7|0.3", PS]),
        ("smiles,comonomer,mol%\n{A},,0\n{A},styrene,30", [A, f"{A}.{PS}|0.7|0.3"]),
        ("smiles_1,partner,fraction_1\n{A},,1\n{A},my own,0.7", [A, "add up to 0.7"]),
        ("smiles,comonomer mol%\n{A},0\n{A},30", [A, "its unit is missing"]),
        ("smiles,comonomer\n{A},\n{A},styrene", [A, "add a column headed fraction_1"]),
        ("smiles,monomer,comonomer,ratio\n*CCCC(*)F,ethylene,vinyl fluoride,1:1", ["*CCCC(*)F"]),
        ("smiles,sequence\n{A}.{B}|0.7|0.3,block\n{A}.{B}|0.7|0.3,blend", [f"{AB}|block", "a blend"]),
        (
            "smiles_1,smiles_2,x1,basis\n{A},{B},0.7,by weight\n{A},{B},0.7,mole\n"
            "{A},{B},0.7,vol\n{A},{B},0.7,?",
            [BY_WEIGHT, AB, "by volume", "what the fractions are by"],
        ),
        ("smiles_1,smiles_2,content_1,content unit\n{A},{B},70,wt%\n{A},{B},70,mol%", [BY_WEIGHT, AB]),
        ("smiles_1,smiles_2,x1,uptake,unit\n{A},{B},0.7,2,wt%", [AB]),
        ("smiles_1,smiles_2,ratio (g/g)\n{A},{B},70/30", [BY_WEIGHT]),
        ("smiles_1,smiles_2,content_1\n{A},{B},70 wt.-%\n{A},{B},1/3", [BY_WEIGHT, "one unit's share"]),
        ("smiles_1,smiles_2,x1,microstructure\n{A},{B},0.7,block\n{A},{B},0.7,random", [f"{AB}|block", AB]),
        ("smiles_1,smiles_2,x1,notes\n{A},{B},0.7,Blend\n{A},{B},0.7,", ["a blend", AB]),
        ("smiles_1,smiles_2,x1,notes,filler\n{A},{B},0.7,cast from a mixture,starch", [AB]),
        ("block A,block B,x_A\n{A},{B},0.7\n{A},,1", [f"{AB}|block", A]),
        ("polymer A,polymer B,wt% A\n{A},{B},70\n{A},,100", ["may be a blend", A]),
        ("polymer A,polymer B,wt% A,sequence\n{A},{B},70,random", [BY_WEIGHT]),
        ("smiles_1,ratio,content\n{A},2.1,high", [A]),
        ("smiles,comonomer,mol%\n{A},,100\n{A},{B},70", [A, AB]),
        (
            "smiles_1,smiles_2,x1\n{A},[Na+].*CC(*)C(=O)[O-],0.7",
            [f"{A}.*CC(*)C(=O)[O-].[Na+]|0.7|0.3"],
        ),
    ],
)
def test_what_the_columns_say(text, expected, check_rows):
    check_rows(table(text), expected)


def test_the_whole_table_decides_between_percentages_and_fractions():
    def last(header, first_rows, rest):
        rows = [f"{A},{B},{cell}" for cell in [first_rows] * 300 + rest]
        return polylib.identify(table("\n".join([f"smiles_1,smiles_2,{header}", *rows])))

    assert last("composition_1", 0.5, [70] * 400)["input"][0] == f"{A}.{B}|0.005|0.995"
    with_a_slip = last("fraction_1", 0.7, [70])
    assert with_a_slip["input"][0] == AB
    assert "add up to 70" in with_a_slip["reason"].iloc[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("smiles,comonomer,mol_pct\n{A},{B},30", "unclear whether 'mol_pct'.*'mol_pct_2' for the second"),
        ("smiles_1,smiles_2,mol%_1\n{A},{B},0.7", "headed as a percentage"),
        ("smiles_1,smiles_2,x1,fraction_1\n{A},{B},0.7,0.6", "Both 'x1' and 'fraction_1'"),
        ("soft,hard,hard content\n{A},{B},0.7", "may be the units of copolymers(?!.*column=)"),
    ],
)
def test_an_ambiguous_table_says_what_is_unclear(text, message):
    with pytest.raises(PolyscreenError, match=message):
        open_table(table(text))


def test_naming_the_first_unit_does_not_make_homopolymers():
    path = CASES / "copolymer-columns.csv"
    assert polylib.identify(path, column="smiles1").equals(polylib.identify(path))


@settings(max_examples=25)
@given(
    st.permutations(range(3)), st.integers(1, 49), st.integers(1, 49), st.sampled_from([1, 100]), st.randoms()
)
def test_columns_give_the_copolymer_of_one_cell(order, first, second, whole, random):
    units, percentages = [A, B, C], [first + 1, second, 99 - first - second]
    columns = [(f"smiles_{n}", units[own]) for n, own in enumerate(order, 1)]
    columns += [(f"composition_{n}", percentages[own] * whole / 100) for n, own in enumerate(order[:2], 1)]
    random.shuffle(columns)
    one_cell = "|".join([".".join(units), *(f"{share}%" for share in percentages)])
    assert polylib.identify(pd.DataFrame([dict(columns)]))["psmiles"][0] == unit(one_cell)


def test_a_sparse_second_unit(tmp_path):
    found = polylib.identify(CASES / "copolymer-sparse-column.csv")
    assert found["row"][found["psmiles"].str.contains("|", regex=False)].tolist() == [18, 19, 20]
    (tmp_path / "a.csv").write_text("smiles1,smiles2,fraction1\n" + f"{A},,1\n" * 500 + f"{A},{B},0.7\n")
    assert polylib.identify(tmp_path / "a.csv")["psmiles"].iloc[-1] == unit(AB)


def test_each_sample_has_the_composition_of_its_name():
    found = polylib.identify(CASES / "comonomer-column.csv")
    assert found["polymer_id"].nunique() == 24
    for row in found[::5].itertuples():
        dianhydride, first, second, ratio = row.sample.replace("-", " ").replace("/", " ").split()
        first = first.replace("PDA", "p-phenylenediamine")
        assert row.psmiles == unit(f"{dianhydride}-{first}.{dianhydride}-{second}|{ratio}")


def test_composition_columns_are_no_conditions():
    """The two orders of the units are replicates of one copolymer, which differ along every such column."""
    rng, rows = np.random.default_rng(0), []
    for percent in range(10, 45, 2):
        rows += [(A, B, percent, 200 + percent), (B, A, 100 - percent, 205 + percent + rng.normal())]
    labelled = read(pd.DataFrame(rows, columns=["smiles_1", "smiles_2", "mol%_1", "Tg"]), "Tg")
    assert (labelled.declared.conditions, len(labelled.structures)) == ((), 18)


@pytest.mark.parametrize(
    ("header", "cells", "unit_name"),
    [
        ("Mw (kg/mol)", [5, 50, 500], "kg/mol"),
        ("Mn", [5_000, 50_000, 500_000], ""),
        ("Mn", ["5 kDa", "50 kDa", "500000 g/mol"], "kDa"),
        ("Mn", ["800", "50k", "500 K"], ""),
    ],
)
def test_molar_mass_is_a_condition(header, cells, unit_name):
    rows = [(A, B, x / 20, mass, 200 + x + 9 * step) for x in range(1, 20) for step, mass in enumerate(cells)]
    frame = pd.DataFrame(rows, columns=["smiles_1", "smiles_2", "x1", header, "Tg"])
    labelled = read(frame, "Tg", condition=header.split()[0])
    (condition,) = labelled.declared.conditions
    assert (condition.name, condition.unit, condition.logarithmic) == (header.split()[0], unit_name, True)
    assert len(labelled.values) == len(rows)
    assert condition.step == (0.7 if "800" in cells else 0.5)  # a quarter of the decades that they span


def test_the_public_copolymers(public_data):
    assert polylib.identify(public_data / "copolymer_pha_tg.csv")["polymer_id"].notna().sum() == 131
    opened = open_table(public_data / "copolymer_ea_ip.csv.gz")
    texts = opened.read().cells[opened.structure].to_pylist()
    assert len(set(texts)) == 42_966
    assert identify(texts[::500]).accepted.all()


KAPTON, PMDA_MPD = "PMDA-ODA", "PMDA-m-phenylenediamine"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dianhydride,diamine,solids wt%\nPMDA,ODA,15", KAPTON),
        ("Diamine name,Diamine SMILES,Dianhydride\nmine,Nc1ccc(Oc2ccc(N)cc2)cc1,PMDA", KAPTON),
        ("name,monomer 1,monomer 2\nPET,adipic acid,hexamethylenediamine", "nylon 66"),
        ("monomers\nPMDA + ODA", KAPTON),
        ("monomer_1,monomer_2\nstyrene,", "PS"),
        ("smiles_1,smiles_2,fraction_1\nC=Cc1ccccc1,MMA,0.7", "PS.PMMA|0.7|0.3"),
        ("monomer A,monomer B,wt% A\nstyrene,MMA,70", "PS.PMMA|70 wt%|30 wt%"),
        ("monomers,ratio,sequence\nstyrene/MMA,70:30,block", "PS.PMMA|0.7|0.3|block"),
        ("dianhydride,diamine_1,diamine_2,ratio\nPMDA,ODA,m-phenylenediamine,70:30", "{0}.{1}|0.7|0.3"),
        ("dianhydride,diamine_1,diamine_2,ratio\nPMDA,ODA,m-phenylenediamine,10:7:3", "{0}.{1}|0.7|0.3"),
        ("dianhydride,diamine_1,diamine_2,mol% 2\nPMDA,ODA,m-phenylenediamine,30", "{0}.{1}|0.7|0.3"),
        ("dianhydride,diamine,diamine ratio\nPMDA,ODA/m-phenylenediamine,7:3", "{0}.{1}|0.7|0.3"),
        ("diamine_2,diamine_1,dianhydride,ratio\nm-phenylenediamine,ODA,PMDA,70:30", "{0}.{1}|0.7|0.3"),
        ("dianhydride,diamine,co-diamine,co-diamine mol%\nPMDA,ODA,m-phenylenediamine,30", "{0}.{1}|0.7|0.3"),
        ("dianhydride,codiamine,diamine,ratio\nPMDA,m-phenylenediamine,ODA,70:30", "{0}.{1}|0.7|0.3"),
        ("M1,M2,M3,x1,x2,x3\nODA,PMDA,m-phenylenediamine,0.35,0.5,0.15", "{0}.{1}|0.7|0.3"),
        ("dianhydride,diamine_1,diamine_2,ratio\nPMDA,ODA,m-phenylenediamine,100:0", KAPTON),
        (
            "diacid_1,diacid_2,diol_1,diol_2,diacid ratio,diol ratio\n"
            "OC(=O)CCC(=O)O,OC(=O)CCCC(=O)O,OCCO,OCCCO,1:1,4:1",
            "*OCCOC(=O)CCC(*)=O.*OCCCOC(=O)CCC(*)=O.*OCCOC(=O)CCCC(*)=O.*OCCCOC(=O)CCCC(*)=O|0.4|0.1|0.4|0.1",
        ),
    ],
)
def test_a_row_of_monomers_is_its_polymer(text, expected, check_rows):
    check_rows(table(text), [unit(expected.format(KAPTON, PMDA_MPD))])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("dianhydride,diamine\nPMDA,ODAA", "did you mean"),
        ("dianhydride,diamine\nPMDA,", "no polymer alone"),
        ("monomer\nethylene glycol", "no polymer alone"),
        ("monomer_1,monomer_2\nPMDA,styrene", "no reaction joins"),
        ("monomer_1,monomer_2\nstyrene,maleic anhydride", "if they alternate"),
        ("diisocyanate,polyol,chain extender\nMDI,OCCCCOCCCCO,OCCCCO", "fractions are missing"),
        ("dianhydride,diamine_1,diamine_2\nPMDA,ODA,TFMB", "fractions are missing"),
        ("dianhydride,diamine_1,diamine_2,x1,x2\nPMDA,ODA,TFMB,0.7,0.7", "add up to 1.4"),
    ],
)
def test_a_row_of_monomers_without_a_polymer_says_why(text, reason, check_rows):
    assert reason not in check_rows(table(text), [reason])["input"][0]


def test_a_table_of_monomers_keeps_its_labels():
    frame = pd.read_csv(CASES / "by-monomers.csv")
    labelled = read(CASES / "by-monomers.csv", "Dk")
    assert sorted(labelled.values) == pytest.approx(sorted(frame["Dk"]))
    assert unit("PMDA-TFMB") in labelled.structures.psmiles.to_pylist()


def test_a_choice_of_reactions_is_asked_for(cli, tmp_path, check_rows):
    (tmp_path / "a.csv").write_text("monomer\nnorbornene\n")
    assert "--reaction" in cli("identify", tmp_path / "a.csv", code=1).stderr
    check_rows(tmp_path / "a.csv", ["*C=CC1CCC(*)C1"], reaction="romp")
    check_rows(table("a,b\nC=CF,C=CBr"), ["*CC(F)CC(Br)*"], reaction="alternating-vinyl")
    with pytest.raises(PolyscreenError, match="no reaction 'glue'"):
        polylib.identify(tmp_path / "a.csv", reaction="glue")


def test_with_both_vinyl_reactions_a_pair_alternates_unless_it_has_a_ratio(check_rows):
    reactions = ["polyester", "polyamide", "vinyl", "alternating-vinyl"]
    made = ["*OCCCOC(=O)CCC(*)=O", "*NCCCCNC(=O)CCCC(*)=O", "*CC(F)CC(Br)*", "*CC(*)Cl"]
    check_rows(CASES / "monomer-pairs.csv", made, reaction=reactions)
    check_rows(table("monomers,ratio\nC=CF.C=CBr,7:3"), [f"{A}.*CC(*)Br|0.7|0.3"], reaction=reactions)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("dianhydride,diamine,other\nPMDA,ODA,Nc1ccc(N)cc1", "'other' holds monomers too"),
        ("dianhydride,diamine,additive\nPMDA,ODA,TFMB\nPMDA,ODA,", "'additive' holds monomers too"),
        ("smiles,blend partner\n{A},PVC", "blends are not modelled"),
        ("name,dianhydride,diamine,solvent\nKapton,PMDA,ODA,C1CCOC1", ""),
        ("sample,dianhydride,diamine,short\nS01,PMDA,Nc1ccc(Oc2ccc(N)cc2)cc1,ODA", ""),
    ],
)
def test_a_column_that_may_change_the_polymer_is_not_passed_over_in_silence(text, warning, caplog):
    open_table(table(text))
    warnings = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert [warning in message for message in warnings] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"smiles": [A, B], "fractions": [0.7, 0.3]}, AB),
        ({"name": "PVF", "units": [{"smiles": A, "fraction": 0.7}, {"smiles": B, "fraction": 0.3}]}, AB),
        ({"monomers": ["PMDA", "ODA"]}, KAPTON),
        ({"smiles": [A]}, A),
    ],
)
def test_json_may_list_the_parts(record, expected, tmp_path, check_rows):
    (tmp_path / "a.json").write_text(json.dumps([record]))
    check_rows(tmp_path / "a.json", [unit(expected)])


def test_a_library_is_read_by_its_smiles(caplog):
    library = polylib.enumerate_monomers(["C=CCl", "styrene", "OCCO", "OC(=O)CCC(=O)O"], comonomers=1)
    caplog.clear()
    for rows in (library, library[:1], library[-1:]):
        opened = open_table(rows)
        assert (opened.structure, opened.composition, caplog.text) == ("smiles", (), "")
