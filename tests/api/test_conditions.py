"""Conditions, sources and pass/fail properties, from `predict` to the pages."""

import html
import re
from types import SimpleNamespace

import numpy as np
import pytest
from synthetic import labels_of, table

import polylib
from polylib import PolyscreenError
from polylib.api.properties import card_finder, keep_model, load_properties
from polylib.deployments.summary import summary
from polylib.identity.polymers import identify
from polylib.models.card import Provenance
from polylib.models.labels import merge_labels
from polylib.models.measurements import Measurements
from polylib.models.model import Model
from polylib.models.options import ModelOptions
from polylib.properties.conditions import FREQUENCY, TEMPERATURE, Condition
from polylib.properties.declaration import PASS_FAIL, Property
from polylib.screening.reading import read_recipe
from polylib.screening.recipe import Bound
from polylib.storage.catalog import Catalog
from polylib.storage.rebuilding import rebuild_catalog
from polylib.storage.store import Store

KNOWN = table(40)
UNIT = "CO-NH-CS-O"
WATER = "wa'ter <b>|"
HOT = {"property": "loss", "frequency": "1 kHz", "temperature": "150 °C"}
RECIPE = {
    "rank": HOT | {"best": "highest"},
    "require": [
        {"property": "loss", "frequency": "1 MHz", "max": 9},
        HOT | {"temperature": "100 °C", "min": 1},
        {"property": "soluble", "solvent": WATER.upper(), "min": 0.6},
    ],
    "curves": {"frequency": [100, "1 GHz"], "temperature": ["25 °C", "250 °C"], "solvent": ["toluene"]},
    "nominate": {"allow_out_of_domain": True},
}


def keep(store, name, measurements):
    labelled = merge_labels(measurements)
    keep_model(store, Model.fit(Provenance(name), labelled, ModelOptions()), labelled, None)


def loss():
    """It rises by 1 for each 100 K. The second source reads 2 higher, and alone has measured at 100 °C."""
    grid = [(hertz, kelvins, "lab") for hertz in (1e3, 1e6) for kelvins in (298.15, 423.15)]
    hertz, kelvins, sources = (
        np.tile(own, len(KNOWN)) for own in zip(*grid, (1e3, 373.15, "book"), strict=True)
    )
    values = KNOWN.y.to_numpy().repeat(5) + (kelvins - 298.15) / 100 - 0.1 * np.log10(hertz)
    declared = Property(conditions=(FREQUENCY, TEMPERATURE), sources=("lab", "book"))
    settings = {"frequency": hertz, "temperature": kelvins}
    return Measurements(
        identify(KNOWN.polymer.repeat(5)), values + 2 * (sources == "book"), declared, settings, sources
    )


def soluble():
    solvents = np.tile([WATER, "toluene"], len(KNOWN))
    passes = KNOWN.y.to_numpy().repeat(2) > np.where(solvents == WATER, 5.4, 5.0)
    declared = Property(kind=PASS_FAIL, conditions=(Condition.of_column("solvent", "", solvents),))
    return Measurements(
        identify(KNOWN.polymer.repeat(2)), passes.astype(float), declared, {"solvent": solvents}
    )


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("conditions") / "store")
    store.create()
    keep(store, "loss", loss())
    keep(store, "soluble", soluble())
    return store


@pytest.fixture(scope="module")
def runs(engine, lab):
    pool = table(150, seed=1).polymer.tolist()
    warm = {"rank": HOT | {"temperature": "60 °C", "best": "highest"}, "curves": [100]}
    by_chance = {"rank": {"property": "soluble", "solvent": "toluene", "best": "highest"}}
    recipes = {"hot": RECIPE, "warm": warm, "by_chance": by_chance}
    return SimpleNamespace(**{name: polylib.screen(pool, own, store=lab) for name, own in recipes.items()})


