"""A substituent added, removed or exchanged, in the places where known monomers have one."""

from collections.abc import Iterator

from polylib.analogues.columns import Kind
from polylib.analogues.skeleton import ANHYDRIDE, Atoms, Draft, Edit, Site, Skeleton, times

_OFFERED = {
    "CH3": "*C",
    "F": "*F",
    "Cl": "*Cl",
    "CF3": "*C(F)(F)F",
    "OCH3": "*OC",
    "CN": "*C#N",
    "t-Bu": "*C(C)(C)C",
    "phenyl": "*c1ccccc1",
}
_RECOGNIZED = _OFFERED | {"ethyl": "*CC", "isopropyl": "*C(C)C", "Br": "*Br"}
_SMALL = ("CH3", "F", "Cl")

# The ring atoms that take no such substituent.
_EXCLUDED = {
    "[c;$(c:c-[CX4D4,SX4,SiX4,PX4])]": set(_OFFERED),  # beside a tetrahedral linker
    "[c;$(c(:[cD3]):[cD3])]": set(_OFFERED) - set(_SMALL),  # between two substituents
    "[c;$(c:[cD3;!$(c-[OX2])])]": {"t-Bu"},  # only phenols are alkylated in the ortho position
    "[c;$(c:[cD3;!$(c-[OX2]);!$(c-C=O)])]": {"phenyl"},
    "[c;$(c:c-[NH2,OH])]": {"CF3", "CN"},  # the nucleophile would be too weak for a high polymer
    # Substituted pyromellitic dianhydrides are known, and other substituted phthalic rings hardly are.
    f"[$([c;R1]1c2{ANHYDRIDE}c2[c;R1][c;R1][c;R1]1)]": set(_OFFERED),
    f"[$([c;R1]1[c;R1]c2{ANHYDRIDE}c2[c;R1][c;R1]1)]": set(_OFFERED),
}
_CHAIN_CH2 = "[CH2;X4;!R;$(C([#6;!a])[#6;!a]);!$(C(C=O)C=O)]"
_ACRYLIC_CH = "[CH;$(C(=[CH2])[$(C=O),$(C#N)])]"


def substituent_edits(skeleton: Skeleton) -> Iterator[Edit]:
    yield from _added_to_rings(skeleton)
    yield from _added_to_chains(skeleton)
    yield from _exchanged(skeleton)


def _fitting(skeleton: Skeleton) -> dict[int, list[str]]:
    """For each aromatic carbon, the substituents that it can take."""
    excluded = [({index for (index,) in skeleton.find(smarts)}, names) for smarts, names in _EXCLUDED.items()]

    # Where a halide is displaced, another halogen would compete with it and a donor would slow it.
    halides = _halides(skeleton)
    for ring in skeleton.benzene_rings:
        if any(branch in halides for _, branch in skeleton.branches(ring)):
            excluded.append((set(ring), set(_OFFERED) - {"CH3", "CF3", "CN"}))
    return {
        index: [name for name in _OFFERED if not any(index in at and name in names for at, names in excluded)]
        for (index,) in skeleton.find("c")
    }


def _halides(skeleton: Skeleton) -> set[int]:
    """The halogen atoms that are reactive groups."""
    return {tip for tip in skeleton.tips if skeleton.atom(tip).GetSymbol() in ("F", "Cl", "Br", "I")}


def _added_to_rings(skeleton: Skeleton) -> Iterator[Edit]:
    fitting, halides = _fitting(skeleton), _halides(skeleton)
    ring_of = {index: ring for ring in skeleton.benzene_rings for index in ring}
    free = [index for index in ring_of if skeleton.atom(index).GetTotalNumHs()]
    for equivalent in skeleton.equivalent(free, lambda index: (index,)):
        place = _place_on_ring(skeleton, ring_of[equivalent[0]], equivalent[0])
        usual = skeleton.one_in_each_half(equivalent)
        for name in fitting[equivalent[0]]:
            if name in _SMALL or _leaves_room(skeleton, usual):
                yield _added(skeleton, name, usual, place)
            if len(usual) > 1 and usual[1] in ring_of[usual[0]]:  # as methylhydroquinone is
                yield _added(skeleton, name, usual[:1], place)._replace(only_if_listed=True)
            # Four around one linker, or around a halide, would crowd it.
            has_room = not halides and (len(equivalent) == 2 or place.startswith("ortho"))
            if name in _SMALL and len(equivalent) > len(usual) and has_room:
                yield _added(skeleton, name, equivalent, place)


