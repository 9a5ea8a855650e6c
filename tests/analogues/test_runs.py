import io

import pandas as pd
import pytest

import polylib
from polylib.errors import PolyscreenError

STOCK = pd.DataFrame(
    {"monomer": ["PMDA", "6FDA", "CBDA", "ODA", "TFMB", "MDA"], "price": [1, 9, 30, 1, 8, 1]}
)
HOT = {"require": [{"property": "tg", "min": "500 K"}], "rank": {"property": "bandgap", "best": "highest"}}


@pytest.fixture(scope="module")
def kapton(engine, tmp_path_factory):
    return polylib.design(STOCK, HOT, leads="Kapton", store=tmp_path_factory.mktemp("kapton") / "store")


@pytest.fixture(autouse=True)
def narrow_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def test_a_difference_is_the_prediction_less_the_leads(kapton):
    (lead,) = kapton.sql("FROM leads").itertuples()
    alone = polylib.predict("Kapton", ["tg", "bandgap"]).set_index("property")
    analogues = kapton.sql("FROM analogues")
    assert len(analogues) == kapton.run.counts["polymers"]
    assert alone.polymer_id.iloc[0] not in set(analogues.polymer_id)
    for name in ("tg", "bandgap"):
        assert getattr(lead, name) == pytest.approx(alone.value[name], rel=1e-4)
        difference = analogues[f"{name}_difference"]
        expected = (analogues[name] - alone.value[name]).to_numpy()
        assert difference.to_numpy() == pytest.approx(expected, abs=1e-3 * alone.value[name])
        assert all(analogues[f"{name}_difference_lower"] < difference)
        assert all(analogues[f"{name}_difference_upper"] > difference)


def test_nominations_keep_the_recipes_rules_and_order_and_name_their_changes(kapton):
    best = kapton.nominations
    assert list(best["rank"]) == list(range(1, kapton.run.counts["nominated"] + 1))
    assert best.bandgap.is_monotonic_decreasing
    assert all(best.in_domain & ~best.unstable & (best.tg >= 500) & (best["lead"] == "Kapton"))
    assert best.change[0] == "PMDA → CBDA: another monomer"
    assert set(best.in_stock) == {True, False}


def test_a_recipe_may_read_the_stocks_columns_and_the_monomers_score(kapton):
    cheap = HOT | {"require": [{"property": "monomer_1_price", "max": 10}]}
    best = polylib.design(STOCK, cheap, leads="Kapton", comonomers=0, store=kapton.store).nominations
    assert "PMDA → 6FDA: another monomer" in set(best.change)
    assert "PMDA → CBDA: another monomer" not in set(best.change)


def test_the_terminal_shows_the_leads_first_and_the_export_is_varied(engine, cli, tmp_path):
    recipe, export = tmp_path / "glassy.toml", tmp_path / "best.csv"
    recipe.write_text('[rank]\nproperty = "tg"\nbest = "highest"\n')
    leads = ("--from", "polycarbonate", "--from", "polystyrene")
    text = cli("design", *leads, "--recipe", recipe, "--budget", 100, "--top", 6, "--output", export).stdout
    assert text.index("The leads") < text.index("polystyrene") < text.index("Shortlist")
    assert "against polycarbonate: tg +" in text
    assert "98 distinct polymers" in text
    best = pd.read_csv(export)
    assert len(best.groupby(["lead", "change_kind"])) == len(best) == 6
    assert {"change", "tg_difference_lower", "lead_tg", "route_monomers"} <= set(best)
    assert not [column for column in best if column.endswith("_own")]


def test_the_nearest_changes_are_shown_when_none_meets_the_recipe(engine, cli):
    text = cli("design", "--from", "nylon 6,6", "--recipe", "low-k", "--budget", 60).stdout
    nearest = text.partition("The changes that come nearest")[2].partition("\n\n")[0]
    assert nearest.count("against nylon 6,6: eps") == 10
    assert "not in the catalogue: " in nearest


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"leads": "styrene"}, "Cannot start from 'styrene'"),
        ({"leads": []}, "from 1 to 100 leads"),
        ({"leads": "PEEK", "budget": 1}, "at least 2"),
        ({"leads": "PEEK", "comonomers": 9}, "from 0 to 4"),
        ({"leads": "PEEK", "step": 7}, "divides 100"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(PolyscreenError, match=message):
        polylib.design(**options)


def test_a_monotonous_shortlist_is_followed_by_the_other_reactions(engine, cli, tmp_path):
    pool, recipe = tmp_path / "pool.csv", tmp_path / "glassy.toml"
    monomers = ["PMDA", "BPDA", "6FDA", "ODA", "MDA", "PPD", "adipic acid", "styrene", "MMA"]
    polylib.enumerate_monomers(monomers).to_csv(pool, index=False)
    recipe.write_text('[rank]\nproperty = "tg"\nbest = "highest"\n[nominate]\nallow_training = true\n')
    text = cli("screen", pool, "--recipe", recipe, "--top", 4).stdout
    others = text.partition("The best of each other reaction")[2].partition("\n\n")[0]
    ranks = "SELECT min(rank) FROM nominations JOIN inputs USING (polymer_id) WHERE reaction != 'polyimide'"
    expected = polylib.sql(f"{ranks} GROUP BY reaction ORDER BY 1").iloc[:, 0].tolist()
    assert [int(line[:4]) for line in others.splitlines() if line[:4].strip().isdigit()] == expected
    assert len(expected) == 2
    assert polylib.sql("FROM analogues").empty


def test_suggestions_fit_80_columns_and_lose_no_figure(engine, cli):
    polylib.design(recipe="hot-capacitor", leads="polycarbonate", budget=30)
    text = cli("suggest", "--size", 3).stdout
    assert max(len(line) for line in text.splitlines() if "*" not in line) <= 80
    assert text.count("probability") == text.count("against polycarbonate") == 3
    assert len(pd.read_csv(io.StringIO(cli("suggest", "--size", 3, "--format", "csv").stdout))) == 3


def test_a_lead_with_no_nomination_has_its_nearest_changes_beside_the_others_shortlist(engine, cli):
    leads = ("--from", "polycarbonate", "--from", "nylon 6")
    text = cli("design", *leads, "--recipe", "hot-capacitor", "--comonomers", 0).stdout
    shortlist, _, rest = text.partition("The changes that come nearest")
    nearest = rest.partition("\n\n")[0]
    assert "against polycarbonate" in shortlist
    assert "against nylon 6" in nearest
    assert "against polycarbonate" not in nearest
