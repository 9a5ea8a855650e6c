"""Where a chain can be cut so that the pieces look like the residues of a reaction's monomers."""

from collections.abc import Iterator
from functools import cache

from rdkit import Chem

from polylib.libraries.rules import Role, Rule
from polylib.routes.chain import Chain, open_query

LARGEST_RING = 17  # atoms; pentadecanolide has 16
MOST_CUTS = 64  # for one pair of roles, so that a long unit with many links costs little

Span = tuple[int, int]  # the bonds at which a piece begins and ends


def single_cuts(chain: Chain, role: Role, link: str | None, units: int) -> list[tuple[Span, ...]]:
    """The pieces that make up so many units, by themselves or with the link."""
    bonds = units * chain.period
    if link:
        links = chain.ends(link.replace("*", "[1*]", 1)[:-1] + "[2*]").tails
        spans = [(first, first + bonds - 1) for first in sorted(links)]
    else:
        spans = [(first, first + bonds) for first in _heads(chain, role)]
    fitting = [span for span in spans if _fits(chain, role, *span)]
    return [(span,) for span in fitting[:MOST_CUTS]]


def double_cuts(chain: Chain, one: Role, other: Role, units: int) -> list[tuple[Span, ...]]:
    """The pairs of pieces that make up so many units, the most even first."""
    bonds = units * chain.period
    if one.openings and other.openings and chain.length(0, bonds) > 2 * LARGEST_RING:
        return []
    starts = _heads(chain, one)
    middles = _heads(chain, other) if starts else []
    cuts = [
        ((first, middle), (middle, first + bonds))
        for first in starts
        for start in middles
        for middle in range(first + 1 + (start - first - 1) % chain.period, first + bonds, chain.period)
        if _fits(chain, one, first, middle) and _fits(chain, other, middle, first + bonds)
    ]
    cuts.sort(key=lambda cut: max(chain.length(*span) for span in cut))
    return list(cuts[:MOST_CUTS])


def _rules(role: Role) -> Iterator[Rule]:
    """The rules that make the backbone's bonds. A side group's is not among them."""
    return iter(role.openings) if role.openings else (rule for rules in role.ends for rule in rules)


def _heads(chain: Chain, role: Role) -> list[int]:
    return sorted({bond for rule in _rules(role) for bond in chain.ends(rule.in_chain).heads})


def _fits(chain: Chain, role: Role, first: int, last: int) -> bool:
    head, tail = first % chain.period, last % chain.period
    if last <= first:
        return False
    if role.openings:
        length = chain.length(first, last)
        return any(
            length in _lengths(rule) and head in ends.heads and tail in ends.tails
            for rule in role.openings
            for ends in [chain.ends(rule.in_chain)]
        )
    return any(
        any(head in chain.ends(rule.in_chain).heads for rule in head_rules)
        and any(tail in chain.ends(rule.in_chain).tails for rule in tail_rules)
        for head_rules, tail_rules in (role.ends, role.ends[::-1])
    )


@cache
def _lengths(opening: Rule) -> range:
    """How many backbone atoms the opened group can span."""
    if opening.in_chain.startswith("("):
        return range(3, LARGEST_RING + 1)
    query, ((first, _), (second, _)) = open_query(opening.in_chain)
    length = len(Chem.GetShortestPath(query, first, second)) - 2
    return range(length, length + 1)
