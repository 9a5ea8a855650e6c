"""A linker exchanged, inserted or removed, between two rings or in the middle of a chain."""

from collections.abc import Iterator

from polylib.analogues.columns import Kind
from polylib.analogues.skeleton import Draft, Edit, Site, Skeleton, times

_BOND = "a bond"
# Substitution, acylation and oxidation make these anywhere in a monomer.
_ANYWHERE = {"O": "*O*", "S": "*S*", "SO2": "*S(=O)(=O)*", "C=O": "*C(=O)*"}
# These come with a bought core, or from a ketone and two like rings, so they stand only at the centre.
_CENTRAL = {
    _BOND: "**",
    "CH2": "*C*",
    "C(CH3)2": "*C(C)(C)*",
    "C(CF3)2": "*C(C(F)(F)F)(C(F)(F)F)*",
    "cyclohexylidene": "*C1(CCCCC1)*",
    "fluorenylidene": "*C1(c2ccccc2-c2ccccc12)*",
    "O-p-C6H4-O": "*Oc1ccc(cc1)O*",
    "O-m-C6H4-O": "*Oc1cccc(c1)O*",
}
_BETWEEN_RINGS = _ANYWHERE | _CENTRAL
_RECOGNIZED = _BETWEEN_RINGS | {
    "ester": "*C(=O)O*",
    "amide": "*C(=O)N*",
    "CH2CH2": "*CC*",
    "CH(CH3)": "*C(C)*",
    "C≡C": "*C#C*",
}
_IN_CHAIN = {
    _BOND: "**",
    "CH2": "*C*",
    "CH2CH2": "*CC*",
    "O": "*O*",
    "S": "*S*",
    "SO2": "*S(=O)(=O)*",
    "p-phenylene": "*c1ccc(cc1)*",
    "m-phenylene": "*c1cccc(c1)*",
    "1,4-cyclohexylene": "*C1CCC(CC1)*",
}
_HETEROATOMS = ("O", "S", "SO2")
# An aryl amine or acid is lengthened by making it from the phenol, with a nitro- or cyanoaryl halide.
_EXTENSIBLE = "c-[NH2,$(C(=O)[OH,Cl])]"


def linker_edits(skeleton: Skeleton) -> Iterator[Edit]:
    links = list(_links(skeleton, _RECOGNIZED, "c"))
    for old, sites in links:
        is_central = len(sites) == 1 and (skeleton.is_symmetric or len(links) == 1)
        for new, piece in (_BETWEEN_RINGS if is_central else _ANYWHERE).items():
            if new != old:
                yield _relinked(skeleton, sites, piece, old, new)

    for old, sites in _links(skeleton, _IN_CHAIN, "[CH2;X4;!R]"):
        one, other = sites[0][0]
        if skeleton.classes[one] != skeleton.classes[other]:
            continue
        # A second heteroatom on that carbon would make an acetal or an aminal.
        takes_heteroatom = skeleton.depth(one) > 1
        for new, piece in _IN_CHAIN.items():
            if new != old and (takes_heteroatom or new not in _HETEROATOMS):
                yield _relinked(skeleton, sites, piece, old, new)

    ends = [pair for pair in skeleton.find(_EXTENSIBLE) if pair[1] in skeleton.backbone | skeleton.reactive]
    if len(ends) == 2 and skeleton.is_symmetric:
        draft = Draft(skeleton)
        for pair in ends:
            draft.put("*Oc1ccc(cc1)*", pair)
        yield Edit(draft.smiles(), Kind.LINKER, "O-p-C6H4 inserted at each end")


def _links(skeleton: Skeleton, linkers: dict[str, str], between: str) -> Iterator[tuple[str, list[Site]]]:
    """Each set of equivalent linkers that join two such atoms of the backbone."""
    anchors = {index for (index,) in skeleton.find(between)} & skeleton.backbone
    for name, piece in linkers.items():
        found = [site for site in skeleton.pieces(piece) if anchors.issuperset(site[0])]
        for sites in skeleton.equivalent(found, lambda site: site[0]):
            yield name, sites


def _relinked(skeleton: Skeleton, sites: list[Site], piece: str, old: str, new: str) -> Edit:
    draft = Draft(skeleton)
    for anchors, atoms in sites:
        draft.put(piece, anchors, atoms)
    if old == _BOND:
        words = f"{new} inserted"
    elif new == _BOND:
        words = f"{old} removed"
    else:
        words = f"{old} replaced by {new}"
    return Edit(draft.smiles(), Kind.LINKER, times(len(sites), f"linker {words}"))
