import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem.rdMolDescriptors import CalcTPSA
from respelling import respell, spell, units

from polylib.features.hierarchical.feature_set import HIERARCHICAL
from polylib.features.hierarchical.fragments import fragment_names
from polylib.identity.polymers import identify


def features(*texts):
    return HIERARCHICAL.compute(identify(texts))


def named(text):
    found, names = features(text), fragment_names(identify([text]))
    fragments = zip(map(names.get, found.keys.tolist()), found.amounts, strict=True)
    return dict(fragments) | dict(zip(HIERARCHICAL.meanings, found.descriptors[0], strict=True))


@settings(max_examples=100)
@given(pieces=units(stereo=True), random=st.randoms(use_true_random=False))
def test_features_are_finite_and_equal_for_every_spelling(pieces, random):
    alone = features(spell(pieces))
    among_others = features("*c1ccc(*)s1", respell(pieces, random)).take(np.array([1]))
    assert np.isfinite(alone.descriptors).all()
    for field in ("descriptors", "keys", "counts", "size"):
        assert np.array_equal(getattr(alone, field), getattr(among_others, field))


def test_pvdf_and_etfe_share_their_blocks_and_differ_in_their_triplets():
    pvdf, etfe = named("*CC(*)(F)F"), named("*CCC(F)(F)C(*)(F)F")
    for block in ("[CH2]", "[CF2]"):
        assert pvdf[block] == etfe[block] == pytest.approx(1 / 6)
    assert pvdf["[CH2][CF2][CH2]"] == etfe["[CF2][CH2][CH2]"] == pytest.approx(1 / 6)
    assert "[CH2][CF2][CH2]" not in etfe
    assert "[CF2][CH2][CH2]" not in pvdf


def test_a_triple_is_counted_across_the_cut():
    assert named("*NCCCCCC(*)=O")["C4-C3-N3"] == pytest.approx(1 / 19)


@pytest.mark.parametrize(
    ("text", "descriptor", "expected"),
    [
        ("*CC(*)CCCC", "longest_plain_side", 4),
        ("*CC(*)(C)CCCC", "shortest_plain_side", 1),
        ("*CC(*)c1ccccc1", "longest_ringed_side", 4),
        ("*CC(*)c1ccccc1", "ring_distance", 4),
        ("*c1ccc(*)cc1", "ring_distance", 1),
        ("*Oc1ccc(*)cc1", "ring_distance", 2),
        ("*CC*", "rotatable", 1),
    ],
)
def test_chain_descriptors_have_their_values_by_counting(text, descriptor, expected):
    assert named(text)[descriptor] == expected


@pytest.mark.parametrize("group", ["C#N", "O", "C(=O)OC", "C(N)=O", "c1ccncc1", "N1CCCC1=O", "[N+](=O)[O-]"])
def test_the_polar_surface_is_rdkits(group):
    unit = f"*CC(*){group}"
    expected = CalcTPSA(Chem.MolFromSmiles(f"CC(C){group}"))
    assert named(unit)["polar_surface"] * features(unit).size[0] == pytest.approx(expected, abs=0.01)
