"""Each notation gives the polymer that it spells, or is rejected with its true reason."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polylib.catalogue.polymers import all_polymers
from polylib.identity import reasons
from polylib.identity.polymers import identify
from polylib.notations.plain import plain_notation

NYLON_66 = "*NCCCCCCNC(=O)CCCCC(*)=O"
PAIR = "[*:1]CC(F)[*:2].[*:3]CCCO[*:4]"
PLAIN_PAIR = "*CC(F)*.*CCCO*"


def rules(own, across):
    weights = dict.fromkeys(["1-1", "1-2", "2-2", "3-3", "3-4", "4-4"], own)
    weights |= dict.fromkeys(["1-3", "1-4", "2-3", "2-4"], across)
    return "".join(f"<{ends}:{weight}:{weight}" for ends, weight in weights.items() if weight)


SAME = {
    "[Ce]CC(F)[Th]": "*CC(F)*",
    "[3H]CC([3H])OC": "*CC(*)OC",
    "[R1]C[C@H]([R2])C": "*C[C@H](*)C",
    "*CC([R])Cl": "*CC(*)Cl",
    "[Cu]CC([Au])C(=O)[O-].[Na+]": "*CC(*)C(=O)[O-].[Na+]",
    "[R]CC([R])c1ccc([Au])cc1": "*CC(*)c1ccc([Au])cc1",
    "[R]CC[R].[R]CCO[R]|0.3|0.7": "*CC*.*CCO*|0.3|0.7",
    "{[][$]CC(F)[$][]}": "*CC(F)*",
    "{[$]CC[$]}": "*CC*",
    "{<CCO>}": "*CCO*",
    "CCC(C){[$][$]CC(c1ccccc1)[$][$]}[H]": "*CC(*)c1ccccc1",
    "{[][<]CCO[>];[>]O,[<][H][]}": "*CCO*",
    "{[][<]C(=O)CCCCC(=O)[<],[>]NCCCCCCN[>][]}": NYLON_66,
    "{<C(=O)CCCCC(=O)<, >NCCCCCCN>}": NYLON_66,
    "{[][<]C(=O)/C=C/C(=O)[<],[>]OC[C@H](C)O[>][]}": "*C(=O)/C=C/C(=O)OC[C@H](C)O*",
    "{[][$]CC[$],[$]CC(C)[$][]}|0.3|0.7": "*CC*.*CC(C)*|0.3|0.7",
    "C{-}C{n+}(F)": "*CC(F)*",
    "[H]c{-}(s1)cc(CCCCCC)c1{+n}[H]": "*c1cc(CCCCCC)c(*)s1",
    "c1{-}ccc{+n}cc1": "*c1ccc(*)cc1",
    "C{-}(=O)CCCCCN{+n}": "*C(=O)CCCCCN*",
    "*CC(Br)* |Sg:n:1,2,3::ht|": "*CC(Br)*",
    "*CCS* |$_AP1;;;;_AP2$|": "*CCS*",
    "COCCO[H] |Sg:n:2,3,4::ht|": "*CCO*",
    "CC(C)Cl |Sg:n:1,3:n:ht|": "*C(Cl)*",
    "OC[C@H](C)OC |Sg:n:1,2,3,4::ht|": "*C[C@H](C)O*",
    "CC/C=C\\CC |Sg:n:1,2,3,4::ht|": "*C/C=C\\C*",
    "*CC(*)C(=O)[O-].[Na+] |Sg:n:1,2,4,5,6::ht|": "*CC(*)C(=O)[O-].[Na+]",
    "*CC(F)CC(Br)* |Sg:n:1,2,3:30:ht,Sg:n:4,5,6:70:ht,Sg:ran:1,2,3,4,5,6::|": "*CC(F)*.*CC(Br)*|0.3|0.7",
    "*CCOCCS* |Sg:n:1,2,3:20:ht,Sg:n:4,5,6:60:ht,Sg:blk:1,2,3,4,5,6::|": "*CCO*.*CCS*|0.25|0.75|block",
    "[*:1]CCS[*:2]|1.0|<1-2:1:1~50": "*CCS*",
    f"{PAIR}|0.25|0.75|{rules(0.25, 0.25)}": f"{PLAIN_PAIR}|0.25|0.75",
    f"{PAIR}|0.25|0.75|<1-2:0.25:0.25<3-4:0.75:0.75<1-4:0.75:0.25<2-3:0.75:0.25": f"{PLAIN_PAIR}|0.25|0.75",
    f"{PAIR}|0.25|0.75|{rules(0.375, 0.125)}~200": f"{PLAIN_PAIR}|0.25|0.75|block",
    f"{PAIR}|0.5|0.5|{rules(0, 0.5)}": f"{PLAIN_PAIR}|0.5|0.5|alternating",
    f"{PAIR}|0.5|0.5|<1-4:1:1<2-3:1:1": "*CC(F)CCCO*",
    f"{PAIR}|0.5|0.5|<1-3:1:1<2-4:1:1": "*CC(F)OCCC*",
    "*CC*, *CCO* | 70:30 | block": "*CC*.*CCO*|0.7|0.3|block",
    "PS": "*CC(*)c1ccccc1",
    "nylon 6,6": NYLON_66,
    "PA 6.6": NYLON_66,
    "poly(vinyl chloride)": "*CC(*)Cl",
    "PS.PMMA|0.3|0.7": "*CC(*)c1ccccc1.*CC(*)(C)C(=O)OC|0.3|0.7",
    "PS.PVC|70:30 wt%": "PS.PVC|70 wt%|30 wt%",
    "poly(styrene-alt-maleic anhydride)": "*CC(c1ccccc1)C1C(=O)OC(=O)C1*",
    "CH2-O.PVC|0.3|0.7": "*CO*.*CC(*)Cl|0.3|0.7",
}
REJECTED = {
    "*CC(*)O[Ac]": "likely an abbreviation for acetyl",
    "[Pr]OC(=O)C(*)C*": "likely an abbreviation for propyl",
    "*O[Ar]C(*)=O": "likely an abbreviation for aryl",
    "[Ce]CC([Th])CO[Ts]": "likely an abbreviation for tosyl",
    "*CC(*)[Ph]": "is an abbreviation",
    "*CC(*)[R]": "unspecified group",
    "[e]Oc1cc([t])c([g])cc1O[d]": "ladder",
    "[Li]CCCC[Li]": reasons.MOLECULE,
    "Br[Mg]c1ccc([Mg]Br)cc1": reasons.MOLECULE,
    "[Cu]CCO": reasons.MOLECULE,
    "C(O)C": reasons.MOLECULE,
    "COC": reasons.MOLECULE,
    "OCCO.OC(=O)CCC(=O)O": reasons.MOLECULE,
    "{[][$]CC[$],[$]CC(C)[$][]}": "fractions are missing",
    "{[][$]CC[$][$]}{[$][<]CCO[>][]}": "several blocks",
    "{[][$]CC([$])C(=O)O{[>][<]CCO[>][<]}C[]}": "graft",
    "*CC(*)C(=O)O{[>][<]CCO[>][<]}C": "graft",
    "{[][$]CC([$])C[$][]}": "branched",
    "{[][<]CCO[<][]}": "do not let its unit join",
    "{[][<]C(=O)C(=O)[<],[>]NCCN[>],[>]NCCCN[>][]}": "fractions are missing",
    "CC{-}C{+n}C": "end groups or side groups",
    "C{-}C{+n}C{-}C{+s}(C)": "only a homopolymer",
    "*C(=O)CCOCCO* |Sg:n:6,7,8::ht|": "only a part of the chain",
    "*CC(*)C(=O)OCCOC |Sg:n:7,8,9::ht|": "only a part of the chain",
    "*CC(Br)* |Sg:n:1,2,3::hh|": "head to head",
    "*CC(*)* |Sg:n:1,2::ht|": "3 bonds cross",
    "OCCO |Sg:n:1,2,3:2:ht|": "1 bonds cross",
    "OCCOC |Sg:n:1,2,3:3:ht|": "oligomer",
    "C=CF |Sg:mon:0,1,2::|": "a monomer",
    "*CC(*) |$;;;Ph_p$|": "'Ph' is an abbreviation",
    "*C[C@H](*)C |&1:2|": "tacticity",
    "*CCCCO* |Sg:n:1,2,3,4,5::ht,Sg:n:2,3::ht|": "brackets within brackets",
    "*CC( |Sg:n:1,2::ht|": "not valid CXSMILES",
    f"{PAIR}|0.25|0.75|<1-4:0.5:0.5<2-3:0.5:0.5": "their fractions contradict",
    f"{PAIR}|0.5|0.5|{rules(0.1, 0.4)}": "not random, block or alternating",
    f"{PAIR}|0.5|0.5|<1-2:1:1<3-4:1:1": reasons.BLEND,
    f"{PAIR}|0.5|0.5|<1-4:1:1": "without a bond",
    "[*:1]CC(F)[*:2]|1.0|<1-1:1:1<2-2:1:1": "head to head",
    "[*:1]CC([*:3])[*:2]|1.0|<1-2:1:1<1-3:1:1": "branched",
    "*CC(*)Cl, *CC(*)OC": "2 units whose fractions are missing",
    "polystyrol ene": "did you mean",
    **dict.fromkeys(("PS/PMMA", "PS + PVC", "PS-b-PMMA", "PS-co-PMMA"), "a copolymer or blend"),
    "poly(ethylene-co-vinyl acetate)": "does not give its composition",
    "PS.PVC|1/3|2/3": "'1/3' is not a fraction",
    "{[][$]CC[$]": "brace is not closed",
    "styrene": "is a monomer",
}


@pytest.mark.parametrize(("written", "plain"), SAME.items())
def test_a_notation_gives_its_polymer(written, plain):
    found = identify([written, plain])
    assert found.reasons.to_pylist() == [None, None]
    assert found.psmiles[0] == found.psmiles[1]


@pytest.mark.parametrize(("written", "reason"), REJECTED.items())
def test_what_cannot_be_honoured_gets_its_reason(written, reason):
    assert reason in identify([written]).reasons[0].as_py()


@pytest.mark.parametrize(
    "unit", ["*C[Sn](C)(C)*", "*C#C[Au]C#C*", "*CC(*)C(=O)O[Cu]", "*CC(*)C(=O)O[Pr](Cl)Cl", "*CC(*)[3H]"]
)
def test_a_real_metal_beside_two_stars_stays(unit):
    assert plain_notation(unit) == unit


def test_every_name_of_the_catalogue_is_read():
    for polymer in all_polymers():
        assert set(map(plain_notation, polymer.names)) == {polymer.smiles}, polymer.name


@settings(max_examples=400)
@given(st.sampled_from([*SAME, *REJECTED]), st.data())
def test_a_damaged_notation_is_a_polymer_or_a_reject(text, data):
    start = data.draw(st.integers(0, len(text)))
    damaged = text[:start] + data.draw(st.text("*|{}[]<>$,.:-019C ", max_size=2))
    found = identify([damaged + text[start + data.draw(st.integers(0, 3)) :]])
    assert found.ids[0].is_valid != found.reasons[0].is_valid
