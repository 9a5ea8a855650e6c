"""No column that accounts for the scatter within a polymer is averaged away in silence."""

import logging

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lab_table import lab, read, repeated

from polylib.errors import PolyscreenError
from polylib.models.label_checks import explains_scatter

LAB = lab()


def conditions(labelled):
    return [condition.name for condition in labelled.declared.conditions]


@pytest.mark.parametrize("target", ["Dk", "Df"])
def test_temperature_and_frequency_are_found_and_named(target, caplog):
    caplog.set_level(logging.INFO, "polylib")
    labelled = read(LAB, target)
    assert (conditions(labelled), len(labelled.values)) == (["frequency", "temperature"], 24 * 6)
    assert "'T (°C)', which is taken as the condition temperature" in caplog.text
    assert labelled.digest() == read(LAB, target, condition=["temperature", "Frequency"]).digest()


@pytest.mark.parametrize("target", ["soluble", "Eb (MV/m)", "Tm (°C)"])
def test_what_does_not_change_with_them_has_no_conditions(target):
    labelled = read(LAB, target)
    assert (conditions(labelled), len(labelled.values)) == ([], 24)


@pytest.mark.parametrize(
    ("header", "cells", "more"),
    [
        ("T (K)", [298.15, 423.15], {}),
        ("Temp [°F]", [77, 302], {}),
        ("T（°C）", [25, 150], {}),
        ("temp_C", ["RT", 150], {}),
        ("oven", ["25 °C", "423.15 K"], {}),
        ("TestTemp", [25, 150], {"TestTempUnit": "C"}),
    ],
)
def test_a_temperature_is_in_kelvins_wherever_its_unit_stands(header, cells, more):
    labelled = read(repeated(**{header: cells}).assign(**more), "y")
    assert labelled.settings()["temperature"][:2] == pytest.approx([298.15, 423.15], abs=0.25)


def test_room_temperatures_that_differ_a_little_are_replicates():
    assert conditions(read(repeated(**{"T (°C)": [23, 25]}), "y")) == []


@pytest.mark.parametrize(
    ("column", "entries"),
    [("RH (%)", [10, 50, 90]), ("state", ["dry", "wet"]), ("Tc (°C)", [80, 120]), ("temperature", [25, 80])],
)
def test_another_column_must_be_declared(column, entries):
    frame = repeated(**{column: entries, "rep": [1, 2]})
    frame["y"] += 0.1 * frame[column].map(entries.index)
    frame.loc[0, "y"] += 1.5  # one stray label must not hide the effect
    with pytest.raises(PolyscreenError, match=r"mix several kinds.*condition.*source.*where"):
        read(frame, "y")
    assert len(read(frame, "y", condition=column).values) == 20 * len(entries)
    assert len(read(frame, "y", source=column).declared.sources) == len(entries)
    assert len(read(frame, "y", where=f"{column}={entries[0]}").values) == 20


def test_a_molar_mass_is_a_condition_although_no_two_samples_share_one():
    frame = repeated(rep=[1, 2, 3])
    frame["Mn (g/mol)"] = np.random.default_rng(0).uniform(2e3, 2e5, len(frame)).round()
    frame["y"] += 0.1 * np.log(frame["Mn (g/mol)"])
    with pytest.raises(PolyscreenError, match="kinds of 'Mn"):
        read(frame, "y")
    (mass,) = read(frame, "y", condition="Mn", rises_with="Mn").declared.conditions
    assert (mass.name, mass.unit, mass.logarithmic, mass.direction) == ("Mn", "g/mol", True, "rises")


def test_replicates_samples_and_other_properties_are_no_conditions(caplog):
    frame = repeated(rep=[1, 2], reading=["a", "b"])
    frame["y"] += 0.2 * frame.rep
    frame = frame.assign(
        film=frame.polymer + frame.rep.astype(str), haze=3 * frame.y, **{"Tm (°C)": 99 * frame.y}
    )
    labelled = read(frame, "y", column="polymer")
    assert (conditions(labelled), len(labelled.values)) == ([], 20)
    assert "'haze', which looks like another measured property" in caplog.text


def test_a_temperature_that_most_rows_lack_does_not_cost_the_table():
    frame = repeated(**{"T (°C)": [25, 150]})
    frame["T (°C)"] = frame["T (°C)"].where(frame.index < 8)
    with pytest.raises(PolyscreenError, match="most rows leave empty"):
        read(frame, "y")


def test_the_reference_is_the_first_usable_source_unless_one_is_named(caplog):
    caplog.set_level(logging.INFO, "polylib")
    frame = repeated(lab=["North", "south"])
    frame.loc[0, "y"], frame.loc[3, "lab"] = None, "SOUTH"
    assert read(frame, "y", source="lab").declared.sources == ("south", "North")
    assert "predictions stand for 'south'" in caplog.text
    assert read(frame, "y", source="lab", reference="north").declared.sources == ("North", "south")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference": "x"}, "needs .*source"),
        ({"source": "rep", "reference": "9"}, "Choose from 1, 2"),
        ({"falls_with": "humidity"}, "has frequency and temperature"),
        ({"falls_with": "T (°C)", "rises_with": "temperature"}, "one of"),
        ({"condition": "Dk"}, "already"),
        ({"minimum": 3, "maximum": 2}, "below"),
    ],
)
def test_options_that_make_no_sense(options, message):
    with pytest.raises(PolyscreenError, match=message):
        read(LAB, "Dk", **options)


@settings(max_examples=25)
@given(st.integers(0, 2**31), st.integers(15, 60), st.integers(2, 4))
def test_an_effect_is_found_and_noise_is_not(seed, polymers, levels):
    random = np.random.default_rng(seed)
    groups, setting = np.divmod(np.arange(polymers * levels), levels)
    values = random.normal(0, 50, polymers)[groups] + random.normal(size=len(groups))
    assert not explains_scatter(groups, setting, values)
    assert explains_scatter(groups, setting, values + 5 * setting)
