"""Linear polymers from a list of monomers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, product
from typing import NamedTuple

from polylib.errors import PolyscreenError
from polylib.libraries.fragments import fragment, graft, join
from polylib.libraries.reactions import ALL_REACTIONS, REACTIONS
from polylib.libraries.residues import Reactant, Residue, reactant
from polylib.libraries.rules import Role
from polylib.libraries.unused import why_unused


class Candidate(NamedTuple):
    smiles: str
    reaction: str
    monomer_1: str
    monomer_2: str | None = None


class Prepared(NamedTuple):
    monomer: str  # as it was given
    residue: Residue


@dataclass(frozen=True)
class Family:
    """The polymers of one reaction between given kinds of monomer: one role, or a pair of them.

    ``players`` has a list for each role, and ``polymers`` takes an index into each list. A search can so
    address any polymer without writing the others out.
    """

    reaction: str
    roles: tuple[Role, ...]
    players: tuple[list[Prepared], ...]

    def indices(self) -> Iterator[tuple[int, ...]]:
        """Every choice of players. Where both roles are the same, each pair comes once."""
        if len(self.roles) == 2 and self.roles[0] is self.roles[1]:
            return combinations(range(len(self.players[0])), 2)
        return product(*(range(len(players)) for players in self.players))

    def polymers(self, first: int, second: int | None = None) -> list[Candidate]:
        """One polymer, or the two regular chains of two unsymmetric monomers."""
        reaction = ALL_REACTIONS[self.reaction]
        monomer, one = self.players[0][first]
        if second is None:
            unit = join(fragment(reaction.link), one.forwards) if reaction.link else one.forwards
            return [Candidate(unit.smiles, self.reaction, monomer)]
        partner, other = self.players[1][second]
        if reaction.grafts:
            return [Candidate(graft(one.forwards, other.forwards), self.reaction, monomer, partner)]
        made = [Candidate(join(one.forwards, other.forwards).smiles, self.reaction, monomer, partner)]
        unsymmetric = one.forwards != one.backwards and other.forwards != other.backwards
        if unsymmetric and not (one.directed and other.directed):
            made.append(
                Candidate(join(one.forwards, other.backwards).smiles, self.reaction, monomer, partner)
            )
        return made

    def __iter__(self) -> Iterator[Candidate]:
        for index in self.indices():
            yield from self.polymers(*index)


class Library:
    """Every linear polymer that the reactions make of one or two of the monomers, which are SMILES.

    Each monomer is prepared once, here. Iterating then only joins text, in constant memory. ``families``
    holds the prepared monomers by reaction and role. Without ``tautomers``, a benzimidazole is drawn in
    only one way.
    """

    def __init__(
        self, monomers: Iterable[str], reactions: Iterable[str] = (), *, tautomers: bool = True
    ) -> None:
        self._most_residues = None if tautomers else 1
        self.reactions = chosen_reactions(reactions)
        self._rejected: dict[str, str] = {}
        self._reactants = self._parse(monomers)
        self._players: dict[Role, list[Prepared]] = {}
        families = (
            Family(name, roles, tuple(map(self._playing, roles)))
            for name, roles in _roles_by_reaction(tuple(self.reactions))
            if all(map(self._playing, roles))
        )
        self.families = [family for family in families if next(family.indices(), None)]

    def __iter__(self) -> Iterator[Candidate]:
        for family in self.families:
            yield from family

    @cached_property
    def unused(self) -> dict[str, str]:
        """The reason for each monomer that is in no polymer."""
        used = {player.monomer for family in self.families for side in family.players for player in side}
        idle = {text: found for text, found in self._reactants.items() if text not in used}
        return self._rejected | {text: why_unused(found, self.reactions) for text, found in idle.items()}

    def _parse(self, monomers: Iterable[str]) -> dict[str, Reactant]:
        parsed: dict[str, Reactant] = {}
        spellings: dict[str, str] = {}
        for text in dict.fromkeys(monomers):
            try:
                found = reactant(text)
            except PolyscreenError as error:
                self._rejected[text] = str(error)
                continue
            first = spellings.setdefault(found.smiles, text)
            if first == text or not found.smiles:
                parsed[text] = found
            else:
                self._rejected[text] = f"the same monomer as {first}"
        return parsed

    def _playing(self, role: Role) -> list[Prepared]:
        if role not in self._players:
            self._players[role] = [
                Prepared(text, residue)
                for text, found in self._reactants.items()
                for residue in found.residues(role)[: self._most_residues]
            ]
        return self._players[role]


@lru_cache
def _roles_by_reaction(reactions: tuple[str, ...]) -> list[tuple[str, tuple[Role, ...]]]:
    """Each reaction with each role, or pair of roles, that it joins. A shared pair goes to the first."""
    alone = [(name, (role,)) for name in reactions for role in ALL_REACTIONS[name].alone]
    pairs: dict[tuple[Role, ...], str] = {}
    for name in reactions:
        for pair in ALL_REACTIONS[name].pairs:
            pairs.setdefault(pair, name)
    return [*alone, *((name, pair) for pair, name in pairs.items())]


def polymers_of(monomers: Iterable[str], reactions: Iterable[str] = ()) -> list[Candidate]:
    """The polymers that use all of the one or two monomers, which are SMILES in any order."""
    texts = set(monomers)
    made = Library(sorted(texts), reactions)
    return [polymer for polymer in made if {polymer.monomer_1, polymer.monomer_2} - {None} == texts]


def chosen_reactions(names: Iterable[str]) -> list[str]:
    """The names in their standing order, or the default reactions if there are none."""
    chosen = set(names) or set(REACTIONS)
    if unknown := sorted(chosen - set(ALL_REACTIONS)):
        raise PolyscreenError(
            f"There is no reaction {unknown[0]!r}. The reactions are {', '.join(ALL_REACTIONS)}."
        )
    return [name for name in ALL_REACTIONS if name in chosen]
