import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import polylib
from polylib.features.periodic.feature_set import periodic_features
from polylib.identity.polymers import identify
from polylib.models.error_distribution import ErrorDistribution
from polylib.models.forecast import Z
from polylib.screening.gain import diverse_batch, expected_gain, value_to_beat
from polylib.screening.recipe import Bound, Quantity, Recipe
from polylib.screening.synthesis import synthetic_accessibility

DRAWS = np.random.default_rng(0).normal(size=(2, 200_000))


def recipe(bounds=(), highest_first=True):
    return Recipe("", "", (Quantity("y", "y"), Quantity("x", "x")), tuple(bounds), "y", highest_first)


@settings(max_examples=40)
@given(st.floats(-2, 2), st.floats(0.1, 1), st.floats(0.1, 1), st.booleans(), st.booleans())
def test_expected_gain_is_the_mean_of_simulated_gains(value, down, up, highest_first, windowed):
    columns = {"y": value, "y_lower": value - Z * down, "y_upper": value + Z * up}
    columns |= {"x": 0, "x_lower": -Z, "x_upper": Z}
    bounds = [Bound("x", "min", -0.5), *[Bound("y", "min", -1), Bound("y", "max", 1.5)] * windowed]
    y, x = value + DRAWS[0] * np.where(DRAWS[0] < 0, down, up), DRAWS[1]
    passes = (x >= -0.5) & ((y >= -1) & (y <= 1.5) | (not windowed))
    simulated = np.mean(passes * (y - 0.3 if highest_first else 0.3 - y).clip(min=0))
    arrays = {name: np.array([number]) for name, number in columns.items()}
    gain = expected_gain(recipe(bounds, highest_first), arrays, dict.fromkeys("xy", ErrorDistribution()), 0.3)
    assert gain == pytest.approx([simulated], abs=0.012)


def test_the_value_to_beat_is_the_last_of_a_greedy_batch():
    values, meets = np.array([1.0, 2, 3, 4, 9]), np.array([False, True, True, True, False])
    assert [value_to_beat(recipe(), values, meets, size) for size in (1, 2, 4)] == [4, 3, 1]
    assert [value_to_beat(recipe((), False), values, meets, size) for size in (1, 4)] == [2, 9]


def test_a_near_twin_gives_way_to_other_chemistry():
    features = periodic_features(identify(["*NCCCCCCCCCCC(=O)*", "*NCCCCCCCCCCCC(=O)*", "*Oc1ccc(*)cc1"]))
    assert diverse_batch(np.array([1, 0.99, 0.5]), features, np.ones(3, bool), 5) == [0, 2, 1]
    assert diverse_batch(np.zeros(3), features, np.ones(3, bool), 2) == [0, 2]


def test_the_ends_do_not_count_against_a_polymer():
    pet, recut, peroxide = "*OCCOC(=O)c1ccc(cc1)C(=O)*", "*COC(=O)c1ccc(cc1)C(=O)OC*", "*OCCO*"
    assert synthetic_accessibility("*CC*") < 1.5
    assert synthetic_accessibility(pet) == pytest.approx(synthetic_accessibility(recut), abs=0.4)
    assert synthetic_accessibility(pet) < 2.5 < synthetic_accessibility(peroxide)
    assert synthetic_accessibility("*CCO*") < synthetic_accessibility(peroxide) - 0.5


@pytest.mark.parametrize("name", ["default", "lone", "impossible"])
def test_a_batch_is_new_distinct_and_led_by_the_largest_gain(three_runs, name):
    place = {"run": three_runs.runs[name].run_id, "store": three_runs.store}
    batch = polylib.suggest(8, **place)
    candidates = polylib.sql("FROM candidates", **place).set_index("polymer_id").loc[batch["polymer_id"]]
    assert batch["pick"].tolist() == list(range(1, 9))
    assert batch["polymer_id"].is_unique and not candidates["in_training"].any()
    assert batch["gain"][0] == batch["gain"].max()
    assert batch["sa_score"].tolist() == [
        round(synthetic_accessibility(unit), 2) for unit in candidates["psmiles"]
    ]
    assert set(batch["note"]) == {three_runs.note}
    if name == "lone":
        assert batch["bandgap"].max() < polylib.sql("FROM candidates", **place)["bandgap"].median()


def test_hard_chemistry_can_be_left_out(cli, three_runs):
    assert polylib.suggest(max_sa=3, store=three_runs.store)["sa_score"].max() <= 3
    assert "Raise --max-sa" in cli("suggest", "--max-sa", 0.5, "--store", three_runs.store, code=1).stderr
    assert "--size" in cli("suggest", "--size", 0, "--store", three_runs.store, code=1).stderr


def test_unfamiliar_chemistry_gets_a_fifth_of_the_places_and_those_left_over():
    periodic = periodic_features(identify([f"*{'C' * length}O*" for length in range(1, 13)]))
    in_domain = np.arange(12) >= 6
    gains = np.where(in_domain, 1e-9, 1.0)
    assert (~in_domain[diverse_batch(gains, periodic, in_domain, 5)]).sum() == 1
    assert (~in_domain[diverse_batch(gains, periodic, in_domain, 10)]).sum() == 4
