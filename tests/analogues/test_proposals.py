from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem

from polylib.analogues.changes import Scope
from polylib.analogues.edits import monomer_edits
from polylib.analogues.pool import analogue_pool, read_leads
from polylib.analogues.supply import Supply
from polylib.catalogue.monomers import all_monomers, monomer_named
from polylib.errors import PolyscreenError
from polylib.identity.compositions import read_composition
from polylib.identity.polymers import identify
from polylib.libraries.monomers import polymers_of

SAN = "*CC(*)C#N.*CC(*)c1ccccc1|0.3|0.7"


@cache
def analogues(*leads, stock=None, most=5000, **scope):
    supply = Supply(stock and {monomer_named(name).smiles: None for name in stock})
    return analogue_pool(read_leads(leads), supply, Scope(most, **scope)).table.to_pandas()


def ids(*structures):
    return identify(list(structures)).ids.to_pylist()


def edited(name, reaction):
    return {edit.smiles for edit in monomer_edits(monomer_named(name).smiles, reaction, Supply())}


@pytest.mark.parametrize(
    ("lead", "change", "result"),
    [
        ("Kapton", "ODA → 3,4'-ODA: para to meta", "PMDA-3,4'-ODA"),
        ("Kapton", "ODA → 3,3'-ODA: para to meta on both sides", "PMDA-3,3'-ODA"),
        ("Kapton", "ODA → DDS: linker O replaced by SO2", "PMDA-DDS"),
        ("Kapton", "ODA → 6FODA: 2 × CF3 added meta to NH2", "PMDA-6FODA"),
        ("Kapton", "PMDA → 6FDA: another monomer", "6FDA-ODA"),
        ("Ultem", "MPD → PPD: meta to para", "BPADA-PPD"),
        ("BPDA-TFMB", "TFMB → DMBZ: 2 × CF3 replaced by CH3", "BPDA-DMBZ"),
        ("BPDA-TFMB", "BPDA → ODPA: linker O inserted", "ODPA-TFMB"),
        ("BPDA-TFMB", "BPDA → a-BPDA: 4- to 3-phthalic", "a-BPDA-TFMB"),
        ("polycarbonate", "BPA → TMBPA: 4 × CH3 added ortho to OH", "TMBPA polycarbonate"),
        ("PMMA", "MMA → methyl acrylate: CH3 removed", "poly(methyl acrylate)"),
        ("nylon 6,6", "HMDA → 1,4-diaminobutane: linker CH2CH2 removed", "nylon 4,6"),
        (SAN, "AN → MAN: CH3 added in the α position", "*CC(*)(C)C#N.*CC(*)c1ccccc1|0.3|0.7"),
        (SAN, "styrene: from 70% to 50% of the units", "*CC(*)C#N.*CC(*)c1ccccc1|0.5|0.5"),
        ("polystyrene", "30% of styrene → AN: a comonomer", SAN),
    ],
)
def test_a_change_is_named_for_what_it_does(lead, change, result):
    rows = analogues(lead).query("change == @change")
    assert ids(*rows.smiles) == ids(result) != [None]


@pytest.mark.parametrize("lead", ["Kapton", "PEEK", "polycarbonate", "polystyrene", "nylon 6,6", "nylon 6"])
def test_each_analogue_is_distinct_is_not_the_lead_and_follows_from_its_monomers(lead):
    pool = analogues(lead, comonomers=0)
    found = ids(*pool.smiles)
    assert len({*found, *ids(lead)}) == len(pool) + 1
    assert "comonomer" not in set(pool.change_kind)
    for polymer_id, (_, row) in zip(found, pool.iterrows(), strict=True):
        made = polymers_of(row.filter(regex=r"monomer_\d").dropna(), [row.reaction])
        assert polymer_id in ids(*(polymer.smiles for polymer in made))


def test_the_spelling_of_the_lead_does_not_matter():
    one, other = analogues("nylon 6,6"), analogues("*CCCC(=O)NCCCCCCNC(=O)C*")
    assert one.drop(columns="lead").equals(other.drop(columns="lead"))


@settings(max_examples=20)
@given(st.sampled_from([own.smiles for own in all_monomers() if own.family == "aromatic diamine"]))
def test_an_unlisted_edit_of_a_symmetric_monomer_is_symmetric(smiles):
    def is_symmetric(text):
        mol = Chem.MolFromSmiles(text)
        classes = Chem.CanonicalRankAtoms(mol, breakTies=False)
        return len({classes[index] for (index,) in mol.GetSubstructMatches(Chem.MolFromSmarts("[NH2]"))}) == 1

    supply = Supply()
    for edit in monomer_edits(smiles, "polyimide", supply):
        if edit.words in ("meta to para", "para to meta") and smiles.count("c") == 6:
            continue  # one ring with a third substituent has no symmetric isomer
        assert is_symmetric(edit.smiles) or not is_symmetric(smiles) or supply.has(edit.smiles, "polyimide")


