"""The findings of Chen et al., each with the test of whether it holds on our data."""

import pandas as pd

from polylib.studies.agreement import TENTH, Check, Close, Outcome
from polylib.studies.frequency.effects import LOG_FREQUENCY
from polylib.studies.frequency.methods import ALL, LASSO, RFE
from polylib.studies.frequency.space import share_in_common

_PUBLISHED_RMSE = {"polymer": 0.67, "point": 0.35}  # with 90% of the data in training
_PUBLISHED_SHARE = 0.9  # of the pool's chemical space


def _at_most_data(curves: pd.DataFrame) -> pd.DataFrame:
    return curves[curves.training_percent == curves.training_percent.max()]


def _same_rmse(curves: pd.DataFrame) -> Outcome | None:
    last = _at_most_data(curves[curves.method == LASSO])
    both = last.assign(paper_test_rmse=last.split.map(_PUBLISHED_RMSE), split="split by " + last.split)
    return Close(("test_rmse",), ("split",), TENTH)(both)


def _more_data_helps(curves: pd.DataFrame) -> Outcome:
    rmse = curves.sort_values("training_percent").groupby(["split", "method"]).test_rmse
    falls = rmse.last() < rmse.first()
    return falls.all(), f"the test RMSE ends lower than it starts on {falls.sum()} of {len(falls)} curves."


def _easier_by_point(scores: pd.DataFrame) -> Outcome:
    rmse = scores[scores.method == LASSO].set_index("split").rmse
    point, polymer = rmse["point"], rmse["polymer"]
    return point < polymer, f"the RMSE is {point:.3g} by point and {polymer:.3g} by polymer."


def _lasso_helps_more_by_point(curves: pd.DataFrame) -> Outcome:
    rmse = _at_most_data(curves).pivot(index="split", columns="method", values="test_rmse")
    change = rmse[LASSO] / rmse[ALL] - 1
    return (
        change["point"] < min(change["polymer"], 0),
        f"it changes the RMSE by {change['point']:+.0%} by point and {change['polymer']:+.0%} by polymer.",
    )


def _lasso_beats_elimination(scores: pd.DataFrame) -> Outcome:
    rmse = scores[scores.split == "point"].set_index("method").rmse
    return rmse[LASSO] < rmse[RFE], f"by point, the RMSE is {rmse[LASSO]:.3g} against {rmse[RFE]:.3g}."


def _one_model_falls_better(rises: pd.DataFrame) -> Outcome:
    one, separate = rises.set_index("curves").rising[["one", "separate"]]
    return (
        one < separate,
        f"its curves rise in {one:.0%} of steps, and those of separate models in {separate:.0%}.",
    )


def _falls_with_frequency(effects: pd.DataFrame) -> Outcome:
    coefficient = effects[effects.feature == LOG_FREQUENCY].coefficient.sum()
    return coefficient < 0, f"the coefficient of log frequency is {coefficient:.2g}."


def _covers_the_pool(clusters: pd.DataFrame) -> Outcome:
    share = share_in_common(clusters)
    return (
        share >= _PUBLISHED_SHARE,
        f"{share:.0%} of it shares a cluster with training, against the paper’s {_PUBLISHED_SHARE:.0%}.",
    )


CHECKS = (
    Check("The RMSE of the paper’s method", "learning-curves", "learning_curves", _same_rmse),
    Check("Whether more data help", "learning-curves", "learning_curves", _more_data_helps),
    Check("Whether a split by point is the easier", "accuracy", "scores", _easier_by_point),
    Check(
        "Whether LASSO helps more by point", "learning-curves", "learning_curves", _lasso_helps_more_by_point
    ),
    Check("Whether LASSO beats elimination", "accuracy", "scores", _lasso_beats_elimination),
    Check("Whether one model follows frequency best", "ranges", "rises", _one_model_falls_better),
    Check("Whether permittivity falls with frequency", "effects", "effects", _falls_with_frequency),
    Check("Whether the training set covers the pool", "space", "clusters", _covers_the_pool),
)
