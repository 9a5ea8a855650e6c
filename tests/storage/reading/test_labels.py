"""Cells as laboratories write them, with their units."""

from pathlib import Path

import pytest
import synthetic
from lab_table import read

from polylib.api.targets import TrainingRequest, read_targets
from polylib.errors import PolyscreenError

CASES = Path(__file__).parent / "labels"
CELSIUS = [10, -22, -38, -52, -58, 106]


@pytest.mark.parametrize(
    ("file", "target", "unit", "polymers", "values", "noises"),
    [
        ("per-row-units", "Tg", "°C", 20, [9.85, -22, -38, -52.15, -58, 106], [0] * 6),
        ("plus-minus", "Tg (°C)", "°C", 20, CELSIUS, [2, 1, 3, 2, 0, 0]),
        ("ranges", "Tg (K)", "K", 20, [283, 251, 235, 221, 215, 379], [3, 3, 3, 0, 0, 3]),
        ("units-row", "Tg", "°C", 19, CELSIUS, [0] * 6),
        ("two-header-rows", "Tg (°C) measured", "°C", 18, CELSIUS, [0] * 6),
    ],
)
def test_every_row_is_read_in_one_unit(file, target, unit, polymers, values, noises):
    labelled = read(CASES / f"{file}.csv", target)
    assert (labelled.declared.unit, len(labelled.values), labelled.dropped) == (unit, polymers, [])
    assert labelled.values[:6].tolist() == pytest.approx(values)
    assert labelled.noises[:6].tolist() == noises


def test_a_wild_label_is_named_and_left_out_unless_all_are_kept():
    assert [row for row, _ in read(CASES / "one-wild-label.csv", "density").dropped] == [14]
    assert read(CASES / "one-wild-label.csv", "density", keep_all=True).values.max() == 1220


def test_a_built_in_property_does_not_lose_its_unit_unasked():
    def declared(**options):
        request = TrainingRequest(data=CASES / "celsius-no-unit.csv", target="Tg", **options)
        return read_targets(request)[0][1].declared

    with pytest.raises(PolyscreenError, match=r"replace the built-in tg.*no unit.*unit.*name"):
        declared()
    assert [declared(unit="°C").unit, declared(name="own").unit, declared(unit="").unit] == ["°C", "", ""]


def test_a_wanted_unit_converts_aloud_and_otherwise_only_names(caplog):
    labelled = read(CASES / "plus-minus.csv", "Tg", unit="°F")
    assert (labelled.values[0], labelled.noises[0]) == pytest.approx((50, 3.6))
    assert "20 labels are converted from °C to °F" in caplog.text
    frame = synthetic.table(20)
    for header, unit in (("y", "K"), ("y (DSC)", "K"), ("y (K)", "")):
        labelled = read(frame.rename(columns={"y": header}), header, unit=unit)
        assert (labelled.declared.unit, labelled.values.tolist()) == (unit, frame.y.tolist())


def test_a_unit_that_cannot_be_converted_drops_its_row():
    frame = synthetic.table(20)
    cells = [f"{value} GPa" for value in frame.y]
    cells[:3] = "5200 MPa", "5 eV", "5"
    labelled = read(frame.assign(y=cells), "y")
    assert (labelled.declared.unit, labelled.values[0]) == ("GPa", pytest.approx(5.2))
    assert [reason for _, reason in labelled.dropped] == [
        "'eV' cannot be converted to GPa",
        "the unit is missing, and other rows have several",
    ]


def test_one_cell_does_not_give_its_unit_to_the_whole_column():
    frame = synthetic.table(20).astype(str)
    frame.loc[0, "y"] = "5 K"
    labelled = read(frame, "y")
    assert (labelled.declared.unit, len(labelled.dropped)) == ("", 1)


@pytest.mark.parametrize(
    "words", [("yes", "NO"), ("Y", "n"), ("Pass", "Fail"), (True, False), (1, 0), ("1.0", "0.0")]
)
def test_pass_or_fail(words):
    labelled = read(synthetic.table(20).assign(y=[*words] * 9 + ["partly", None]), "y", minimum=0)
    assert (labelled.declared.kind, labelled.values.tolist()) == ("pass/fail", [1, 0] * 9)
    assert "neither a pass nor a fail" in labelled.dropped[0][1]


def test_counts_from_zero_are_numbers():
    assert read(synthetic.table(21).assign(y=[0, 1, 2] * 7), "y").declared.kind == "number"
