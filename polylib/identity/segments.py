"""Cut the endless chain into segments, colour their atoms, and choose where and which way to read it."""

import numpy as np

from polylib.identity.idle_marks import drop_idle_marks
from polylib.identity.ranking import rank
from polylib.identity.records import PLANAR
from polylib.identity.segment_memo import recall, remember, spelling_key
from polylib.identity.stereo import partner
from polylib.jit import as_int, inner_kernel, kernel


@kernel
def cut_backbone(atoms: np.ndarray, links: np.ndarray, bridges: np.ndarray) -> np.ndarray:
    """Choose the cuts among the backbone's bonds outside rings. Each is given as an atom and its slot.

    Cutting single bonds only, where there are any, keeps each double bond with its geometry in one segment.
    """
    lowest = 127
    for index in range(len(bridges)):
        lowest = min(lowest, links[bridges[index, 0], bridges[index, 1]].order)
    if lowest > 1:
        lowest = 127
        for index in range(len(bridges)):
            here, link = bridges[index, 0], links[bridges[index, 0], bridges[index, 1]]
            joins_ends = index == len(bridges) - 1
            if atoms[here].stereo == PLANAR and (joins_ends or atoms[link.to].stereo != PLANAR):
                atoms[partner(links, here)].stereo = atoms[here].stereo = 0
            if atoms[here].stereo != PLANAR:
                lowest = min(lowest, link.order)
    cuts, kept = np.empty_like(bridges), 0
    for index in range(len(bridges)):
        here, slot = bridges[index, 0], bridges[index, 1]
        link = links[here, slot]
        if link.order == lowest and (lowest == 1 or atoms[here].stereo != PLANAR):
            link.step, links[link.to, link.back].step = 1, -1
            cuts[kept, 0], cuts[kept, 1] = here, slot
            kept += 1
    return cuts[:kept]


@kernel
def gather_segments(atoms: np.ndarray, links: np.ndarray, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The atoms of each backbone segment in chain order, then of each counter-ion, and where each starts."""
    members, starts = np.empty(len(atoms), np.int32), np.zeros(len(atoms) + 1, np.int64)
    for here in range(len(atoms)):
        atoms[here].segment = -1
    segment, filled = 0, 0
    for index in range(len(cuts) + len(atoms)):
        seed = cuts[index, 0] if index < len(cuts) else index - len(cuts)
        if atoms[seed].segment >= 0 or atoms[seed].element == 0:
            continue
        done = filled
        members[filled], atoms[seed].segment = seed, segment
        filled += 1
        while done < filled:
            here = members[done]
            atoms[here].place = done - starts[segment]
            done += 1
            for slot in range(atoms[here].degree):
                link = links[here, slot]
                if not link.step and atoms[link.to].segment < 0:
                    members[filled], atoms[link.to].segment = link.to, segment
                    filled += 1
        segment += 1
        starts[segment] = filled
    return members, starts[: segment + 1]


@kernel
def colour_segments(
    atoms: np.ndarray, links: np.ndarray, members: np.ndarray, starts: np.ndarray, memo: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each atom's colour and each segment's code: one row read forwards, and one read backwards."""
    colours = np.zeros((2, len(atoms)), np.uint64)
    codes = np.zeros((2, len(starts) - 1), np.uint64)
    marked = False
    for here in members[: starts[-1]]:
        marked |= atoms[here].stereo != 0
    for segment in range(len(starts) - 1):
        own = members[starts[segment] : starts[segment + 1]]
        if marked:
            drop_idle_marks(atoms, links, own, as_int(1))
        key = spelling_key(atoms, links, own)
        if not recall(memo, key, own, colours):
            for way in range(2):
                ranked = rank(atoms, links, own, 1 - 2 * way)
                for place in range(len(own)):
                    colours[way, own[place]] = ranked[place]
            remember(memo, key, own, colours)
        for way in range(2):  # as `code` adds them up, but without a copy of the segment's colours
            for place in range(len(own)):
                codes[way, segment] += colours[way, own[place]]
    return colours, codes


@inner_kernel
def entry_atom(links: np.ndarray, cuts: np.ndarray, segment: int, heading: int) -> int:
    """The atom by which a reader with this heading enters a segment."""
    if heading < 0:
        return cuts[segment, 0]
    return as_int(links[cuts[segment - 1, 0], cuts[segment - 1, 1]].to)


@kernel
def least_rotation(
    atoms: np.ndarray, links: np.ndarray, cuts: np.ndarray, starts: np.ndarray, codes: np.ndarray, length: int
) -> tuple[int, int]:
    """The direction and first segment of the least reading. A chemist's cut sorts first: O-C(=O), N-C(=O)."""
    count = len(cuts)
    keys = np.empty((2, count), np.uint64)
    for way in range(2):
        heading = 1 - 2 * way
        for segment in range(count):
            entry = atoms[entry_atom(links, cuts, segment, heading)]
            before = atoms[entry_atom(links, cuts, (segment - heading) % count, -heading)]
            after_acyl = before.element == 6 and before.valence > before.degree and not before.aromatic
            awkward = 2 if entry.element == 6 else 0 if after_acyl else 1
            size = min(starts[segment + 1] - starts[segment], 63)
            preference = np.uint64(64 * awkward + size) << np.uint64(56)
            keys[way, segment] = preference | codes[way, segment] >> np.uint64(8)
    best_way, best_first = 0, 0
    for way in range(2):
        for first in range(length):
            for offset in range(length):
                key = keys[way, (first + (1 - 2 * way) * offset) % count]
                best = keys[best_way, (best_first + (1 - 2 * best_way) * offset) % count]
                if key != best:
                    if key < best:
                        best_way, best_first = way, first
                    break
    return best_way, best_first
