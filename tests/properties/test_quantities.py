import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import nan
from numpy.testing import assert_array_equal

from polylib.errors import PolyscreenError
from polylib.properties.quantities import frequencies, frequency, numbers


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", " 2 ", None, "n/a", ">400", "nan", "inf", "1e999", "3-4"], [1.5, 2] + [nan] * 7),
        (["3.332", "1.017"], [3.332, 1.017]),
        (["2,5", "3,332", "1.234,5", "0,123"], [2.5, 3.332, 1234.5, 0.123]),
        (["1,234", "2.5", "1,000,000"], [1234, 2.5, 1e6]),
        (["2,5", "3.5"], [2.5, 3.5]),
        (["−3", "–4.5", "+.5", "1e−3", "1 000", "1'000.5"], [-3, -4.5, 0.5, 1e-3, 1000, 1000.5]),
        (["2 × 10^3", "10³", "1.5x10⁻²"], [2000, 1000, 0.015]),
        (["0.2%", "５．５", "5²"], [nan, 5.5, nan]),
        ([None], [nan]),
        ([], []),
    ],
)
def test_numbers(cells, expected):
    assert_array_equal(numbers(pa.chunked_array([cells], pa.string())), expected)


@pytest.mark.parametrize("cells", [["1,234", "7"], ["1.234", "2,5", "2.5"]])
def test_a_truly_ambiguous_number_is_named(cells):
    with pytest.raises(PolyscreenError, match=f"'{cells[0]}' could mean"):
        numbers(cells)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False)), st.sampled_from(".,"))
def test_floats_round_trip(values, point):
    values = [0.5, *values]
    assert_array_equal(numbers([repr(value).replace(".", point) for value in values]), values)


@pytest.mark.parametrize(
    ("cells", "unit", "expected"),
    [
        (
            ["60", "1 kHz", "2KHz", "1,5 MHz", "1 mhz", "10 mHz", "3 GHz"],
            None,
            [60, 1e3, 2e3, 1.5e6, 1e6, 0.01, 3e9],
        ),
        (["0", "-1", "DC", None, "kHz"], None, [nan] * 5),
        (["2", "5 Hz"], "kHz", [2e3, 5]),
        (["2"], "Frequency (kHz)", [2e3]),
        (["2"], "freq_mhz", [2e6]),
        (["2"], "FreqGHz", [2e9]),
        (["2"], "freqkHz", [2e3]),
        (["2"], "f [kilohertz]", [2e3]),
        (["2"], "Frequency in Hz", [2]),
        (["2"], "freq Hz", [2]),
        (["2"], "ω (rad/s)", [1 / np.pi]),
        (["2"], "TestFreq", [2]),
        (["2", "3"], "log10 frequency (Hz)", [100, 1000]),
        (["-1"], "log(f/kHz)", [100]),
        (["2", "2", "2", "2"], ["KHz", "Hz", None, "rpm"], [2e3, 2, nan, nan]),
    ],
)
def test_frequencies(cells, unit, expected):
    np.testing.assert_allclose(frequencies(cells, unit), expected)


def test_one_frequency():
    assert [frequency(text) for text in ("1 kHz", "1e6", 60)] == [1e3, 1e6, 60]
    with pytest.raises(PolyscreenError, match="not a frequency"):
        frequency("fast")
