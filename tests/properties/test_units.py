import pytest

from polylib.properties.units import convert, convertible, name_and_unit


@pytest.mark.parametrize(
    ("unit", "wanted", "factor"),
    [
        ("GPa", "MPa", 1e3),
        ("mPa", "MPa", 1e-9),
        ("Mpa", "MPa", 1),
        ("g/cm3", "kg m⁻³", 1e3),
        ("kV/mm", "MV/m", 1),
        ("V/µm", "V/mil", 25.4),
        ("S/cm", "mS/m", 1e5),
        ("meV", "eV", 1e-3),
        ("W/mK", "mW/(m·K)", 1e3),
        ("ppm/°C", "1/K", 1e-6),
        ("kDa", "g/mol", 1e3),
    ],
)
def test_units_convert(unit, wanted, factor):
    assert convert(1.0, unit, wanted) == pytest.approx(factor, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("unit", "wanted"), [("dB", "%"), ("rpm", "Hz"), ("9**9**9", "m"), ("K", ""), ("(m", "m")]
)
def test_units_that_do_not(unit, wanted):
    assert not convertible(unit, wanted)


def test_the_unit_of_a_header():
    units = {"k (W/(m K))": "W/(m K)", "Tg (°C) (DSC)": "°C", "Tg / K": "K", "temp_c": "°C"}
    units |= dict.fromkeys(["Dk (1 MHz)", "Dk 25 °C", "T_c", "n_C"], "")
    assert {header: name_and_unit(header)[1] for header in units} == units
