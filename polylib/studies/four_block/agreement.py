"""The paper's findings, each with the test of whether ours agree."""

import pandas as pd

from polylib.studies.agreement import EXACT, SCORE, TENTH, Check, Close, Outcome

_SIGNIFICANT = 0.05


def _same_significance(tests: pd.DataFrame) -> Outcome:
    tests = tests.dropna(subset="paper_p_t")
    same = sum(
        ((tests[column] < _SIGNIFICANT) == (tests[f"paper_{column}"] < _SIGNIFICANT)).sum()
        for column in ("p_wilcoxon", "p_t")
    )
    total = 2 * len(tests)
    return same == total, f"{same} of {total} tests fall on the paper’s side of p = {_SIGNIFICANT}."


def _same_leading_descriptor(leading: pd.DataFrame) -> Outcome:
    first = leading[(leading.target == "bandgap") & (leading["rank"] == 1)].iloc[0]
    agrees = str(first.paper_rank) == "first"
    return agrees, f"{first.descriptor} comes first, {'as' if agrees else 'unlike'} in the paper."


def _nominations_are_new(nominations: pd.DataFrame) -> Outcome:
    known = nominations.trained_as.count()
    return not known, f"{known} of its top {len(nominations)} are training polymers, cut at another bond."


_TARGET, _MODEL = ("target",), ("target", "model")
CHECKS = (
    Check("R² of the four regressors", "accuracy", "scores", Close(("r2",), _MODEL, SCORE)),
    Check("Their errors", "accuracy", "scores", Close(("mae", "rmse"), _MODEL, TENTH)),
    Check("Which regressors differ", "significance", "significance", _same_significance),
    Check(
        "R² with less data",
        "learning-curves",
        "learning_curves",
        Close(("r2",), ("target", "polymers"), SCORE),
    ),
    Check("Errors by block", "residuals", "blocks", Close(("mae",), ("target", "block"), TENTH)),
    Check("R² of the permittivity’s parts", "decomposition", "components", Close(("r2",), _TARGET, SCORE)),
    Check("R² with one part known", "decomposition", "oracles", Close(("r2",), ("experiment",), SCORE)),
    Check("The gap’s leading descriptor", "shap", "leading_descriptors", _same_leading_descriptor),
    Check("Counts of redundant features", "ablation", "redundancy", Close(("count",), ("quantity",), EXACT)),
    Check(
        "R² with fewer features", "ablation", "ablation", Close(("r2",), ("target", "representation"), SCORE)
    ),
    Check(
        "Coverage of the intervals", "uncertainty", "coverage", Close(("raw", "calibrated"), _TARGET, SCORE)
    ),
    Check(
        "Candidates, counted in the paper’s way",
        "screen",
        "pool",
        Close(("rows", "distinct", "in_training", "new"), (), EXACT),
    ),
    Check(
        "Nominations at each threshold",
        "screen",
        "thresholds",
        Close(("nominated",), ("least_bandgap",), TENTH),
    ),
    Check("Whether the paper’s nominations are new", "screen", "published_nominations", _nominations_are_new),
    Check(
        "Correlation with the companion model",
        "cross-check",
        "cross_check",
        Close(("pearson", "spearman"), _TARGET, SCORE),
    ),
    Check("Errors on named polymers", "named", "named_scores", Close(("mae",), _MODEL, TENTH)),
)
