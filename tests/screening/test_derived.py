import json
import math
from dataclasses import asdict
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from polylib import PolyscreenError
from polylib.models.error_distribution import ErrorDistribution
from polylib.models.forecast import Z
from polylib.screening.expressions import Input, evaluate, parse
from polylib.screening.gain import expected_gain
from polylib.screening.judging import probability
from polylib.screening.propagation import derived_estimates
from polylib.screening.reading import read_recipe
from polylib.screening.recipe import Recipe
from polylib.storage.models import builtin_cards, find_card

card_of = partial(find_card, builtin_cards())
GAUSSIAN = dict.fromkeys(builtin_cards(), ErrorDistribution())


def recipe_of(expression, *require, **rank):
    derive = expression if isinstance(expression, dict) else {"merit": expression}
    ranked = {"property": "merit", "best": "highest", **rank}
    return read_recipe({"derive": derive, "rank": ranked, "require": require}, card_of)


def judged(recipe, **predictions):
    """Columns from each prediction's values and standard deviation, with those derived from them."""
    columns = {}
    for name, (values, sigma) in predictions.items():
        value = np.array(values, float, ndmin=1)
        columns |= {name: value, f"{name}_lower": value - Z * sigma, f"{name}_upper": value + Z * sigma}
    for name, estimates in derived_estimates(recipe, columns, GAUSSIAN).items():
        columns |= {
            name + end: row for end, row in zip(("", "_sigma", "_lower", "_upper"), estimates, strict=True)
        }
    return columns


def value_of(expression, **columns):
    return evaluate([step.name if isinstance(step, Input) else step for step in parse(expression)], columns)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("2 * x ** 2 - 1", 17),
        ("2 * x^2 − 1", 17),
        ("-x ** 2", -9),
        ("1e1 / (x + 2)\n  + .5", 2.5),
        ("max(x, 4) + min(x, 4) + abs(-x) + SQRT(x * 3) + log10(100) + log(exp(1))", 16),
        ("yield * `unit price`", 10),
        ("1 / (x - 3)", math.nan),
        ("1 / (1 / (x - 3))", math.nan),
        ("sqrt(-x) ** 0", math.nan),
        ("9 ** 9 ** 9 ** 9 * x", math.nan),
    ],
)
def test_arithmetic(expression, expected):
    columns = {"x": 3, "yield": 2, "unit price": 5}
    assert value_of(expression, **columns) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    "expression",
    [
        "__import__('os').getcwd()", "tg.real", "tg[0]", "tg if tg else 1", "lambda: 1", "tg < 3", "tg // 2",
        "'tg'", "tg # note", "2j * tg", "1e999 * tg", "", "tg tg", "sqrt(*tg)", "eps(**tg)", "open(tg)",
        "max(tg)", "-" * 900 + "tg", "(" * 400 + "tg" + ")" * 400, "tg + " * 300 + "tg", "9" * 400 + " * tg",
    ],
)  # fmt: skip
def test_anything_else_is_refused(expression):
    with pytest.raises(PolyscreenError, match=r"merit in \[derive\]"):
        recipe_of(expression)


@given(st.text("tg e1.+-*/^(),='`\\#", max_size=14))
def test_any_text_is_read_or_refused_with_a_message(expression):
    try:
        recipe = recipe_of(expression)
    except PolyscreenError as error:
        message = str(error)
    else:
        message = recipe.derived[0].name
    assert "merit" in message


@pytest.mark.parametrize(
    ("derive", "rank", "message"),
    [
        ({"merit": "a", "a": "merit * 2"}, {}, "merit needs a needs merit"),
        ({"merit": "bandgp * 2"}, {}, "Did you mean bandgap"),
        ({"merit": "tg", "unused": "nothing"}, {}, "no property 'nothing'"),
        ({"merit": "tg", "tg": "2 * bandgap"}, {}, "has that name"),
        ({"merit": "tg", "rank": "tg"}, {}, "has that name"),
        ({"merit": "tg", "my merit": "tg"}, {}, "letters, digits"),
        ({"merit": 3}, {}, "expression in quotes"),
        ({"merit": "3"}, {}, "names no property"),
        ({"merit": "tg(frequency=100)"}, {}, "tg does not depend on frequency"),
        ({"merit": "tg"}, {"frequency": 100}, "merit does not depend on frequency"),
        ({"merit": "eps(frequency=60)"}, {"frequency": 100}, "merit does not depend on frequency"),
    ],
)
def test_a_mistake_is_named(derive, rank, message):
    with pytest.raises(PolyscreenError, match=message):
        recipe_of(derive, **rank)


