"""A surrogate for composition series: their units' values, mixed, plus a learnt effect of the junctions.

The effect is a ridge regression. It grows with the share of unlike junctions, and has terms for each monomer.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from polylib.designing.space import Choices, Floats, Integers, Space, by_sizes
from polylib.designing.targets import DOMAIN, HIGHEST, LOWEST, MAXIMUM, MINIMUM, Target
from polylib.designing.units import UnitSurrogate
from polylib.libraries.series import Sizes, compositions
from polylib.models.mixing import BAND_EDGE_SHARE

_MOST_COMPOSITIONS = 100  # sampled from a series; the real models then predict all of them
_MOST_FITTED = 1_500  # the regression keeps this many of the latest series of each size
_RIDGE = 1.0
_PRIOR_ERROR = 0.15  # of the mixing rule, in standard deviations of a target, until a series is known
_TERMS = 3  # regression terms for each residue, and as many that all residues share


class Compositions(NamedTuple):
    """An even sample of a series' compositions, at which the surrogate is fitted and asked."""

    places: Integers  # among all of its compositions
    of_players: Floats  # (compositions, players): mole fractions, first of one role and then of the other
    of_units: Floats  # (compositions, units)
    unlike: Floats  # (compositions,): twice the share of junctions between different units
    terms: Floats  # (players * _TERMS, compositions): how much of each player's effects shows


@cache
def sampled_compositions(steps: int, sizes: Sizes) -> Compositions:
    every = compositions(steps, sizes)
    places = np.linspace(0, len(every) - 1, min(len(every), _MOST_COMPOSITIONS)).round().astype(np.int64)
    first, second = (np.array([every[place][side] for place in places], np.float32) for side in (0, 1))
    of_players = np.hstack([first, second])
    of_units = (first[:, :, None] * second[:, None, :]).reshape(len(places), -1)
    unlike, mixed = 2 * (1 - (of_units**2).sum(axis=1)), 4 * of_players * (1 - of_players)
    terms = np.stack([mixed, mixed * (2 * of_players - 1), unlike[:, None] * of_players], axis=2)
    return Compositions(places, of_players, of_units, unlike, terms.reshape(len(places), -1).T)


def players_of(choices: Choices, sizes: Sizes) -> Integers:
    """The players of both roles side by side, as in `Compositions.of_players`: (choices, players)."""
    return np.hstack([choices[:, 0, : sizes[0]], choices[:, 1, : sizes[1]]])


