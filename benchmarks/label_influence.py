"""How far a recipe's top 20 among SMiPoly's step-growth polymers rests on one measured label of `eps`.

python benchmarks/label_influence.py [RECIPE...]

Every label, and every polymer with all its labels, is left out of an exact Gaussian process with the fitted
kernel, in closed form. The most influential are then left out of a real fit of the shareable form. Any such
fit also blurs the labels anew, so the control is a fit of all labels with another blur.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from polylib.api.builtin import builtin_labels
from polylib.features.table import Features
from polylib.identity.polymers import identify
from polylib.models.calibration import predictions
from polylib.models.ensemble import Ensemble, _to_learn, fit_ensemble
from polylib.models.estimators.auto.posterior import robust_noises, systems
from polylib.models.estimators.auto.structure import StructureKernel
from polylib.models.model import Model, featurize
from polylib.models.options import ModelOptions
from polylib.models.sample import REFERENCE, Places
from polylib.patterns.stability import instabilities
from polylib.screening.reading import read_recipe
from polylib.storage.models import builtin_cards, load_model
from polylib.storage.public.datasets import locate
from polylib.storage.reading.tables import open_table
from polylib.storage.store import Store

RECIPES = ("capacitor", "low-k", "hot-capacitor")
TOP, CONTROLS = 20, 4
REFITS = {"label": 3, "polymer": 1}
CONTENDERS = 2_000  # the closed form looks at this many of the best candidates
OPTIONS = ModelOptions(shareable=True)


@dataclass(frozen=True)
class Contest:
    """The candidates that a recipe's other models let through, for `eps` to rank whatever its own bounds."""

    features: Features
    point: np.ndarray  # (1, conditions)
    sign: int  # makes the best value the lowest

    def costs(self, eps, fitted):
        """Infinite for a candidate that is outside this fit's domain."""
        forecast = Ensemble(OPTIONS.estimator, eps.card, fitted).forecast(
            self.features, self.features, self.point
        )
        found = predictions(forecast, replace(eps.fitted.calibration, intervals=None), eps.card)
        return np.where(found.in_domain, self.sign * found.value, np.inf)


class ExactProcess:
    """Without the rows G, a prediction k'K⁻¹y falls by (k'K⁻¹)_G · ((K⁻¹)_GG)⁻¹ · (K⁻¹y)_G."""

    def __init__(self, sample, fitted):
        self.fitted, kernel = fitted, fitted.fit.kernel
        self.sample = _to_learn(sample, fitted.scale, None, fitted.dispersion)
        self.kernel = replace(kernel, basis=kernel.basis.of_others(sample.features))
        (system,) = systems(self.sample, self.kernel, [np.arange(len(sample))])
        noises = robust_noises(self.sample, self.kernel, system)
        self.inverse = np.linalg.inv(system.covariance + np.diag(noises))
        self.weights = self.inverse @ self.sample.values

    def kept_without_each(self, contest, groups):
        """How many of its own top 20 stay there without each group of rows."""
        dispersion, places = self.fitted.dispersion, self.sample.places
        pairs = self.kernel.pairs(places, Places.of_points(dispersion.reference_points(contest.point)))
        structure = StructureKernel(self.kernel.basis, self.kernel.parameters).matrix(contest.features)
        cross = pairs.shared(structure[:, places.polymers].T).T
        means, leverage = cross @ self.weights, cross @ self.inverse

        def leaders(scores):
            values = self.fitted.scale.restore(scores)[:, None]
            return best(contest.sign * dispersion.at_points(values, contest.features, contest.point).ravel())

        def change(rows):
            return leverage[:, rows] @ np.linalg.solve(self.inverse[np.ix_(rows, rows)], self.weights[rows])

        with_all = leaders(means)
        return np.array([len(with_all & leaders(means - change(rows))) for rows in groups])


def best(costs):
    return set(np.argsort(costs)[:TOP].tolist())


