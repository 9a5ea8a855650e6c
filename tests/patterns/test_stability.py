from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from polylib.identity.polymers import identify
from polylib.libraries.blocks import BLOCKS
from polylib.patterns.groups import GROUPS, SYNONYMS
from polylib.patterns.stability import SEPARATOR, UNSTABLE_LINKS, instabilities

UNSTABLE = {
    "peroxide": ["*OCCO*", "*CC(*)OO"],
    "N-O link": ["*ON*", "*NC(=O)CCO*"],
    "carbamic anhydride": ["CO-NH-CO-O", "*NC(=S)SC(=O)CC*"],
    "carbonic anhydride": ["*OC(=O)OC(=O)CC*", "*OC(=S)OC(=O)CC*"],
    "thioacyl anhydride": ["*C(=S)CCC(=O)O*"],
    "oxalic anhydride": ["CO-CO-O"],
    "oxalyl imide": ["CH2-CO-NH-CO-CO-NH"],
    "ortho diamide": ["*NCCCCCCNC(=O)c1ccccc1C(=O)*", "*Nc1ccc(cc1)NC(=O)c1nccnc1C(=O)*"],
    "dithioimide": ["CS-NH-CS-C6H4"],
    "vicinal tricarbonyl": ["*C(=O)*", "CO-CO-CH2-CO"],
    "thioketone": ["CH2-CS-CH2", "CS-C6H4"],
    "nitrogen chain": ["*N*", "*OCC(*)CN=[N+]=[N-]"],
    "hydrazo link": ["NH-C6H4-NH"],
    "N-H hemiaminal": ["O-CH2-CH2-NH-CH2"],
    "N-H aminal": ["CH2-NH"],
    "acylal": ["CH2-O-CO-C6H4-CO-O"],
    "hemiacetal": ["*CC(O)O*"],
    "carbamic or carbonic acid": ["*CC(*)NC(=O)O"],
    "aminothiophene": ["NH-C4H2S"],
    "heteroatom halide": ["*N=P(Cl)(Cl)*", "*CCN(Cl)*"],
    "acyl halide or ketene": ["*CC(*)C(=O)Cl", "*CC(*)C=C=O"],
    "explosive group": ["*CC(*)O[N+](=O)[O-]", "*CC(*)C(=O)C=[N+]=[N-]"],
}
REAL = [
    "*CO*", "*NNC(=O)c1ccc(cc1)C(=O)*", "*OC(=O)CCCCCCCCC(=O)*", "*OCCOC(=O)C(=O)*", "*CCSSSS*",
    "*NCCNC(=S)*", "*NCCNC(=O)C(=O)*", "*NCNC(=O)*", "*N(CCCC)C(=O)*", "*CC(*)c1ccc(cc1)[N+](=O)[O-]",
    "*c1noc(n1)*", "*c1ccc(c2nonc12)*", "*CCn1cc(nn1)*", "*Nc1ccc(cc1)*", "*CCN*", "*N=Nc1ccc(cc1)*",
    "*CC(*)Cl", "*CCC(=O)*", "*OC1C(CO)OC(C(O)C1O)*", "*OC1C(COC(C)=O)OC(C(OC(C)=O)C1OC(C)=O)*",
    "*N1C(=O)C(=O)N(C1=O)c1ccc(cc1)*", "*N=P(OCC(F)(F)F)(OCC(F)(F)F)*", "*CC(*)c1cc[n+]([O-])cc1",
    "*CC1C(=O)OC(=O)C1*", "*N1CCN(CC1)C(=O)c1ccccc1C(=O)*",
    "*Nc1ccc(cc1)NC(=O)c1cc(C(=O)O)c(cc1C(=O)O)C(=O)*",
]  # fmt: skip


def test_each_link_is_found_by_its_name():
    assert list(UNSTABLE) == [link.name for link in UNSTABLE_LINKS]
    for name, units in UNSTABLE.items():
        for unit, names in zip(units, instabilities(identify(units)).to_pylist(), strict=True):
            assert name in (names or "").split(SEPARATOR), unit


def test_real_polymers_that_look_alike_are_not_flagged():
    polymers = identify(REAL)
    assert polymers.accepted.all()
    assert dict(zip(REAL, instabilities(polymers).to_pylist(), strict=True)) == dict.fromkeys(REAL)


def test_rejected_structures_and_empty_pools_have_no_flags():
    assert instabilities(identify(["no", "*OCCO*", None])).to_pylist() == [None, "peroxide", None]
    assert len(instabilities(identify([]))) == 0


@given(st.lists(st.sampled_from(sorted(BLOCKS)), min_size=2, max_size=6))
def test_a_chain_is_a_peroxide_exactly_if_two_oxygens_meet_even_across_the_cut(blocks):
    names = instabilities(identify(["-".join(blocks)]))[0].as_py() or ""
    assert ("peroxide" in names) == (("O", "O") in zip(blocks, blocks[1:] + blocks[:1], strict=True))


def test_under_two_percent_of_polymers_with_a_measured_tg_are_flagged(public_data):
    polymers = identify(pd.read_csv(public_data / "Polymer_Tg.csv").PSMILES)
    ids = np.array(polymers.ids.to_pylist())[polymers.accepted]
    flagged = np.array(instabilities(polymers).is_valid())[polymers.accepted]
    assert len(set(ids)) > 6000
    assert 0 < len(set(ids[flagged])) < 0.02 * len(set(ids))


def test_the_manual_lists_every_link_and_group():
    manual = (Path(__file__).parents[2] / "docs" / "filters.md").read_text()
    assert [name for name, reason in UNSTABLE_LINKS if f"| {name} | {reason} |" not in manual] == []
    assert [name for name in (*GROUPS, *SYNONYMS) if f"`{name}`" not in manual] == []


def test_a_copolymer_has_the_links_of_its_units_and_none_from_joining_them_backwards():
    real = [
        "*OC(C)C(=O)*.*OCCCCCC(=O)*",
        "*OC(C)C(=O)*.*C(=O)CO*",
        "*NCCCCCC(=O)*.*OCCCCCC(=O)*",
        "*CO*.*OCC*",
        "*OCCOC(=O)c1ccc(cc1)C(=O)*.*Oc1ccc(cc1)C(=O)*",
        "*OCCCOC(=O)*.*OC(C)C(=O)*",
        "*CCO*.*OC(C)C(=O)*",
        "*O[Si](C)(C)*.*Oc1ccc(cc1)C(C)(C)c1ccc(cc1)OC(=O)*",
    ]
    units = [*real, "*CC(*)OO.*CC(*)C(=O)Cl"]
    flags = instabilities(identify(f"{pair}|0.4|0.6" for pair in units)).to_pylist()
    assert flags == [None] * len(real) + ["peroxide, acyl halide or ketene"]
