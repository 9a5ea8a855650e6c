"""A polymer as its units' reactions and monomers, which can be exchanged and then run forwards."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from rdkit import Chem

from polylib.identity.compositions import RANDOM, composition_text, is_composition, read_composition
from polylib.libraries.monomers import Library, polymers_of
from polylib.libraries.residues import STEREO_MARKS
from polylib.libraries.series import compatible_players, gives_copolymers
from polylib.routes.finding import Route, routes_of
from polylib.routes.stock import Stock


class Part(NamedTuple):
    """One unit of a polymer."""

    reaction: str
    monomers: tuple[str, ...]
    fraction: float = 1.0

    @property
    def unit(self) -> str | None:
        """What the reaction makes of the monomers, if anything."""
        return _unit(self.reaction, self.monomers)

    def with_monomer(self, old: str, new: str) -> Part:
        return self._replace(monomers=tuple(new if own == old else own for own in self.monomers))

    def copolymerizing(self, monomer: str, others: Iterable[str]) -> set[str]:
        """Which of the others can share this monomer's place, by the rules of a composition series."""
        found: set[str] = set()
        for family in Library([*self.monomers, *others], [self.reaction], tautomers=False).families:
            if gives_copolymers(family) and len(family.roles) == len(self.monomers):
                for side, players in enumerate(family.players):
                    for indices in compatible_players(family, side):
                        compatible = {players[index].monomer for index in indices}
                        found |= compatible if monomer in compatible else set()
        return found


@dataclass(frozen=True)
class Formulation:
    parts: tuple[Part, ...]
    sequence: str = RANDOM

    @property
    def monomers(self) -> dict[str, str]:
        """The reaction of each monomer, by its SMILES."""
        return {monomer: part.reaction for part in self.parts for monomer in part.monomers}

    @property
    def reaction(self) -> str:
        return " + ".join(dict.fromkeys(part.reaction for part in self.parts))

    @property
    def smiles(self) -> str | None:
        """The polymer, unless some monomers do not react."""
        units = [unit for part in self.parts if (unit := part.unit)]
        if len(units) < len(self.parts):
            return None
        if len(units) == 1:
            return units[0]
        total = sum(part.fraction for part in self.parts)
        return composition_text(
            units, (round(part.fraction / total, 5) for part in self.parts), self.sequence
        )

    def with_monomer(self, old: str, new: str) -> Formulation:
        return replace(self, parts=tuple(part.with_monomer(old, new) for part in self.parts))

    def with_comonomers(self, old: str, shares: dict[str, float]) -> Formulation:
        """Each new monomer takes its share of the old one's place, in every unit that has the old one."""
        shares, parts = {old: 1 - sum(shares.values()), **shares}, list[Part]()
        for part in self.parts:
            for new, share in shares.items() if old in part.monomers else [(old, 1.0)]:
                parts.append(part.with_monomer(old, new)._replace(fraction=part.fraction * share))
        return replace(self, parts=tuple(parts))


def formulations_of(psmiles: str, stock: Stock | None, reactions: Collection[str] = ()) -> list[Formulation]:
    """How to make a polymer: by its best route and, for a homopolymer, by others from listed monomers.

    If `reactions` are named, only those count.
    """
    if not is_composition(psmiles):
        best: dict[str, Route] = {}
        for route in _routes(psmiles, stock, reactions):
            if not best or route.in_stock or route.in_catalogue:
                best.setdefault(route.reaction, route)
        return [Formulation((Part(route.reaction, route.monomers),)) for route in best.values()]
    composition = read_composition(psmiles)
    by_unit = [_routes(unit, stock, reactions) for unit in composition.units]
    if not all(by_unit):
        return []
    shared = set.intersection(*({route.reaction for route in routes} for routes in by_unit))
    reaction = next((route.reaction for route in by_unit[0] if route.reaction in shared), None)
    parts = []
    for unit, fraction, routes in zip(composition.units, composition.fractions, by_unit, strict=True):
        route = next(route for route in routes if reaction in (None, route.reaction))
        part = Part(route.reaction, route.monomers)
        # A monomer may hold several of the units as they were written, as lactide does.
        parts.append(part._replace(fraction=fraction * _atoms(unit) / _atoms(part.unit or unit)))
    total = sum(part.fraction for part in parts)
    return [Formulation(tuple(p._replace(fraction=p.fraction / total) for p in parts), composition.sequence)]


def _routes(unit: str, stock: Stock | None, reactions: Collection[str]) -> list[Route]:
    """The unit's routes, or else those without its stereo marks, which a catalyst sets and no monomer."""
    routes = routes_of(unit, stock) or routes_of(STEREO_MARKS.sub("", unit), stock)
    return [route for route in routes if not reactions or route.reaction in reactions]


def _atoms(unit: str) -> int:
    return int(Chem.MolFromSmiles(unit).GetNumHeavyAtoms())


@lru_cache(maxsize=1 << 14)
def _unit(reaction: str, monomers: tuple[str, ...]) -> str | None:
    """The first unit that these monomers make, which also stands for any other regiochemistry or tautomer."""
    made = polymers_of(monomers, [reaction]) if len(set(monomers)) == len(monomers) else []
    return made[0].smiles if made else None
