from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import polylib
from polylib.designing.search import Search

STOCK = pd.read_csv(Path(__file__).parents[2] / "docs/tutorial/monomers.csv")
STOCK["price"] = np.arange(len(STOCK)) * 7 % 26 + 1
RECIPE = {
    "require": [{"property": "tg", "min": 440, "max": 480}],
    "rank": {"property": "eps", "frequency": "1 kHz", "best": "highest"},
}
SPACE = {"comonomers": 1, "step": 25}
BUDGET = 400

pytestmark = pytest.mark.usefixtures("engine")


def nominated(screened):
    return screened.nominations[["polymer_id", screened.run.recipe.rank, "composition_range"]]


@pytest.fixture(scope="module")
def library():
    return polylib.enumerate_monomers(STOCK, **SPACE)


@pytest.fixture(scope="module")
def whole(engine, library, tmp_path_factory):
    return polylib.screen(library, RECIPE, store=tmp_path_factory.mktemp("whole"))


@pytest.fixture(scope="module")
def designed(engine, tmp_path_factory):
    return polylib.design(STOCK, RECIPE, budget=BUDGET, store=tmp_path_factory.mktemp("designed"), **SPACE)


def test_a_small_budget_finds_the_best(designed, whole, library):
    search, found = designed.run.search, nominated(designed)
    assert search.space == len(library) > 5 * BUDGET
    assert 0.95 * BUDGET < search.predicted == designed.run.counts["polymers"] <= BUDGET
    assert designed.run.counts["predicted"] == 2 * search.predicted  # once by each model
    assert nominated(whole)["polymer_id"].head(20).isin(found["polymer_id"]).sum() >= 16
    assert search.rounds[-1].best == found["eps"][0]


def test_each_nomination_has_its_true_value_composition_and_range(designed, whole):
    found = nominated(designed).set_index("polymer_id")
    assert found["composition_range"].count() > 10
    pd.testing.assert_frame_equal(found, nominated(whole).set_index("polymer_id").loc[found.index], rtol=1e-4)


def test_a_budget_as_large_as_the_space_screens_it_all_from_the_store(whole, library):
    everything = polylib.design(STOCK, RECIPE, budget=len(library), store=whole.store, **SPACE)
    pd.testing.assert_frame_equal(nominated(everything), nominated(whole))
    assert everything.run.counts["predicted"] == everything.run.counts["featurized"] == 0
    assert everything.run.search.whole and not everything.run.search.improving
    assert set(library.columns) <= set(everything.sql("FROM inputs LIMIT 1").columns)


def test_a_polymer_with_two_routes_counts_once_in_the_budget():
    monomers = ["OCCO", "OCCCCO", "OCCCCCCO", "OC(=O)c1ccc(C(=O)O)cc1", "ClC(=O)c1ccc(C(=O)Cl)cc1"]
    run = polylib.design(monomers, RECIPE, budget=3, reaction="polyester").run
    assert (run.search.space, run.counts["polymers"], run.search.whole) == (6, 3, True)


def test_a_search_that_was_cut_short_resumes_to_the_same_result(designed, monkeypatch):
    learn = Search.learn

    def interrupted(search, *results):
        learn(search, *results)
        if search._rounds == 2:
            raise polylib.PolyscreenError("cut short")

    with monkeypatch.context() as patch, pytest.raises(polylib.PolyscreenError, match="cut short"):
        patch.setattr(Search, "learn", interrupted)
        polylib.design(STOCK, RECIPE, budget=BUDGET, **SPACE)
    assert polylib.list_runs().empty
    reported = []
    with polylib.progress(lambda label, done, _: reported.append(done) if label == "Searching" else None):
        resumed = polylib.design(STOCK, RECIPE, budget=BUDGET, **SPACE)
    search = resumed.run.search
    assert search == designed.run.search
    pd.testing.assert_frame_equal(nominated(resumed), nominated(designed))
    assert resumed.run.counts["featurized"] == search.predicted - search.rounds[1].predicted
    assert reported[:3] == [0, search.rounds[0].predicted, search.rounds[1].predicted]


def test_filters_prices_and_derived_quantities_steer_the_search(library, whole):
    recipe = {
        "derive": {"merit": "tg * eps(frequency='1 kHz') / (10 + monomer_2_price)"},
        "require": [{"contains": "amide"}, {"lacks": "nitrile"}, {"property": "monomer_1_price", "max": 15}],
        "rank": {"property": "merit", "best": "highest"},
    }
    found = polylib.design(STOCK, recipe, budget=300, store=whole.store, **SPACE)
    best = polylib.screen(library, recipe, store=whole.store).nominations["polymer_id"].head(20)
    assert best.isin(found.nominations["polymer_id"]).sum() >= 16
    assert found.run.counts["predicted"] == 0
    entered = polylib.sql("FROM changes WHERE change = 'entered'", store=whole.store)
    assert set(entered["reason"]) == {"not predicted by the earlier search"}


def test_the_command_and_what_follows_it(cli, designed, tmp_path):
    STOCK.to_csv(stock := tmp_path / "stock.csv", index=False)
    store = ["--store", designed.store]
    options = ["--recipe", "capacitor", "--comonomers", 1, "--step", 25, "--budget", 200]
    result = cli("design", "--monomers", stock, *options, *store)
    assert f"The space has {designed.run.search.space:,} candidates" in result.stdout
    assert "Round 4: " in result.stderr and "Shortlist" in result.stdout
    cli("report", "--output", tmp_path / "report.html", *store)
    polylib.tidy(store=designed.store)
    assert polylib.suggest(3, run=designed.run.run_id, store=designed.store)["monomer_1"].count() == 3
    assert len(designed.sql("FROM changes")) == designed.run.counts["nominated"]


def test_the_shortlist_is_more_varied_than_the_top(designed):
    def commonest_monomer(select):
        uses = " UNION ALL ".join(
            f"SELECT polymer_id, monomer_{n} AS monomer FROM inputs WHERE monomer_{n}_mole_fraction >= 0.5"
            for n in (1, 2, 3)
        )
        counts = f"SELECT count(DISTINCT polymer_id) AS n FROM ({select}) JOIN ({uses}) USING (polymer_id)"
        return designed.sql(f"{counts} GROUP BY monomer")["n"].max()

    assert commonest_monomer(designed.run.shortlist_query(6)) <= 3
    assert commonest_monomer("FROM nominations LIMIT 6") > 3
