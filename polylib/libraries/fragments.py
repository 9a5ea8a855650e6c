"""Pieces of a chain that join as text, a hundred times faster than a reaction runs."""

import re
from functools import lru_cache
from typing import NamedTuple

_RING_LABEL = re.compile(r"\[[^\]]*\]|%\((\d+)\)|%(\d\d)|(\d)")  # the first branch skips bracket atoms
_ENDS = re.compile(r"\*([/\\=#]?)([^*]+?)([/\\=#]?)\*([^*]*)")
_MIRRORED = str.maketrans("/\\", "\\/")
# Astatine, which no monomer holds, marks the place of a side group that is still to come.
GRAFT_ELEMENT, _GRAFT_SITE = 85, "[At]"


class Fragment(NamedTuple):
    """The SMILES ``*{head}{before}{tail}*{after}``.

    The next piece takes the place of the second star, so no stereocentre sees its neighbours reordered.
    """

    head: str  # "/" or "\" beside a double bond of known geometry, "=" or "#" for such an end bond, else ""
    before: str
    tail: str
    after: str
    open_ring: int  # the highest ring label still open at the second star

    @property
    def smiles(self) -> str:
        return f"*{self.head}{self.before}{self.tail}*{self.after}"


def fragment(smiles: str) -> Fragment:
    """Cut a SMILES that starts with one of its two bare stars."""
    ends = _ENDS.fullmatch(smiles)
    if ends is None:
        raise ValueError(f"not written from a bare star to a bare star: {smiles}")
    head, before, tail, after = ends.groups()
    still_open: set[int] = set()
    for label in _RING_LABEL.finditer(before):
        if label.lastindex:
            still_open ^= {int(label[label.lastindex])}
    return Fragment(head, before, tail, after, max(still_open, default=0))


def join(first: Fragment, second: Fragment) -> Fragment:
    """Bond the tail of the first piece to the head of the second."""
    if first.open_ring or first.tail:
        second = _fitted(second, first.open_ring, first.tail)
    return Fragment(
        first.head,
        f"{first.before}{first.tail or second.head}{second.before}",
        second.tail,
        second.after + first.after,
        second.open_ring or first.open_ring,
    )


def graft(unit: Fragment, group: Fragment) -> str:
    """The unit's SMILES with the side group, which has no use for its second star, in its marked place."""
    return unit.smiles.replace(_GRAFT_SITE, _fitted(group, _highest_ring(unit), "").before)


@lru_cache(maxsize=1 << 10)
def _highest_ring(piece: Fragment) -> int:
    labels = _RING_LABEL.finditer(piece.smiles)
    return max((int(label[label.lastindex]) for label in labels if label.lastindex), default=0)


@lru_cache(maxsize=1 << 16)
def _fitted(piece: Fragment, taken: int, mark: str) -> Fragment:
    """The same piece with ring labels above those taken, and a head mark that agrees with ``mark``."""

    def relabel(label: re.Match[str]) -> str:
        if not label.lastindex:
            return label[0]
        number = int(label[label.lastindex]) + taken
        return str(number) if number < 10 else f"%{number}" if number < 100 else f"%({number})"

    smiles = _RING_LABEL.sub(relabel, piece.smiles)
    # Turning every mark over leaves each double bond as it was.
    return fragment(smiles.translate(_MIRRORED) if mark and piece.head not in ("", mark) else smiles)
