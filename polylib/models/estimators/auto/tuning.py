"""Tune `auto`'s kernel. Large sets are tuned on neighbourhoods, which are what tell noise from structure."""

from __future__ import annotations

from dataclasses import replace
from math import ceil

import numpy as np

from polylib.models.estimators.auto.covariance import Matrix, Pairs
from polylib.models.estimators.auto.likelihood import Block, optimize
from polylib.models.estimators.auto.parameters import Parameters, prior
from polylib.models.estimators.auto.structure import Basis
from polylib.models.overlap import Index, build_index
from polylib.models.records import record
from polylib.models.sample import Mask, Places, Rows, Sample
from polylib.models.scaling import TargetScale

_BLOCK_ROWS = 640
_TUNING_BLOCKS = 16
_TRIAL_BLOCKS, _TRIAL_ITERATIONS = 8, 4


@record
class Kernel:
    basis: Basis
    parameters: Parameters
    categorical: Mask  # for each condition

    def pairs(self, first: Places, second: Places) -> Pairs:
        return Pairs.of(self.parameters, self.categorical, first, second)


def tuned_kernel(sample: Sample) -> Kernel:
    """The most probable kernel, with every training polymer in its basis."""
    basis = Basis.of(sample.features, with_groups=bool(sample.declared.conditions))
    blocks = [_block(sample, rows, basis) for rows in _neighbourhoods(sample, basis, _TUNING_BLOCKS)]
    parameters, _ = optimize(blocks, *prior(sample, len(basis.index.channels)))
    return Kernel(basis, parameters, blocks[0].categorical)


def likelier_as_logarithms(sample: Sample) -> bool:
    """Whether the labels' logarithms have the higher marginal likelihood, after a few steps of tuning."""
    basis = Basis.of(sample.features, with_groups=bool(sample.declared.conditions))
    groups = _neighbourhoods(sample, basis, _TRIAL_BLOCKS)
    blocks, used = [_block(sample, rows, basis) for rows in groups], np.concatenate(groups)

    def cost(logarithmic: bool) -> float:
        scale = TargetScale.of(sample, logarithmic)
        scores = scale.standardize(sample)
        trial = [
            replace(block, values=scores.values[rows], noises=scores.noises[rows])
            for block, rows in zip(blocks, groups, strict=True)
        ]
        jacobian = np.log(scale.deviations[sample.places.sources]) + logarithmic * np.log(sample.values)
        _, best = optimize(trial, *prior(sample, len(basis.index.channels)), _TRIAL_ITERATIONS)
        return best + jacobian[used].sum()

    return cost(True) < cost(False)


def _neighbourhoods(sample: Sample, basis: Basis, most: int) -> list[Rows]:
    groups = _halved(basis.descriptors[sample.polymers], np.arange(len(sample)))
    return groups[:: ceil(len(groups) / most)]


def _halved(descriptors: Matrix, rows: Rows) -> list[Rows]:
    """Split the rows in two along their first principal component, until each group fits into a block."""
    if len(rows) <= _BLOCK_ROWS:
        return [rows]
    centred = descriptors[rows] - descriptors[rows].mean(axis=0)
    axis = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    halves = np.array_split(rows[np.argsort(centred @ axis, kind="stable")], 2)
    return [group for half in halves for group in _halved(descriptors, half)]


def _block(sample: Sample, rows: Rows, basis: Basis) -> Block:
    places, channels = sample.places.take(rows), basis.index.channels
    features = sample.features.take(places.polymers)
    index = Index(build_index(features, channels.tolist()))
    similarities = np.empty((len(channels), len(rows), len(rows)), np.float32)
    for one_channel, out in zip(np.eye(len(channels), dtype=np.float32), similarities, strict=True):
        index.compare(features, 0, one_channel, out)
    shares = None if basis.group_shares is None else basis.group_shares[:, places.polymers]
    return Block(
        similarities=similarities,
        descriptors=basis.descriptors[places.polymers],
        groups=0.0 if shares is None else shares.T @ shares,
        places=places,
        categorical=np.array(
            [bool(condition.categories) for condition in sample.declared.conditions], np.bool_
        ),
        values=sample.values[rows],
        noises=sample.noises[rows],
    )
