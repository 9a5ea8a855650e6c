"""A group-contribution term for `auto`: each small environment adds according to its amount.

A permittivity is set by the density of a few polar groups, which are often rare. So each amount is taken as a
share of its largest in training, and a rare group has as much say as a common one.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from polylib.features.table import Features
from polylib.models.records import record

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CHANNELS = 3  # the fingerprint's first channels: bonds, atoms and radius 1
_GROUPS = 2_048  # the commonest fingerprint keys are kept
_POWER = 1.5  # above 1, so that a trace of a group says little


@record
class Groups:
    keys: NDArray[np.uint32]
    largest: NDArray[np.float32]  # each group's largest amount in any training polymer
    gain: float  # gives the training polymers' shares a mean square of 1

    @classmethod
    def of(cls, features: Features) -> Groups:
        keys = features.commonest_keys(_GROUPS, _CHANNELS)
        entries, columns = features.entries_of(keys)
        largest = np.zeros(len(keys), np.float32)
        np.maximum.at(largest, columns, features.amounts[entries])
        groups = cls(keys, largest, 1.0)
        return replace(groups, gain=float(np.sqrt(len(features) / np.sum(groups.shares(features).data ** 2))))

    def shares(self, features: Features) -> csr_array:
        """Each group's amount, scaled by its largest in training: (polymers, groups)."""
        from scipy.sparse import csr_array

        entries, columns = features.entries_of(self.keys)
        values = self.gain * (features.amounts[entries] / self.largest[columns]).clip(max=1) ** _POWER
        return csr_array(
            (values, columns, np.searchsorted(entries, features.offsets)), (len(features), len(self.keys))
        )
