import io
from functools import cache

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known_syntheses import BPA, GLYCOL, NAMED, PBI, PEEK, PET, PONB, TPA
from rdkit import Chem

import polylib
from polylib.catalogue.monomers import all_monomers
from polylib.identity.polymers import identify
from polylib.libraries.ends import both_directions
from polylib.libraries.fragments import fragment, join
from polylib.libraries.monomers import Library, polymers_of
from polylib.libraries.residues import reactant
from polylib.routes.finding import has_route, routes_of
from polylib.routes.stock import Stock

KEVLAR = NAMED["Kevlar"][2]
DMT, PPD = "COC(=O)c1ccc(cc1)C(=O)OC", "Nc1ccc(N)cc1"


def polymer_id(text):
    return identify([text]).ids[0].as_py()


def leads_to(route, polymer):
    return polymer_id(polymer) in {
        polymer_id(c.smiles) for c in polymers_of(route.monomers, [route.reaction])
    }


@cache
def catalogue():
    monomers = [monomer.smiles for monomer in all_monomers()]
    return Library(monomers).families


@pytest.mark.parametrize(("reaction", "monomers", "polymer"), NAMED.values(), ids=NAMED)
def test_named_polymers_give_back_their_monomers(reaction, monomers, polymer):
    best = routes_of(polymer, Stock(monomers))[0]
    assert (best.reaction, set(best.monomers), best.in_stock) == (reaction, set(monomers), True)
    assert has_route(polymer)
    assert all(leads_to(route, polymer) for route in routes_of(polymer))


@settings(max_examples=100, deadline=None)
@given(st.data())
def test_what_enumerate_makes_gives_back_its_monomers(data):
    family = data.draw(st.sampled_from(catalogue()))
    indices = [data.draw(st.integers(0, len(players) - 1)) for players in family.players]
    for made in family.polymers(*indices):
        assert {made.monomer_1, made.monomer_2} - {None} in [set(r.monomers) for r in routes_of(made.smiles)]


@settings(max_examples=30, deadline=None)
@given(st.sampled_from([PET, PEEK, KEVLAR, PONB, "*CC(*)C#N"]), st.integers(1, 3), st.integers(1, 10**6))
def test_the_spelling_and_multiple_of_a_unit_do_not_matter(polymer, copies, seed):
    unit = multiple = fragment(both_directions(polymer)[seed % 2])
    for _ in range(copies - 1):
        multiple = join(multiple, unit)
    (respelled,) = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(multiple.smiles), 1, seed)
    assert routes_of(respelled) == routes_of(polymer) != []


@pytest.mark.parametrize(
    ("polymer", "names"),
    [
        (PET, ("terephthalic acid", "ethylene glycol")),
        ("*COC(=O)c1ccc(cc1)C(=O)OC*", ("terephthalic acid", "ethylene glycol")),
        (KEVLAR, ("terephthaloyl chloride", "p-phenylenediamine")),
        (NAMED["Kapton"][2], ("pyromellitic dianhydride", "4,4'-oxydianiline")),
        (PEEK, ("4,4'-difluorobenzophenone", "hydroquinone")),
        (PBI, ("3,3'-diaminobenzidine", "isophthalic acid")),
        ("*CCNC(=O)CCC*", ("ε-caprolactam",)),
        ("*C*", ("ethylene",)),
    ],
)
def test_the_usual_route_comes_first(polymer, names):
    assert routes_of(polymer)[0].names == names


@pytest.mark.parametrize(
    "polymer",
    [
        "*CC(*)O",
        "*CC(*)N",
        "*ON*",
        "*COC(=O)c1ccc(cc1)C(=O)O*",
        "*NCNC(=O)CCCCC(*)=O",
        "*Cc1ccc(C*)cc1",
        "CCO",
        "",
    ],
)
def test_no_route_starts_from_an_absurd_monomer(polymer):
    assert routes_of(polymer) == []
    assert not has_route(polymer)


def test_a_polyester_is_not_made_from_its_own_half_ester_or_macrocycle():
    assert {len(route.monomers) for route in routes_of(PET)} == {2}


@pytest.mark.parametrize(
    "form", [TPA, DMT, "ClC(=O)c1ccc(cc1)C(=O)Cl", "[Na+].[Na+].[O-]C(=O)c1ccc(cc1)C(=O)[O-]"]
)
@pytest.mark.parametrize(("polymer", "partner"), [(PET, GLYCOL), (KEVLAR, f"{PPD}.Cl.Cl")])
def test_any_form_of_a_building_block_is_in_stock(polymer, partner, form):
    best = routes_of(polymer, Stock([BPA, partner, form]))[0]
    assert best.stock == (form, partner)
    assert leads_to(best, polymer)