def test_a_condition_comes_from_the_expression_then_the_use_then_the_inputs_first_use_then_the_model():
    def hertz(recipe):
        inputs = [own for own in recipe.quantities if own.column in recipe.derived[0].inputs]
        return [own.at["frequency"] for own in inputs if own.at]

    eps = {"property": "eps", "frequency": 60, "min": 3}
    assert hertz(recipe_of("eps(frequency='1 MHz') / eps", eps, frequency="1 kHz")) == [1e6, 1e3]
    assert hertz(recipe_of("eps * bandgap ** 2", eps)) == [60]
    assert hertz(recipe_of("eps * bandgap ** 2")) == [100]
    twice = recipe_of(
        "eps * 2",
        {"property": "merit", "min": 1},
        {"property": "merit", "frequency": 60, "min": 2},
        frequency=1e3,
    )
    assert [bound.column for bound in twice.bounds] == ["merit", "merit_2"]
    assert Recipe.from_dict(json.loads(json.dumps(asdict(twice)))) == twice


@given(st.floats(2, 9), st.floats(0.01, 0.4))
def test_a_monotonic_function_maps_its_inputs_interval(gap, sigma):
    columns = judged(recipe_of({"half": "bandgap / 2", "merit": "1 / half"}), bandgap=(gap, sigma))
    assert columns["merit_lower"] == pytest.approx(2 / columns["bandgap_upper"])
    assert columns["merit_upper"] == pytest.approx(2 / columns["bandgap_lower"])


def test_independent_errors_add_in_quadrature_and_shared_ones_cancel():
    recipe = recipe_of({"merit": "bandgap + tg - density", "nothing": "tg - tg"})
    columns = judged(recipe, bandgap=(5, 3), tg=(400, 4), density=(1, 12))
    assert columns["merit_sigma"] == pytest.approx(13, rel=0.04)
    assert columns["nothing_sigma"] == 0


def test_a_bound_that_repeats_another_does_not_count_twice():
    recipe = recipe_of("bandgap * 2", {"property": "merit", "min": 8}, {"property": "bandgap", "min": 4})
    gaps = np.linspace(3, 5, 300)
    found = probability(recipe, judged(recipe, bandgap=(gaps, 0.5)), GAUSSIAN)
    assert found == pytest.approx(norm.sf(4, gaps, 0.5), abs=0.02)
    opposed = recipe_of("bandgap * 2", {"property": "merit", "min": 8}, {"property": "bandgap", "max": 3.9})
    assert not probability(opposed, judged(opposed, bandgap=(gaps, 0.5)), GAUSSIAN).any()


def test_probability_and_gain_agree_with_a_simulation():
    required = [("merit", 60), ("bandgap", 4), ("tg", 400)]
    recipe = recipe_of("eps_dft * bandgap ** 2", *({"property": name, "min": low} for name, low in required))
    columns = judged(recipe, eps_dft=(4, 0.5), bandgap=(4.1, 0.4), tg=(410, 20))
    eps, gap, tg = np.random.default_rng(0).normal([4, 4.1, 410], [0.5, 0.4, 20], (200_000, 3)).T
    merit = eps * gap**2
    meets = (merit >= 60) & (gap >= 4) & (tg >= 400)
    assert probability(recipe, columns, GAUSSIAN) == pytest.approx(meets.mean(), abs=0.02)
    gain = (meets * (merit - 70).clip(min=0)).mean()
    assert expected_gain(recipe, columns, GAUSSIAN, 70) == pytest.approx(gain, rel=0.06)
    assert [columns["merit_lower"][0], columns["merit_upper"][0]] == pytest.approx(
        np.quantile(merit, [0.025, 0.975]), rel=0.03
    )


def test_what_may_be_undefined_has_no_interval_and_does_not_count_as_met():
    recipe = recipe_of("sqrt(bandgap - 4)", {"property": "merit", "max": 100})
    columns = judged(recipe, bandgap=([3.9, 4.001, 9], 0.5))
    assert np.isnan(columns["merit"]).tolist() == [True, False, False]
    assert np.isnan(columns["merit_lower"]).tolist() == np.isnan(columns["merit_upper"]).tolist() == [1, 1, 0]
    assert probability(recipe, columns, GAUSSIAN) == pytest.approx([0, 0.5, 1], abs=0.01)
