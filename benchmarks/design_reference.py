"""What screening a whole space would give, at a fraction of the cost. benchmarks/design.py uses it.

Each distinct periodic chain is predicted once, and the copolymers are mixed from those by the product's rule.
"""

import pickle
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from polylib.designing.space import sizes_of
from polylib.designing.targets import requirements
from polylib.features.table import Chains
from polylib.identity.compositions import RANDOM, SEQUENCES, split_units
from polylib.identity.homopolymers import identify_chain
from polylib.identity.junctions import read_unit
from polylib.identity.polymers import Polymers, _table
from polylib.identity.sequences import junction_shares, series_chains
from polylib.libraries.series import compositions
from polylib.models.forecast import Predictions
from polylib.models.mixing import mixed_predictions
from polylib.models.model import featurize
from polylib.patterns.stability import instabilities
from polylib.screening.facts import quick_fact
from polylib.screening.recipe import FactKind
from polylib.storage.models import load_model

_MOST_CHAINS = 4  # of a series with one comonomer: two homopolymers, and two ways to alternate


def cached(path, compute):
    if not path.exists():
        path.write_bytes(pickle.dumps(compute()))
    return pickle.loads(path.read_bytes())


@dataclass
class Layout:
    """A space with at most one comonomer. Its rows are the homopolymers, and then each series in turn."""

    choices: np.ndarray
    chains: list
    homopolymers: np.ndarray  # the chain of each
    members: np.ndarray  # (series, 4): its chains
    junctions: np.ndarray  # their places among the junctions
    atoms: np.ndarray  # and their atoms, with 0 where there is no fourth


def lay_out(space):
    choices, numbers = np.vstack(list(space.all_choices())), {}
    single = (sizes_of(choices) == 1).all(axis=1)
    texts = (text for table in space.tables([choices[single]]) for text in table["smiles"].to_pylist())
    homopolymers = [numbers.setdefault(identify_chain(text), len(numbers)) for text in texts]
    members, junctions, atoms = np.zeros((3, (~single).sum(), _MOST_CHAINS))
    for row, choice in enumerate(choices[~single].tolist()):
        units = next(space.rows(choice))[0].partition("|")[0]
        spellings = tuple(read_unit(unit).smiles for unit in split_units(units))
        chains, places, sizes = series_chains(spellings)
        own = [numbers.setdefault(chain, len(numbers)) for chain in chains]
        members[row] = [*own, own[0]][:_MOST_CHAINS]
        junctions[row, : len(own)], atoms[row, : len(own)] = places, sizes
    return Layout(
        choices, list(numbers), np.array(homopolymers), members.astype(int), junctions.astype(int), atoms
    )


def describe_chains(layout, plans):
    """Every prediction and fact that the plans need, for each chain."""
    models = {card.name: load_model(plan.store, card) for plan in plans for card in plan.cards}
    points = {
        _key(quantity): quantity.point(models[quantity.property].card)
        for plan in plans
        for quantity in plan.recipe.quantities
    }
    facts, pieces, chains = {fact for plan in plans for fact in plan.recipe.facts}, [], iter(layout.chains)
    while batch := list(islice(chains, 4_000)):
        polymers = Polymers(_table([(*chain, None, None) for chain in batch]))
        features = featurize(models.values(), polymers)
        piece = {fact: quick_fact(fact, polymers, None) for fact in facts}
        piece["unstable"] = instabilities(polymers).is_valid().to_numpy(zero_copy_only=False)
        for name, model in models.items():
            own = [key for key in points if key[0] == name]
            predicted = model.predict(features, [points[key] for key in own])
            piece |= {
                key: predicted.take(np.arange(place, len(predicted.value), len(own)))
                for place, key in enumerate(own)
            }
            piece[name] = model.in_training(polymers.ids.to_pylist())
        pieces.append(piece)
    return {
        key: (Predictions.joined if isinstance(key, tuple) else np.concatenate)(
            [piece[key] for piece in pieces]
        )
        for key in pieces[0]
    }


def _key(quantity):
    return quantity.property, *quantity.at.items()


def screen_whole(space, layout, described, plan):
    """The deciding columns of `candidates`, for every row of the space."""
    recipe, cards, own = plan.recipe, {card.name: card for card in plan.cards}, layout.homopolymers
    feeds = [fractions for (fractions,) in compositions(space.steps, (2,))] if len(layout.members) else []
    rank = next(quantity for quantity in recipe.quantities if quantity.column == recipe.rank)

    def with_series(of_chains, combine):
        return np.append(of_chains[own], combine(of_chains[layout.members], axis=1).repeat(len(feeds)))

    columns = {"unstable": with_series(described["unstable"], np.max)}
    for fact in recipe.facts:
        columns[fact.column] = with_series(
            described[fact], np.max if fact.kind == FactKind.CONTAINS else np.min
        )
    columns["in_training"] = np.append(
        described[rank.property][own], np.zeros(len(layout.members) * len(feeds), bool)
    )
    columns["in_domain"] = np.ones(len(columns["unstable"]), bool)
    for quantity in recipe.decisive:
        card, of_chains = cards[quantity.property], described[_key(quantity)]
        assert not card.sequences, "a model that has seen copolymers does not mix its chains"
        values, in_domain = [of_chains.value[own]], [of_chains.in_domain[own]]
        for chains in _mixtures(layout, feeds):
            mixed = mixed_predictions(of_chains, chains, card.mixing, card.spans_decades)
            values.append(mixed.value)
            in_domain.append(mixed.in_domain)
        columns[quantity.column] = np.concatenate(values).astype(np.float32)
        columns["in_domain"] &= np.concatenate(in_domain)
    passes = [bound.holds(columns[bound.column]) for bound in requirements(recipe)]
    return columns | {"passes": np.all([*passes, *(rule.passes(columns) for rule in recipe.rules)], axis=0)}


def _mixtures(layout, feeds):
    by_junction = np.array([junction_shares(fractions, RANDOM) for fractions in feeds])
    for first in range(0, len(layout.members), 500):
        rows = slice(first, first + 500)
        atoms = (
            (by_junction[:, layout.junctions[rows]] * layout.atoms[rows])
            .transpose(1, 0, 2)
            .reshape(-1, _MOST_CHAINS)
        )
        members = layout.members[rows].repeat(len(feeds), axis=0)
        shares = csr_array(
            (
                (atoms / atoms.sum(axis=1, keepdims=True)).ravel(),
                members.ravel(),
                np.arange(len(atoms) + 1) * _MOST_CHAINS,
            ),
            (len(atoms), len(layout.chains)),
        )
        shares.eliminate_zeros()
        yield Chains(layout.chains, shares, np.full(len(atoms), SEQUENCES.index(RANDOM), np.int8))
