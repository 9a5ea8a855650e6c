import html
import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polylib
from polylib.deployments.summary import summary
from polylib.models.forecast import OBJECTIONS
from polylib.screening.objections import joint_objections

UNKNOWN, BEYOND = "an unknown kind of atom or bond", "beyond the measured conditions"
SELENIDE = "*CC[Se]CC[Te]*"
ODD_RINGS = ["c1nnc(nn1)", "C1CC2CC1C1C2C(=O)N(C)C1(=O)", "c1nsc(n1)", "C12CC(C1)(C2)"]
POOL = [
    SELENIDE,
    "*CC*",
    "*CC(*)c1ccc(CCC)cc1",
    *(f"*{'C' * length}OC(=O)c1ccc(cc1)C(=O)O*" for length in (11, 13, 15)),
    *(f"*{first}{link}{second}*" for first in ODD_RINGS[::2] for link in "SO" for second in ODD_RINGS[::3]),
]
RECIPE = {
    "require": [{"property": "tg", "min": 100}],
    "rank": {"property": "eps", "frequency": "1 kHz", "best": "highest"},
    "also": ["eps_dft"],
}


@pytest.fixture(scope="module")
def result(engine, tmp_path_factory):
    pool = pd.DataFrame({"smiles": POOL, "objection": "mine", "pareto": "mine"})
    return polylib.screen(pool, RECIPE, store=tmp_path_factory.mktemp("objections"))


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), max_size=30))
def test_the_objections_of_several_models_are_joined_row_by_row(rows):
    by_model = dict(zip("abc", np.array(rows, np.int8).reshape(-1, 3).T, strict=True))
    expected = [
        "; ".join(f"{name}: {OBJECTIONS[own]}" for name, own in zip("abc", row, strict=True) if own) or None
        for row in rows
    ]
    assert joint_objections(by_model).to_pylist() == expected


def test_predict_and_explain_give_the_reason(cli, tmp_path):
    rows = polylib.predict(["*CC*", SELENIDE, "CCO"], "eps", at={"temperature": ["25 °C", "900 °C"]})
    assert rows.objection.fillna("").tolist() == ["", BEYOND, UNKNOWN, UNKNOWN, ""]
    assert UNKNOWN in cli("explain", SELENIDE, "--property", "density", "-o", tmp_path / "why.html").stdout


def test_a_candidate_names_each_deciding_model_that_objects(result):
    candidates = result.sql("FROM candidates").set_index("polymer_id")
    objecting = result.sql("FROM predictions WHERE NOT in_domain AND property != 'eps_dft'")
    expected = (objecting.property + ": " + objecting.objection).groupby(objecting.polymer_id).agg(set)
    assert candidates.objection.dropna().str.split("; ").map(set).to_dict() == expected.to_dict()
    assert (candidates.objection.isna() == candidates.in_domain).all()

    untested = objecting[~objecting.polymer_id.map(candidates.in_training)]
    counts = result.objections.set_index(["property", "objection"]).polymers.to_dict()
    assert counts == Counter(zip(untested.property, untested.objection, strict=True))
    assert {("eps", UNKNOWN), ("eps", "nothing similar"), ("tg", "nothing similar")} <= counts.keys()
    picks = polylib.suggest(20, store=result.store)
    assert picks.objection.fillna("").tolist() == candidates.objection[picks.polymer_id].fillna("").tolist()


def test_unknown_atoms_come_last_and_otherwise_the_cautious_end_decides(result):
    outside = result.sql("FROM candidates WHERE meets AND NOT in_domain AND NOT in_training")
    outside["unknown"] = outside.objection.str.contains(UNKNOWN)
    expected = outside.sort_values(["unknown", "eps_lower", "polymer_id"], ascending=[True, False, True])
    assert expected.unknown.nunique() == 2
    assert result.worth_measuring.polymer_id.tolist() == expected.polymer_id.tolist()
    assert "probability" not in result.worth_measuring


def test_none_is_worth_measuring_that_misses_a_bound_or_is_nominated(result):
    impossible = {"require": [{"property": "tg", "min": 5000}]}
    for change in (impossible, {"nominate": {"allow_out_of_domain": True}}):
        assert polylib.screen(POOL, RECIPE | change, store=result.store).worth_measuring.empty


def test_they_are_shown_in_the_terminal_the_summary_and_the_report(result, cli, tmp_path):
    (pool := tmp_path / "pool.smi").write_text("\n".join(POOL))
    (recipe := tmp_path / "recipe.toml").write_text(
        'require = [{property = "tg", min = 100}]\n'
        'rank = {property = "eps", frequency = "1 kHz", best = "highest"}'
    )
    printed = cli("screen", pool, "--recipe", recipe, "--store", result.store).stdout
    report = polylib.report(tmp_path / "report.html", run=result.run.run_id, store=result.store)
    page, written = html.unescape(report.read_text("utf-8")), summary(result.store, result.run, [])
    worth = result.worth_measuring
    leaders = worth.groupby(worth.objection.str.contains(UNKNOWN)).psmiles.first()
    for text, eps in ((printed, "eps"), (written, "eps"), (page, "relative permittivity")):
        section = " ".join(text.rpartition("Worth a measurement")[2].partition("</section>")[0].split())
        assert all(psmiles in section for psmiles in leaders) and f"{eps}: {UNKNOWN}" in section
    assert "tg objects to " in printed and "tg objects to " in written
    assert UNKNOWN in page.partition('<section id="funnel">')[2].partition("</section>")[0]


def test_a_sum_names_its_parts_and_each_model_its_source(cli):
    assert "the sum of eps_electronic and eps_ionic" in cli("models", "eps_dft").stdout
    (card,) = json.loads(cli("models", "bandgap", "--format", "json").stdout)
    listed = cli("models").stdout
    assert card["sources"][0] in listed and card["sources"][1] not in listed