def _added_to_chains(skeleton: Skeleton) -> Iterator[Edit]:
    chain = [index for (index,) in skeleton.find(_CHAIN_CH2) if index in skeleton.backbone]
    for equivalent in skeleton.equivalent(chain, lambda index: (index,)):
        # As in a chemical name, the carbons are numbered from an acid rather than from an amine.
        start = max(skeleton.tips, key=lambda tip: skeleton.atom(tip).GetAtomicNum())
        numbers = sorted(int(skeleton.distances[start, index]) for index in equivalent)
        yield _added(skeleton, "CH3", equivalent, f"at {' and '.join(f'C{number}' for number in numbers)}")
    for (index,) in skeleton.find(_ACRYLIC_CH):
        yield _added(skeleton, "CH3", [index], "in the α position")


def _exchanged(skeleton: Skeleton) -> Iterator[Edit]:
    """Each substituent that the monomer already has, replaced by another or removed."""
    fitting, aromatic = _fitting(skeleton), skeleton.find("c")
    branched = skeleton.find("[C;D3,D4;!$(C=O)]")
    for old, piece in _RECOGNIZED.items():
        pendant = [site for site in skeleton.pieces(piece) if not skeleton.backbone.intersection(site[1])]
        for sites in skeleton.equivalent(pendant, lambda site: site[0]):
            anchor = sites[0][0]
            if anchor in aromatic:
                for new in fitting[anchor[0]]:
                    if new != old and (new in _SMALL or len(sites) <= 2):
                        yield _replaced(skeleton, sites, _OFFERED[new], f"{old} replaced by {new}")
            if anchor in aromatic or (old == "CH3" and anchor in branched):
                yield _replaced(skeleton, sites, "", f"{old} removed")


def _leaves_room(skeleton: Skeleton, atoms: list[int]) -> bool:
    """Two large groups are not put side by side, nor either side of one substituent."""
    return len(atoms) == 1 or skeleton.distances[atoms[0], atoms[1]] > 2


def _added(skeleton: Skeleton, name: str, atoms: list[int], place: str) -> Edit:
    sites: list[Site] = [((index,), ()) for index in atoms]
    return _replaced(skeleton, sites, _OFFERED[name], f"{name} added {place}")


def _replaced(skeleton: Skeleton, sites: list[Site], piece: str, words: str) -> Edit:
    draft = Draft(skeleton)
    for anchors, old in sites:
        draft.put(piece, anchors, old)
    return Edit(draft.smiles(), Kind.SUBSTITUENT, times(len(sites), words))


def _place_on_ring(skeleton: Skeleton, ring: Atoms, index: int) -> str:
    """As in ``ortho to NH2``, from the ring's branch that is nearest to a reactive group."""
    branches = skeleton.branches(ring)
    if not branches or skeleton.in_ring(*branches[0]):
        return "to a ring"
    bearer, branch = branches[0]
    atom = skeleton.atom(branch)
    if atom.GetSymbol() == "C":
        named = {"[$(C=O)]": "C=O", "[$(C=[CH2])]": "the vinyl group", "c": "the next ring"}
        name = next(
            (name for smarts, name in named.items() if (branch,) in skeleton.find(smarts)), "the chain"
        )
    else:
        name = atom.GetSymbol() + ("", "H", "H2", "H3")[atom.GetTotalNumHs()]
    return f"{('ortho', 'meta', 'para')[int(skeleton.distances[bearer, index]) - 1]} to {name}"
