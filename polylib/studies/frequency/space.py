"""How far the training polymers cover a pool: principal components, and clusters in their plane."""

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

from polylib.features.sets import feature_set
from polylib.features.table import Features
from polylib.identity.polymers import Polymers
from polylib.models.domain import Domain, describe_domain
from polylib.models.estimators.gpr.selection import scaled, unit_scaling
from polylib.plots import charts
from polylib.studies.fits import Fits
from polylib.studies.frequency.subject import Subject
from polylib.studies.study import Figure, Findings, Table

_FRAGMENTS = 700  # the commonest, about as many as the paper has
_CLUSTERS = 10
_LINKED = 4_000  # polymers; Ward's linkage needs every pair, so the others join their nearest


def chemical_space(subject: Subject, fits: Fits) -> Findings:
    assert subject.pool is not None
    sets = {"Pool": subject.pool, "Training": subject.spectra.structures}
    points = pd.concat(
        [
            pd.DataFrame(
                {"source": name, "polymer_id": own.ids.to_pylist(), "psmiles": own.psmiles.to_pylist()}
            )
            for name, own in sets.items()
        ],
        ignore_index=True,
    )
    features = Features.joined([feature_set("hierarchical").compute(own) for own in sets.values()])
    plane, shares = _principal_plane(features, subject.protocol.seed)
    points = points.assign(
        pc1=plane[:, 0],
        pc2=plane[:, 1],
        cluster=_clusters(plane, subject.protocol.seed),
        similarity=_similarities(subject.pool, subject.spectra.sample.periodic),
    )
    clusters = pd.crosstab(points.cluster, points.source.str.lower()).rename_axis(columns=None).reset_index()
    shared = share_in_common(clusters)
    nearest = points.groupby("source").similarity.median()
    labels = (f"PC1 ({shares[0]:.0%})", f"PC2 ({shares[1]:.0%})")
    figure = charts.landscape(points.assign(panel="Chemical space"), "panel", "pc1", "pc2", "source", labels)
    return Findings(
        f"{shared:.0%} of the pool's {len(subject.pool):,} polymers lie in clusters that hold a training "
        f"polymer. Two components keep only {shares.sum():.0%} of the variance, so that flatters: a pool "
        f"polymer's nearest training polymer has a median similarity of {nearest['Pool']:.2f}, against "
        f"{nearest['Training']:.2f} within the training set.",
        [
            Table("clusters", "Polymers in each of Ward's clusters of the first two components.", clusters),
            Table("space", "Each polymer's components, cluster and similarity.", points, on_page=False),
        ],
        [
            Figure(
                "space", "Each polymer in the first two principal components of the scaled features.", figure
            )
        ],
    )


def share_in_common(clusters: pd.DataFrame) -> float:
    """The share of the pool that lies in clusters with a training polymer."""
    return clusters.pool[clusters.training > 0].sum() / clusters.pool.sum()


def _principal_plane(features: Features, seed: int) -> tuple[np.ndarray, np.ndarray]:
    matrix, components = features.matrix(features.commonest_keys(_FRAGMENTS)), PCA(2, random_state=seed)
    plane = components.fit_transform(scaled(matrix, unit_scaling(matrix)))
    return plane, components.explained_variance_ratio_


def _clusters(plane: np.ndarray, seed: int) -> np.ndarray:
    linked = np.random.default_rng(seed).permutation(plane)[:_LINKED]
    labels = AgglomerativeClustering(_CLUSTERS).fit_predict(linked)
    return KNeighborsClassifier(1).fit(linked, labels).predict(plane) + 1


def _similarities(pool: Polymers, training: Features) -> np.ndarray:
    """For each pool polymer and then each training one, its similarity to the nearest other in training."""
    domain = Domain(describe_domain(training))
    within = domain.similarities(training)
    np.fill_diagonal(within, 0)
    return np.append(domain.assess(feature_set("periodic").compute(pool))[0], within.max(axis=1))
