import csv
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem
from respelling import respell, spell, units

from polylib.identity import reasons
from polylib.identity.homopolymers import identify_chain, identify_chains
from polylib.identity.polymers import identify


def ids(*texts):
    polymers = identify(texts)
    assert polymers.reasons.null_count == len(texts), polymers.reasons
    return polymers.ids.to_pylist()


def test_each_named_polymer_has_one_id_of_its_own():
    with (Path(__file__).parent / "cases.csv").open() as file:
        cases = list(csv.DictReader(file))
    polymers = identify(case["psmiles"] for case in cases)
    found = defaultdict(set)
    for case, row in zip(cases, polymers.table.to_pylist(), strict=True):
        assert (row["reason"] is not None) == (case["expect"] == "reject"), case
        found[case["expect"]].add((row["polymer_id"], row["psmiles"]))
    assert all(len(spellings) == 1 for spellings in found.values()), found
    assert len(set.union(*found.values())) == len(found)


@pytest.mark.parametrize("stereo", [False, True])
@settings(max_examples=400)
@given(data=st.data(), random=st.randoms(use_true_random=False))
def test_every_spelling_gives_the_same_polymer(stereo, data, random):
    pieces = data.draw(units(stereo))
    first, second = identify([spell(pieces), respell(pieces, random)]).table.to_pylist()
    assert first["reason"] is None
    assert first == second
    assert identify([first["psmiles"]]).table.to_pylist() == [first]


@settings(max_examples=50)
@given(pool=st.lists(units(stereo=True), min_size=2, max_size=30), random=st.randoms(use_true_random=False))
def test_a_chain_does_not_depend_on_those_identified_with_it(pool, random):
    texts = [text for pieces in pool for text in (spell(pieces), respell(pieces, random))]
    assert identify_chains(texts) == [identify_chain(text) for text in texts]


def test_segments_that_differ_in_one_respect_are_not_taken_for_each_other():
    groups = ["CC", "C=C", "C#C", "CN", "C[NH3+]", "C[O-]", "CO", "C[18OH]", "C[CH2]"]
    groups += ["C1CC1", "C(C)C", "CCC", "c1ccccn1", "c1cccnc1", "C1CCCCC1"]
    texts = [f"*CC({group})*" for group in groups]
    assert identify_chains(texts) == [identify_chain(text) for text in texts]


@settings(max_examples=300)
@given(pieces=units(stereo=True))
def test_the_canonical_unit_is_the_same_chain_in_rdkits_eyes(pieces):
    """So no two polymers share one: a long stretch of the input chain contains the canonical unit."""
    unit = Chem.MolFromSmiles(identify([spell(pieces)]).psmiles[0].as_py().replace("*", "[1*]", 1))
    chain = Chem.MolFromSmiles("[1*]" + "".join(pieces) * 4 + "[2*]")
    query = Chem.AdjustQueryParameters.NoAdjustments()
    query.makeDummiesQueries = True
    for atom in unit.GetAtoms():
        if atom.GetAtomicNum() == 0:
            atom.SetIsotope(0)
    assert chain.HasSubstructMatch(Chem.AdjustQueryProperties(unit, query), useChirality=True)
    assert (chain.GetNumAtoms() - 2) % (unit.GetNumAtoms() - 2) == 0


@pytest.mark.parametrize(
    "spellings",
    [
        ("*CC(*)C(C)C", "*CC(*)[C@H](C)C", "*CC(*)[C@@H](C)C"),
        ("*CC(C)(C)*", "*C[C@](C)(C)*"),
        ("*CC(*)C=C(C)C", "*CC(*)/C=C(/C)C"),
        ("*C1CCC(*)CC1", "*[C@H]1CCC(*)CC1"),
        ("*OP1(*)=NP(F)(F)=NP(Cl)(Cl)=N1", "*OP1(*)N=P(F)(F)N=P(Cl)(Cl)N=1", "*Op1(*)np(Cl)(Cl)np(F)(F)n1"),
        ("*C/C=C1/CC[C@H](*)CC1", "*/C=C1/CC[C@H](C*)CC1"),
        ("*c1[nH]c2ccccc2c1*", "*c1c(-c2[nH]c3ccccc3c2*)c2ccccc2[nH]1"),
        ("*C/C=C/C*", "*=C/CC/C=*"),
        ("*CC(*)N(=O)=O", "*CC(*)[N+]([O-])=O"),
        ("*c1ccccc1*", "*C1=CC=CC=C1*", "*C1=C(*)C=CC=C1"),
        ("*CC(*)C[N+](C)(C)C.[Cl-].O", "O.O.[Cl-].[Cl-].*CC(C[N+](C)(C)C)CC(*)C[N+](C)(C)C"),
        ("CH2-CO-NH-C6H4", "*NC(=O)Cc1ccc(*)cc1", " *Cc1ccc(cc1)NC(*)=O "),
        ("*C/C=C=C=C/C*", "*CC\\C=C=C=C\\*", "*=C=C/CC/C=C=*"),
        ("*CC(*)C=C=C=C(C)C", "*CC(*)/C=C=C=C(/C)C"),
        ("*CC(*)C=C=C", "*CC(*)C=[C@]=C"),
        ("*CC=C=CC*", "*C/C=C=C/C*"),
        ("*CC(*)c1ccccc1", "\n*CC(*)c1ccccc1\r\n"),
        ("CH2-CO-NH-CS", "CH2-CO-\nNH-CS"),
        ("*C*", "*" + "C" * 1500 + "*"),
    ],
)
def test_spellings_that_only_look_different(spellings):
    assert len(set(ids(*spellings))) == 1


