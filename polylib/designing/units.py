"""A surrogate for homopolymers: a Gaussian process over the two residues of a repeat unit.

The units of one kind of chain form a grid, with a row for each residue of the first role and a column for
each of the second. A unit (a, b) has the share w of its atoms in a, and v = 1 - w in b. The covariance is

    k = 1 + 2 w w' K(a, a') + 2 v v' K(b, b') + 0.3 K(a, a') K(b, b')

So a property is mostly a sum over monomers, weighted by their atoms, and partly an effect of the pair. K
compares residues by their features and their identity. A whole grid then takes two matrix products.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from rdkit import Chem
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from polylib.designing.space import Floats, Integers, Space
from polylib.features.periodic.feature_set import periodic_features
from polylib.identity.polymers import identify

_SUM, _PAIR, _NOISE = 2.0, 0.3, 0.003  # the weights in k, and the variance of its noise
# The parts of K: one that any two residues share, one that grows with their likeness, and a residue's own.
_COMMON, _ALIKE, _OWN = 0.2, 0.7, 0.1
_MOST_FITTED = 1_000  # units of a grid, since a fit takes cubic time
_PRIOR_UNITS = 4  # the weight of the whole space's variance in a grid's own
_RARE_DEVIATION = 0.1  # the standard deviation of a flag that one unit in a hundred has
_FRAGMENTS = 512


class Residues:
    """The residues of one role in one kind of chain, each described as if it were a repeat unit."""

    def __init__(self, smiles: Sequence[str]) -> None:
        polymers = identify(smiles)
        accepted = np.flatnonzero(polymers.accepted)
        self.atoms, self._vectors = np.full(len(smiles), float(any(smiles))), np.zeros((len(smiles), 1))
        if len(accepted):
            features = periodic_features(polymers.take(accepted))
            matrix = features.matrix(features.commonest_keys(_FRAGMENTS))
            width = features.descriptors.shape[1]
            descriptors = np.nan_to_num(matrix[:, :width])
            descriptors = ((descriptors - descriptors.mean(0)) / (descriptors.std(0) + 1e-6)).clip(-3, 3)
            self._vectors = np.zeros((len(smiles), matrix.shape[1]))
            self._vectors[accepted] = np.hstack([_scaled(descriptors), _scaled(np.sqrt(matrix[:, width:]))])
            self.atoms[accepted] = [_atoms(smiles[row]) for row in accepted.tolist()]

    def __len__(self) -> int:
        return len(self.atoms)

    def covariance(self, others: Integers) -> Floats:
        """K, of every residue with each of the others."""
        squares = (self._vectors**2).sum(axis=1)
        distances = squares[:, None] + squares[others] - 2 * self._vectors @ self._vectors[others].T
        return _COMMON + _ALIKE * np.exp(-distances / 4) + _OWN * (np.arange(len(self))[:, None] == others)


def _scaled(vectors: Floats) -> Floats:
    """Centred, and with a mean squared length of 1."""
    centred = vectors - vectors.mean(axis=0)
    return centred / np.sqrt((centred**2).sum(axis=1).mean() + 1e-9)


def _atoms(smiles: str) -> int:
    """The number of atoms as written, since the periodic graph would reduce hexamethylene to one CH2."""
    return max(Chem.MolFromSmiles(smiles, sanitize=False).GetNumAtoms() - 2, 1)


class UnitSurrogate:
    """The mean and standard deviation of each target for every repeat unit.

    A unit's *cell* is its place in all the grids, laid end to end.
    """

    def __init__(self, space: Space, targets: int) -> None:
        roles: dict[tuple[str, int], tuple[dict[str, int], ...]] = defaultdict(lambda: ({}, {}))
        for (kind, side, smiles), number in space.residues.items():
            roles[kind][side][smiles] = number
        offsets, atoms = np.zeros(len(space.residues), np.int64), np.zeros(len(space.residues), np.float32)
        self._grids, self._starts = list[tuple[Residues, Residues]](), [0]
        for first, second in roles.values():
            rows, columns = Residues(list(first)), Residues(list(second))
            offsets[list(first.values())] = self._starts[-1] + np.arange(len(rows)) * len(columns)
            offsets[list(second.values())] = np.arange(len(columns))
            atoms[[*first.values(), *second.values()]] = np.concatenate([rows.atoms, columns.atoms])
            self._grids.append((rows, columns))
            self._starts.append(self._starts[-1] + len(rows) * len(columns))
        self._offsets, self.atoms = offsets[space.residue_of], atoms[space.residue_of]  # by player
        self.mean, self.deviation = np.zeros((2, targets, self._starts[-1]), np.float32)
        self.known = np.zeros(self._starts[-1], bool)
        self._cells, self._values = np.empty(0, np.int64), np.empty((0, targets))

    def cells(self, first: Integers, second: Integers) -> Integers:
        """The cells of the units that these players of the two roles make."""
        return self._offsets[first] + self._offsets[second]

    def grid_of(self, cells: Integers) -> Integers:
        return np.searchsorted(self._starts, cells, side="right") - 1

    @property
    def target_deviations(self) -> Floats:
        """The standard deviation of each target over all that is known.

        A filter that no unit has met so far is not hopeless, so it gets the deviation of a rare one.
        """
        deviations = np.ma.masked_invalid(self._values).std(axis=0).filled(0)
        return np.where(deviations > 0, deviations, _RARE_DEVIATION)

    def learn(self, cells: Integers, values: Floats) -> None:
        """Refit with these units, whose values (units, targets) are NaN where the run has none."""
        first_time, new = not len(self._cells), ~self.known[cells]
        cells, values = cells[new], values[new]
        self._cells, self._values = np.append(self._cells, cells), np.vstack([self._values, values])
        self.known[cells] = True
        centre = np.ma.masked_invalid(self._values).mean(axis=0).filled(0.5)
        deviations = self.target_deviations
        grids = self.grid_of(self._cells)
        for grid in range(len(self._grids)) if first_time else np.unique(self.grid_of(cells)).tolist():
            own, whole = np.flatnonzero(grids == grid), slice(*self._starts[grid : grid + 2])
            # Targets that have values for the same units share one fit.
            patterns = defaultdict(list)
            for target, column in enumerate(self._values[own].T):
                patterns[np.isfinite(column).tobytes()].append(target)
            for targets in map(np.array, patterns.values()):
                valued = own[np.isfinite(self._values[own, targets[0]])]
                fitted = _thinned(valued)
                mean, deviation = _posterior(
                    *self._grids[grid],
                    self._cells[fitted] - whole.start,
                    self._values[np.ix_(fitted, targets)] - centre[targets],
                    deviations[targets],
                )
                self.mean[targets, whole] = mean + centre[targets, None]
                self.deviation[targets, whole] = deviation
                exact = np.ix_(targets, self._cells[valued])
                self.mean[exact], self.deviation[exact] = self._values[np.ix_(valued, targets)].T, 0


def _thinned(units: Integers) -> Integers:
    """At most `_MOST_FITTED` of the units, taken evenly from all rounds."""
    if len(units) <= _MOST_FITTED:
        return units
    return units[np.linspace(0, len(units) - 1, _MOST_FITTED).astype(np.int64)]


def _posterior(
    first: Residues, second: Residues, cells: Integers, values: Floats, deviations: Floats
) -> tuple[Floats, Floats]:
    """The mean and the standard deviation, each (targets, cells of the grid), given centred values."""
    if not len(cells):
        return np.zeros((len(deviations), 1)), 1.5 * deviations[:, None]
    shares = first.atoms[:, None] / (first.atoms[:, None] + second.atoms)
    (rows, row_of), (columns, column_of) = (
        np.unique(own, return_inverse=True) for own in np.divmod(cells, len(second))
    )
    to_rows, to_columns, w = first.covariance(rows), second.covariance(columns), shares.ravel()[cells]
    among_rows, among_columns = to_rows[rows][row_of][:, row_of], to_columns[columns][column_of][:, column_of]
    covariance = 1 + _PAIR * among_rows * among_columns + _NOISE * np.eye(len(cells))
    covariance += _SUM * (np.outer(w, w) * among_rows + np.outer(1 - w, 1 - w) * among_columns)
    weights = cho_solve(cho_factor(covariance, overwrite_a=True, check_finite=False), values)

    means = []
    for own in weights.T:
        on_grid = np.zeros((len(rows), len(columns)))
        on_grid[row_of, column_of] = own
        of_rows = to_rows @ np.bincount(row_of, own * w)
        of_columns = to_columns @ np.bincount(column_of, own * (1 - w))
        additive = shares * of_rows[:, None] + (1 - shares) * of_columns
        means.append((own.sum() + _SUM * additive + _PAIR * to_rows @ on_grid @ to_columns.T).ravel())

    # The exact variance would cost more than the predictions that it saves. This takes each role by itself.
    row_variance = _residue_variance(to_rows, rows, np.bincount(row_of))[:, None]
    column_variance = _residue_variance(to_columns, columns, np.bincount(column_of))
    variance = _SUM * (shares**2 * row_variance + (1 - shares) ** 2 * column_variance)
    variance += _PAIR * (row_variance + column_variance) + 4 * _NOISE
    scale = ((weights * values).sum(axis=0) + _PRIOR_UNITS * deviations**2) / (len(cells) + _PRIOR_UNITS)
    return np.array(means), np.sqrt(np.outer(scale, variance))


def _residue_variance(to_seen: Floats, seen: Integers, counts: Integers) -> Floats:
    """The posterior variance of each residue, if each of its units is a noisy observation of it."""
    factor = np.linalg.cholesky(to_seen[seen] + np.diag(0.1 / counts))
    explained = solve_triangular(factor, to_seen.T, lower=True, check_finite=False)
    return (1 - (explained**2).sum(axis=0)).clip(min=0)
