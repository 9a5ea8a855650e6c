import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem

from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.libraries.monomers import Library

TPA, GLYCOL, HMDA = "OC(=O)c1ccc(cc1)C(=O)O", "OCCO", "NCCCCCCN"
PMDA, MDI = "O=C1OC(=O)c2cc3C(=O)OC(=O)c3cc12", "O=C=Nc1ccc(Cc2ccc(N=C=O)cc2)cc1"
PET, NYLON_66 = "*OCCOC(=O)c1ccc(C(*)=O)cc1", "*NCCCCCCNC(=O)CCCCC(*)=O"
PLLA, POLYALANINE = "*O[C@@H](C)C(*)=O", "*N[C@@H](C)C(*)=O"

NAMED = {
    "PET": ("polyester", [TPA, GLYCOL], PET),
    "PET from the dimethyl ester": ("polyester", ["COC(=O)c1ccc(cc1)C(=O)OC", GLYCOL], PET),
    "PET from the chloride": ("polyester", ["ClC(=O)c1ccc(cc1)C(=O)Cl", GLYCOL], PET),
    "glycol phthalate": ("polyester", ["O=C1OC(=O)c2ccccc12", GLYCOL], "*OCCOC(=O)c1ccccc1C(*)=O"),
    "glycol maleate": ("polyester", ["O=C1OC(=O)C=C1", GLYCOL], "*OCCOC(=O)/C=C\\C(*)=O"),
    "glycol fumarate": ("polyester", ["OC(=O)/C=C/C(=O)O", GLYCOL], "*OCCOC(=O)/C=C/C(*)=O"),
    "PLLA from the acid": ("polyester", ["C[C@H](O)C(=O)O"], PLLA),
    "nylon 66": ("polyamide", ["OC(=O)CCCCC(=O)O", HMDA], NYLON_66),
    "nylon 66 from a salt": ("polyamide", ["OC(=O)CCCCC(=O)O", "[NH3+]CCCCCC[NH3+].[Cl-].[Cl-]"], NYLON_66),
    "nylon 11": ("polyamide", ["NCCCCCCCCCCC(=O)O.O"], "*NCCCCCCCCCCC(*)=O"),
    "Kevlar": ("polyamide", [TPA, "Nc1ccc(N)cc1"], "*Nc1ccc(NC(=O)c2ccc(C(*)=O)cc2)cc1"),
    "piperazine terephthalamide": ("polyamide", [TPA, "C1CNCCN1"], "*N1CCN(CC1)C(=O)c1ccc(C(*)=O)cc1"),
    "Kapton": (
        "polyimide",
        [PMDA, "Nc1ccc(Oc2ccc(N)cc2)cc1"],
        "*Oc1ccc(cc1)N1C(=O)c2cc3C(=O)N(c4ccc(*)cc4)C(=O)c3cc2C1=O",
    ),
    "a chiral polyimide": (
        "polyimide",
        [PMDA, "C[C@H](N)CN"],
        "C[C@H](N1C(=O)c2cc3C(=O)N(*)C(=O)c3cc2C1=O)C*",
    ),
    "BPA polycarbonate": (
        "polycarbonate",
        ["CC(C)(c1ccc(O)cc1)c1ccc(O)cc1"],
        "*Oc1ccc(C(C)(C)c2ccc(OC(*)=O)cc2)cc1",
    ),
    "MDI-butanediol": ("polyurethane", [MDI, "OCCCCO"], "*OCCCCOC(=O)Nc1ccc(Cc2ccc(NC(*)=O)cc2)cc1"),
    "hexamethylene urea": ("polyurea", ["O=C=NCCCCCCN=C=O", HMDA], "*NCCCCCCNC(*)=O"),
    "polyethylene": ("vinyl", ["C=C"], "*CC*"),
    "PMMA": ("vinyl", ["C=C(C)C(=O)OC"], "*CC(*)(C)C(=O)OC"),
    "poly(vinylene carbonate)": ("vinyl", ["C1=COC(=O)O1"], "*C1OC(=O)OC1*"),
    "PTFE": ("vinyl", ["FC(F)=C(F)F"], "*C(*)(F)F"),
    "PVDF": ("vinyl", ["C=C(F)F"], "*CC(*)(F)F"),
    "polyisoprene": ("vinyl", ["C=CC(C)=C"], "*CC=C(C)C*"),
    "sodium polyacrylate": ("vinyl", ["[Na+].C=CC(=O)[O-]"], "*CC(*)C(=O)[O-].[Na+]"),
    "ETFE": ("alternating-vinyl", ["C=C", "FC(F)=C(F)F"], "*CCC(F)(F)C(F)(F)*"),
    "alternating SAN": ("alternating-vinyl", ["C=CC#N", "C=Cc1ccccc1"], "*CC(C#N)CC(*)c1ccccc1"),
    "nylon 6": ("ring-opening", ["O=C1CCCCCN1"], "*NCCCCCC(*)=O"),
    "polycaprolactone": ("ring-opening", ["O=C1CCCCCO1"], "*OCCCCCC(*)=O"),
    "PLLA": ("ring-opening", ["C[C@@H]1OC(=O)[C@H](C)OC1=O"], PLLA),
    "poly-L-alanine": ("ring-opening", ["C[C@@H]1NC(=O)OC1=O"], POLYALANINE),
    "PEO": ("ring-opening", ["C1CO1"], "*CCO*"),
    "PTMO": ("ring-opening", ["C1CCOC1"], "*CCCCO*"),
    "PDMS": ("ring-opening", ["C[Si]1(C)O[Si](C)(C)O[Si](C)(C)O[Si](C)(C)O1"], "*O[Si](*)(C)C"),
    "PTMC": ("ring-opening", ["O=C1OCCCO1"], "*OCCCOC(*)=O"),
    "polyethyloxazoline": ("ring-opening", ["CCC1=NCCO1"], "*CCN(*)C(=O)CC"),
    "polynorbornene": ("romp", ["C1=CC2CCC1C2"], "*C=CC1CCC(*)C1"),
    "polybutadiene": ("romp", ["C1=CCCC=CCC1"], "*CC=CC*"),
    "linear poly-DCPD": ("romp", ["C1C=CC2C1C3CC2C=C3"], "*C=CC1CC(*)C2CC=CC12"),
}


def ids(texts):
    found = identify(list(texts)).ids.to_pylist()
    assert None not in found
    return sorted(found)


@pytest.mark.parametrize(("reaction", "monomers", "polymer"), NAMED.values(), ids=NAMED)
def test_named_polymers(reaction, monomers, polymer):
    (candidate,) = Library(monomers, [reaction])
    assert ids([candidate.smiles]) == ids([polymer])
    assert candidate.reaction == reaction
    assert {candidate.monomer_1, candidate.monomer_2} - {None} == set(monomers)


@settings(max_examples=100)
@given(st.sampled_from(list(NAMED.values())), st.integers(1, 10**6))
def test_a_monomers_spelling_does_not_matter(named, seed):
    reaction, monomers, polymer = named
    respelled = [Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(m), 1, seed)[0] for m in monomers]
    assert ids(c.smiles for c in Library(respelled, [reaction])) == ids([polymer])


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
        (HMDA, "no partner"),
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


def test_an_unknown_reaction_lists_the_known():
    with pytest.raises(PolyscreenError, match="polyimide"):
        Library([GLYCOL], ["suzuki"])
