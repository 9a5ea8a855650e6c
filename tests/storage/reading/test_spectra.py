"""Tables with a frequency column, and with a column per frequency."""

import numpy as np
import pandas as pd
import pytest

from polylib.api.targets import TrainingRequest, read_labels
from polylib.errors import PolyscreenError

UNITS = [f"*{'C' * carbons}O*" for carbons in range(1, 21)]
VALUES = 3 + np.arange(60).reshape(20, 3)[:, ::-1] / 16


def wide(headers):
    return pd.DataFrame(VALUES, columns=headers).assign(smiles=UNITS, Tg=np.arange(20) + 300)


def hertz(labelled):
    return labelled.settings()["frequency"].tolist()


@pytest.fixture
def read(tmp_path):
    def labels(frame, target="eps", **selection):
        frame.to_csv(tmp_path / "data.csv", index=False)
        request = TrainingRequest(data=tmp_path / "data.csv", target=target, **selection)
        return read_labels(request, request.open())[0]

    return labels


@pytest.mark.parametrize(
    "headers",
    [
        ["100 Hz", "1 kHz", "1 MHz"],
        ["100", "1000", "1e6"],
        ["eps_100Hz", "eps_1kHz", "eps_1_MHz"],
        ["Eps (100 Hz)", "Eps (10^3 Hz)", "Eps (10⁶ Hz)"],
        ["eps at 100 Hz", "eps@1k", "1 MHz eps"],
        ["eps_100Hz", "eps_1kHz", "eps (1 MHz)"],
        ["eps-100", "eps-1e3", "eps, f=1e6"],
    ],
)
def test_a_column_per_frequency_reads_as_the_long_form_does(read, headers):
    long = pd.DataFrame(
        {"smiles": np.repeat(UNITS, 3), "f (kHz)": [0.1, 1, 1000] * 20, "eps": VALUES.ravel()}
    )
    found, expected = read(wide(headers)), read(long, frequency_column="f (kHz)")
    assert hertz(found) == hertz(expected) == [1e2, 1e3, 1e6] * 20
    assert found.values.tolist() == expected.values.tolist()
    assert found.ids().tolist() == expected.ids().tolist()


def test_gaps_are_skipped_and_faults_are_reported_by_row(read):
    frame = wide(["100 Hz", "1 kHz", "1 MHz"]).astype(object)
    frame.iloc[0, 1] = frame.iloc[1, :3] = None
    frame.iloc[2, 2] = ">5"
    labelled = read(frame)
    assert len(labelled.values) == 55
    assert [row for row, _ in labelled.dropped] == [3, 4]


def test_two_spectra_in_one_table_stay_apart(read):
    frame = wide(["eps 1 Hz", "eps 1 kHz", "eps 1 MHz"]).assign(**{"eps'' 1 Hz": 0.1, "eps'' 1 kHz": 0.2})
    assert read(frame).values.tolist() == VALUES.ravel().tolist()
    assert set(read(frame, "eps''").values) == {0.1, 0.2}


def test_one_column_of_a_spectrum_is_a_plain_target(read):
    assert read(wide(["100 Hz", "1 kHz", "1 MHz"]), "1 kHz").declared.conditions == ()


def test_numbers_that_may_be_temperatures_need_a_unit(read):
    frame = wide(["eps_25", "eps_50", "eps_100"])
    with pytest.raises(PolyscreenError, match="frequency_unit"):
        read(frame)
    assert max(hertz(read(frame, frequency_unit="kHz"))) == 1e5


def test_a_slip_in_another_columns_name_does_not_select_the_spectrum(read):
    with pytest.raises(PolyscreenError, match="Tgg"):
        read(wide(["100 Hz", "1 kHz", "1 MHz"]), "Tgg")


def test_a_spectrum_is_never_averaged_over_its_frequencies(read):
    long = pd.DataFrame({"smiles": np.repeat(UNITS, 3), "freq": [1, 10, 100] * 20, "eps": VALUES.ravel()})
    assert hertz(read(long)) == [1, 10, 100] * 20
    assert read(long, where=["freq=10"]).values.tolist() == VALUES[:, 1].tolist()
