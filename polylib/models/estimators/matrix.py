"""Features as a plain matrix: descriptors, the commonest fingerprint keys, and log frequency."""

import numpy as np
from numpy.typing import NDArray

from polylib.features.table import Features
from polylib.models.sample import Arrays, Sample

Matrix = NDArray[np.float32]
_VOCABULARY = 1024


def column_medians(training: NDArray[np.float32]) -> NDArray[np.float32]:
    """What to put in place of NaN in each column: its median, or 0 if it holds no number."""
    medians = np.median(training, axis=0)
    for column in np.flatnonzero(np.isnan(medians)):
        known = training[~np.isnan(training[:, column]), column]
        medians[column] = np.median(known) if len(known) else 0
    return medians


def describe_columns(features: Features) -> Arrays:
    """Which keys get a column, what stands in for an undefined descriptor, and each descriptor's range."""
    medians = column_medians(features.descriptors)
    filled = np.where(np.isnan(features.descriptors), medians, features.descriptors)
    return {
        "vocabulary": features.commonest_keys(_VOCABULARY),
        "medians": medians,
        "range": np.array([filled.min(axis=0), filled.max(axis=0)]),
    }


def design(features: Features, columns: Arrays, decades: NDArray[np.float64] | None = None) -> Matrix:
    matrix = features.matrix(columns["vocabulary"])
    descriptors = matrix[:, : len(columns["medians"])]
    descriptors[:] = np.where(np.isnan(descriptors), columns["medians"], descriptors).clip(*columns["range"])
    return matrix if decades is None else np.column_stack([matrix, decades.astype(np.float32)])


def training_matrix(sample: Sample, columns: Arrays) -> Matrix:
    return design(sample.features.take(sample.polymers), columns, sample.decades)
