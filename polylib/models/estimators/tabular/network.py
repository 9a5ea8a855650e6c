"""Two small neural networks, averaged. With tens of thousands of labels they beat the Gaussian process.

Each has two hidden layers of rectified units. A bootstrap member keeps those layers, and fits only the last.
"""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from functools import partial

import numpy as np

from polylib.features.table import Features
from polylib.models.estimators.matrix import Columns, Matrix
from polylib.models.estimators.protocol import Estimate, Predictor, Settings
from polylib.models.records import record
from polylib.models.sample import Floats, Places, Rows, Sample

_NETWORKS, _HIDDEN = 2, (128, 128)
_BATCH_ROWS, _FEWEST_BATCHES = 256, 16
_STAGES, _EPOCHS_EACH = 10, 4  # the learning rate falls from stage to stage
_FIRST_RATE, _WEIGHT_DECAY = 3e-3, 1e-3
_VALIDATION_SHARE = 0.05  # of the polymers, held out to choose the best stage
_PATIENCE = 2  # stages without a gain, after which only the last and gentlest is run
_DESCRIPTOR_SIZE, _FINGERPRINT_SIZE = 0.3, 4.0  # of each descriptor, and of a whole fingerprint, as inputs
_RIDGE = 1.0  # on a member's departure from the networks' own last layer
_BLOCK = 1024  # polymers whose matrix is held at once


@record
class Layers:
    weights: list[Matrix]
    offsets: list[Matrix]

    def last_hidden(self, first_sums: Matrix) -> Matrix:
        """The second hidden layer, given the inputs times the first layer's weights."""
        first = np.maximum(first_sums + self.offsets[0], 0)
        return np.maximum(first @ self.weights[1] + self.offsets[1], 0)

    def output(self, hidden: Matrix) -> Matrix:
        return hidden @ self.weights[2][:, 0] + self.offsets[2]


@record
class Networks:
    columns: Columns
    centre: Matrix  # of each input
    gain: Matrix
    networks: list[Layers]

    def inputs(self, matrix: Matrix, columns: slice = slice(None)) -> Matrix:
        """Scale these columns in place, after taking the square roots of the fingerprint's amounts."""
        if not columns.start:
            amounts = matrix[:, len(self.columns.medians) : self.structure_columns]
            np.sqrt(amounts, out=amounts)
        matrix -= self.centre[columns]
        matrix *= self.gain[columns]
        return matrix

    @property
    def structure_columns(self) -> int:
        return len(self.columns.medians) + len(self.columns.vocabulary)


class Network:
    candidates: Sequence[Settings] = ({},)

    def prefers_logarithms(self, sample: Sample) -> bool:
        return False

    def fit(self, sample: Sample, settings: Settings, seed: int) -> Networks:
        columns = Columns.of(sample)
        matrix = columns.for_rows(sample)
        fitted = _untrained(columns, matrix)
        inputs = fitted.inputs(matrix)
        fitted.networks.extend(_trained(inputs, sample, [seed, number]) for number in range(_NETWORKS))
        return fitted

    def fit_members(
        self, sample: Sample, settings: Settings, fitted: Networks, draws: Sequence[Rows], seed: int
    ) -> list[Matrix]:
        """Each member is a correction to the last layer, fitted to the residuals of its bootstrap sample."""
        inputs = fitted.inputs(fitted.columns.for_rows(sample))
        hidden, outputs = _forward(fitted, [inputs @ own.weights[0] for own in fitted.networks])
        residuals, members = sample.values - outputs.mean(axis=0), []
        for counts in draws:
            weighted = hidden.T * counts.astype(np.float32)
            moments = (weighted @ hidden).astype(float) + _RIDGE * np.eye(len(weighted))
            members.append(np.linalg.solve(moments, weighted @ residuals).astype(np.float32))
        return members

    def predictor(self, fitted: Networks, members: Sequence[Matrix]) -> Predictor:
        return partial(_estimate, fitted, np.array(members))