@pytest.mark.parametrize(
    "polymers",
    [
        ("*C1CCC(*)CC1", "*[C@H]1CC[C@H](*)CC1", "*[C@H]1CC[C@@H](*)CC1"),
        ("*CC=C1CCC(*)CC1", "*C/C=C1/CC[C@H](*)CC1"),
        ("*C=C*", "*/C=C/*", "*/C=C\\*", "*/C=C/C=C\\*", "*/C=C/C=C*"),
        ("*CC=C=C=CC*", "*C/C=C=C=C/C*", "*C/C=C=C=C\\C*"),
        ("*c1ccc(*)cc1", "*=C1C=CC(=*)C=C1"),
        ("*CC(*)C(=O)[O-].[Na+]", "*CC(*)C(=O)[O-].[K+]", "*CC(C(=O)[O-])CC(*)C(=O)[O-].[Na+].[K+]"),
        ("*CC*", "*C([2H])([2H])*", "*[13CH2]*", "*[CH]*"),
        ("*CC(*)c1cc[nH]n1", "*CC(*)c1ccn[nH]1"),
    ],
)
def test_polymers_that_only_look_alike(polymers):
    assert len(set(ids(*polymers))) == len(polymers)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (None, reasons.EMPTY),
        ("  ", reasons.EMPTY),
        ("CCO", reasons.MOLECULE),
        ("*CC", reasons.ONE_END),
        ("*C(*)C*", reasons.MANY_ENDS),
        ("*CC* nylon", reasons.WHITE_SPACE),
        *(
            (f"*CC(*){gap}c1ccccc1", reasons.WHITE_SPACE)
            for gap in ("\n", "\r\n", "\r", "\t", "\xa0", "\u2028")
        ),
        ("*CC*.C1" + "C" * 1900 + "C1", reasons.BY_CODE[reasons.LARGE_ION]),
        ("*CC2(*)C" + "[C@H]1CC[C@@H](CC1)" * 300 + "C2", reasons.BY_CODE[reasons.LARGE_MARKED_RING]),
        ("to be decided", reasons.SYNTAX),
        ("*CC=[C@]=CCO*", reasons.BY_CODE[reasons.ALLENE]),
        ("*=[C@@]=CCOC=*", reasons.BY_CODE[reasons.ALLENE]),
        ("*CC*é", reasons.SYNTAX),
        ("*c1ccc(*)n1", reasons.AROMATICITY),
        ("*C(C)(C)(C)C*", reasons.VALENCE),
        ("*C~C*", reasons.BY_CODE[reasons.EXOTIC]),
        ("*[Pt@SP1](*)(Cl)Cl", reasons.BY_CODE[reasons.EXOTIC]),
        ("C*C*", reasons.BY_CODE[reasons.INNER_END]),
        ("*" + "C" * 2001 + "*", reasons.BY_CODE[reasons.TOO_LARGE]),
        ("*" + "C" * 30_000 + "*", reasons.TOO_LONG),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_reject_says_why(text, reason):
    assert identify([text]).reasons.to_pylist() == [reason]


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from([*"CNOcns()=#12/\\.-", "[C@H]", "[H]", "[nH]", "[O-]", "[Na+]"]), max_size=12)
)
def test_any_text_is_a_polymer_or_a_reject(tokens):
    (row,) = identify([spell(tokens)]).table.to_pylist()
    assert (row["polymer_id"] is None) != (row["reason"] is None)
    if row["psmiles"]:
        assert ids(row["psmiles"]) == [row["polymer_id"]]


def test_ids_are_the_same_in_every_release():
    assert ids("*CC(*)C", "*COC(=O)c1ccc(cc1)C(=O)OC*", "*CC/C=C\\*", "*C(=O)O[C@H](*)C") == [
        "4fb9eb06e27d1bcf8ccd",
        "4be0793e7d060fad3cf1",
        "d28b0d767903a2c8a8c6",
        "b221e8158986620ed69c",
    ]


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from(["c", "c", "c", "n", "[nH]", "s", "o", "c(=O)", "n(C)", "[n+](C)", "C"]),
        min_size=2,
        max_size=7,
    )
)
def test_an_aromatic_ring_is_accepted_exactly_when_rdkit_accepts_it(ring):
    text = f"*CC(*)c1{''.join(ring)}c1"
    assert identify([text]).accepted[0] == (Chem.MolFromSmiles(text) is not None)


@pytest.mark.parametrize("rings", [0, 22])
def test_units_keep_their_identity_around_255_atoms_and_bonds(rings):
    """There RDKit's binary form widens its indices."""
    for atoms in range(228, 260):
        body = "C" * (atoms - 3 * rings) + "C1CC1" * rings
        assert len(set(ids(f"*O{body}*", f"*{body}O*", f"*O{body}O{body}*"))) == 1


def test_no_structure_takes_a_kernel_out_of_bounds(tmp_path):
    """Kernels check no index, so this compiles them again with checks, in a process of its own."""
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_OPT": "0"}
    script = Path(__file__).parents[1] / "extremes.py"
    result = subprocess.run([sys.executable, script, "3000"], env=checked, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > 500
    assert result.stderr.count("Compiling the numerical kernels") == 1


def test_hundreds_of_marks_on_symmetric_rings_are_each_judged():
    cis, trans, idle = "[C@H]1CC[C@@H](CC1)", "[C@H]1CC[C@H](CC1)", "[C@H]1CCC(CC1)"
    middles = (cis, trans, idle, "C1CCC(CC1)")
    found = ids(*(f"*CC(*){cis * 60}{middle}{cis * 60}C" for middle in middles))
    assert len(set(found)) == 3
    assert found[2] == found[3]
