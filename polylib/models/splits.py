"""Cross-validation folds."""

from collections import Counter

import numpy as np

from polylib.errors import PolyscreenError
from polylib.features.periodic.environments import CHANNELS
from polylib.features.table import CHANNEL_SHIFT, Features
from polylib.identity.polymers import Polymers
from polylib.models.sample import REFERENCE, Mask, Rows, Sample

Fold = tuple[Rows, Rows]  # the training rows and the held-out rows
SPLITS = ("polymer", "point", "cluster", "series", "monomer")
_CLUSTERS_PER_FOLD = 4
_FEWEST_LEFT = 5  # polymers in a training fold


def folds(
    sample: Sample, count: int, seed: int, split: str = "polymer", structures: Polymers | None = None
) -> list[Fold]:
    """Shuffled folds, as scikit-learn's KFold makes them. Only the reference source's labels are tested.

    `polymer` keeps all rows of a held-out polymer out of training, whatever their source. `cluster` does so
    for whole chemical families. `point` holds out single rows, so that a polymer may be in training under
    other conditions. `series` holds out all compositions of the same units, and `monomer` all that is made
    from a monomer; these two need the sample's `structures`.
    """
    if split not in SPLITS:
        raise PolyscreenError(f"There is no split {split!r}. Choose from {', '.join(SPLITS)}.")
    if split in ("series", "monomer"):
        from polylib.models.families import monomers_of, series_of  # it loads the reaction rules

        assert structures is not None
        groups = series_of(structures) if split == "series" else monomers_of(structures)
        held_out = [polymers[sample.polymers] for polymers in _by_group(sample, groups, count, seed, split)]
    else:
        held_out = _partition(sample, count, seed, split)
    tested = sample.places.sources == REFERENCE
    return [(np.flatnonzero(~rows), np.flatnonzero(rows & tested)) for rows in held_out]


def _partition(sample: Sample, count: int, seed: int, split: str) -> list[Mask]:
    """For each fold, the rows that it holds out, where every row has one cluster, polymer or point."""
    from sklearn.model_selection import GroupKFold, KFold

    tested, polymers = sample.places.sources == REFERENCE, len(reference_polymers(sample))
    most = polymers if split == "polymer" else polymers // 2
    if not 2 <= count <= most:
        raise PolyscreenError(f"With {polymers} polymers, --folds must be from 2 to {most}.")
    if split == "cluster":
        clusters = _clusters(sample.periodic, min(_CLUSTERS_PER_FOLD * count, polymers // 2), seed)
        groups = clusters[sample.polymers]
        candidates = groups[tested]
        if len(np.unique(candidates)) < count:
            raise PolyscreenError(f"These polymers form fewer than {count} families. Give fewer --folds.")
        parts = GroupKFold(count).split(candidates, groups=candidates)
    else:
        groups = sample.polymers if split == "polymer" else np.arange(len(sample))
        candidates = np.unique(groups[tested])
        parts = KFold(count, shuffle=True, random_state=seed).split(candidates)
    return [np.isin(groups, candidates[test]) for _, test in parts]


def _by_group(sample: Sample, groups: list[frozenset[str]], count: int, seed: int, kind: str) -> list[Mask]:
    """For each fold, the polymers that belong to any of its groups."""
    tested = reference_polymers(sample)
    sizes = Counter(name for polymer in tested for name in groups[polymer])
    # Without what most of the polymers have in common, too few would be left to train on.
    names = sorted(name for name, size in sizes.items() if size <= len(tested) / 2)
    if not 2 <= count <= len(names):
        raise PolyscreenError(
            f"--split {kind} finds {len(names)} to hold out, of those that at most half the polymers share. "
            "--folds must be from 2 to that number."
        )
    chosen = [set(own) for own in np.array_split(np.random.default_rng(seed).permutation(names), count)]
    held_out = [np.array([not own.isdisjoint(group) for group in groups]) for own in chosen]
    if min((~own[tested]).sum() for own in held_out) < _FEWEST_LEFT:
        raise PolyscreenError(
            f"--split {kind} leaves a fold too few polymers to train on. Give more --folds."
        )
    return held_out


def reference_polymers(sample: Sample) -> Rows:
    """The polymers that have a label of the reference source."""
    return np.unique(sample.polymers[sample.places.sources == REFERENCE])


def _clusters(periodic: Features, count: int, seed: int) -> Rows:
    """k-means on the make-up of each chain in radius-1 environments. It never sees a label."""
    from scipy.sparse import csr_matrix
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    entries = periodic.keys >> CHANNEL_SHIFT == CHANNELS.index("radius 1")
    columns = np.unique(periodic.keys[entries], return_inverse=True)[1]
    make_up = csr_matrix(
        (np.sqrt(periodic.amounts[entries], dtype=float), (periodic.owners[entries], columns))
    )
    with threadpool_limits(1):  # threads would make the result depend on the machine
        return KMeans(count, n_init=3, random_state=seed).fit_predict(make_up)
