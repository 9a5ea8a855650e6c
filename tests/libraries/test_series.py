import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known_syntheses import BPA, DCDPS, DFBP, GLYCOL, HMDA, MDA, MDI, PMDA, TPA

from polylib.api.enumerate import enumerate_monomers
from polylib.catalogue.monomers import all_monomers
from polylib.errors import PolyscreenError
from polylib.identity.compositions import units_in
from polylib.identity.junctions import dyads
from polylib.identity.polymers import identify
from polylib.libraries.monomers import Library
from polylib.libraries.series import Series, series_rows
from polylib.storage.reading.tables import open_table

ADIPIC, STYRENE, MMA, VINYL_ACETATE = "OC(=O)CCCCC(=O)O", "C=Cc1ccccc1", "C=C(C)C(=O)OC", "C=COC(C)=O"


def test_a_dianhydride_with_two_diamines_gives_a_series_between_its_homopolymers():
    made = enumerate_monomers(["PMDA", "ODA", "MDA"], comonomers=1)
    series = made.dropna(subset="monomer_3")
    assert (len(made), made["monomer_1_name"].unique().tolist()) == (11, ["PMDA"])
    assert series["monomer_2_mole_fraction"].tolist() == [step / 10 for step in range(1, 10)]
    assert (series["monomer_2_mole_fraction"] + series["monomer_3_mole_fraction"]).round(9).eq(1).all()
    assert series["smiles"].iloc[0] == f"{made['smiles'][0]}.{made['smiles'][1]}|0.1|0.9"
    assert len(identify(made["smiles"]).ids.drop_null().unique()) == 11


@pytest.mark.parametrize(
    ("monomers", "dyad"),
    [
        ([TPA, ADIPIC, GLYCOL], "*OCCOC(=O)CCCCC(=O)OCCOC(=O)c1ccc(cc1)C(*)=O"),
        ([ADIPIC, HMDA, "NCCCCN"], "*NCCCCNC(=O)CCCCC(=O)NCCCCCCNC(=O)CCCCC(*)=O"),
        ([STYRENE, MMA], "*CC(c1ccccc1)CC(*)(C)C(=O)OC"),
        (["O=C1CCCCCO1", "O=C1CCCCO1"], "*OCCCCCC(=O)OCCCCC(*)=O"),
        (["OCCCCO", "OCCCCCCO"], "*OCCCCOC(=O)OCCCCCCOC(*)=O"),
    ],
)
def test_the_junctions_are_the_reactions_links(monomers, dyad):
    (text,) = enumerate_monomers(monomers, comonomers=1, step=50)["smiles"].loc[
        lambda s: s.str.contains(r"\|")
    ]
    assert [chain[0] for chain in dyads(*units_in(text))] == identify([dyad]).ids.to_pylist()


@pytest.mark.parametrize(
    "monomers",
    [
        [STYRENE, VINYL_ACETATE],
        [MMA, "C=CC"],
        ["C1CO1", "O=C1CCCCCN1"],
        [TPA, "ClC(=O)c1ccc(cc1)C(=O)Cl", HMDA],
    ],
)
def test_monomers_that_do_not_copolymerize_give_no_series(monomers):
    assert Series(Library(monomers), 1, 10).copolymers == 0


def test_two_monomers_of_each_role_share_out_by_their_products():
    (family,) = Library([TPA, ADIPIC, HMDA, MDA]).families
    text_of = {row[6:]: row[0] for row in series_rows(family, [[0, 1], [0, 1]], steps=10, width=4)}
    assert text_of[0.2, 0.5, 0.8, 0.5].endswith("|0.1|0.1|0.4|0.4")


STOCK = [TPA, ADIPIC, GLYCOL, BPA, DFBP, DCDPS, HMDA, MDA, MDI, PMDA, STYRENE, MMA, VINYL_ACETATE]


@settings(max_examples=15, deadline=None)
@given(st.sets(st.sampled_from([*STOCK, "C=C", "C=CC#N", "C=CC(=O)OC"]), min_size=6), st.integers(1, 3))
def test_the_count_that_is_said_first_is_the_number_made(monomers, comonomers):
    series = Series(Library(sorted(monomers)), comonomers, 25)
    copolymers = [row[0] for row in series if "|" in row[0]]
    assert len(copolymers) == series.copolymers
    assert identify(copolymers[::25]).accepted.all()


def test_too_many_copolymers_are_refused_with_their_number():
    with pytest.raises(PolyscreenError, match=r"make [\d,]{11,} copolymers, and the limit"):
        enumerate_monomers([monomer.smiles for monomer in all_monomers()], comonomers=2)


@pytest.mark.parametrize("options", [{"comonomers": 9}, {"comonomers": -1}, {"comonomers": 1, "step": 30}])
def test_bad_options_are_refused(options):
    with pytest.raises(PolyscreenError, match=list(options)[-1]):
        enumerate_monomers([STYRENE, MMA], **options)


def test_the_command_writes_a_pool(cli, tmp_path):
    stock, pool = tmp_path / "stock.csv", tmp_path / "pool.csv"
    stock.write_text(f"name,smiles\nstyrene,{STYRENE}\nMMA,{MMA}\n")
    result = cli("enumerate", "--monomers", stock, "--comonomers", 1, "--step", 25, "--output", pool)
    assert "homopolymers: 3" in result.stderr
    table = open_table(pool)
    assert len(identify(table.read().cells[table.structure].to_pylist()).ids.drop_null().unique()) == 5
