import numpy as np
import pandas as pd
import pytest

import polylib
from polylib.api.builtin import builtin_labels
from polylib.models.builtin.definitions import BUILTIN
from polylib.models.card import BUILTIN_FOLDER
from polylib.storage.models import builtin_cards

DFT_PERMITTIVITIES = ["eps_dft", "eps_electronic", "eps_ionic"]
POLYSTYRENE, PMMA = "*CC(*)c1ccccc1", "*CC(*)(C)C(=O)OC"


def test_every_builtin_model_ships_with_its_credit_and_all_are_small():
    models = polylib.list_models()
    assert set(models.name) == set(BUILTIN)
    assert (models.credit.str.len() > 0).all()
    assert (models.terms.str.len() > 0).all()
    assert sum(path.stat().st_size for path in BUILTIN_FOLDER.glob("*.npz")) < 15e6


def test_each_card_names_its_sources_and_khazana_is_cited():
    for card in builtin_cards().values():
        assert card.sources[0] == BUILTIN[card.name].sources[0].name
        assert ("10.1016/j.patter.2021.100238" in card.credit) == ("khazana" in BUILTIN[card.name].datasets)
    assert "withdrew" in builtin_cards()["tg"].terms


@pytest.mark.parametrize("structure", ["*[U](*)(C)C", "*C[Pt](Cl)(Cl)C*"])
def test_foreign_chemistry_is_out_of_every_domain(structure):
    assert not polylib.predict(structure).in_domain.any()


def test_the_parts_of_the_dft_permittivity_add_up():
    pool = [POLYSTYRENE, PMMA, *polylib.enumerate_chains(4).smiles]
    total, electronic, ionic = (polylib.predict(pool, name).value for name in DFT_PERMITTIVITIES)
    assert total.tolist() == pytest.approx((electronic + ionic).tolist(), rel=1e-4)


def test_nine_in_ten_real_polymers_are_in_the_domain_of_the_gap(public_data):
    assert (
        polylib.predict(builtin_labels("tg").structures.psmiles.to_pylist(), "bandgap").in_domain.mean()
        >= 0.9
    )


@pytest.mark.parametrize(
    ("name", "polystyrene", "pmma"),
    [("density", 1.05, 1.18), ("refractive_index", 1.59, 1.49), ("tg", 373, 378)],
)
def test_everyday_polymers_are_within_five_percent_of_their_textbook_values(name, polystyrene, pmma):
    """RadonPy packs PMMA too loosely, so its own refractive index is already 4% low."""
    found = polylib.predict([POLYSTYRENE, PMMA], name).value.tolist()
    assert found == pytest.approx([polystyrene, pmma], rel=0.05)


def test_every_model_has_skill_and_calibrated_intervals():
    models = polylib.list_models().set_index("name")
    assert (models.r2 > 0.35).all()
    assert models.coverage.between(0.92, 0.98).all()
    assert models.rmse["density"] < 0.05


def test_a_prediction_is_whole_and_the_same_for_every_spelling():
    first, second = (
        polylib.predict(text).drop(columns="input") for text in ("CH2-CO-NH-C6H4-O", "*c1ccc(OCC(=O)N*)cc1")
    )
    pd.testing.assert_frame_equal(first, second)
    assert ((first.lower < first.value) & (first.value < first.upper)).all()
    assert first.set_index("property").in_domain[["bandgap", *DFT_PERMITTIVITIES]].all()


def test_a_reject_keeps_its_place_among_predictions(cli):
    table = polylib.predict(["*CC*", "CCO", "*CO*"], ["bandgap", "tg"])
    assert table.input.tolist() == ["*CC*", "*CC*", "CCO", "*CO*", "*CO*"]
    assert table.reason.notna().tolist() == table.value.isna().tolist() == [False, False, True, False, False]
    assert "plain molecule" in cli("predict", "CCO", code=1).stderr


def test_repeats_and_batches_change_no_prediction(monkeypatch):
    kinds = ["*CC*", "*CCCC*", "CCO", *polylib.enumerate_chains(2).smiles]
    texts = np.random.default_rng(0).choice(kinds, 200).tolist()
    arguments = (["eps", "bandgap"], [60, 1e6])
    alone = {text: polylib.predict([text], *arguments) for text in set(texts)}
    monkeypatch.setattr("polylib.api.inputs._BATCH", 10)
    together, expected = polylib.predict(texts, *arguments), pd.concat(map(alone.get, texts))
    pd.testing.assert_frame_equal(
        together, expected.reset_index(drop=True), check_dtype=False, rtol=1e-4, atol=1e-4
    )


def test_the_shipped_model_is_what_the_flow_gives(engine, cli, public_data, tmp_path):
    from polylib.identity.polymers import identify
    from polylib.models.model import Model, featurize

    cli("models", "electron_affinity", "--refit", tmp_path)
    fresh, shipped = (
        Model.from_bytes((folder / "electron_affinity.npz").read_bytes())
        for folder in (tmp_path, BUILTIN_FOLDER)
    )
    features = featurize([fresh], identify(polylib.enumerate_chains(5).smiles[::50]))
    assert np.abs(fresh.predict(features).value - shipped.predict(features).value).max() < 0.3
    assert fresh.card.accuracy["r2"] > 0.87


def test_the_first_papers_candidates_are_290_polymers_and_56_are_new(engine, public_data):
    result = polylib.screen(public_data / "new_4-block_monomers.csv")
    counts = [result.run.counts[name] for name in ("rows", "rejected", "polymers", "in_training")]
    assert counts == [1087, 0, 290, 234]  # the four-block set has 233, and Khazana one more
    assert not result.nominations.in_training.any()


ODA, MIXED_ODA = "c1ccc(cc1)Oc1ccc(cc1)", "c1cccc(c1)Oc1ccc(cc1)"
PMDA, TFMB = "N1C(=O)c2cc3C(=O)N(C(=O)c3cc2C1=O)", "c1cc(C(F)(F)F)c(cc1)-c1ccc(cc1C(F)(F)F)"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PMDA + ODA, PMDA + TFMB),
        (PMDA + ODA, PMDA + MIXED_ODA),
        ("CC(c1ccccc1)", "CC(C)(C(=O)OC)"),
        ("CC(C)(C(=O)OC)", "CC(C)(C(=O)OCCCCCCCCCCCC)"),
        ("OCCOC(=O)c1ccc(cc1)C(=O)", "OCCOC(=O)CCCCC(=O)"),
    ],
)
def test_a_little_comonomer_changes_tg_a_little(first, second):
    units = [f"*{unit}*" for unit in (first, second, first * 39 + second, first * 9 + second)]
    own, other, trace, tenth = polylib.predict(units, "tg").value
    assert abs(trace - own) < 10 + 0.15 * abs(other - own)
    assert abs(tenth - own) < 25 + 0.3 * abs(other - own)
