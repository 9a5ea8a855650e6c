"""Cross-validation folds."""

import numpy as np

from polylib.errors import PolyscreenError
from polylib.features.periodic.environments import CHANNELS
from polylib.features.table import CHANNEL_SHIFT, Features
from polylib.models.sample import Rows, Sample

Fold = tuple[Rows, Rows]  # the training rows and the held-out rows
_CLUSTERS_PER_FOLD = 4


def folds(sample: Sample, count: int, seed: int, split: str = "polymer") -> list[Fold]:
    """Shuffled folds, as scikit-learn's KFold makes them.

    `polymer` holds out all rows of a polymer together, `cluster` whole chemical families, and `point` single
    rows, so that a polymer may be in training at another frequency.
    """
    from sklearn.model_selection import GroupKFold, KFold

    if split not in ("polymer", "point", "cluster"):
        raise PolyscreenError(f"There is no split {split!r}. Choose polymer, point or cluster.")
    polymers = len(sample.features)
    if not 2 <= count <= polymers // 2:
        raise PolyscreenError(f"With {polymers} polymers, --folds must be from 2 to {polymers // 2}.")
    shuffled = KFold(count, shuffle=True, random_state=seed)
    if split == "point":
        return list(shuffled.split(sample.values))
    if split == "cluster":
        families = _clusters(sample.periodic, min(_CLUSTERS_PER_FOLD * count, polymers // 2), seed)
        return list(GroupKFold(count).split(sample.values, groups=families[sample.polymers]))
    held_out = [np.isin(sample.polymers, test) for _, test in shuffled.split(np.arange(polymers))]
    return [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held_out]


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
