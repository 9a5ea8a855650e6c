"""The measurements under study, with both feature sets."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from polylib import __version__
from polylib.features.sets import feature_set
from polylib.identity.polymers import Polymers, identify
from polylib.models.labels import Labelled
from polylib.models.sample import Rows, Sample
from polylib.studies.fits import digest_of
from polylib.studies.frequency.protocol import Protocol

COMMON = {
    "PP": "*CC(*)C",
    "PTFE": "*C(F)(F)C(*)(F)F",
    "PS": "*CC(*)c1ccccc1",
    "PET": "*OCCOC(=O)c1ccc(cc1)C(*)=O",
    "PMMA": "*CC(*)(C)C(=O)OC",
    "PVC": "*CC(*)Cl",
    "PAN": "*CC(*)C#N",
    "PVDF": "*CC(*)(F)F",
}


@dataclass(frozen=True, eq=False)
class Spectra:
    """What a fit needs. The sample's own features are the hierarchical ones."""

    structures: Polymers
    sample: Sample

    @property
    def decades(self) -> np.ndarray:
        """log10 of each row's frequency in Hz, which is its one condition."""
        return self.sample.places.conditions[:, 0]

    @cached_property
    def digest(self) -> str:
        versions = [__version__, *(feature_set(name).version for name in ("hierarchical", "periodic"))]
        ids = self.structures.ids.to_pylist()
        return digest_of(
            versions,
            ids,
            self.sample.polymers,
            self.sample.values,
            self.sample.noises,
            self.decades,
            asdict(self.sample.declared),
        )

    def frame(self, rows: Rows | slice = slice(None)) -> pd.DataFrame:
        """A table of these measurements, by default of all."""
        structures = self.structures.take(self.sample.polymers[rows])
        return pd.DataFrame(
            {
                "polymer_id": structures.ids.to_pylist(),
                "psmiles": structures.psmiles.to_pylist(),
                "frequency_hz": 10 ** self.decades[rows],
                "value": self.sample.values[rows],
            }
        )


@dataclass(frozen=True)
class Subject:
    target: str
    spectra: Spectra
    dropped: list[tuple[int, str]]
    pool: Polymers | None
    protocol: Protocol


def are_common(polymers: Polymers) -> np.ndarray:
    return np.isin(polymers.ids.to_pylist(), identify(COMMON.values()).ids.to_pylist())


def reduced(labelled: Labelled, protocol: Protocol) -> Labelled:
    """As many polymers as the protocol allows: the common ones, and others at random."""
    common = are_common(labelled.structures)
    priority = np.random.default_rng(protocol.seed).random(len(common)) - common
    kept = np.sort(np.argsort(priority)[: protocol.polymers])
    rows = np.flatnonzero(np.isin(labelled.places.polymers, kept))
    places = labelled.places.take(rows)
    return replace(
        labelled,
        structures=labelled.structures.take(kept),
        places=replace(places, polymers=np.searchsorted(kept, places.polymers)),
        values=labelled.values[rows],
        noises=labelled.noises[rows],
    )