def test_every_combination_is_predicted_for_the_properties_that_depend_on_it(cli, lab):
    at = {"Temperature": ["25 °C", "302 °F"], "solvent": "Toluene"}
    rows = polylib.predict([UNIT, "CCO"], ["tg", "loss", "soluble"], ["1 kHz", 1e6], at=at, store=lab)
    assert list(rows)[3:7] == ["frequency_hz", "temperature_k", "solvent", "value"]
    assert rows.property.dropna().tolist() == ["tg", *["loss"] * 4, "soluble"]
    own = rows[rows.property == "loss"].set_index(["frequency_hz", "temperature_k"]).value
    assert own[1e3, 423.15] - own[1e3, 298.15] == pytest.approx(1.25, abs=0.15)
    assert own[1e3, 298.15] - own[1e6, 298.15] == pytest.approx(0.3, abs=0.1)
    assert rows.solvent.dropna().tolist() == ["toluene"]
    options = ["--property", "loss", "--store", lab, "--format", "csv", "--frequency", "1kHz"]
    printed = cli(
        "predict", UNIT, *options, "--at", "temperature=150 °C", "--at", "temperature = 298.15"
    ).stdout
    assert [float(line.split(",")[5]) for line in printed.splitlines()[1:]] == own[1e3].tolist()[::-1]


def test_a_setting_that_nothing_uses_is_refused(cli, lab):
    with pytest.raises(
        PolyscreenError, match=r"loss does not depend on 'humidity'.*Choose from frequency, temp"
    ):
        polylib.predict(UNIT, "loss", at={"humidity": 50}, store=lab)
    with pytest.raises(PolyscreenError, match="one setting"):
        polylib.explain(UNIT, "loss", at={"temperature": [300, 400]}, store=lab)
    assert "NAME=VALUE" in cli("predict", UNIT, "--at", "150", code=2).stderr
    assert len(polylib.predict(UNIT, "bandgap", "1 kHz")) == 1


def test_a_recipe_states_each_condition_that_is_not_implied(lab):
    def read(*required):
        return read_recipe({"rank": HOT | {"best": "lowest"}, "require": required}, card_finder(lab))

    cool = {"property": "loss", "frequency": 60, "min": 1}
    assert len(read(cool, cool | {"temperature": "25 °C"}).quantities) == 2
    toluene = {"property": "soluble", "solvent": "toluene"}
    assert read(toluene | {"is": "yes"}).bounds == (Bound("soluble", "min", 0.5),)
    assert read(toluene | {"is": False}).bounds == (Bound("soluble", "max", 0.5),)
    assert read(toluene | {"min": 0.8, "max": 1}).bounds == (Bound("soluble", "min", 0.8),)
    for entry, message in [
        ({"property": "soluble", "is": "yes"}, 'depends on solvent.*such as solvent = "toluene"'),
        (toluene | {"min": 80}, "probability from 0 to 1"),
        (toluene | {"solvent": "hexane", "min": 0.5}, "Choose from toluene"),
        (cool | {"temprature": 300}, "Did you mean temperature"),
    ]:
        with pytest.raises(PolyscreenError, match=message):
            read(entry)


def test_each_point_has_its_column_with_what_predict_gives_there(runs, lab):
    candidates = runs.hot.sql("FROM candidates")
    for column, name, at in [
        ("loss", "loss", {"frequency": 1e3, "temperature": 423.15}),
        ("loss_at_1000000hz", "loss", {"frequency": 1e6}),
        ("loss_at_1000hz_373_15k", "loss", {"frequency": 1e3, "temperature": 373.15}),
        ("soluble", "soluble", {"solvent": WATER}),
    ]:
        expected = polylib.predict(candidates.psmiles.tolist(), name, at=at, store=lab).value
        assert candidates[column].tolist() == pytest.approx(expected.tolist(), abs=1e-4)
    assert candidates.meets.tolist() == (candidates.soluble >= 0.6).tolist()
    assert 0 < candidates.meets.sum() < len(candidates)
    assert candidates.probability.tolist() == pytest.approx(candidates.soluble.tolist(), abs=0.01)


