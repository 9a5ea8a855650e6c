"""A view gives exactly what `screen` gives with the view's recipe."""

import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import polylib
from polylib.api import explore as exploring
from polylib.api.properties import card_finder
from polylib.api.recipe_document import recipe_document
from polylib.screening.reading import read_recipe
from polylib.screening.recipe import BUILTIN_RECIPES
from polylib.screening.selection import standing
from polylib.storage.sql.summaries import funnel_query
from polylib.storage.store import Store

RECIPE = {
    "derive": {"merit": "eps * bandgap ^ 2 / price"},
    "require": [
        {"property": "bandgap", "min": 4.5},
        {"property": "merit", "min": 1},
        {"property": "price", "min": 10, "max": 60},
        {"property": "sa_score", "max": 4.5},
        {"lacks": "thiourea"},
    ],
    "rank": {"property": "merit", "frequency": "1 kHz", "best": "highest"},
    "sweep": {"property": "bandgap", "min": [3, 4]},
    "also": ["tg"],
    "nominate": {"allow_out_of_domain": True},
}
CHANGES = {
    "loosened": {
        "at_least": {"bandgap": "3.2 eV", "merit": 0.5, "price": 30},
        "at_most": {"price": 95, "sa_score": 5.5},
        "lacks": [],
        "allow_training": True,
        "allow_unstable": True,
    },
    "filtered": {
        "at_least": {"bandgap": 3, "merit": 0.2},
        "contains": "[#6]",
        "lacks": ["thiourea", "[F]"],
        "route": "any",
        "similar_to": "polystyrene",
        "min_similarity": 0.1,
        "confident": True,
        "allow_training": True,
    },
    "likely": {"at_least": {"bandgap": 4.2}, "min_probability": 0.7, "allow_out_of_domain": False},
}


@pytest.fixture(scope="module")
def screened(engine, tmp_path_factory):
    """Chains and series of copolymers, each in two rows with different prices."""
    vinyls = ["*CC(*)C#N", "*CC(*)c1ccccc1", "*CC(*)C(=O)OC", "*CC(*)OC(C)=O"]
    series = [
        f"{one}.{other}|{share / 5:g}|{1 - share / 5:g}"
        for place, one in enumerate(vinyls)
        for other in vinyls[:place]
        for share in range(1, 5)
    ]
    chains = polylib.enumerate_chains(4)["smiles"].sample(80, random_state=0).tolist()
    units = 2 * [*chains, *series, *vinyls, "*CCOO*"]
    prices = np.random.default_rng(0).integers(1, 100, len(units))
    folder = tmp_path_factory.mktemp("explored")
    pool = pd.DataFrame(
        {"smiles": units, "price": prices, "note": [f"={row}+1" for row in range(len(units))]}
    )
    pool.to_csv(folder / "pool.csv", index=False)
    return polylib.screen(folder / "pool.csv", RECIPE, store=folder / "store"), folder / "pool.csv"


@pytest.fixture
def explorer(screened):
    return polylib.explore(screened[0].run.run_id, store=screened[0].store)


def assert_same(view, result):
    ours, theirs = (table.drop(columns="run_id") for table in (view.nominations, result.nominations))
    pd.testing.assert_frame_equal(
        ours, theirs, check_like=True, check_dtype=False, check_categorical=False, rtol=0
    )
    assert view.funnel() == result.sql(funnel_query(result.run)).iloc[0].to_dict()
    assert view.best(3)["polymer_id"].to_pylist() == theirs["polymer_id"][:3].tolist()


def test_an_unchanged_view_is_the_run(screened, explorer):
    result, view = screened[0], explorer.view()
    assert view.recipe == result.run.recipe
    assert_same(view, result)


@pytest.mark.parametrize("changes", CHANGES)
def test_screening_with_a_saved_view_gives_that_view(screened, explorer, changes, tmp_path):
    (first, pool), view = screened, explorer.view(**CHANGES[changes])
    view.save_recipe(tmp_path / "saved.toml")
    again = polylib.screen(pool, tmp_path / "saved.toml", store=first.store)
    assert 0 < view.counts["nominated"] != first.run.counts["nominated"]
    assert view.counts["not the best of its series"] == again.run.counts["other_compositions"] > 0
    assert_same(view, again)


def test_an_export_has_the_row_that_counted_and_no_formula(explorer, screened, tmp_path):
    view = explorer.view(**CHANGES["loosened"])
    assert view.export(tmp_path / "view.csv") == view.counts["nominated"]
    exported, pool = pd.read_csv(tmp_path / "view.csv"), pd.read_csv(screened[1]).set_index("note")
    assert exported["polymer_id"].tolist() == view.nominations["polymer_id"].tolist()
    assert exported["price"].tolist() == pool["price"][exported["note"].str.removeprefix("'")].tolist()
    assert exported["note"].str.startswith("'=").all()
    assert exported["route_reaction"].notna().any()


def test_slow_filters_go_on_where_their_time_ran_out(screened):
    fresh = exploring.Explorer(screened[0].store, screened[0].run)
    begun = fresh.view(route="any", allow_training=True, seconds=0)
    assert begun.unchecked > 0 == begun.counts["nominated"]
    finished = fresh.view(route="any", allow_training=True)
    assert finished.unchecked == 0 < finished.counts["nominated"]


