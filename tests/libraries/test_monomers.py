import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known_syntheses import (
    BPA,
    DFBP,
    GLYCOL,
    HMDA,
    MDA,
    NAMED,
    NYLON_66,
    PAI,
    PBI,
    PEEK,
    PMDA,
    POLYSULFATE,
    POLYSULFONE,
    POLYTHIOUREA,
    PONB,
    PPO,
    TPA,
)
from rdkit import Chem

from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.libraries.monomers import Library, polymers_of


def ids(texts):
    found = identify(list(texts)).ids.to_pylist()
    assert None not in found
    return sorted(found)


@pytest.mark.parametrize(("reaction", "monomers", "polymer"), NAMED.values(), ids=NAMED)
def test_named_polymers(reaction, monomers, polymer):
    (candidate,) = polymers_of(monomers, [reaction])
    assert ids([candidate.smiles]) == ids([polymer])
    assert candidate.reaction == reaction
    assert {candidate.monomer_1, candidate.monomer_2} - {None} == set(monomers)


@settings(max_examples=100)
@given(st.sampled_from(list(NAMED.values())), st.integers(1, 10**6))
def test_a_monomers_spelling_does_not_matter(named, seed):
    reaction, monomers, polymer = named
    respelled = [Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(m), 1, seed)[0] for m in monomers]
    assert ids(c.smiles for c in polymers_of(respelled, [reaction])) == ids([polymer])


def test_the_known_dielectrics_come_from_their_monomers():
    with (Path(__file__).parent / "dielectric-monomers.csv").open() as file:
        names = {row["smiles"]: row["name"] for row in csv.DictReader(file)}
    library = Library(names)
    made = {(ids([c.smiles])[0], names[c.monomer_1], names.get(c.monomer_2)) for c in library}
    for polymer, *monomers in [
        (PEEK, "DFBP", "hydroquinone"),
        (POLYSULFONE, "DCDPS", "BPA"),
        (POLYSULFATE, "BPA fluorosulfate", "BPA"),
        (PPO, "xylenol", None),
        (PAI, "TMA chloride", "MDA"),
        (PBI, "DAB", "IPC"),
        (POLYTHIOUREA, "thiourea", "MDA"),
        (POLYTHIOUREA, "thiophosgene", "MDA"),
        (PONB, "oxaNB anhydride", "5-Cl-2-Me-aniline"),
        (PONB, "ONB-2Me5Cl", None),
    ]:
        assert (*ids([polymer]), *monomers) in made
    assert not library.unused


def test_a_benzimidazole_comes_in_each_tautomer_or_in_one():
    monomers = ["Nc1ccc(cc1N)-c1ccc(N)c(N)c1", TPA]
    assert len(set(ids(c.smiles for c in Library(monomers)))) == 3
    assert len(list(Library(monomers, tautomers=False))) == 1


@pytest.mark.parametrize(
    "monomers",
    [
        ["OC(=O)c1ccccc1C(=O)O", HMDA],
        ["OC(=O)CCC(=O)O", HMDA],
        ["OC(=O)/C=C\\C(=O)O", HMDA],
        ["O=C1CCC(=O)O1", HMDA],
        ["OC(=O)CC(=O)O", GLYCOL],
        [GLYCOL],
        ["OCC(C)(C)CO"],
        ["Oc1ccccc1O"],
        [TPA, "Nc1ccccc1N"],
        [PMDA, "Nc1ccccc1N"],
        ["ClC(Cl)=S", "NCCN"],
        ["O=C=NCCCCCCN=C=O", "Nc1cc(N)c(O)cc1O"],
        ["O=C=NCCCCCCN=C=O", "Nc1cc(N)cc(c1)C(=O)O"],
        [DFBP, "OCCCCO"],
        ["Fc1ccc(F)cc1", BPA],
        ["O=C(c1cccc(F)c1)c1cccc(F)c1", BPA],
        ["O=C(c1ccc(Cl)cc1)c1ccc(Cl)cc1", BPA],
        ["COC(=O)c1ccc(cc1)C(=O)OC", BPA],
        ["CC(C)(C)c1cccc(c1O)C(C)(C)C"],
        ["NCCCC(=O)O"],
        ["OCC1CO1"],
        ["C=C(c1ccccc1)c1ccccc1"],
    ],
    ids=" + ".join,
)
def test_what_gives_no_linear_high_polymer_is_not_made(monomers):
    assert polymers_of(monomers) == []


