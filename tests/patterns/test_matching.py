import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem
from respelling import PLAIN, respell, spell

from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.patterns import chains
from polylib.patterns.groups import GROUPS, SYNONYMS
from polylib.patterns.matching import matches

KAPTON = "*N1C(=O)c2cc3c(cc2C1=O)C(=O)N(C3=O)c1ccc(cc1)Oc1ccc(cc1)*"
# RDKit and the periodic graph disagree on whether most of these rings are aromatic.
RINGS = [
    "c1cc(=O)oc2cc(ccc12)", "n1c(=O)cc(cc1)", "n1c(=O)n(C)c(=O)n(c1=O)", "C1=CC(=O)C(=CC1=O)", "c1nnc(o1)",
    "c1ccc2C(=O)c3cc(ccc3C(=O)c2c1)", "c1cc[n+](cc1)", "C1=CC(=C)C(=C1)", "n1c(=S)sc(c1)", "C1CC2CC1C(C2)",
    "N1C(=O)c2ccc3c4c(ccc(c24)C1=O)C(=O)N(C3=O)", "c1ccc2c(c1)oc1cc(ccc12)", "C1(OC(=O)c2ccccc21)",
]  # fmt: skip
SMARTS = [
    "C(=O)N", "c(=O)", "[R2]", "[R3]", "[r5;a]", "[x3]-!@*", "[CH2][CH2][CH2][CH2][CH2]", "C1CC1", "*1**1",
    "*1***1", "*1****1", "*1~*~*~*~*~*~1", "[D1;!#8]", "[CH3]", "[OH]", "[h2]", "[v4;X2]", "[z2]", "[Z1;c]",
    "[D{3-}]=,#*", "[r{4-5}]", "[X{-2}]~[+,-]", "[d3]@[d3]", "a-a", "a:a=*", "*!-*!:*!=*", "[A;R]=[A;R]",
    "[$(C=O);!$(C[#7,#8])]", "[$([#6][$([#8][$(c)])])]", "[!$(*~[#6])]", "[H]N[!#6]", "C(F)(F)C(F)F",
    "*(~*)(~*)(~*)~*", "[#6]([#6])([#6])~[#8]", "N.[Si]", "O~*~*~*~*~*~*~O", "[#1]", "[C;H2]([#6])[!C]",
]  # fmt: skip


def in_the_middle(pieces, smarts):
    """RDKit's answer on a long oligomer, for matches that start in its middle unit."""
    units = 2 * (14 // len(pieces)) + 3
    oligomer = Chem.MolFromSmiles("[Xe]" + "".join(pieces) * units + "[Xe]")
    size = (oligomer.GetNumAtoms() - 2) // units
    middle = set(range(1 + units // 2 * size, 1 + (units // 2 + 1) * size))

    def starts(part):
        query = Chem.MolFromSmarts(part, mergeHs=True)
        return {match[0] for match in oligomer.GetSubstructMatches(query, uniquify=False, maxMatches=10**6)}

    return [all(starts(part) & middle for part in one.split(".")) for one in smarts]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PLAIN + RINGS), min_size=1, max_size=4), st.randoms())
def test_any_spelling_matches_as_rdkit_does_in_the_middle_of_a_long_chain(pieces, random):
    polymers = identify([spell(pieces), respell(pieces, random)])
    patterns = [*SMARTS, *random.sample(sorted(GROUPS), 15)]
    expected = in_the_middle(pieces, [GROUPS.get(pattern, pattern) for pattern in patterns])
    for pattern, found in zip(patterns, expected, strict=True):
        assert matches(polymers, pattern).tolist() == [found] * 2, pattern


LINKS = ["amide", "imide", "ester", "carbonate", "urea", "thiourea", "urethane", "ether", "ketone", "sulfone",
         "sulfate", "anhydride", "hydroxyl", "amine", "sulfide", "carboxylic acid", "siloxane"]  # fmt: skip


