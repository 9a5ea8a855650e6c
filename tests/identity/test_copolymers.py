import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem

from polylib.features.sets import FEATURE_SETS, feature_set
from polylib.identity.compositions import SEQUENCES, composition_text
from polylib.identity.polymers import identify
from polylib.identity.sequences import junction_shares

STYRENE, NITRILE, BUTYRATE, GLYCOL = "*CC(*)c1ccccc1", "*CC(*)C#N", "*OC(C)CC(*)=O", "*CCO*"
UNITS = [
    STYRENE, NITRILE, BUTYRATE, GLYCOL, "*CC*", "*C/C=C\\C*", "*NCCCCCC(*)=O", "*c1cc(C)c(*)s1",
    "*O[Si](*)(C)C", "*CC(*)C(=O)[O-].[Na+]", "*O[C@@H](C)C(*)=O", "*CC(*)S(C)=O",
    "*N1C(=O)c2ccc(Oc3ccc(*)cc3)cc2C1=O",
]  # fmt: skip


def one(text):
    return identify([text]).table.to_pylist()[0]


def id_of(text):
    row = one(text)
    assert row["reason"] is None
    return row["polymer_id"]


def respelled(unit, random):
    chain, *ions = unit.split(".")
    (text,) = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(chain), 1, random.randrange(1, 1000))
    return ".".join([text.replace("*", random.choice(["[*]", "[*:1]", "[2*]"]), 1), *ions])


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.sampled_from(UNITS), st.integers(1, 999)), min_size=2, max_size=5),
    st.sampled_from(SEQUENCES),
    st.randoms(use_true_random=False),
)
def test_order_spelling_direction_and_percentages_change_neither_id_nor_text(parts, sequence, random):
    total = sum(amount for _, amount in parts)
    plain = ".".join(u for u, _ in parts) + "".join(f"|{amount / total}" for _, amount in parts)
    random.shuffle(parts)
    other = ".".join(respelled(u, random) for u, _ in parts) + "".join(
        f"|{100 * n / total}%" for _, n in parts
    )
    first, second = one(f"{plain}|{sequence}"), one(f"{other}|{sequence.upper()}")
    assert first["reason"] is None
    for row in (second, one(first["psmiles"])):
        assert (row["polymer_id"], row["psmiles"]) == (first["polymer_id"], first["psmiles"])


def test_a_stored_id_does_not_change():
    assert id_of(f"{NITRILE}.{STYRENE}|0.3|0.7") == "69eca2f63bddbc2f4263"


@pytest.mark.parametrize(
    ("text", "same"),
    [
        (f"{NITRILE}.{STYRENE}|0|1", STYRENE),
        (f"{STYRENE}|1", STYRENE),
        (f"{NITRILE}.{STYRENE}|0.0004|0.9996|block", STYRENE),
        ("*CCO*.*OCC*.*COC*|0.2|0.3|0.5", GLYCOL),
        (f"{NITRILE}.*C(c1ccccc1)C*|0.5|0.5|alternating", "*CC(C#N)CC(*)c1ccccc1"),
        (f"{BUTYRATE}.*C(=O)CO*|50|50|alternating", "*OC(C)CC(=O)OCC(*)=O"),
        ("*=CCCC=*.*=CCOCC=*|.5|.5|alternating", "*CCC=CCOCC=C*"),
        ("*CC*.*CC(*)C|40 wt%|60 wt%", "*CC*.*CC(*)C|0.5|0.5"),
        ("*CC*.*CC(*)C|0.3004|0.6996", "*CC*.*CC(*)C|0.3|0.7"),
        ("*CC*.*CC(*)C.*CCO*|33|33|33", "*CC*.*CC(*)C.*CCO*|.3333|.3333|.3334"),
        # A cut in a part that both units share leaves the same junctions.
        (
            "*OCCOC(=O)CC(*)=O.*OCCOC(=O)CCCC(*)=O|0.2|0.8",
            "*COC(=O)CC(=O)OC*.*COC(=O)CCCC(=O)OC*|0.2|0.8",
        ),
    ],
)
def test_these_are_one_polymer(text, same):
    assert id_of(text) == id_of(same)


