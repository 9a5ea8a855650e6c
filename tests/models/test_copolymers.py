from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import synthetic
from synthetic import labels_of

import polylib
from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.models.card import Provenance
from polylib.models.model import Model, featurize
from polylib.models.options import ModelOptions
from polylib.models.splits import folds

SOFT, STYRENE = "*CC(*)C(=O)OCCCC", "*CC(*)c1ccccc1"
VALUES = {SOFT: 220, STYRENE: 373, "*CC(*)C#N": 380, "*CC(*)Cl": 355, "*CC(*)OC": 245, "*CC(*)C": 265}


def series(first, second, fractions, sequence="random"):
    return [f"{first}.{second}|{1 - x}|{x}|{sequence}" for x in fractions]


def lab_table():
    """Model-labelled: the parents' mean, less a dip that only the copolymers show."""
    rows = list(VALUES.items())
    for (first, one), (second, other) in combinations(VALUES.items(), 2):
        for x in (0.25, 0.5, 0.75):
            rows.append((*series(first, second, [x]), (1 - x) * one + x * other - 160 * x * (1 - x)))
    return pd.DataFrame(rows, columns=["polymer", "y"])


def test_every_built_in_property_runs_continuously_from_one_parent_to_the_other():
    predicted = polylib.predict(series(SOFT, STYRENE, np.linspace(0, 1, 501)))
    parents = polylib.predict([SOFT, STYRENE])
    for name, rows in predicted.groupby("property"):
        for column in ("value", "lower", "upper"):
            curve, ends = rows[column].to_numpy(), parents.loc[parents["property"] == name, column]
            assert curve[[0, -1]] == pytest.approx(ends.to_numpy(), rel=1e-3)
            assert np.abs(np.diff(curve)).max() < 0.03 * (rows["upper"].max() - rows["lower"].min())
    by_name = predicted.pivot(index="input", columns="property", values="value")
    assert by_name["eps_dft"].to_numpy() == pytest.approx(
        by_name["eps_ionic"] + by_name["eps_electronic"], 1e-3
    )


def test_a_little_of_a_narrow_gap_unit_sets_the_gap():
    wide, half, narrow = polylib.predict(series("*CC*", "*CC(*)c1cccc2ccccc12", [0, 0.5, 1]), "bandgap")[
        "value"
    ]
    assert half < narrow + 0.1 * (wide - narrow)


def test_a_block_copolymer_has_no_single_glass_transition_but_has_a_density():
    tg, density = polylib.predict(series(SOFT, STYRENE, [0.5], "block"), ["tg", "density"]).itertuples()
    soft, hard = polylib.predict([SOFT, STYRENE], "tg")["value"]
    assert not tg.in_domain and "block" in tg.objection
    assert tg.lower < soft < hard < tg.upper
    assert density.in_domain


def test_an_unknown_unit_takes_a_copolymer_out_of_the_domain():
    predicted = polylib.predict(series(STYRENE, "*CC(*)[Bi](C)C", [0, 0.01]), "tg")
    assert predicted["in_domain"].tolist() == [True, False]


def test_the_built_in_tg_holds_on_measured_polyhydroxyalkanoates(public_data):
    table = pd.read_csv(public_data / "copolymer_pha_tg.csv").dropna(subset="smiles_2")
    table = table[table["sequence"] != "block"].reset_index()
    texts = [
        f"{row.smiles_1}.{row.smiles_2}|{row.mol_percent_1}|{100 - row.mol_percent_1}"
        for row in table.itertuples()
    ]
    predicted, truth = polylib.predict(texts, "tg"), table["Tg (K)"]
    assert np.sqrt(np.mean((predicted["value"] - truth) ** 2)) < 0.75 * truth.std()
    assert truth.between(predicted["lower"], predicted["upper"]).mean() >= 0.95