def _untrained(columns: Columns, matrix: Matrix) -> Networks:
    """The inputs' scales, without any network. All amounts share one scale, so a rare group stays small."""
    amounts = slice(len(columns.medians), len(columns.medians) + len(columns.vocabulary))
    others = np.delete(np.arange(matrix.shape[1]), amounts)
    centre, gain = np.zeros((2, matrix.shape[1]), np.float32)
    centre[others], deviation = matrix[:, others].mean(axis=0, dtype=float), matrix[:, others].std(0, float)
    gain[others] = np.divide(_DESCRIPTOR_SIZE, deviation, out=np.zeros(len(others)), where=deviation > 1e-6)
    gain[amounts] = _FINGERPRINT_SIZE / np.sqrt(matrix[:, amounts].sum(axis=1).mean() or 1)
    return Networks(columns, centre, gain, [])


def _trained(inputs: Matrix, sample: Sample, seed: list[int]) -> Layers:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    random, polymers = np.random.RandomState(seed), len(sample.features)
    validation = (random.permutation(polymers) < _VALIDATION_SHARE * polymers)[sample.polymers]
    learned, values = inputs[~validation], sample.values.astype(np.float32)
    network = MLPRegressor(
        hidden_layer_sizes=_HIDDEN,
        batch_size=min(_BATCH_ROWS, max(len(learned) // _FEWEST_BATCHES, 1)),
        alpha=_WEIGHT_DECAY,
        max_iter=_EPOCHS_EACH,
        warm_start=True,
        random_state=random,
    )
    stages: list[tuple[float, Layers]] = []
    for stage in range(_STAGES):
        best = int(np.argmin([error for error, _ in stages] or [0]))
        if len(stages) - best > _PATIENCE and stage < _STAGES - 1:
            continue
        network.set_params(learning_rate_init=_FIRST_RATE * (1 - stage / _STAGES) ** 1.5)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(learned, values[~validation])
        error = float(np.mean((network.predict(inputs[validation]) - values[validation]) ** 2))
        layers = Layers([own.copy() for own in network.coefs_], [own.copy() for own in network.intercepts_])
        stages.append((error, layers))
    return min(stages, key=lambda stage: stage[0])[1]


def _forward(fitted: Networks, first_sums: Sequence[Matrix]) -> tuple[Matrix, Matrix]:
    """All networks' last hidden layers side by side, and their outputs: (networks, rows)."""
    hidden = [own.last_hidden(sums) for own, sums in zip(fitted.networks, first_sums, strict=True)]
    outputs = [own.output(layer) for own, layer in zip(fitted.networks, hidden, strict=True)]
    return np.hstack(hidden), np.array(outputs)


def _estimate(fitted: Networks, members: Matrix, features: Features, points: Floats) -> Estimate:
    """The networks' mean. Their variance, at the centre of the conditions, signals a large error."""
    mean, member_sigma = np.zeros((2, len(features), len(points)))
    disagreement = np.empty((len(features), 1))
    structure, place = slice(fitted.structure_columns), slice(fitted.structure_columns, None)
    by_point = fitted.inputs(fitted.columns.for_places(Places.of_points(points)), place)
    for first in range(0, len(features), _BLOCK):
        rows = np.arange(first, min(first + _BLOCK, len(features)))
        inputs = fitted.inputs(fitted.columns.for_structures(features.take(rows)), structure)
        by_structure = [inputs @ own.weights[0][structure] for own in fitted.networks]
        disagreement[rows, 0] = _forward(fitted, by_structure)[1].var(axis=0)
        for number, point in enumerate(by_point):
            pairs = zip(by_structure, fitted.networks, strict=True)
            hidden, outputs = _forward(fitted, [sums + point @ own.weights[0][place] for sums, own in pairs])
            mean[rows, number] = outputs.mean(axis=0)
            if len(members):
                member_sigma[rows, number] = (hidden @ members.T).std(axis=1)
    return Estimate(mean, member_sigma, disagreement)


NETWORK = Network()
