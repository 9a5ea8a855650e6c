"""The built-in `eps` and its labels obey what is known of dielectrics."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import polylib
from polylib.api.builtin import builtin_labels, public_table
from polylib.identity.polymers import identify
from polylib.models.builtin import permittivity
from polylib.models.builtin.public_table import PublicTable

KNOWN = pd.read_csv(Path(__file__).parents[2] / "benchmarks" / "dielectrics.csv", index_col="name").smiles
BTDA_PDA = "*N1C(=O)c2ccc(cc2C1=O)C(=O)c1ccc2C(=O)N(C(=O)c2c1)c1ccc(*)cc1"


def test_kapton_falls_slowly_with_frequency():
    found = polylib.predict(KNOWN["Kapton"], "eps", ["1 kHz", "10 GHz"])
    assert found.in_domain.all()
    assert 0 < 1 - (found.value[1] / found.value[0]) ** (1 / 7) < 0.012


@pytest.mark.parametrize("frequency", ["1 kHz", "10 GHz"])
def test_a_rigid_polyimide_lies_above_a_fluorinated_one(frequency):
    rigid, fluorinated = polylib.predict(KNOWN[["BPDA-PDA", "6FDA-TFMB"]].tolist(), "eps", frequency).value
    assert rigid > fluorinated


def test_polyethylene_is_in_domain_and_pvdf_is_not():
    polyethylene, pvdf = polylib.predict(KNOWN[["PE", "PVDF"]].tolist(), "eps", "1 kHz").itertuples()
    assert polyethylene.in_domain
    assert polyethylene.lower < 2.3 < polyethylene.upper
    assert not pvdf.in_domain


def test_most_polymers_with_a_measured_tg_are_in_domain(public_data):
    assert polylib.predict(builtin_labels("tg").structures.psmiles.to_pylist(), "eps").in_domain.mean() >= 0.7


def test_polyimide_labels_below_their_squared_refractive_index_are_dropped(public_data):
    rows = permittivity.measured(public_table)
    ids = np.array(rows.structures.ids.to_pylist())
    for structure, label in ((KNOWN["BPDA-PDA"], 2.5), (BTDA_PDA, 2.1)):
        own = (ids == identify([structure]).ids[0].as_py()) & np.isclose(rows.values, label, atol=0.05)
        assert own.any()
        assert all("refractive index" in reason for reason in rows.exclusions[own])


def cleaned(rows, losses=()):
    """Model-labelled rows of structure, value, kHz and °C, as PSA-Design's two tables would hold them."""

    def table(own, column):
        frame = pd.DataFrame(own, columns=["smiles", column, "TestFreq", "TestTemp"]).assign(
            TestFreqUnit="kHz"
        )
        return PublicTable(
            identify(frame.smiles), np.arange(len(frame)), pa.Table.from_pandas(frame.astype(str))
        )

    losses = [("*CC(*)C", 2e-4, 1, 25), *losses]
    return permittivity.measured(
        {"permittivity": table(rows, "label"), "loss": table(losses, "PropertyValue")}.get
    )


def test_a_spectrum_is_noisy_where_it_rises_or_falls_faster_than_its_loss_allows():
    def noise(at_1_mhz, losses=()):
        return cleaned([(KNOWN["PET"], 3.3, 1, 25), (KNOWN["PET"], at_1_mhz, 1e3, 25)], losses).noises.max()

    assert noise(3.25) == 0
    assert noise(3.6) > 0.1
    assert noise(2.9) > 0.1
    assert noise(2.9, [(KNOWN["PET"], 0.03, 1, 25)]) == 0


def test_a_lone_label_is_noisier_the_more_it_owes_to_dipoles():
    low, high = (cleaned([(KNOWN["Nomex"], value, 1, 25)]).noises[0] for value in (4, 7))
    assert high - low == pytest.approx(0.3 * 3)
    assert not cleaned([(KNOWN["Nomex"], 7, 1, 25), (KNOWN["Nomex"], 6.9, 10, 25)]).noises.any()


def test_hot_rows_are_kept_in_steps_of_temperature():
    rows = cleaned([(KNOWN["PET"], 3.3, 1, celsius) for celsius in (18, 30, 145, 155)])
    assert set(rows.exclusions) == {""}
    assert rows.settings["temperature"] == pytest.approx([298.15, 298.15, 423.15, 423.15])
