"""How a reaction is written down, once, so that it runs in both directions.

A rule is ``monomer>>chain`` in reaction SMARTS, with ``[1*]`` and ``[2*]`` where the chain goes on. Either
side serves as the pattern to find, and as the product to build. Within an atom's brackets, what stands before
the first ``;`` says what to build, and the rest only restricts what is found.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

STAR = re.compile(r"\[([12])\*\]")
_ELEMENTS = {"#6": "C", "#7": "N", "#8": "O"}


@dataclass(frozen=True, eq=False)
class Rule:
    """A reactive group, and what it becomes in the chain."""

    group: str  # its name in messages
    smarts: str
    shares_ring: bool = False  # several may sit in one ring, as in lactide: opening one relaxes the others
    head_to_tail: bool = False  # in a copolymer, it adds only in the direction written
    tautomers: bool = False  # each way to match it gives another tautomer, and tautomers have their own ids

    @cached_property
    def in_monomer(self) -> str:
        return self.smarts.partition(">>")[0]

    @cached_property
    def in_chain(self) -> str:
        return self.smarts.partition(">>")[2]

    @cached_property
    def forwards(self) -> str:
        return f"{self.in_monomer}>>{_as_product(self.in_chain)}"

    @cached_property
    def backwards(self) -> str:
        return f"{STAR.sub('[#0]', self.in_chain)}>>{_as_product(self.in_monomer)}"


class Obstacle(NamedTuple):
    """Something in a monomer that keeps it from giving a linear high polymer."""

    smarts: str
    reason: str


@dataclass(frozen=True, eq=False)
class Role:
    """What a monomer must be to take part in a reaction.

    It has one group for each entry of ``ends``, which lists the rules that can make that end, and no more.
    Or it has one of the ``openings``, a group that gives both ends by itself; the most reactive comes first.
    """

    name: str  # with its article, as in "a diol"
    ends: tuple[tuple[Rule, ...], ...] = ()
    openings: tuple[Rule, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()
    form_of: "Role | None" = None  # as a diester is a form of its diacid: they leave the same residue

    @property
    def building_block(self) -> "Role":
        return self.form_of or self


@dataclass(frozen=True, eq=False)
class Reaction:
    alone: tuple[Role, ...] = ()  # monomers that need no other from the list
    pairs: tuple[tuple[Role, Role], ...] = ()
    link: str | None = None  # what a reagent outside the list puts between the units of a monomer alone
    grafts: bool = False  # the second of a pair becomes a side group of the first


def _as_product(smarts: str) -> str:
    """The pattern as something to build: plain atoms, and single bonds for those that are merely in rings."""
    parts, depth, start = [], 0, 0
    for place, character in enumerate(smarts):
        if character == "[":
            depth += 1
            if depth == 1:
                parts.append(_plain_bonds(smarts[start:place]))
                start = place + 1
        elif character == "]":
            depth -= 1
            if depth == 0:
                parts.append(_plain_atom(smarts[start:place]))
                start = place + 1
    return "".join(parts) + _plain_bonds(smarts[start:])


def _plain_bonds(text: str) -> str:
    return text.replace(";@", "").replace(",:", "").replace("@", "-")


def _plain_atom(query: str) -> str:
    """Of several elements, a numbered atom keeps the one that it has, and a new atom takes the first."""
    number = re.search(r":\d+$", query)
    choices = query[: number.start() if number else None].partition(";")[0].split(",")
    element = "*" if number and len(choices) > 1 else _ELEMENTS.get(choices[0], choices[0])
    return f"[{element}{number[0] if number else ''}]"