def test_a_model_learns_the_kinds_of_copolymer_that_were_measured_and_mixes_the_others():
    table = lab_table()
    model = Model.fit(Provenance("y"), labels_of(table["polymer"], table["y"]), ModelOptions(members=4))
    assert model.card.sequences == ["random"]
    texts = [*series(SOFT, STYRENE, [0.4]), *series(SOFT, STYRENE, [0.4], "block"), STYRENE]
    predicted = model.predict(featurize([model], identify(texts)))
    assert predicted.value == pytest.approx([281 - 38, 273, 373], abs=12)
    assert predicted.in_domain[0] and not predicted.in_domain[1]


@pytest.mark.parametrize("split", ["series", "monomer"])
def test_what_is_held_out_is_absent_from_training_also_as_an_alternating_chain(split):
    table = lab_table()
    chain = f"*CC(C#N){STYRENE[1:]}"  # written as a homopolymer
    texts = [*table["polymer"], chain, *series("*CC(*)F", STYRENE, [0.5], "alternating")]
    units = [set(text.partition("|")[0].split(".")) for text in texts]
    units[-2] = {"*CC(*)C#N", STYRENE}
    labelled = labels_of(texts, [*table["y"], 380, 330])
    parts = folds(labelled.sample(), 7, 0, split, labelled.structures)
    assert {row for _, test in parts for row in test} == set(range(len(texts)))
    for training, test in parts:
        if split == "series":
            assert not any(units[one] == units[other] for one in training for other in test)
        else:
            (held_out,) = set.intersection(*(units[row] for row in test)) - set().union(
                *(units[r] for r in training)
            )
            assert {row for row in range(len(texts)) if held_out in units[row]} == set(test)


def test_a_monomer_of_a_step_growth_polymer_can_be_held_out():
    pairs = [
        (first, second)
        for first in ("PMDA", "BPDA", "6FDA", "ODPA")
        for second in ("ODA", "MDA", "TFMB", "BAPP")
    ]
    labelled = labels_of([f"{first}-{second}" for first, second in pairs], np.arange(16) % 7)
    parts = folds(labelled.sample(), 8, 0, "monomer", labelled.structures)
    shared = [set.intersection(*(set(pairs[row]) for row in test)) for _, test in parts]
    assert len(set().union(*shared)) == 8
    assert all(len(training) == 12 for training, _ in parts)
    with pytest.raises(PolyscreenError, match="finds 8 to hold out"):
        folds(labelled.sample(), 9, 0, "monomer", labelled.structures)


def test_only_a_large_table_gets_the_network():
    assert [ModelOptions().for_size(size).estimator for size in (20_000, 20_001)] == ["auto", "network"]
    assert ModelOptions(estimator="process").for_size(50_000).estimator == "process"
    assert ModelOptions(shareable=True).for_size(50_000).estimator == "auto"


def test_the_effects_of_a_copolymer_add_up_and_are_drawn(tmp_path):
    why = polylib.explain(*series(SOFT, STYRENE, [0.6]), "tg")
    difference = (why.predictions["value"] - why.predictions["polyethylene"]).item()
    assert why.groups["effect"].sum() == pytest.approx(difference, abs=0.1)
    assert why.features["effect"].sum() == pytest.approx(difference, abs=0.1)
    assert "C6H5" in why.groups["group"][0]
    why.save(tmp_path / "why.html")
    assert "junctions" in (tmp_path / "why.html").read_text()


def test_far_from_its_training_polymers_the_network_gives_way_to_the_process():
    labelled, far = synthetic.labelled(60), identify(["*C(F)(F)C(*)(F)Cl"])
    labelled = replace(labelled, declared=replace(labelled.declared, scale="linear"))
    models = [
        Model.fit(Provenance("y"), labelled, ModelOptions(estimator=name, members=2, seed=1))
        for name in ("network", "process")
    ]
    models[0] = Model.from_bytes(models[0].to_bytes())
    network, process = (model.predict(featurize([model], far)).value for model in models)
    assert network == pytest.approx(process, rel=1e-4)