def test_only_new_points_are_predicted_and_each_stands_once(runs, lab):
    polymers = runs.hot.run.counts["polymers"]
    assert (runs.warm.run.counts["predicted"], runs.by_chance.run.counts["predicted"]) == (polymers, 0)
    query = (
        "SELECT property, frequency_hz, temperature_k, solvent, count(*) AS n FROM predictions GROUP BY ALL"
    )
    assert set(polylib.sql(query, store=lab).n) == {polymers}
    parts = Catalog.load(lab).under("predictions")
    rebuild_catalog(lab)
    assert sorted(Catalog.load(lab).under("predictions")) == sorted(parts)


def test_the_report_and_the_summary_name_conditions_sources_and_scores(runs, lab, tmp_path):
    page = polylib.report(tmp_path / "report.html", run=runs.hot.run.run_id, store=lab).read_text("utf-8")
    assert WATER not in page
    for words in [
        "highest loss at 1 kHz and 150 °C first",
        "loss at 1 MHz and 25 °C ≤ 9",
        f"probability of a pass for soluble at solvent {WATER} ≥ 0.6",
        "temperature: 25 °C to 150 °C",
        "predictions stand for lab; it also learned from book",
        "Brier score",
        "Against frequency, temperature, solvent",
    ]:
        assert words in html.unescape(page)
    assert "The column loss is loss at 1 kHz and 150 °C" in summary(lab, runs.hot.run, [])


def test_the_gain_of_a_pass_is_its_chance_times_what_is_left_to_beat(runs, lab):
    batch = polylib.suggest(5, run=runs.by_chance.run.run_id, store=lab)
    fifth = runs.by_chance.sql(
        "SELECT soluble FROM candidates WHERE NOT in_training AND NOT unstable ORDER BY 1 DESC"
    ).soluble[4]
    assert batch.gain.tolist() == pytest.approx((batch.soluble * (1 - fifth)).tolist())


def test_neighbours_are_of_the_reference_source_at_the_nearest_conditions(cli, lab, tmp_path):
    at = {"temperature": "100 °C", "solvent": WATER}
    why = polylib.explain(UNIT, ["loss", "soluble"], "2 kHz", at=at, store=lab)
    nearest = why.neighbours.set_index("property")
    labels = nearest.loc["loss", ["frequency_hz", "temperature_k", "source"]].to_numpy().tolist()
    assert labels == [[1e3, 423.15, "lab"]] * 5
    assert nearest.loc["soluble", "solvent"].tolist() == [WATER] * 5
    differences = (why.predictions.value - why.predictions.polyethylene).tolist()
    assert why.groups.groupby("property").effect.sum().tolist() == pytest.approx(differences, abs=1e-3)
    page = why.page()
    assert "loss at 2 kHz and 100 °C is" in page and "probability of a pass for soluble" in page
    assert re.search("<b>(pass|fail)</b><br>\\s*at solvent", page) and WATER not in page
    options = ["--property", "loss", "--store", lab, "-o", tmp_path / "why.html", "--format", "csv"]
    header, prediction, *_ = cli("explain", UNIT, "--at", "temperature=400", *options).stdout.splitlines()
    assert header.endswith("frequency_hz,temperature_k,source,objection") and ",400" in prediction


def test_the_list_of_models_has_each_kind_of_score(cli, lab):
    models = polylib.list_models(store=lab).set_index("name")
    assert models.auc["soluble"] > 0.8 and np.isnan([models.r2["soluble"], models.auc["loss"]]).all()
    assert list(models.conditions["loss"]) == ["frequency", "temperature"]
    assert "brier" in cli("models", "--store", lab).stdout
    assert "frequency: 1 kHz to 1 MHz" in cli("models", "loss", "--store", lab).stdout


def test_a_card_names_the_model_that_it_borrows_from(cli, store):
    own = Store(store)
    own.create()
    (lender,) = load_properties(own, ["bandgap"])
    labelled = labels_of(KNOWN.polymer[:10], KNOWN.y[:10], lender=lender)
    keep_model(own, Model.fit(Provenance("gap"), labelled, ModelOptions()), labelled, None)
    assert polylib.list_models().set_index("name").lender["gap"] == "bandgap"
    assert f"starts from bandgap (model {lender.card.model_id}" in cli("models", "gap").stdout
