import json
import subprocess
import sys
import tomllib
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polylib import PolyscreenError
from polylib.models.error_distribution import ErrorDistribution
from polylib.screening.judging import pareto_front, probability
from polylib.screening.reading import read_recipe
from polylib.screening.recipe import BUILTIN_RECIPES, Bound, Quantity, Recipe
from polylib.storage.models import builtin_cards, find_card

RANK = '[rank]\nproperty = "tg"\nbest = "highest"\n'
card_of = partial(find_card, builtin_cards())


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "mine.toml").write_text(text, "utf-8")
        return read_recipe(tmp_path / "mine.toml", card_of)

    return read


@pytest.mark.parametrize("name", BUILTIN_RECIPES)
def test_builtin_recipes_sweep_through_their_own_bound(name):
    recipe = read_recipe(name, card_of)
    assert set(recipe.sweep) & set(recipe.bounds)


@pytest.mark.parametrize(
    "written", ["450", '"450 K"', '"176.85 °C"', '"176.85C"', '"176.85 degC"', '"450 kelvin"']
)
def test_a_temperature_may_be_in_either_unit(read, written):
    assert read(f'{RANK}[[require]]\nproperty = "Tg"\nmin = {written}').bounds == (Bound("tg", "min", 450),)


def test_each_frequency_of_a_property_gets_a_column(read):
    entries = "".join(
        f'[[require]]\nproperty = "eps"\nfrequency = {hertz}\nmin = 3\n' for hertz in (100, '"1 MHz"')
    )
    recipe = read(f"curves = [1e9]\n{RANK}{entries}")
    assert [quantity.column for quantity in recipe.quantities] == ["tg", "eps", "eps_at_1000000hz"]
    assert [point["frequency"] for point in recipe.points(card_of("eps"))] == [100, 1e6, 1e9]
    assert recipe.points(card_of("tg")) == [{}]


def test_a_dict_is_the_same_recipe_as_its_file():
    content = tomllib.loads(BUILTIN_RECIPES["capacitor"].read_text("utf-8"))
    assert replace(read_recipe(content, card_of), name="capacitor") == read_recipe("capacitor", card_of)


@pytest.mark.parametrize("name", BUILTIN_RECIPES)
def test_a_manifest_gives_its_recipe_back(name):
    recipe = read_recipe(name, card_of)
    assert Recipe.from_dict(json.loads(json.dumps(asdict(recipe)))) == recipe


def test_a_manifest_of_format_1_holds_the_same_recipe_as_its_file_does_today(read):
    recorded = {
        "name": "mine",
        "description": "",
        "quantities": [
            {"column": "tg", "property": "tg", "frequency_hz": None},
            {"column": "eps", "property": "eps", "frequency_hz": 1000.0},
        ],
        "bounds": [{"column": "eps", "side": "min", "value": 3.0}],
        "rank": "tg",
        "highest_first": True,
        "sweep": [],
        "curves": [60.0],
        "confident": False,
        "allow_training": True,
        "allow_out_of_domain": False,
    }
    required = '[[require]]\nproperty = "eps"\nfrequency = "1 kHz"\nmin = 3\n'
    assert Recipe.from_dict(recorded) == read(
        f"curves = [60]\n{RANK}{required}[nominate]\nallow_training = true\nallow_unstable = true"
    )


def test_help_and_sql_do_without_pydantic():
    script = (
        "import sys, polylib, polylib.cli.main, polylib.cli.screen, polylib.screening.reading; "
        "polylib.sql('FROM models'); sys.exit('pydantic' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"\[rank\] is missing"),
        ("rank = 3", "must be one table"),
        (RANK.replace("highest", "up"), "best in"),
        (RANK + '[[requires]]\nproperty = "tg"', "Did you mean require"),
        (RANK + '[[require]]\nproperty = "tg"\nminimum = 3', "minimum is not a key.*Did you mean min"),
        (RANK + '[[require]]\nproperty = "bandgp"\nmin = 3', "Did you mean bandgap"),
        (RANK + '[[require]]\nproperty = "tg"', "needs min or max"),
        (RANK + '[[require]]\nproperty = "tg"\nmin = 5\nmax = 4', "above its max"),
        (RANK + '[[require]]\nproperty = "tg"\nmin = [4, 5]', r"use \[sweep\]"),
        (RANK + '[[require]]\nproperty = "tg"\nmin = nan', "must be a number"),
        (RANK + '[[require]]\nproperty = "tg"\nmin = "4 eV"', "unit is K"),
        (RANK + '[[require]]\nproperty = "tg"\nmin = 450 K', "in quotes"),
        (RANK + '[[require]]\nproperty = "eps"\nmin = 3', "depends on frequency"),
        (RANK + "frequency = 100", "does not depend on frequency"),
        (RANK + '[nominate]\nconfident = "no"', "true or false"),
        (RANK + "[nominate]\nallow_trainng = true", "Did you mean allow_training"),
        (RANK.replace("[rank]", "[ranks]"), "Did you mean rank"),
        ('[rank]\nbest = "highest"', r"\[rank\] needs property"),
        ("require = [3]\n" + RANK, r"\[\[require\]\] must be one table"),
        (RANK + '[[sweep]]\nproperty = "tg"', r"\[sweep\] must be one table"),
        (RANK + '[[require]]\nproperty = "tg"\nis = "yes"', "tg is a number"),
        (RANK + '[[require]]\nproperty = "tg"\nis = "perhaps"', '"yes" or "no"'),
        (RANK + '[[require]]\nproperty = "eps"\nfrequency = [1, 2]\nmin = 3', "takes one frequency"),
        (RANK + '[[require]]\nproperty = "eps"\nfrequency = "fast"\nmin = 3', "not a frequency"),
        ("curves = {humidity = [1, 2]}\n" + RANK, "depends on humidity"),
    ],
)
def test_a_mistake_names_its_key_and_the_fix(read, text, message):
    with pytest.raises(PolyscreenError, match=message):
        read(text)


def recipe_of(*bounds):
    return Recipe("", "", tuple(Quantity(name, name) for name in "abc"), bounds, "a", True)


def test_probability_agrees_with_the_intervals():
    columns = {
        name + end: np.array([value])
        for name in "abc"
        for end, value in (("", 4), ("_lower", 3), ("_upper", 6))
    }
    errors = dict.fromkeys("abc", ErrorDistribution())
    chance = lambda *bounds: probability(recipe_of(*bounds), columns, errors)[0]  # noqa: E731
    assert chance() == 1
    assert chance(Bound("a", "min", 3)) == pytest.approx(0.975)
    assert chance(Bound("a", "min", 3), Bound("a", "max", 6)) == pytest.approx(0.95)
    assert chance(Bound("a", "min", 4), Bound("b", "max", 4)) == pytest.approx(0.25)


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=1, max_size=40))
def test_the_front_is_what_nothing_beats(rows):
    values = np.array(rows, float)
    front = pareto_front(
        recipe_of(Bound("b", "min", 0), Bound("c", "max", 9)), dict(zip("abc", values.T, strict=True))
    )
    gains = values * [1, 1, -1]
    assert front.tolist() == [
        not ((gains >= row).all(axis=1) & (gains > row).any(axis=1)).any() for row in gains
    ]
