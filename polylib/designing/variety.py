"""A varied shortlist, which one good monomer cannot fill with its many partners and comonomers."""

from collections import Counter
from collections.abc import Mapping, Sequence

_MAIN = 0.5  # a monomer with at least this mole fraction in its role is a main one
_USES = 3  # of one main monomer, before the others have had their turn


def varied(feeds: Sequence[Mapping[str, float]], count: int) -> list[int]:
    """The places of up to `count` nominations, in the order in which they join a shortlist.

    Going down the ranks, one is passed over if a nomination with the same main monomers was taken, or if one
    of its main monomers is already in three. Those passed over get their turn in further passes, with both
    limits doubled each time.

    Args:
        feeds: For each nomination, best first, the mole fraction of each of its monomers.
        count: The most places to give.
    """
    mains = [
        frozenset(monomer for monomer, fraction in feed.items() if fraction >= min(_MAIN, max(feed.values())))
        for feed in feeds
    ]
    taken, uses, repeats, allowed = dict[int, None](), Counter[str](), Counter[frozenset[str]](), 1
    while len(taken) < min(count, len(feeds)):
        for place, main in enumerate(mains):
            if (
                place in taken
                or repeats[main] >= allowed
                or any(uses[own] >= _USES * allowed for own in main)
            ):
                continue
            taken[place] = None
            uses.update(main)
            repeats[main] += 1
        allowed *= 2
    return list(taken)[:count]
