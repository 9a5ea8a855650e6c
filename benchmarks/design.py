"""How many of a space's best 100 nominations a search finds, beside random and Thompson sampling.

python benchmarks/design.py smipoly half     # or catalogue, whose reference takes about ten minutes
python benchmarks/design.py half --confirm   # a real run, checked against the reference
python benchmarks/design.py billion          # the time and memory of a whole command

A nomination is found only if its best composition was predicted. The searches look their values up in an
exhaustive reference, which is kept in --cache. Empty that folder after a change of the models or reactions.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from design_reference import cached, describe_chains, lay_out, screen_whole
from harness import POLYSCREEN, measure

import polylib
from polylib.api.design import design_request
from polylib.api.design_options import DesignOptions
from polylib.api.screen import plan_screen
from polylib.catalogue.monomers import all_monomers
from polylib.designing.search import Search
from polylib.designing.space import ABSENT
from polylib.libraries.reactions import REACTIONS
from polylib.storage.models import current_cards
from polylib.storage.public.datasets import locate
from polylib.storage.store import Store

TUTORIAL = Path(__file__).parents[1] / "docs/tutorial"
STEP_GROWTH = [name for name in REACTIONS if name not in ("vinyl", "ring-opening", "romp", "imide-romp")]
PERMITTIVITY = {"property": "eps", "frequency": "1 kHz"}
# The search was developed on these two, and is reported on the other three.
DEVELOPMENT = {"hot-capacitor": "hot-capacitor", "capacitor": "capacitor"}
REPORTED = {
    "narrow window": {
        "require": [{"property": "tg", "min": 420, "max": 430}],
        "rank": PERMITTIVITY | {"best": "highest"},
    },
    "structural filter": {
        "require": [{"contains": "imide"}, {"lacks": "[F]"}, {"property": "tg", "min": 500}],
        "rank": {"property": "bandgap", "best": "highest"},
    },
    "own model": {
        "require": [PERMITTIVITY | {"min": 3.5}],
        "rank": {"property": "lab_tg", "best": "highest"},
    },
}
BEST = 100


def options_of(space):
    """The arguments of `design`, and the shares of the space to predict."""
    if space == "smipoly":
        return {"monomers": locate("smipoly-monomers"), "reaction": STEP_GROWTH}, [0.08]
    if space == "catalogue":
        return {"monomers": None, "comonomers": 1}, [0.01, 0.001]
    # Finer steps give five million polymers from an eighth of the catalogue's chains.
    return {"monomers": [own.smiles for own in all_monomers()[::2]], "comonomers": 1, "step": 2}, [
        0.01,
        0.001,
    ]


class Reference:
    """A whole space as one recipe sees it."""

    def __init__(self, space, layout, columns, plan):
        self.space, self.choices, self.columns, self.plan = space, layout.choices, columns, plan
        self.counts = space.row_counts(layout.choices)
        self.starts = self.counts.cumsum() - self.counts
        # Routes to the same homopolymer, or to the same series, make one nomination.
        series = np.unique(np.sort(layout.members, axis=1), axis=0, return_inverse=True)[1] + len(
            layout.chains
        )
        self.first_series = len(layout.chains)
        self.nominations = np.append(layout.homopolymers, series.repeat(space.series_length))
        self.distinct = len(set(layout.homopolymers)) + len(set(series)) * space.series_length
        self.values = columns[plan.recipe.rank] * (1 if plan.recipe.highest_first else -1)
        self.merits = np.where(columns["passes"], self.values, -np.inf)
        self.best = self._best_among(np.flatnonzero(columns["passes"]))
        self.leaders = np.argsort(-self.best)[: min(BEST, np.isfinite(self.best).sum())]
        self._codes = np.append(np.random.default_rng(0).integers(2**59, size=len(space.family_of)), 0)
        keys = self._codes[self.choices].sum(axis=(1, 2))
        self._order = np.argsort(keys)
        self._keys = keys[self._order]

    def _best_among(self, rows):
        best = np.full(self.nominations.max() + 1, -np.inf, np.float32)
        np.maximum.at(best, self.nominations[rows], self.merits[rows])
        return best

    def found(self, rows):
        return int(np.isclose(self._best_among(rows)[self.leaders], self.best[self.leaders], rtol=1e-6).sum())

    def rows_of(self, choices):
        places = self._order[np.searchsorted(self._keys, self._codes[choices].sum(axis=(1, 2)))]
        counts = self.counts[places]
        return np.arange(counts.sum()) + (self.starts[places] - (counts.cumsum() - counts)).repeat(counts)


def by_design(reference, budget, seed):
    plan, predicted, seen = reference.plan, [], np.zeros(len(reference.best), bool)
    search = Search(reference.space, plan.recipe, plan.cards, {}, budget, seed)
    while len(choices := search.propose()):
        rows = reference.rows_of(choices)
        own = np.unique(reference.nominations[rows])
        new = own[~seen[own]]
        seen[new] = True
        is_series = new >= reference.first_series
        columns = {name: reference.columns[name][rows].astype(float) for name in search.columns}
        search.learn(choices, columns, int(np.where(is_series, reference.space.series_length, 1).sum()))
        predicted.append(rows)
    return np.concatenate(predicted)


def at_random(reference, budget, seed):
    return np.random.default_rng(seed).choice(len(reference.merits), budget, replace=False)


def by_thompson(reference, budget, seed, draws=100):
    """As Klarich et al. (2024), but that each draw takes a batch of polymers.

    Each monomer and each composition has a normal belief about its mean reward. The reward is the ranked
    value, or the warm-up's worst where the recipe is missed.
    """
    generator, players = np.random.default_rng(seed), reference.choices.reshape(len(reference.choices), -1)
    owners, length = np.arange(len(players)).repeat(reference.counts), reference.counts.max()
    first_composition = players.max() + 2  # the arm before it stands for ABSENT
    players = np.where(players == ABSENT, first_composition - 1, players)
    sizes = (players != first_composition - 1).sum(axis=1)
    rows = at_random(reference, min(3 * first_composition, budget // 3), seed)
    worst = reference.values[rows].min()
    rewards = np.maximum(reference.merits, worst)
    centre, spread = rewards[rows].mean(), rewards[rows].std() or reference.values[rows].std()
    totals, pulls = np.zeros((2, first_composition + length))
    tried = np.arange(length) >= reference.counts[:, None]
    predicted, left = [], reference.counts.copy()
    for batch in np.array_split(np.arange(budget - len(rows)), draws):
        predicted.append(rows)
        own, places = owners[rows], rows - reference.starts[owners[rows]]
        tried[own, places] = True
        np.subtract.at(left, own, 1)
        arms = np.column_stack([players[own], first_composition + places])
        np.add.at(totals, arms, rewards[rows, None] - centre)
        np.add.at(pulls, arms, 1)
        drawn = generator.normal(totals / (pulls + 1), spread / np.sqrt(pulls + 1))
        drawn[first_composition - 1] = 0
        own = np.argpartition(np.where(left > 0, -drawn[players].sum(axis=1) / sizes, np.inf), len(batch))[
            : len(batch)
        ]
        rows = reference.starts[own] + np.where(tried[own], -np.inf, drawn[first_composition:]).argmax(axis=1)
    return np.concatenate([*predicted, rows])


def references(name, cache, recipes):
    store = Store(cache / "store")
    if "lab_tg" not in current_cards(store):
        polylib.train(TUTORIAL / "measurements.csv", "Tg (°C)", "lab_tg", store=store, workers=1)
    plans = {own: plan_screen(recipe, store, []) for own, recipe in (DEVELOPMENT | REPORTED).items()}
    space = design_request(DesignOptions(**options_of(name)[0])).space
    layout = cached(cache / f"{name}-layout", lambda: lay_out(space))
    described = cached(cache / f"{name}-chains", lambda: describe_chains(layout, plans.values()))
    for own in recipes:
        columns = cached(
            cache / f"{name}-{own}", lambda own=own: screen_whole(space, layout, described, plans[own])
        )
        yield own, Reference(space, layout, columns, plans[own])


def compare(name, cache, recipes, seeds):
    for recipe, reference in references(name, cache, recipes):
        print(f"{name}, {recipe}: {reference.distinct:,} distinct polymers, best {len(reference.leaders)}")
        for share in options_of(name)[1]:
            for method in (by_design, by_thompson, at_random):
                start, budget = time.process_time(), int(share * reference.distinct)
                found = [reference.found(method(reference, budget, seed)) for seed in range(seeds)]
                each = (time.process_time() - start) / seeds
                print(
                    f"  {share:.1%} {method.__name__:<12} {np.mean(found):5.1f} {found}, {each:.1f} s each",
                    flush=True,
                )


def confirm(name, cache, recipes):
    """A real run must nominate what its replay finds, with the reference's values."""
    options, (share, *_) = options_of(name)
    for recipe, reference in references(name, cache, recipes):
        budget, rank = int(share * reference.distinct), reference.plan.recipe.rank
        run = polylib.design(recipe=recipes[recipe], budget=budget, store=cache / "store", **options)
        values, expected = run.nominations[rank].to_numpy()[:BEST], np.abs(reference.best[reference.leaders])
        matched = np.isclose(values[:, None], expected, rtol=1e-5).any(axis=1).sum()
        replayed = reference.found(by_design(reference, budget, 0))
        print(f"{name}, {recipe}: a real run finds {matched} of the best {BEST}, and its replay {replayed}")


def billion():
    with TemporaryDirectory() as store:
        options = ["--recipe", "hot-capacitor", "--comonomers", 2, "--store", store]
        measured = measure(POLYSCREEN, "design", *options, memory=True)
        stages = polylib.sql("SELECT manifest.seconds AS seconds FROM runs", store=store)["seconds"][0]
    print(measured.output, stages, sep="\n")
    print(
        f"{measured.seconds:.0f} s, {measured.processor:.0f} core-seconds, {measured.peak_bytes / 1e9:.2f} GB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("spaces", nargs="+", choices=["smipoly", "half", "catalogue", "billion"])
    parser.add_argument("--recipe", action="append", choices=[*DEVELOPMENT, *REPORTED])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--confirm", action="store_true")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/polyscreen-design-references")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    chosen = {own: (DEVELOPMENT | REPORTED)[own] for own in arguments.recipe or REPORTED}
    for name in arguments.spaces:
        if name == "billion":
            billion()
        elif arguments.confirm:
            confirm(name, arguments.cache, chosen)
        else:
            compare(name, arguments.cache, chosen, arguments.seeds)