class MixtureSurrogate:
    """The mean and standard deviation of each target, for each composition of any choice."""

    def __init__(self, space: Space, targets: Sequence[Target], units: UnitSurrogate) -> None:
        self._space, self._targets, self._units = space, targets, units
        self._seen: dict[Sizes, tuple[Choices, Floats]] = {}
        self._general = np.zeros((len(targets), _TERMS), np.float32)
        self._by_residue = np.zeros((len(targets), len(space.residues) * _TERMS), np.float32)
        self._error: Floats | None = None

    def cells(self, choices: Choices, sizes: Sizes) -> Integers:
        """The cell of each unit of each choice: (choices, units)."""
        first, second = choices[:, 0, : sizes[0], None], choices[:, 1, None, : sizes[1]]
        return self._units.cells(first, second).reshape(len(choices), -1)

    def predict(self, choices: Choices, sizes: Sizes) -> tuple[Floats, Floats]:
        """The means and the standard deviations, each (targets, choices, compositions)."""
        cells, sampled = self.cells(choices, sizes), sampled_compositions(self._space.steps, sizes)
        if sizes == (1, 1):
            return self._units.mean[:, cells], self._units.deviation[:, cells]
        mean, terms = self._mixed(choices, sizes)
        mean += np.einsum("tk,tknc->tnc", self._general, terms)
        mean += self._by_residue[:, self._term_places(choices, sizes)] @ sampled.terms
        error = _PRIOR_ERROR * self._units.target_deviations if self._error is None else self._error
        variance = self._units.deviation[:, cells] ** 2 @ sampled.of_units.T
        variance += np.outer(error**2, sampled.unlike)[:, None, :]
        return mean, np.sqrt(variance)

    def _mixed(self, choices: Choices, sizes: Sizes) -> tuple[Floats, Floats]:
        """The units' values mixed by each target's rule, and the regression terms that all residues share.

        Their shapes are (targets, choices, compositions) and (targets, terms, choices, compositions).
        """
        sampled, atoms = sampled_compositions(self._space.steps, sizes), self._units.atoms[choices]
        atoms = (atoms[:, 0, : sizes[0], None] + atoms[:, 1, None, : sizes[1]]).reshape(len(choices), -1)
        shares = atoms[:, :, None] * sampled.of_units.T  # (choices, units, compositions)
        shares /= shares.sum(axis=1, keepdims=True)
        of_units = self._units.mean[:, self.cells(choices, sizes)]
        means = np.einsum("tnu,nuc->tnc", of_units, shares)
        mixed = np.array(
            [_by_rule(own.mixing, of_units[t], shares, means[t]) for t, own in enumerate(self._targets)]
        )
        contrast = np.ptp(of_units, axis=2)[:, :, None] * sampled.unlike
        return mixed, np.stack(
            [np.broadcast_to(sampled.unlike, mixed.shape), contrast, means - mixed], axis=1
        )

    def _term_places(self, choices: Choices, sizes: Sizes) -> Integers:
        residues = self._space.residue_of[players_of(choices, sizes)]
        return (residues[:, :, None] * _TERMS + np.arange(_TERMS)).reshape(len(choices), -1)

    def learn(self, choices: Choices, starts: Integers, values: Floats) -> None:
        """Refit with these series, whose compositions begin at `starts` in the values (polymers, targets)."""
        if not len(choices):
            return
        for sizes, rows in by_sizes(choices):
            series = choices[rows]
            observed = values[starts[rows, None] + sampled_compositions(self._space.steps, sizes).places]
            if earlier := self._seen.get(sizes):
                series, observed = np.vstack([earlier[0], series]), np.vstack([earlier[1], observed])
            self._seen[sizes] = series[-_MOST_FITTED:], observed[-_MOST_FITTED:]
        residuals, general, by_residue, unlike = zip(*map(self._regression_rows, self._seen), strict=True)
        left, terms, matrix = np.hstack(residuals), np.concatenate(general, axis=2), sparse.vstack(by_residue)
        valued = np.isfinite(left)
        left = np.where(valued, left, 0)
        for target, own_terms in enumerate(terms * valued[:, None]):
            gram = own_terms @ own_terms.T
            ridge = np.diag(0.01 * np.diag(gram) + 1e-9)
            self._general[target] = np.linalg.solve(gram + ridge, own_terms @ left[target])
            left[target] -= self._general[target] @ own_terms
        normal = (matrix.T @ matrix + _RIDGE * sparse.eye_array(matrix.shape[1])).tocsc()
        self._by_residue = splu(normal).solve(matrix.T @ left.T).T.astype(np.float32)
        # A new series often has a monomer that the fit has not seen. So its squared error is taken as the
        # mean of those with and without the residues' own terms.
        squares = (left**2 + (left - (matrix @ self._by_residue.T).T) ** 2) / 2
        self._error = np.sqrt(squares.sum(axis=1) / np.concatenate(unlike).sum()).astype(np.float32)

    def _regression_rows(self, sizes: Sizes) -> tuple[Floats, Floats, sparse.csr_array, Floats]:
        """For each known composition: what mixing leaves unexplained, both kinds of term, and `unlike`."""
        (choices, values), sampled = self._seen[sizes], sampled_compositions(self._space.steps, sizes)
        mixed, general = self._mixed(choices, sizes)
        places = self._term_places(choices, sizes).repeat(len(sampled.places), axis=0)
        entries = np.tile(sampled.terms.T, (len(choices), 1)).astype(np.float64)
        by_residue = sparse.csr_array(
            (entries.ravel(), places.ravel(), np.arange(len(places) + 1) * places.shape[1]),
            (len(places), self._by_residue.shape[1]),
        )
        residuals = (values.transpose(2, 0, 1) - mixed).reshape(len(mixed), -1)
        general = general.reshape(len(mixed), _TERMS, -1).astype(np.float64)
        return residuals, general, by_residue, np.tile(sampled.unlike, len(choices))


def _by_rule(mixing: str, values: Floats, shares: Floats, mean: Floats) -> Floats:
    """Mix values (choices, units) by a rule, given their shares of the atoms and their weighted mean."""
    if mixing in (MINIMUM, MAXIMUM):
        extreme = values.min(axis=1) if mixing == MINIMUM else values.max(axis=1)
        return np.broadcast_to(extreme[:, None], mean.shape)
    if mixing == DOMAIN:  # a small share of unfamiliar units is enough to leave it
        return (1 - 3 * (1 - mean)).clip(0, 1)
    if mixing in (LOWEST, HIGHEST):
        order = np.argsort(values if mixing == LOWEST else -values, axis=1)
        ordered = np.take_along_axis(shares, order[:, :, None], axis=1)
        kept = (BAND_EDGE_SHARE - (ordered.cumsum(axis=1) - ordered)).clip(0, ordered) / BAND_EDGE_SHARE
        return np.einsum("nu,nuc->nc", np.take_along_axis(values, order, axis=1), kept)
    return mean