def test_an_ester_in_a_side_group_is_another_monomer():
    assert not routes_of("*CC(*)C(=O)O", Stock(["C=CC(=O)OC"]))[0].in_stock


def test_a_long_unit_keeps_its_most_even_route_and_the_one_from_the_stock():
    diol = "O" + "CCOC(=O)c1ccc(cc1)C(=O)O" * 5 + "CCCCO"
    (polymer,) = polymers_of([diol, "OC(=O)CCC(=O)O"], ["polyester"])
    assert max(reactant(one).mol.GetNumAtoms() for one in routes_of(polymer.smiles)[0].monomers) < 55
    assert routes_of(polymer.smiles, Stock([diol, "OC(=O)CCC(=O)O"]))[0].in_stock


def test_workers_find_the_same_routes_in_the_same_order(engine, monkeypatch):
    table = pd.DataFrame({"smiles": [PET, "*CC(", PEEK, PBI, PET], "batch": range(5)})
    alone = polylib.route(table, [TPA, GLYCOL])
    monkeypatch.setattr("polylib.api.route._BATCH", 2)
    monkeypatch.setattr("polylib.api.route._FEWEST_FOR_WORKERS", 2)
    labels = []
    with polylib.progress(lambda label, *_: labels.append(label)):
        pd.testing.assert_frame_equal(polylib.route(table, [TPA, GLYCOL]), alone)
    assert "Finding routes" in labels


def test_a_copolymer_takes_the_monomers_of_all_its_units():
    (route,) = routes_of(f"{PET}.*OCCCCOC(=O)c1ccc(C(*)=O)cc1|0.5|0.5")
    assert route.reaction == "polyester"
    assert {reactant(m).smiles for m in route.monomers} == {
        Chem.CanonSmiles(m) for m in (TPA, GLYCOL, "OCCCCO")
    }
    assert routes_of("*CC(*)O.*CC*|0.5|0.5") == []


def test_units_of_different_mechanisms_join_only_in_blocks():
    routes = polylib.route(["PS.PET|0.3|0.7", "PS.PEO|0.3|0.7|block", "PET.nylon 66|0.3|0.7"])
    assert routes["reaction"].notna().tolist() == [False, True, True]
    assert "cannot run together" in routes["reason"][0]
    assert not has_route("PS.PET|0.3|0.7")


def test_each_route_has_the_columns_of_its_row():
    frame = pd.DataFrame({"unit_1": ["PS"] * 300 + ["PET"], "unit_2": ["PVC"] + [None] * 300})
    routes = polylib.route(frame.assign(reason=range(301)))
    assert routes["input"][0] == "PS + PVC"
    assert (routes["reason_own"] == routes["row"] - 1).all()
    assert set(routes["row"][routes["reaction"] == "polyester"]) == {301}


def test_the_table_has_a_row_for_each_route_or_a_reason():
    routes = polylib.route([PEEK, "*CC(*)O", "*C/C=C\\C*", "C(", f"*{'C' * 990}O{'C(F)' * 300}*"])
    assert routes["reaction"].notna().tolist() == [True, False, False, False, False]
    assert routes["polymer_id"][0] == polymer_id(PEEK)
    assert routes["in_catalogue"][0] and routes["in_stock"].isna().all()
    for reason, words in zip(routes["reason"][1:], ["none of", "geometry", "SMILES", "limit"], strict=True):
        assert words in reason
    assert polylib.route([]).columns.equals(routes.columns)


def test_the_command_reports_the_form_in_stock(cli, tmp_path):
    (tmp_path / "stock.csv").write_text(f"name,smiles\nDMT,{DMT}\nmy diol,OCCSCCO\nPPD,{PPD}\n")
    (tmp_path / "polymers.csv").write_text(f"smiles\n{KEVLAR}\n*OCCSCCOC(=O)c1ccc(C(*)=O)cc1\n{PEEK}\n")
    printed = cli(
        "route", "--input", tmp_path / "polymers.csv", "--monomers", tmp_path / "stock.csv", "--format", "csv"
    )
    best = pd.read_csv(io.StringIO(printed.stdout)).drop_duplicates("input").astype(object).fillna("")
    assert best["in_stock"].tolist() == [True, True, False]
    assert best["monomer_1_name"].tolist()[:2] == ["terephthaloyl chloride", "dimethyl terephthalate"]
    assert best["monomer_1_stock"].tolist() == [DMT, DMT, ""]
    assert best["monomer_2_name"].tolist()[1] == "my diol"


def test_the_commands_mistakes_name_the_fix(cli):
    for option in ("--column", "--reaction", "--monomer-column"):
        assert f"{option} applies only to a table" in cli("route", "PET", option, "polyester", code=1).stderr
    assert "either structures or --input" in cli("route", code=2).stderr
    assert "'CCO'" in cli("route", "CCO", code=1).stderr
