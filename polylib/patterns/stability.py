"""Links that would not survive the making or the use of a polymer.

The rules run in every screen, so they take the periodic graph's own aromaticity and need no RDKit per ring
system. By that model a ring with C=O in it is not aromatic, so its links are judged like any others.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polylib.identity.polymers import Polymers
from polylib.patterns.chains import Graphs, batches
from polylib.patterns.members import Members
from polylib.patterns.search import Search
from polylib.patterns.smarts import Fragment, parse_smarts

SEPARATOR = ", "


class UnstableLink(NamedTuple):
    name: str
    reason: str


_ACYL = "C(=[O,S])"  # or thioacyl
_AMINE = "NX3;!$(NC=[O,S,N]);!$(N[SX4,PX4])"  # with no neighbour that takes up its lone pair

# Each link's name, the SMARTS that find it, and the reason.
_RULES = (
    ("peroxide", ["O-O"], "The O-O bond splits into radicals on warming or in light."),
    (
        "N-O link",
        ["[#7+0]-[OX2]"],
        "The weak N-O bond breaks on heating, and an acylated one rearranges or gives up its acyl group.",
    ),
    (
        "carbamic anhydride",
        [f"[#7]{_ACYL}[OX2,SX2]{_ACYL}"],
        "It loses CO2, or COS or CS2 in its thio forms, and leaves an amide.",
    ),
    (
        "carbonic anhydride",
        [f"[OX2,SX2]{_ACYL}[OX2,SX2]{_ACYL}"],
        "It loses CO2, or COS or CS2 in its thio forms, and leaves an ester.",
    ),
    (
        "thioacyl anhydride",
        [f"C(=S)[OX2]{_ACYL}"],
        "The acyl group moves from oxygen to sulfur, and water cleaves the link.",
    ),
    (
        "oxalic anhydride",
        [f"{_ACYL}{_ACYL}[OX2]{_ACYL}"],
        "An anhydride with a second carbonyl beside it loses CO and CO2.",
    ),
    (
        "oxalyl imide",
        [f"{_ACYL}{_ACYL}-!@[NX3]-!@{_ACYL}"],
        "An open-chain imide with a second carbonyl beside it is an acylating agent, which water cleaves.",
    ),
    (
        "ortho diamide",
        ["[NX3;!H0]-!@C(=O)c:cC(=O)-!@[NX3]"],
        "On heating, an N-H amide closes an imide ring with the amide beside it, which cuts the chain.",
    ),
    (
        "dithioimide",
        ["S=C-!@[NX3H1]-!@C=S"],
        "Two C=S on one N-H oxidize to a ring with an S-S bond, and lose H2S on heating.",
    ),
    (
        "vicinal tricarbonyl",
        [f"{_ACYL}{_ACYL}{_ACYL}"],
        "The middle one of three C=O or C=S in a row adds water, and the chain then cleaves.",
    ),
    (
        "thioketone",
        ["S=[CX3;!$(C-[!#6;!#1])]"],
        "It turns into its enethiol or oligomerizes. Air and light turn a diaryl one into the ketone.",
    ),
    (
        "nitrogen chain",
        ["N~N~N"],
        "Three nitrogens in a row, as in triazanes, triazenes and azides, split or lose N2.",
    ),
    (
        "hydrazo link",
        [f"[!H0;{_AMINE}]-[{_AMINE}]"],
        "Air oxidizes an N-H hydrazine that has no acyl group on either nitrogen.",
    ),
    (
        "N-H hemiaminal",
        ["[NX3;!H0][CX4]-!@[OX2]"],
        "N-H and oxygen on one saturated carbon part into an imine and an alcohol or acid.",
    ),
    (
        "N-H aminal",
        [f"[!H0;{_AMINE}]-!@[CX4]-!@[NX3]"],
        "An N-H amine and a second nitrogen on one saturated carbon part into an imine and an amine.",
    ),
    (
        "acylal",
        [f"[OX2]-!@[CX4]-!@[OX2]-!@{_ACYL}"],
        "An open-chain acetal with an acylated oxygen falls apart with heat or moisture.",
    ),
    (
        "hemiacetal",
        ["[OX2H1][CX4;!$(CC(F)F)]-!@[OX2]"],
        "Outside a ring it reverts to the aldehyde or ketone.",
    ),
    (
        "carbamic or carbonic acid",
        [f"[OX2H1,SX2H1]{_ACYL}[#7,OX2]"],
        "The free acid loses CO2, or COS or CS2 in its thio forms, at room temperature.",
    ),
    (
        "aminothiophene",
        [f"s1c([!H0;{_AMINE}])[cH]cc1"],
        "A 2-aminothiophene with N-H and no electron-withdrawing group beside it oxidizes in air.",
    ),
    (
        "heteroatom halide",
        ["[F,Cl,Br,I;X1]-[#7,#8,SX2]", "[Cl,Br,I]-[#5,#14,#15,#16]"],
        "Halogen on N or O is an oxidant, and water cleaves Cl, Br or I from B, Si, P or S.",
    ),
    (
        "acyl halide or ketene",
        [f"[F,Cl,Br,I]{_ACYL}", "O=C=C"],
        "It reacts with the moisture of the air.",
    ),
    (
        "explosive group",
        ["[O-][N+](=O)[#7,OX2]", "[NX1]~[NX2+]~[#6]"],
        "Nitrate esters, nitramines, and diazo and diazonium groups decompose on heating, often violently.",
    ),
)
UNSTABLE_LINKS = tuple(UnstableLink(name, reason) for name, _, reason in _RULES)


def instabilities(polymers: Polymers) -> pa.Array:
    """For each polymer, the names of its unstable links in one text; null if it has none or was rejected.

    Example:
        >>> instabilities(identify(["*CCOO*", "*CCO*"])).to_pylist()
        ['peroxide', None]
    """
    members = Members(polymers)
    return _link_names(members.of_any_chain(_unstable_flags(members.graphs)))


def _unstable_flags(graphs: Graphs) -> NDArray[np.int64]:
    """For each chain, a number whose bit i is set if it has ``UNSTABLE_LINKS[i]``."""
    found = []
    for chains in batches(graphs):
        search, flags = Search(chains), np.zeros(chains.count, np.int64)
        for bit, fragment in _fragments():
            flags[search.polymers_with(fragment)] |= 1 << bit
        found.append(flags)
    return np.concatenate(found)


def _link_names(flags: NDArray[np.int64]) -> pa.Array:
    distinct, positions = np.unique(flags, return_inverse=True)
    names = [
        SEPARATOR.join(link.name for bit, link in enumerate(UNSTABLE_LINKS) if bits >> bit & 1) or None
        for bits in distinct.tolist()
    ]
    return pa.array(names, pa.string()).take(positions)


@cache
def _fragments() -> list[tuple[int, Fragment]]:
    return [(bit, parse_smarts(smarts)[0]) for bit, (_, forms, _) in enumerate(_RULES) for smarts in forms]