@settings(max_examples=8)
@given(gap=st.floats(2, 7), known=st.booleans(), confident=st.booleans())
def test_the_landscape_holds_every_candidate_by_its_standing(served, gap, known, confident):
    view = polylib.explore(served.run.run_id, store=served.store).view(
        at_least={"bandgap": gap}, allow_training=known, confident=confident
    )
    cells = view.landscape("bandgap")
    drawn = cells.groupby("kind")["polymers"].sum().to_dict()
    assert drawn == {kind: count for kind, count in view.counts.items() if count}
    assert (cells["x"][cells["kind"] == "nominated"] >= gap - 1e-9).all()


def test_counts_are_those_of_the_report(screened, explorer):
    rows = screened[0].sql(f"SELECT {standing(explorer.run.recipe)}, count(*) FROM candidates GROUP BY 1")
    assert explorer.view().counts == dict(rows.to_numpy().tolist())


def test_with_nothing_nominated_the_next_step_works(served):
    explorer = polylib.explore(served.run.run_id, store=served.store)
    diagnosis = explorer.view(at_least={"bandgap": 20}).diagnosis()
    assert "≥ 20 eV" in diagnosis.summary
    needed = diagnosis.remedies[0].partition("needs ")[2].partition(",")[0]
    assert explorer.view(at_least={"bandgap": needed}).diagnosis() is None


def test_too_high_a_chance_is_named_as_the_cause(explorer):
    narrow = {"at_least": {"bandgap": explorer.view().nominations["bandgap"].max()}}
    diagnosis = explorer.view(**narrow, min_probability=0.9).diagnosis()
    assert "90% chance" in diagnosis.summary
    needed = float(diagnosis.remedies[0].partition("min_probability = ")[2].split()[0])
    assert explorer.view(**narrow, min_probability=needed).counts["nominated"] > 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"at_most": {"bandgap": 5}}, "no max of 'bandgap' to move"),
        ({"at_least": {"price": 70}}, "least price is above the greatest"),
        ({"at_least": {"bandgap": "nan"}}, "must be a number"),
        ({"contains": "imde"}, "Did you mean imide"),
        ({"similar_to": "Kaptn"}, "Kapton"),
        ({"similar_to": "Kapton", "min_similarity": 2}, "from 0 to 1"),
    ],
)
def test_a_wrong_change_is_refused(explorer, changes, message):
    with pytest.raises(polylib.PolyscreenError, match=message):
        explorer.view(**changes)


def test_memory_is_bounded(screened, served, monkeypatch):
    monkeypatch.setattr(exploring, "_open", {})
    monkeypatch.setattr(exploring, "MOST_CANDIDATES", served.run.counts["polymers"])
    first = polylib.explore(store=screened[0].store)
    assert polylib.explore(store=screened[0].store) is first
    assert [polylib.explore(served.run.run_id, store=served.store)] == list(exploring._open.values())
    monkeypatch.setattr(exploring, "MOST_CANDIDATES", 10)
    with pytest.raises(polylib.PolyscreenError, match="at most 10 can be explored"):
        polylib.explore(store=screened[0].store)


def test_a_run_of_the_released_format_opens(store, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "storage" / "format-1" / "store", store)
    explorer, stored = polylib.explore(), polylib.sql("FROM nominations")
    pd.testing.assert_frame_equal(explorer.view().nominations[stored.columns], stored, check_dtype=False)
    threshold = float(str(stored["own"].to_numpy()[2]))
    view = explorer.view(at_least={"own": threshold}, lacks="[Si]", similar_to="PE", min_similarity=0)
    assert view.nominations["polymer_id"].tolist() == stored["polymer_id"][:3].tolist()
    assert tomllib.loads(view.toml)["nominate"]["allow_unstable"]
    assert view.export(tmp_path / "old.xlsx") == 3
    assert explorer.view(allow_unstable=False).nominations["unstable"].eq(False).all()


DERIVED = {
    "derive": {"loss": "-(eps - eps(frequency='1 MHz')) / max(tg - (300 - 1), 2) ^ -1", "twice": "2 * loss"},
    "require": [
        {"property": "twice", "frequency": 60, "temperature": "80 °C", "max": 3},
        {"route": "catalogue"},
    ],
    "rank": {"property": "eps", "frequency": 60, "best": "lowest"},
    "sweep": {"similar_to": "Kapton", "min": [0.2, 0.4]},
}


@pytest.mark.parametrize("source", [*BUILTIN_RECIPES, DERIVED])
def test_a_recipe_that_is_written_out_reads_the_same(source):
    def meaning(recipe):
        derived = tuple(replace(own, expression="") for own in recipe.derived)
        return replace(recipe, name="", derived=derived, curves=set(recipe.curves))

    card_of = card_finder(Store())
    recipe = read_recipe(source, card_of)
    document = recipe_document(recipe, {name: card_of(name) for name in recipe.properties})
    assert meaning(read_recipe(document, card_of)) == meaning(recipe)
