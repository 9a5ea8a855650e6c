"""The built-in measured permittivity, and its data."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import polylib
from polylib.api.builtin import labels_of
from polylib.identity.polymers import identify
from polylib.models.builtin.definitions import FREQUENCY_STUDY
from polylib.models.builtin.public_table import PublicTable
from polylib.models.labels import merge_labels
from polylib.models.metrics import accuracy
from polylib.models.options import ModelOptions
from polylib.models.splits import folds
from polylib.models.training import cross_validate
from polylib.studies.frequency.subject import COMMON

HERTZ = [60, 1e2, 3e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e11, 1e12, 1e13, 1e15]


def curves(structures, column="value"):
    return polylib.predict(structures, "eps", HERTZ)[column].to_numpy().reshape(-1, len(HERTZ))


@pytest.fixture(scope="module")
def measured(public_data):
    """The study's labels, which are those at room temperature."""
    return labels_of(FREQUENCY_STUDY)


def test_every_curve_falls_and_stays_inside_its_interval_and_above_1():
    pool = [*COMMON.values(), "*[Sn](*)(C)C", "*OO*", "*C#C*", *polylib.enumerate_chains(5).smiles[::10]]
    lower, value, upper = (curves(pool, column) for column in ("lower", "value", "upper"))
    assert (np.diff(value) <= 1e-9).all()
    assert ((lower >= 1) & (lower <= value) & (value < upper)).all()


@pytest.mark.parametrize(("name", "index"), [("PTFE", 1.35), ("PMMA", 1.49), ("PAN", 1.52), ("PS", 1.59)])
def test_the_optical_end_is_the_squared_refractive_index(name, index):
    assert curves(COMMON[name])[0, -1] == pytest.approx(index**2, rel=0.12)


def test_the_interval_is_wider_where_nothing_was_measured():
    lower, upper = (curves(list(COMMON.values()), column) for column in ("lower", "upper"))
    width = dict(zip(HERTZ, (upper - lower).T, strict=True))
    assert (np.minimum(width[1e12], width[1e13]) > width[1e11]).all()


def test_held_out_polar_polymers_lie_above_the_nonpolar_ones(measured):
    names = ["PP", "PTFE", "PS", "PET", "PMMA", "PVC", "PAN"]
    ids, sample = measured.structures.ids.to_pylist(), measured.sample()
    places = [ids.index(polymer) for polymer in identify(map(COMMON.get, names)).ids.to_pylist()]
    test = np.isin(sample.polymers, places)
    (found,) = cross_validate(
        sample, ModelOptions(), [(np.flatnonzero(~test), np.flatnonzero(test))], calibrated=False
    )
    means = pd.Series(found.predicted.value).groupby(sample.polymers[test]).mean()[places].to_numpy()
    assert means[:3].max() < means[3:].min()


def test_the_default_beats_the_papers_method_on_new_polymers(measured):
    def rmse(features, estimator):
        sample = measured.sample(features)
        found = cross_validate(
            sample, ModelOptions(features, estimator), folds(sample, 3, 42), calibrated=False
        )
        return np.mean([accuracy(fold.truth, fold.predicted.value)["rmse"] for fold in found])

    assert rmse("periodic", "auto") < rmse("hierarchical", "gpr")


def test_the_studys_cleaning_names_the_rule_that_each_dropped_row_breaks():
    sound = [(f"*{'C' * carbons}O*", 3 + 1 / carbons, 25) for carbons in range(1, 17)]
    faulty = [("*CO*", 9, 150), ("*COO*", 3, 25), ("*CCO*", 1.2, 25), ("*CC*", 2.7, 25), ("*C*", 7, 25)]
    frame = pd.DataFrame(faulty + sound, columns=["smiles", "label", "TestTemp"])
    cells = pa.Table.from_pandas(frame.assign(TestFreq=1, TestFreqUnit="kHz").astype(str))
    table = PublicTable(identify(frame.smiles), np.arange(len(frame)), cells)
    found = merge_labels(FREQUENCY_STUDY.measurements(lambda dataset: table))
    for (_, reason), word in zip(
        found.dropped, ["°C", "O-O", "below", "hydrocarbon", "hydrocarbon"], strict=True
    ):
        assert word in reason
    assert found.values.tolist() == [value for _, value, _ in sound]
    assert set(found.settings()["frequency"]) == {1000}


def test_a_measured_polymer_is_surer_than_an_unmeasured_relative():
    alcohol, relative = polylib.predict(["*CC(*)O", "*CC(*)CO"], "eps", 1e4).itertuples()
    assert alcohol.in_training
    assert not relative.in_training
    assert alcohol.upper / alcohol.lower < relative.upper / relative.lower


def test_the_interval_of_polyvinyl_alcohol_holds_its_measurement():
    alcohol = polylib.predict("*CC(*)O", "eps", 1e4).iloc[0]
    assert alcohol.lower < 8.0 < alcohol.upper
