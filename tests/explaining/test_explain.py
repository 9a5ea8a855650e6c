import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic import labels_of

import polylib
from polylib.explaining.groups import Unit
from polylib.explaining.shapley import shapley
from polylib.explaining.words import overview
from polylib.identity.polymers import identify
from polylib.models.card import Provenance
from polylib.models.model import Model
from polylib.models.options import ModelOptions
from polylib.models.training import train
from polylib.plots.explanation import effects_drawing
from polylib.storage.labels import save_labels
from polylib.storage.models import save_model
from polylib.storage.store import Store

LINKS = ["C", "C", "O", "N", "C(=O)", "c1ccc(cc1)", "C(C)", "C(Cl)", "C(F)(F)", "C(F)", "C(C)(C)"]
QUERY = "*C(F)(F)COC(=O)c1ccc(cc1)NC*"


@pytest.fixture(scope="module")
def fluorine():
    """A target that is ten times the share of fluorine, and nothing else."""
    random = np.random.default_rng(0)
    texts = ["*CC*", *("*" + "".join(random.choice(LINKS, random.integers(3, 8))) + "*" for _ in range(60))]
    shares = [text.count("F") / sum(letter.isalpha() and letter != "l" for letter in text) for text in texts]
    return labels_of(identify(texts), 10 * np.array(shares))


def fit(labelled, store, features="periodic", estimator="auto"):
    options = ModelOptions(features, estimator, members=2)
    model = Model.assemble(Provenance("y"), labelled, options, train(labelled.sample(features), options))
    save_model(Store(store), model)
    return model


@pytest.mark.parametrize(
    ("features", "estimator"),
    [("periodic", "auto"), ("capped", "ridge"), ("hierarchical", "auto"), ("periodic", "gpr")],
)
def test_the_known_cause_is_found(fluorine, store, features, estimator):
    fit(fluorine, store, features, estimator)
    why = polylib.explain(QUERY, "y")
    (prediction,) = why.predictions.itertuples()
    assert why.groups["group"][0] == "difluoromethylene (CF2)"
    assert why.groups["effect"][0] > 2 * why.groups["effect"][1:].abs().max()
    for table in (why.groups, why.features):
        assert table["effect"].sum() == pytest.approx(prediction.value - prediction.polyethylene, abs=1e-3)
    if (features, estimator) == ("periodic", "auto"):
        assert why.features["feature"][0] == "share of fluorine"
        assert why.groups.equals(polylib.explain("*C(=O)OCC(F)(F)CNc1ccc(*)cc1", "y").groups)


def test_neighbours_need_the_labels_and_say_so(cli, fluorine, store, tmp_path):
    model, known = fit(fluorine, store), fluorine.structures.psmiles[7].as_py()
    command = ("explain", known, "--property", "y", "-o", tmp_path / "why.html")
    assert "no labels of y" in cli(*command).stderr
    save_labels(Store(store), model.card, fluorine)
    rows = json.loads(cli(*command, "--format", "json").stdout)
    nearest = next(row for row in rows if row["kind"] == "neighbour")
    assert (nearest["name"], nearest["similarity"], nearest["value"]) == (known, 1, fluorine.values[7])
    assert (tmp_path / "why.html").read_text("utf-8").count("<img") == 6


def test_a_built_in_model_finds_its_public_data(public_data):
    nearest = polylib.explain("CO-NH-CO-O", "bandgap").neighbours
    assert nearest["similarity"][0] == 1
    assert nearest["polymer_id"][0] == identify(["CO-NH-CO-O"]).ids[0].as_py()


def test_polyethylene_has_nothing_to_explain_and_bad_input_is_refused(cli, tmp_path):
    assert (
        "add up to +0" in cli("explain", "*CC*", "--property", "bandgap", "-o", tmp_path / "why.html").stdout
    )
    assert "plain molecule" in cli("explain", "CCO", code=1).stderr
    assert "at most 250" in cli("explain", f"*{'C' * 300}O*", code=1).stderr


def test_properties_that_are_explained_together_are_as_each_alone():
    names = ["eps_dft", "eps_electronic", "eps_ionic"]
    together, alone = polylib.explain(QUERY, names), polylib.explain(QUERY, "eps_ionic")
    for table in ("features", "neighbours"):
        own = getattr(together, table).query("property == 'eps_ionic'").reset_index(drop=True)
        pd.testing.assert_frame_equal(own, getattr(alone, table))
    rows = overview(together.predictions, together.groups, together.cards).set_index("property")
    assert rows["strongest group"]["eps_ionic"] == alone.groups["group"][0]
    assert list(rows.index) == names