@pytest.mark.parametrize(
    ("unit", "groups"),
    [
        ("*NCCCCCC(=O)*", {"amide"}),
        ("*OCCOC(=O)c1ccc(cc1)C(=O)*", {"ester"}),
        (KAPTON, {"imide", "ether"}),
        ("*Oc1ccc(cc1)C(C)(C)c1ccc(cc1)OC(=O)*", {"carbonate"}),
        ("*NCCCCNC(=O)*", {"urea"}),
        ("*NCCCCNC(=S)*", {"thiourea"}),
        ("*NCCCCOC(=O)*", {"urethane"}),
        ("*Oc1ccc(cc1)Oc1ccc(cc1)C(=O)c1ccc(cc1)*", {"ether", "ketone"}),
        ("*Oc1ccc(cc1)S(=O)(=O)c1ccc(cc1)*", {"ether", "sulfone"}),
        ("*Oc1ccc(cc1)OS(=O)(=O)*", {"sulfate"}),
        ("*OC(=O)CCCCC(=O)*", {"anhydride"}),
        ("*CC(*)O", {"hydroxyl"}),
        ("*CC(*)C(=O)O", {"carboxylic acid"}),
        ("*CC(*)N1CCCC1=O", {"amide"}),
        ("*CC(*)c1cc(=O)oc2ccccc12", {"ester"}),
        ("*CCN*", {"amine"}),
        ("*CO*", {"ether"}),
        ("*Sc1ccc(cc1)*", {"sulfide"}),
        ("*O[Si](C)(C)*", {"siloxane"}),
        ("*c1ccc(o1)*", set()),
    ],
)
def test_a_link_has_the_name_that_a_chemist_gives_it_and_no_other(unit, groups):
    assert {group for group in LINKS if matches(identify([unit]), group)[0]} == groups


EXAMPLES = {
    "acetal": "COCOC", "alcohol": "CO", "aldehyde": "C=O", "alkene": "C=C", "alkyne": "C#C",
    "aromatic": "n1ccccc1=O", "azo": "N=NC", "benzene": "c1ccccc1", "benzimidazole": "c1nc2ccccc2[nH]1",
    "benzothiazole": "c1nc2ccccc2s1", "benzoxazole": "c1nc2ccccc2o1", "bromine": "Br",
    "carbazole": "n1c2ccccc2c2ccccc21", "carbonyl": "C(=O)C", "chlorine": "Cl", "disulfide": "SSC",
    "epoxide": "C1CO1", "fluorene": "C1c2ccccc2-c2ccccc21", "fluorine": "F", "furan": "c1ccco1",
    "halogen": "I", "heteroaromatic": "c1cccs1", "hydrazide": "C(=O)NN", "imine": "C=NC", "iodine": "I",
    "ionic": "C(=O)[O-].[Na+]", "isocyanate": "N=C=O", "metal": "[Sn](C)(C)C",
    "naphthalene": "c1cccc2ccccc12", "nitrile": "C#N", "nitro": "N(=O)=O", "nitrogen": "N",
    "oxadiazole": "c1nnco1", "oxygen": "O", "PFAS": "C(F)(F)F", "phenol": "c1ccccc1O",
    "phosphate": "OP(=O)(O)O", "phosphazene": "N=P(C)(C)C", "phosphine oxide": "P(=O)(C)C",
    "phosphonate": "P(=O)(O)O", "phosphorus": "P(C)C", "pyridine": "c1ccncc1",
    "quinoxaline": "c1cnc2ccccc2n1", "silicon": "[Si](C)(C)C", "sulfonamide": "S(=O)(=O)N",
    "sulfonate": "S(=O)(=O)OC", "sulfonic acid": "S(=O)(=O)O", "sulfoxide": "S(=O)C", "sulfur": "S",
    "thioamide": "C(=S)N", "thiocarbonyl": "C(=S)C", "thioester": "C(=O)SC", "thiol": "S",
    "thiophene": "c1cccs1", "triazine": "c1ncncn1", "trifluoromethyl": "C(F)(F)F",
}  # fmt: skip


