"""Every single change to a lead, with its words."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import comb
from random import Random
from typing import NamedTuple

from polylib.analogues.columns import Kind
from polylib.analogues.edits import monomer_edits
from polylib.analogues.formulations import Formulation
from polylib.analogues.supply import Supply
from polylib.identity.compositions import ALTERNATING, MAX_UNITS, RANDOM


class Scope(NamedTuple):
    """How far to look around a lead."""

    most: int  # the largest number of analogues
    comonomers: int = 1
    step: int = 10  # of mole fractions, in percent
    reactions: tuple[str, ...] = ()  # by default, any
    seed: int = 0

    def shares(self, comonomers: int) -> list[float]:
        """The mole fractions to try for each of so many comonomers, which together replace at most half."""
        return [percent / 100 for percent in range(self.step, 50 // comonomers + 1, self.step)]


class Change(NamedTuple):
    kind: Kind
    words: str
    result: Formulation


def changes_to(lead: Formulation, supply: Supply, scope: Scope, random: Random) -> Iterator[Change]:
    """Every change, with edits before exchanges, since an edit says more where both give one polymer.

    Where a monomer has more mixes of one size than the scope admits, they are drawn at random.
    """
    exchanges, mixes = list[Change](), list[Change]()
    for old, reaction in lead.monomers.items():
        name = supply.label(old, reaction)
        edits = list(monomer_edits(old, reaction, supply))
        fitting = _fitting(lead, old, [*supply.monomers, *(edit.smiles for edit in edits)])
        for edit in (edit for edit in edits if edit.smiles in fitting):
            new_name = supply.name(edit.smiles, reaction)
            words = f"{name} → {new_name}: {edit.words}" if new_name else f"{name}: {edit.words}"
            yield Change(edit.kind, words, lead.with_monomer(old, edit.smiles))
        others = [new for new in supply.monomers if new in fitting]
        for new in others:
            words = f"{name} → {supply.label(new, reaction)}: another monomer"
            exchanges.append(Change(Kind.MONOMER, words, lead.with_monomer(old, new)))
        if scope.comonomers and lead.sequence == RANDOM:
            mixes += _with_comonomers(lead, old, others, supply, scope, random)
    yield from (*exchanges, *mixes, *_other_ratios(lead, supply, scope.step))


def _fitting(lead: Formulation, old: str, candidates: list[str]) -> set[str]:
    """The candidates that react in the old monomer's place and copolymerize with the lead's other units."""
    own = next(part for part in lead.parts if old in part.monomers)
    fitting = [new for new in candidates if new not in lead.monomers and lead.with_monomer(old, new).smiles]
    for part in lead.parts:
        if part.reaction == own.reaction and len(part.monomers) == 1 and old not in part.monomers:
            allowed = part.copolymerizing(part.monomers[0], fitting)
            fitting = [new for new in fitting if new in allowed]
    return set(fitting)


def _with_comonomers(
    lead: Formulation, old: str, others: list[str], supply: Supply, scope: Scope, random: Random
) -> Iterator[Change]:
    parts = [part for part in lead.parts if old in part.monomers]
    reaction, allowed = parts[0].reaction, parts[0].copolymerizing(old, others)
    others = [new for new in others if new in allowed]
    for size in range(1, scope.comonomers + 1):
        shares = scope.shares(size)
        if not shares or len(lead.parts) + size * len(parts) > MAX_UNITS:
            return
        for chosen in _choices(others, size, scope.most // len(shares) + 1, random):
            if size > 1 and not _mix_with_each_other(lead, old, chosen):
                continue
            names = " + ".join(supply.label(new, reaction) for new in chosen)
            what = "a comonomer" if size == 1 else "comonomers, in equal parts"
            for share in shares:
                words = f"{size * share:.0%} of {supply.label(old, reaction)} → {names}: {what}"
                mixed = lead.with_comonomers(old, dict.fromkeys(chosen, share))
                yield Change(Kind.COMONOMER, words, mixed)


def _mix_with_each_other(lead: Formulation, old: str, chosen: tuple[str, ...]) -> bool:
    """Whether the comonomers copolymerize, which is in doubt only where they polymerize by themselves."""
    part = next(part for part in lead.parts if old in part.monomers)
    return len(part.monomers) > 1 or all(
        part.with_monomer(old, new).copolymerizing(new, chosen).issuperset(chosen) for new in chosen[:-1]
    )


def _choices(monomers: list[str], size: int, most: int, random: Random) -> list[tuple[str, ...]]:
    """Every set of `size` monomers, or `most` of them at random if there are more."""
    if comb(len(monomers), size) <= 2 * most:
        every = list(combinations(monomers, size))
        return every if len(every) <= most else random.sample(every, most)
    drawn: dict[tuple[str, ...], None] = {}
    while len(drawn) < most:
        drawn[tuple(sorted(random.sample(monomers, size)))] = None
    return list(drawn)


def _other_ratios(lead: Formulation, supply: Supply, step: int) -> Iterator[Change]:
    """For a copolymer of two units, the same units in other proportions."""
    if len(lead.parts) != 2 or lead.sequence == ALTERNATING:
        return
    first, second = lead.parts
    own = [monomer for monomer in first.monomers if monomer not in second.monomers]
    name = " + ".join(supply.label(monomer, first.reaction) for monomer in own)
    for ratio in (percent / 100 for percent in range(step, 100, step)):
        parts = first._replace(fraction=ratio), second._replace(fraction=1 - ratio)
        words = f"{name}: from {first.fraction:.0%} to {ratio:.0%} of the units"
        yield Change(Kind.COMONOMER, words, replace(lead, parts=parts))