@pytest.mark.parametrize(
    ("monomer", "reaction", "implausible"),
    [
        ("ODA", "polyimide", "Nc1ccc(cc1)-c1ccc(N)cc1"),
        ("ODA", "polyimide", "Nc1ccc(cc1C(F)(F)F)Oc1ccc(N)c(c1)C(F)(F)F"),
        ("DFBP", "aromatic-substitution", "Fc1ccc(cc1)Oc1ccc(F)cc1"),
        ("DFBP", "aromatic-substitution", "O=C(c1ccc(F)c(F)c1)c1ccc(F)c(F)c1"),
        ("BPA", "polycarbonate", "CC(C)(c1ccc(O)cc1C)c1ccc(O)cc1C"),
        ("EG", "polyester", "OCOCO"),
    ],
)
def test_no_implausible_monomer_is_proposed(monomer, reaction, implausible):
    proposed = edited(monomer, reaction)
    assert proposed
    assert Chem.CanonSmiles(implausible) not in proposed


def test_other_monomers_come_from_the_stock_and_the_missing_are_marked():
    pool = analogues("Kapton", stock=("PMDA", "ODA", "TFMB", "MDA")).set_index("change")
    assert list(pool.query("change_kind == 'monomer'").index) == ["ODA → TFMB: another monomer"]
    assert pool.in_stock["ODA → MDA: linker O replaced by CH2"]
    missing = pool.loc["ODA → DDS: linker O replaced by SO2"]
    assert not missing.in_stock
    assert missing.missing_monomers == f"DDS (SA {missing.monomer_sa_score})"
    assert list(pool.in_stock) == list(pool.missing_monomers.isna())


def test_an_acid_in_stock_supplies_its_chloride():
    pool = analogues("Kevlar", stock=("TPA", "IPA", "PPD"), comonomers=0)
    assert ids(*pool.query("in_stock").smiles) == ids("IPC-PPD")


def test_a_copolymer_takes_only_monomers_that_copolymerize_with_the_rest():
    changes = set(analogues(SAN).change)
    assert "AN → MMA: another monomer" in changes
    assert not {"AN → VAc: another monomer", "10% of AN → VAc: a comonomer"} & changes


def test_a_block_copolymer_stays_one():
    assert all(analogues(f"{SAN}|block").smiles.str.endswith("|block"))


def test_comonomers_are_bounded_in_number_and_go_in_steps():
    stock = ("PMDA", "ODA", "TFMB", "MDA", "DDS")
    mixes = analogues("Kapton", stock=stock, comonomers=2, step=25).query("change_kind == 'comonomer'")
    fractions = {tuple(sorted(read_composition(text).fractions)) for text in mixes.smiles}
    assert fractions == {(0.25, 0.75), (0.5, 0.5), (0.25, 0.25, 0.5)}


def test_a_budget_is_shared_among_the_kinds_and_drawn_by_the_seed():
    first, second = (analogues("polycarbonate", most=12, seed=seed) for seed in (1, 2))
    assert len(first) == 12
    assert set(first.change_kind) == set(analogues("polycarbonate").change_kind)
    assert set(first.smiles) != set(second.smiles)
    assert first.equals(analogues.__wrapped__("polycarbonate", most=12, seed=1))


def test_no_lead_is_an_analogue_of_another():
    pool = analogues("polystyrene", "poly(4-methylstyrene)", comonomers=0)
    assert not set(ids(*pool.smiles)) & set(ids("polystyrene", "poly(4-methylstyrene)"))
    assert pool.lead.nunique() == 2
    assert pool.smiles.is_unique


def test_a_lead_without_a_route_is_refused():
    with pytest.raises(PolyscreenError, match="None of the reactions makes parylene C"):
        analogues("parylene C")
    with pytest.raises(PolyscreenError, match="The reaction of Kapton is polyimide"):
        analogues("Kapton", reactions=("vinyl",))


def test_a_stereoregular_lead_has_the_route_of_its_unmarked_chain():
    pool = analogues("cis-1,4-polyisoprene", comonomers=0)
    assert "isoprene → 1,3-butadiene: CH3 removed" in set(pool.change)
    assert ids("*CC=C(C)C*")[0] not in ids(*pool.smiles)
