"""Links that would not survive the making or the use of a polymer.

The rules run in every screen, so they take the periodic graph's own aromaticity and need no RDKit per ring
system. By that model a ring with C=O in it is never aromatic, so its links are judged like any others.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polylib.identity.polymers import Polymers
from polylib.patterns.chains import Graphs, batches
from polylib.patterns.search import Search
from polylib.patterns.smarts import Fragment, parse_smarts

SEPARATOR = ", "


class UnstableLink(NamedTuple):
    name: str
    reason: str


_ACYL = "C(=[O,S])"  # or thioacyl
_AMINE_NH = "[NX3;!H0;!$(NC=[O,S,N]);!$(N[SX4,PX4])]"  # with no neighbour that takes up its lone pair

# Each link, with the SMARTS that find it.
_RULES = {
    UnstableLink("peroxide", "The O-O bond splits into radicals on warming or in light."): ["O-O"],
    UnstableLink(
        "N-O link", "The weak N-O bond breaks on heating, and acylated ones rearrange or transfer their acyl."
    ): ["[#7+0]-[OX2]"],
    UnstableLink(
        "carbamic anhydride", "It loses CO2, or COS or CS2 in its thio forms, and leaves an amide."
    ): [f"[#7]{_ACYL}[OX2,SX2]{_ACYL}"],
    UnstableLink(
        "carbonic anhydride", "It loses CO2, or COS or CS2 in its thio forms, and leaves an ester."
    ): [f"[OX2,SX2]{_ACYL}[OX2,SX2]{_ACYL}"],
    UnstableLink("thioacyl anhydride", "The acyl group moves from oxygen to sulfur, and water cleaves it."): [
        f"C(=S)[OX2]{_ACYL}"
    ],
    UnstableLink("oxalic anhydride", "An anhydride with a second carbonyl beside it loses CO and CO2."): [
        f"{_ACYL}{_ACYL}[OX2]{_ACYL}"
    ],
    UnstableLink(
        "nitrogen chain", "Three nitrogens in a row, as in triazanes, triazenes and azides, split or lose N2."
    ): ["N~N~N"],
    UnstableLink(
        "hydrazo link", "Air oxidizes an N-H hydrazine that has no acyl group on either nitrogen."
    ): [f"{_AMINE_NH}-[NX3;!$(NC=[O,S,N]);!$(N[SX4,PX4])]"],
    UnstableLink(
        "vicinal tricarbonyl",
        "The middle one of three C=O or C=S in a row adds water, and the chain cleaves.",
    ): [f"{_ACYL}{_ACYL}{_ACYL}"],
    UnstableLink(
        "thioketone",
        "It turns into its enethiol or oligomerizes, and air and light make diaryl ones ketones.",
    ): ["S=[CX3;!$(C-[!#6;!#1])]"],
    UnstableLink(
        "N-H hemiaminal", "N-H and oxygen on one saturated carbon part into an imine and an alcohol or acid."
    ): [f"{_AMINE_NH}[CX4]-!@[OX2]", f"[NX3;!H0][CX4]-!@[OX2]{_ACYL}"],
    UnstableLink(
        "N-H aminal", "An N-H amine and a second nitrogen on one carbon part into imine and amine."
    ): [f"{_AMINE_NH}-!@[CX4]-!@[NX3]"],
}
UNSTABLE_LINKS = tuple(_RULES)


def instabilities(polymers: Polymers) -> pa.Array:
    """For each polymer, the names of its unstable links in one text; null if it has none or was rejected.

    Example:
        >>> instabilities(identify(["*CCOO*", "*CCO*"])).to_pylist()
        ['peroxide', None]
    """
    rows, flags = np.flatnonzero(polymers.accepted), np.zeros(len(polymers), np.int64)
    flags[rows] = unstable_flags(polymers.take(rows).graphs())
    return link_names(flags)


def unstable_flags(graphs: Graphs) -> NDArray[np.int64]:
    """For each chain, a number whose bit i is set if it has ``UNSTABLE_LINKS[i]``."""
    found = []
    for chains in batches(graphs):
        search, flags = Search(chains), np.zeros(chains.count, np.int64)
        for bit, fragment in _fragments():
            flags[search.polymers_with(fragment)] |= 1 << bit
        found.append(flags)
    return np.concatenate(found)


def link_names(flags: NDArray[np.int64]) -> pa.Array:
    distinct, positions = np.unique(flags, return_inverse=True)
    names = [
        SEPARATOR.join(link.name for bit, link in enumerate(UNSTABLE_LINKS) if bits >> bit & 1) or None
        for bits in distinct.tolist()
    ]
    return pa.array(names, pa.string()).take(positions)


@cache
def _fragments() -> list[tuple[int, Fragment]]:
    return [(bit, parse_smarts(smarts)[0]) for bit, rule in enumerate(_RULES.values()) for smarts in rule]
