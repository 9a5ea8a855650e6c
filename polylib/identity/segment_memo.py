"""The colours of segments that were seen before. A pool builds its chains from few monomers, so most were.

A memo has a row for each atom: a check, and its colours read forwards and backwards. A segment's rows follow
each other from a place that its key gives, and overwrite what was there.
"""

import numpy as np

from polylib.hashing import mix
from polylib.jit import as_int, inner_kernel, kernel

_ROWS_A_UNIT, _MOST_ROWS = 32, 1 << 17
_NO_KEY = np.uint64(0)


@kernel
def new_memo(units: int) -> np.ndarray:
    rows = _ROWS_A_UNIT
    while rows < min(_ROWS_A_UNIT * units, _MOST_ROWS):
        rows *= 2
    return np.zeros((rows, 3), np.uint64)


@inner_kernel
def spelling_key(atoms: np.ndarray, links: np.ndarray, members: np.ndarray) -> np.uint64:
    """A hash of all that `rank` reads, in the members' order. A segment with stereo marks has no key."""
    key = np.uint64(len(members))
    for here in members:
        atom, around = atoms[here], np.uint64(0)
        if atom.stereo:
            return _NO_KEY
        for slot in range(atom.degree):
            link = links[here, slot]
            beyond = as_int(link.step) if link.step else 2 + atoms[link.to].place
            around += mix(beyond + (as_int(link.order + 8 * link.ring) << 32), as_int(0))
        state = atom.element + 256 * (atom.hydrogens + 16 * (atom.valence + 128 * atom.charge))
        key = mix(key, around + mix(state, as_int(atom.isotope)))
    return key


@inner_kernel
def recall(memo: np.ndarray, key: np.uint64, members: np.ndarray, colours: np.ndarray) -> bool:
    """Fill in the members' colours. False if the memo lacks any."""
    for place, here in enumerate(members):
        row, check = _row(memo, key, place)
        if key == _NO_KEY or memo[row, 0] != check:
            return False
        colours[0, here], colours[1, here] = memo[row, 1], memo[row, 2]
    return True


@inner_kernel
def remember(memo: np.ndarray, key: np.uint64, members: np.ndarray, colours: np.ndarray) -> None:
    for place, here in enumerate(members):
        row, check = _row(memo, key, place)
        memo[row, 0], memo[row, 1], memo[row, 2] = check, colours[0, here], colours[1, here]


@inner_kernel
def _row(memo: np.ndarray, key: np.uint64, place: int) -> tuple[int, np.uint64]:
    check = key + np.uint64(place)
    return as_int(check) & (len(memo) - 1), check
