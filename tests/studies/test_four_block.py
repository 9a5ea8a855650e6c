"""Every analysis in the reduced setting, on the paper's own data."""

import numpy as np
import pandas as pd
import pytest

from polylib.identity.polymers import identify
from polylib.spread import serial
from polylib.storage.public.datasets import locate
from polylib.studies.agreement import verdict
from polylib.studies.fits import Fits
from polylib.studies.four_block.definition import four_block_study
from polylib.studies.interpretable.comparison import holm
from polylib.studies.interpretable.protocol import QUICK, Protocol
from polylib.studies.interpretable.validation import Trial, validate


@pytest.fixture(scope="module")
def study(public_data):
    files = (pd.read_csv(locate(name)) for name in ("four-block-smiles", "four-block-candidates"))
    return four_block_study("four_block", *files, QUICK, serial)


@pytest.fixture(scope="module")
def findings(study):
    fits = Fits()
    return {analysis.name: study.run(analysis, fits) for analysis in study.analyses}


@pytest.fixture(scope="module")
def tables(findings):
    return {table.name: table.frame for found in findings.values() for table in found.tables}


def test_every_published_figure_stands_beside_one_of_ours(study, findings, tables):
    assert len(tables) == sum(len(found.tables) for found in findings.values())
    depends_on_setting = {"learning_curves", "leading_descriptors"}
    for name, published in study.published.items():
        for column in published.filter(like="paper_"):
            assert tables[name][column].count() == published[column].count() or name in depends_on_setting


def test_the_page_has_every_analysis_and_loads_nothing(study, findings):
    page = study.page({each.name: study.section(each, findings[each.name]) for each in study.analyses})
    assert page.count("<section") == 11
    assert page.count("src=") == page.count('src="data:image/png') > page.count('class="panels"') == 13
    assert "reduced setting" in page


def test_the_opening_has_what_agrees_and_what_differs(study, tables):
    found = verdict(study.checks, tables, study.proviso)
    assert "trial run" in found.headline
    assert all(check.table in tables for check in study.checks)
    assert "pool" in [check.table for check, _ in found.agreeing]
    assert "6 of its top 10 are training polymers" in " ".join(words for _, words in found.differing)


@pytest.mark.parametrize(("target", "r2", "mae"), [(0, 0.810, 0.379), (1, 0.565, 0.510)])
def test_ridge_at_full_size_gives_the_published_scores(study, target, r2, mae):
    summary = validate({0: Trial(study.subject.targets[target], "ridge")}, Protocol(), Fits())[0].summary()
    assert (summary["r2"], summary["mae"]) == pytest.approx((r2, mae), abs=0.001)


def test_the_default_model_is_a_fifth_entry_on_the_same_folds(tables):
    assert (tables["predictions"].groupby("polymer_id").fold.nunique() == 1).all()
    scores = tables["scores"].pivot(index="model", columns="target", values="r2")
    assert scores.shape == (5, 2)
    assert (scores.idxmax() == "polyscreen default").all()
    assert len(tables["significance"]) == 20


def test_holms_correction():
    np.testing.assert_allclose(holm([0.01, 0.04, 0.03, 0.005, 0.9]), [0.04, 0.09, 0.09, 0.025, 0.9])


def test_the_pool_both_ways(tables):
    counts = tables["pool"][["rows", "distinct", "in_training", "new"]]
    assert counts.to_numpy().tolist() == [[1087, 731, 160, 571], [1087, 290, 233, 57]]
    unseen = tables["candidates"].query("first_of_molecule and new_molecule")
    assert unseen.trained_as.count() == 449


def test_the_papers_lead_is_a_training_polymer(tables):
    printed = tables["published_nominations"]
    assert printed.trained_as.count() == 6
    assert list(printed.loc[0, ["unit", "trained_as"]]) == ["CO-NH-CO-O", "NH-CO-O-CO"]
    assert list(printed.loc[0, ["known_eps_dft", "known_bandgap"]]) == pytest.approx([4.57, 5.31], abs=0.005)


def test_the_shortlist_holds_only_distinct_new_insulators(study, tables):
    shortlist = tables["shortlist"]
    ids = set(identify(shortlist.unit).ids.to_pylist())
    assert len(ids) == len(shortlist) > 0
    assert ids.isdisjoint(study.subject.targets[0].units.polymers.ids.to_pylist())
    assert shortlist.eps_dft.is_monotonic_decreasing
    assert (shortlist.bandgap >= 4).all()
    assert shortlist.default_bandgap.between(2, 9).all()
    assert set(tables["new_polymers"].untrained_pairs.dropna()) >= {"O-O", "NH-NH", "CO-CO", "CS-CS"}


def test_unstable_links_are_flagged_beside_the_papers_lists_and_exclude_nothing(tables):
    assert tables["published_nominations"].unstable_links[0] == "carbamic anhydride"
    new, shortlist = tables["new_polymers"], tables["shortlist"]
    peroxides = new[new.untrained_pairs.str.contains(r"\bO-O", na=False)]
    assert len(peroxides) > 0
    assert peroxides.unstable_links.str.contains("peroxide").all()
    assert set(shortlist.unit) == set(new.unit[new.bandgap >= 4])
    assert 0 < shortlist.unstable_links.count() < len(shortlist)


def test_what_needs_no_fit_is_as_published(tables):
    assert tables["redundancy"]["count"].tolist() == [68, 216, 348, 425]
    assert (tables["ablation"]["columns"] == tables["ablation"].paper_columns).all()
    np.testing.assert_allclose(
        tables["correlations"].pearson, tables["correlations"].paper_pearson, atol=0.005
    )
    coverage = tables["coverage"]
    np.testing.assert_allclose(coverage.rho_similarity_value, coverage.paper_rho_similarity_value, atol=0.005)


def test_an_oracle_leaves_the_other_parts_error(tables):
    components, oracles = tables["components"].set_index("target"), tables["oracles"].set_index("experiment")
    assert oracles.mae["True eps_ionic"] == pytest.approx(components.mae["eps_electronic"], abs=0.002)


def test_calibration_restores_coverage(tables):
    coverage = tables["coverage"]
    assert (coverage.raw < 0.75).all()
    assert coverage[["calibrated", "in_fold"]].stack().between(0.92, 0.99).all()
