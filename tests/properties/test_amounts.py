import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polylib.properties.amounts import amounts


@pytest.mark.parametrize(
    ("cell", "value", "noise", "unit"),
    [
        ("-30--20", -25, 5, ""),
        ("−20 to −10 °C", -15, 5, "°C"),
        ("100 °C – 105 °C", 102.5, 2.5, "°C"),
        ("1.23(4)", 1.23, 0.04, ""),
        ("1.5 (0.2) GPa", 1.5, 0.2, "GPa"),
        ("1,5 ± 0,2", 1.5, 0.2, ""),
        ("(1.2 ± 0.1) × 10^-3 S/cm", 1.2e-3, 1e-4, "S/cm"),
        ("1e-5 S/cm", 1e-5, 0, "S/cm"),
        ("ca. 5eV", 5, 0, "eV"),
    ],
)
def test_amounts(cell, value, noise, unit):
    found = amounts([cell])
    assert (found.values[0], found.noises[0], found.units[0]) == (
        pytest.approx(value),
        pytest.approx(noise),
        unit,
    )


def test_what_is_unclear_is_no_amount():
    unclear = [
        "(22)",
        ">400",
        "2021-03",
        "1-2e3",
        "1.2 ± 0.1 × 10^3",
        "10.5.3",
        "105 (1998)",
        "300 K - 400 °C",
        None,
    ]
    assert np.isnan(amounts(unclear).values).all()


@given(st.integers(-999, 999), st.integers(0, 99), st.sampled_from(["-", " – ", " to "]))
def test_a_range_is_its_midpoint_with_an_error(middle, half, dash):
    found = amounts([f"{middle - half}{dash}{middle + half}", f"{middle} ± {half}"])
    assert (found.values.tolist(), found.noises.tolist()) == ([middle] * 2, [half] * 2)