def test_the_drawing_is_warm_for_a_rise_and_cold_for_a_fall():
    for effect in (1, -1):
        groups = pd.DataFrame({"atoms": [[2]], "effect": [effect]})
        tint = re.search(r"<ellipse [^>]*fill:#(\w{6})", effects_drawing("*CO*", groups).svg)[1]
        red, _, blue = bytes.fromhex(tint)
        assert np.sign(red - blue) == effect


@pytest.mark.parametrize("players", [0, 4, 12])
def test_shapley_values_split_what_two_players_make_together(players):
    weights = np.arange(players, dtype=float)
    values = shapley(lambda kept: (kept @ weights + 6 * kept[:, :2].all(axis=1))[:, None], players, 200)
    assert values[:, 0] == pytest.approx(weights + 3 * (weights < 2))


SIDES = [
    "C(C#N)",
    "C(c1ccc([N+](=O)[O-])cc1)",
    "C(C(=O)OCC)",
    "c1c(F)c(F)c(c(F)c1F)",
    "[Si](C)(C)",
    "C/C=C\\C",
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(LINKS + SIDES), min_size=1, max_size=5), st.randoms())
def test_any_choice_of_groups_leaves_a_polymer(links, random):
    psmiles = identify([f"*{''.join(links)}*"]).psmiles[0].as_py()
    unit = Unit(psmiles)
    choices = zip(*([(True, False, random.random() < 0.5) for _ in unit.groups]), strict=True)
    every, none, some = identify(map(unit.keeping, list(choices) or [()] * 3)).psmiles.to_pylist()
    assert (every, none) == (psmiles, "*C*")
    assert some is not None


def test_groups_have_chemists_names():
    names = [group.name for group in Unit("*CC(C)(C(=O)Oc1ccc(cc1)[N+](=O)[O-])*").groups]
    assert names == ["alkyl (CH3)", "ester", "benzene ring (C6H4)", "nitro (NO2)"]


@pytest.mark.parametrize(
    ("spellings", "names"),
    [
        (["*NCCCCCC(=O)*", "*CCC(=O)NCCC*"], ["amide"]),
        (["*OCCCCCC(=O)*", "*CCC(=O)OCCC*"], ["ester"]),
        (["*OCCCOC(=O)*", "*CCOC(=O)OC*"], ["carbonate"]),
        (["*NCCCOC(=O)*", "*C(=O)NCCCO*"], ["urethane"]),
        (["*NCCCNC(=O)*"], ["urea"]),
        (["*C(=O)CCCC(=O)N*"], ["imide"]),
        (["*C1C(=O)N(C)C(=O)C1*"], ["alkyl (CH3)", "cyclic imide (C4H2NO2)"]),
        (["*CCOCCC(=O)CCS(=O)(=O)*"], ["ether", "ketone", "sulfone"]),
        (["*O[Si](C)(C)*"], ["alkyl (CH3)", "alkyl (CH3)", "siloxane"]),
        (["*CC(*)C(=O)O"], ["carboxylic acid"]),
    ],
)
def test_a_functional_group_is_one_group_wherever_the_unit_is_cut(spellings, names):
    for spelling in spellings:
        assert sorted(group.name for group in Unit(spelling).groups) == names


@pytest.mark.parametrize(
    ("structure", "cause"),
    [("nylon 6,6", "its 2 amide groups"), ("*CC*.*NCCCCCC(=O)*|0.3|0.7", "its amide group")],
)
def test_effects_have_units_and_lead_to_a_conclusion(cli, tmp_path, structure, cause):
    printed = cli("explain", structure, "--property", "tg", "-o", tmp_path / "why.html").stdout
    page = html.unescape((tmp_path / "why.html").read_text("utf-8"))
    last = printed.splitlines()[-1]
    assert re.match(r"In short, the model puts the glass transition temperature \S+ K above", last)
    assert f"mainly because of {cause} (+" in last and last in page
    assert re.search(r"amide +backbone.* \+[\d.]+ K", printed) and re.search(r">\+[\d.]+ K</td>", page)


def test_the_caption_names_only_the_colours_that_are_drawn():
    page = polylib.explain("*NCCCCCC(=O)*", "tg").page()
    assert "Orange raises" in page and "Blue" not in page


def test_features_are_shown_as_the_quantities_that_they_name():
    features = polylib.explain("*CCCCOc1ccc(cc1)C(=O)*", "tg").features
    shown = features.set_index("feature")
    assert shown.value["atoms in the largest π systems"] == pytest.approx(9)
    assert shown.polyethylene["typical run of backbone atoms without a ring"] == pytest.approx(20)