def test_every_other_group_finds_its_example_and_not_polypropylene():
    assert {*EXAMPLES, *LINKS} == set(GROUPS) >= set(SYNONYMS.values())
    for group, side in EXAMPLES.items():
        assert matches(identify([f"*CC(*){side}", "*CC(*)C"]), group).tolist() == [True, False], group


def test_pfas_follows_the_oecd_definition():
    pfas = ["*C(F)(F)*", "*CC(F)(F)*", "*C(F)(F)C(F)(Cl)*", "*CC(*)c1ccc(cc1)C(F)(F)F"]
    others = ["*CC(*)F", "*CC(*)C(F)F", "*CC(*)C(F)(F)Cl", "*CC(*)c1c(F)c(F)c(F)c(F)c1F", "*CC(*)C=C(F)F"]
    assert matches(identify(pfas + others), "PFAS").tolist() == [True] * 4 + [False] * 5


@pytest.mark.parametrize("name", ["Imide", "IMIDES", " imides "])
def test_a_name_is_read_in_any_case_and_number(name):
    assert matches(identify([KAPTON, "*CC*"]), name).tolist() == [True, False]


def test_the_chain_has_no_end_and_is_no_ring():
    polyethylene = identify(["*CC*"])
    assert matches(polyethylene, "C" * 200)[0]
    assert not any(matches(polyethylene, smarts)[0] for smarts in ("[CH3]", "[R]", "[#0]", "C1CCCCC1", "C@C"))


def test_like_atoms_on_one_centre_do_not_multiply_the_search():
    blocks = identify([f"*{'C(F)(F)' * length}O*" for length in (39, 40)])
    assert matches(blocks, "C(F)(F)" * 40).tolist() == [False, True]


def test_rejected_structures_empty_pools_and_batches_keep_their_rows(monkeypatch):
    polymers = identify([KAPTON, "no", "*CC*", None, "*CCO*"] * 5)
    monkeypatch.setattr(chains, "_BATCH_ATOMS", 16)
    np.testing.assert_array_equal(matches(polymers, "ether"), [True, False, False, False, True] * 5)
    assert len(matches(identify([]), "ether")) == 0


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("imid", "Did you mean imide"),
        ("polyester", "Did you mean ester"),
        ("flourine", "Did you mean fluorine"),
        ("PFOS", "Did you mean PFAS"),
        ("", "The groups are acetal"),
        ("C(=O", "neither a named group nor valid SMARTS"),
        ("C N", "neither a named group nor valid SMARTS"),
        ("C/C=C/C", "stereochemistry"),
        ("[C@H](C)O", "stereochemistry"),
        ("[13C]", "isotopes"),
        ("[C^2]", "hybridization"),
        ("[$(C.N)]", "cannot have a dot"),
        ("C" * 251, "more than 250 atoms"),
        ("C" * 5000, "more than 2,000 characters"),
        ("[$(" * 100 + "C" + ")]" * 100, "nested too deeply"),
        ("[" + "C," * 990 + "C]", "too many"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_pattern_is_refused_with_its_cause(pattern, message):
    with pytest.raises(PolyscreenError, match=message):
        matches(identify([]), pattern)


def test_a_search_that_would_not_end_is_stopped():
    odd_ring = "*1" + "~*" * 60 + "~1"
    with pytest.raises(PolyscreenError, match="tries did not settle it"):
        matches(identify(["*c1c2ccccc2c(c2ccccc12)*"]), "*~" * 150 + odd_ring)


def test_a_copolymer_contains_what_its_units_and_their_junctions_do():
    polymers = identify(
        ["*CC(*)C#N.*CC(*)c1ccccc1|0.3|0.7", "no", "*CC(*)C#N", "*CC(*)Cl.*CC*|0.1|0.9|block"]
    )
    assert matches(polymers, "nitrile").tolist() == [True, False, True, False]
    assert matches(polymers, "N#CCCCc").tolist() == [True, False, False, False]
    three_units = identify(["*CC(*)C#N.*CC(*)Cl.*CC(*)F|0.3|0.3|0.4"])
    assert matches(three_units, "N.Cl.F")[0]
