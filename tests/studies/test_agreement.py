"""A study's opening follows from its tables."""

import pandas as pd
import pytest

from polylib.storage.store import Store
from polylib.storage.studies import page_path, save_findings
from polylib.studies.agreement import SCORE, TENTH, Check, Close, verdict
from polylib.studies.study import Analysis, Findings, Study, Table

CHECKS = [Check(name.upper(), name, name, Close(("r2",), ("model",), SCORE)) for name in "ab"]


def scores(ours):
    return pd.DataFrame({"model": ["ridge", "ours"], "r2": [ours, 0.9], "paper_r2": [0.8, None]})


@pytest.mark.parametrize(
    ("ours", "headline"),
    [
        ({"a": 0.81, "b": 0.79}, "The paper reproduces."),
        ({"a": 0.81, "b": 0.9}, "The paper reproduces in part."),
        ({"a": 0.81}, "What was checked reproduces."),
        ({"a": 0.5}, "What was checked does not reproduce."),
        ({"a": None}, "Nothing was checked against the paper."),
    ],
)
def test_the_headline_follows_the_figures(ours, headline):
    tables = {name: scores(r2) for name, r2 in ours.items()}
    assert verdict(CHECKS, tables).headline == headline
    assert verdict(CHECKS, tables).reproduces == (headline == "The paper reproduces.")
    assert not verdict(CHECKS, tables, "A trial.").reproduces


def test_a_difference_is_given_with_both_figures():
    assert Close(("r2",), ("model",), TENTH)(scores(0.7)) == (
        False,
        "0 of 1 figure are within 10% of the paper’s. The farthest is 0.7 against 0.8 (ridge).",
    )


def test_analyses_that_ran_apart_are_judged_together(tmp_path):
    store = Store(tmp_path)
    study = Study("s", "S", [], None, "", [Analysis(name, name, print) for name in "ab"], checks=CHECKS)
    for analysis, r2 in zip(study.analyses, (0.8, 0.5), strict=True):
        save_findings(store, study, analysis, Findings("", [Table(analysis.name, "", scores(r2))]))
    opening = store.read_bytes(page_path("s")).decode().partition('id="verdict"')[2].partition("</div>")[0]
    agrees, _, differs = opening.partition("What differs")
    assert '"#a"' in agrees and '"#b"' in differs and "0.5 against 0.8" in differs