def step_growth_polymers():
    rows = open_table(locate("smipoly")).read().cells.to_pandas().replace("", None).dropna()
    polymers = identify(rows.polym[rows.polymer_class != "polyolefin"].unique())
    ids = pd.Series(polymers.ids.to_pylist())
    return polymers.take(np.flatnonzero(polymers.accepted & ~ids.duplicated()))


def contest_of(name, models: dict[str, Model], polymers, features):
    recipe, eps = read_recipe(name, builtin_cards().get), models["eps"]
    stable = instabilities(polymers).is_null().to_numpy(zero_copy_only=False)
    passes = stable & ~eps.in_training(polymers.ids.to_pylist())
    for quantity in recipe.decisive:
        model = models[quantity.property]
        if quantity.column == recipe.rank:
            point = quantity.point(eps.card)
            continue
        found = model.predict(features, [quantity.point(model.card)])
        passes &= found.in_domain
        for bound in (bound for bound in recipe.bounds if bound.column == quantity.column):
            passes &= found.value >= bound.value if bound.side == "min" else found.value <= bound.value
    coordinates = np.column_stack([one.coordinates([point[one.name]]) for one in eps.card.conditions])
    return Contest(
        features["periodic"].take(np.flatnonzero(passes)), coordinates, -1 if recipe.highest_first else 1
    )


def with_another_blur(sample, number):
    """The labels seed the blur, so a change in the ninth digit of one of them draws another."""
    values = sample.values.copy()
    values[0] += 1e-9 * number
    return replace(sample, values=values)


def described(labelled, rows):
    psmiles, values = labelled.structures.psmiles[labelled.places.polymers[rows[0]]], labelled.values[rows]
    if len(rows) > 1:
        return f"{psmiles}: {len(rows)} labels, {values.min():.3g} to {values.max():.3g}"
    hertz, kelvins = (settings[rows[0]] for settings in labelled.settings().values())
    return f"{psmiles}: {values[0]:.3g} at {hertz:.3g} Hz and {kelvins:.0f} K"


def main():
    store, cards = Store("memory://"), builtin_cards()
    models = {name: load_model(store, cards[name]) for name in ("eps", "tg", "bandgap")}
    polymers, labelled, eps = step_growth_polymers(), builtin_labels("eps"), models["eps"]
    features, sample = featurize(models.values(), polymers), labelled.sample()
    measured = np.flatnonzero(sample.places.sources == REFERENCE)
    owners = sample.polymers[measured]
    groups = {"label": measured[:, None], "polymer": [measured[owners == one] for one in np.unique(owners)]}
    print(f"{len(polymers):,} candidates; {len(measured):,} labels of {len(groups['polymer'])} polymers")

    fitted = fit_ensemble(sample, OPTIONS, {})
    controls = [fit_ensemble(with_another_blur(sample, 1 + one), OPTIONS, {}) for one in range(CONTROLS)]
    exact = ExactProcess(sample, fitted)
    for name in sys.argv[1:] or RECIPES:
        contest = contest_of(name, models, polymers, features)
        costs = contest.costs(eps, fitted)
        leaders, order = best(costs), np.argsort(costs)[: min(CONTENDERS, np.isfinite(costs).sum())]
        kept = [len(leaders & best(contest.costs(eps, control))) for control in controls]
        print(f"\n{name}: of the top {TOP}, fits with another blur keep {kept}")
        for kind, own in groups.items():
            kept = exact.kept_without_each(replace(contest, features=contest.features.take(order)), own)
            counts = pd.Series(kept).value_counts().sort_index().to_dict()
            print(f"  Without one {kind}, the exact process keeps (so many: so often) {counts}")
            for place in np.argsort(kept, kind="stable")[: REFITS[kind]]:
                rest = sample.take(np.setdiff1d(np.arange(len(sample)), own[place]))
                refitted = len(leaders & best(contest.costs(eps, fit_ensemble(rest, OPTIONS, {}))))
                left_out = described(labelled, own[place])
                print(f"    exact {kept[place]}, refitted {refitted}, without {left_out}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):  # as `polyscreen models --refit` fits
        main()
