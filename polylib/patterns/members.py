"""From polymers to their periodic chains and back. A copolymer has what any of its chains has."""

import numpy as np
from numpy.typing import NDArray

from polylib.identity.polymers import Polymers


class Members:
    """The periodic chains of some polymers. A rejected structure has none."""

    def __init__(self, polymers: Polymers) -> None:
        self._count = len(polymers)
        self._polymers = np.flatnonzero(polymers.ids.is_valid())
        accepted = polymers if len(self._polymers) == len(polymers) else polymers.take(self._polymers)
        self._chains = np.arange(len(accepted))
        if accepted.has_copolymers:
            accepted, shares, _ = accepted.mixture()
            rows, self._chains = shares.nonzero()
            self._polymers = self._polymers[rows]
        self.graphs = accepted.graphs()

    def of_any_chain(self, flags: NDArray) -> NDArray:
        """From Booleans or bit flags for each chain, the same for each polymer."""
        joint = np.zeros((self._count, *flags.shape[1:]), flags.dtype)
        np.bitwise_or.at(joint, self._polymers, flags[self._chains])
        return joint