@pytest.mark.parametrize(
    "monomers",
    [
        ["OC(=O)/C=C/C(=O)O", HMDA],
        ["CCOC(=O)CC(=O)OCC", GLYCOL],
        ["OC1COC2C(O)COC12"],
        ["CC1(C)C(O)C(C)(C)C1O"],
    ],
    ids=" + ".join,
)
def test_their_near_relatives_are_made(monomers):
    assert len(polymers_of(monomers)) == 1


def test_polymers_of_uses_every_monomer():
    assert [made.reaction for made in polymers_of([BPA, DFBP])] == ["aromatic-substitution"]
    assert [made.reaction for made in polymers_of([BPA])] == ["polycarbonate", "polysulfate"]


def test_a_family_gives_any_pair_by_its_indices():
    (family,) = Library([TPA, HMDA, "OC(=O)CCCCC(=O)O", MDA], ["polyamide"]).families
    assert [[player.monomer for player in side] for side in family.players] == [
        [TPA, "OC(=O)CCCCC(=O)O"],
        [HMDA, MDA],
    ]
    assert ids(made.smiles for made in family.polymers(1, 0)) == ids([NYLON_66])


def test_an_isothiocyanate_goes_with_polyurea_too_but_is_listed_once():
    monomers = ["S=C=NCCCCN=C=S", HMDA]
    assert [made.reaction for made in Library(monomers)] == ["polythiourea"]
    assert [made.reaction for made in Library(monomers, ["polyurea"])] == ["polyurea"]


def test_two_unsymmetric_monomers_make_two_chains():
    made = Library(["OC(=O)CC(C)C(=O)O", "OCC(F)CCO"], ["polyester"])
    expected = ["*C(=O)CC(C)C(=O)OCC(F)CCO*", "*C(=O)CC(C)C(=O)OCCC(F)CO*"]
    assert ids(c.smiles for c in made) == ids(expected)


def test_a_cis_epoxide_opens_trans():
    (candidate,) = Library(["C1CC[C@H]2O[C@H]2C1"])
    diol = Chem.MolFromSmiles(candidate.smiles.replace("*O", "O").replace("O*", "O").replace("*", "O"))
    assert len({label for _, label in Chem.FindMolChiralCenters(diol)}) == 1  # R,R or S,S


@pytest.mark.parametrize(
    ("monomer", "reason"),
    [
        ("C=Cc1ccc(C=C)cc1", "cross-link"),
        ("OCC(O)CO", "cross-link"),
        ("C1OC1CCC1CO1", "cross-link"),
        ("C1=CCCCC1", "too little strain"),
        ("O=C1CCCO1", "too little strain"),
        ("CCO", "only one hydroxyl"),
        ("O", "no reactive group"),
        (HMDA, "no partner for it: as a diamine, it needs a diacid"),
        ("Nc1ccccc1", "only one amine"),
        ("NCCO", "only one"),
        ("Nc1ccccc1N", "neighbouring amines would close a ring"),
        ("OC(=O)CC(=O)O", "loses carbon dioxide"),
        ("OCC(N)CO", "its amine group would compete"),
        ("Fc1ccc(F)cc1", "nothing activates"),
        ("ClC(Cl)=O", "takes for granted"),
        ("[Na+].[Na+].[O-]C(=O)CCCCC(=O)[O-]", "not its salt"),
        ("C(O)CCCO", "the same monomer as OCCCCO"),
        ("C=CC.OCCO", "mixture"),
        ("C=C(", "not a valid SMILES"),
        ("*CC*", "repeat unit"),
        ("C" * 2000, "limit"),
    ],
)
def test_unused_monomers_have_a_reason(monomer, reason):
    library = Library(["OCCCCO", monomer])
    assert list(library.unused) == [monomer]
    assert reason in library.unused[monomer]
    assert [candidate.reaction for candidate in library] == ["polycarbonate"]


def test_a_monomer_whose_reaction_was_not_chosen_is_told_so():
    unused = Library([TPA, GLYCOL, "C=Cc1ccccc1", HMDA], ["polyester"]).unused
    assert unused["C=Cc1ccccc1"] == "its reaction was not chosen: it needs vinyl"
    assert "not chosen: it needs polyamide" in unused[HMDA]


def test_an_unknown_reaction_lists_the_known():
    with pytest.raises(PolyscreenError, match="polyimide"):
        Library([GLYCOL], ["suzuki"])
