"""Positional isomers: meta against para, and the 3 against the 4 position of a phthalic anhydride."""

from collections import defaultdict
from collections.abc import Iterator

from polylib.analogues.columns import Kind
from polylib.analogues.skeleton import ANHYDRIDE, Atoms, Draft, Edit, Skeleton

_META, _PARA = 2, 3  # bonds across a benzene ring
# The first three atoms are the linker, the ring atom that it leaves, and the one that it goes to.
_PHTHALIC = {
    # A tetrahedral linker has no room in the 3 position.
    "4- to 3-phthalic": f"[D2,D3]-!@c1[cH]c2{ANHYDRIDE}c2[cH][cH]1",
    "3- to 4-phthalic": f"[!D1]-!@c1[cH][cH][cH]c2{ANHYDRIDE}c12",
}


def isomer_edits(skeleton: Skeleton) -> Iterator[Edit]:
    moves: dict[str, list[Atoms]] = defaultdict(list)
    for ring in skeleton.benzene_rings:
        for words, move in _moves_on(skeleton, ring):
            moves[words].append(move)
    for words, smarts in _PHTHALIC.items():
        moves[words] += [match[:3] for match in skeleton.find(smarts)]
    # A ketone condenses para to a phenol's or an aniline's group, so the meta isomers are hard to make.
    from_ketone = {index for ring in skeleton.find("[cD3]1(-[CX4D4]-c)ccccc1") for index in ring}
    for words, own in moves.items():
        for equivalent in skeleton.equivalent(own, lambda move: move):
            if len(equivalent) == 1:
                yield Edit(_moved(skeleton, equivalent), Kind.ISOMER, words)
            else:
                is_hard = words == "para to meta" and equivalent[0][1] in from_ketone
                yield Edit(_moved(skeleton, equivalent), Kind.ISOMER, f"{words} on both sides", is_hard)
                yield Edit(_moved(skeleton, equivalent[:1]), Kind.ISOMER, words, only_if_listed=True)


def _moves_on(skeleton: Skeleton, ring: Atoms) -> Iterator[tuple[str, Atoms]]:
    """The branch that is nearer to a reactive group moves, so that the monomer's core stays as it is."""
    branches = skeleton.branches(ring)
    if any(skeleton.in_ring(*pair) for pair in branches):
        return
    if skeleton.backbone:
        branches = [pair for pair in branches if pair[1] in skeleton.backbone]
    if len(branches) != 2:
        return
    (old, branch), (fixed, _) = branches
    apart = skeleton.distances[fixed]
    if apart[old] not in (_META, _PARA):
        return
    wanted, words = (_META, "para to meta") if apart[old] == _PARA else (_PARA, "meta to para")
    free = [index for index in ring if apart[index] == wanted and skeleton.atom(index).GetTotalNumHs()]
    if free:
        yield words, (branch, old, min(free, key=skeleton.classes.__getitem__))


def _moved(skeleton: Skeleton, moves: list[Atoms]) -> str:
    draft = Draft(skeleton)
    for move in moves:
        draft.move(*move)
    return draft.smiles()