def test_fractions_sequences_and_cuts_tell_copolymers_apart():
    texts = [f"{GLYCOL}.{STYRENE}|{rest}" for rest in ("0.3|0.7", "0.7|0.3", "0.301|0.699")]
    texts += [f"{GLYCOL}.{STYRENE}|0.3|0.7|{sequence}" for sequence in ("block", "alternating")]
    texts += [f"{unit}.{STYRENE}|0.3|0.7" for unit in ("*COC*", "*CCOCCO*")]
    assert len(set(map(id_of, texts))) == len(texts)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("*CC*.*CCO*", "2 units whose fractions are missing"),
        ("*CC*.*CCO*|block", "fractions are missing"),
        ("*CC*.*CCO*|0.3", "1 of them lack a fraction"),
        ("*CC*.*CCO*|0.3|0.3|0.4", "more fractions"),
        ("*CC*.*CCO*|0.3|0.6", "add up to 0.9"),
        ("*CC*.*CCO*|0|0", "add up to 0"),
        ("*CC*.*CCO*|-0.3|1.3", "not a fraction"),
        ("*CC*.*CCO*|30 wt%|70%", "by weight"),
        ("*CC*.*CCO*|0.3|0.7|blend", "blend"),
        ("*CC*.*CCO*|0.3|0.7|graft", "not a sequence"),
        ("*CC*.*C(C*|0.3|0.7", "unit 2"),
        ("*CC*.*=CCC=*|0.3|0.7", "cannot join"),
        (".".join(f"*{'C' * n}O*" for n in range(1, 34)) + "|0.0303" * 33, "more than 32 units"),
    ],
)
def test_a_composition_that_cannot_be_honoured_has_its_reason(text, reason):
    assert reason in one(text)["reason"]


def test_the_most_units_are_read():
    polymer = identify([composition_text([f"*{'C' * n}O*" for n in range(1, 33)], [1 / 32] * 32)])
    assert len(polymer.mixture().chains) > 100
    assert polymer.mixture().shares.sum() == pytest.approx(1)


@given(st.lists(st.integers(1, 100), min_size=2, max_size=6), st.sampled_from(SEQUENCES))
def test_each_unit_has_as_many_junctions_as_its_fraction(amounts, sequence):
    fractions = np.array(amounts) / sum(amounts)
    shares = junction_shares(tuple(fractions), sequence).reshape(len(amounts), -1)
    assert shares == pytest.approx(shares.T)
    assert shares.min() >= 0
    assert shares.sum(axis=1) == pytest.approx(fractions, abs=2e-3)


def test_a_random_copolymer_has_the_make_up_of_a_long_chain_with_the_same_junctions():
    a, b = "OCCCCCC(=O)", "OC(C)CCC(=O)"
    # Two thirds are A, and of nine junctions four are AA, one is BB, two are AB and two are BA.
    chain = "*" + "".join({"A": a, "B": b}[letter] for letter in "AAAAABBAB") + "*"
    features = feature_set("periodic").compute(identify([chain, f"*{a}*.*{b}*|{2 / 3}|{1 / 3}"]))
    long, mixed = features.matrix(np.unique(features.keys))[:, features.descriptors.shape[1] :]
    assert mixed == pytest.approx(long, abs=1e-3)


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_a_homopolymer_has_the_same_features_beside_a_copolymer(name):
    alone = feature_set(name).compute(identify([STYRENE]))
    beside = feature_set(name).compute(identify([f"{NITRILE}.{STYRENE}|0.3|0.7", STYRENE]))
    vocabulary = np.unique(beside.keys)
    assert np.array_equal(beside.matrix(vocabulary)[1:], alone.matrix(vocabulary), equal_nan=True)
