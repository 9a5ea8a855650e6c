"""The routes to a polymer: the reactions run backwards, and each result checked by running it forwards."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from rdkit import rdBase

from polylib.catalogue.monomers import monomer_with_structure
from polylib.identity.compositions import BLOCK, is_composition, read_composition
from polylib.identity.polymers import identify
from polylib.libraries.monomers import polymers_of
from polylib.libraries.reactions import ALL_REACTIONS, ALTERNATING
from polylib.libraries.residues import MAX_MONOMER_LENGTH, reactant
from polylib.libraries.rules import Role
from polylib.routes.chain import Chain
from polylib.routes.cuts import LARGEST_RING, double_cuts, single_cuts
from polylib.routes.reversal import grafted_monomers, is_isolable, monomers_leaving
from polylib.routes.stock import Stock, catalogue_stock

MAX_UNIT_LENGTH = 2 * MAX_MONOMER_LENGTH  # characters of SMILES
_MOST_UNITS = 6  # in one monomer, as in a cyclosiloxane
# Characters of SMILES that one reaction may try to turn into monomers. Past them, only listed ones count.
_MOST_EFFORT = 2_000
_ORDER = {name: place for place, name in enumerate(ALL_REACTIONS)}
_STOCK, _CATALOGUE, _UNLISTED = range(3)
_COUPLINGS = ("oxidative-coupling", "aryl-coupling")
# These take up no monomer of another mechanism. The other reactions mix, as in a poly(ester amide).
_EXCLUSIVE_MECHANISMS = {
    **dict.fromkeys(("vinyl", ALTERNATING), "addition"),
    **dict.fromkeys(("romp", "imide-romp"), "metathesis"),
}


def _families() -> list[tuple[str, tuple[Role, ...]]]:
    """Pairs, then monomers alone, and couplings last. Another form of a pair is found through that pair."""
    pairs: dict[tuple[object, ...], tuple[str, tuple[Role, ...]]] = {}
    for name, reaction in ALL_REACTIONS.items():
        for pair in reaction.pairs:
            pairs.setdefault((name, *(role.building_block for role in pair)), (name, pair))
    alone = [(name, (role,)) for name, reaction in ALL_REACTIONS.items() for role in reaction.alone]
    return sorted([*pairs.values(), *alone], key=lambda family: family[0] in _COUPLINGS)


_FAMILIES = _families()


class Route(NamedTuple):
    """One way to make a polymer. ``names`` and ``stock`` have an entry for each monomer."""

    reaction: str
    monomers: tuple[str, ...]  # SMILES; more than two only for a copolymer
    names: tuple[str | None, ...]  # in the catalogue
    stock: tuple[str | None, ...]  # the stock's entry for it, which may be another form of it

    @property
    def in_catalogue(self) -> bool:
        return all(self.names)

    @property
    def in_stock(self) -> bool:
        return all(self.stock)


def routes_of(psmiles: str, stock: Stock | None = None) -> list[Route]:
    """The routes to a polymer, best first. A text that is no polymer has none.

    Routes from the stock come first, then those from the catalogue, then those whose unlisted monomers are
    smallest. A copolymer has one route, which joins a route to each of its units.
    """
    polymer_id, canonical = _identity(psmiles)
    if is_composition(canonical):
        return _copolymer_routes(canonical, stock)
    return list(_homopolymer_routes(canonical, polymer_id, stock))


def has_route(psmiles: str) -> bool:
    """Whether ``routes_of`` would give any. It is quicker, since it stops at the first."""
    polymer_id, canonical = _identity(psmiles)
    if is_composition(canonical):
        return bool(_copolymer_routes(canonical, None))
    with rdBase.BlockLogs():
        return any(_found(canonical, polymer_id, None))


def _identity(text: str) -> tuple[str, str]:
    polymer = identify([text]).table
    return polymer["polymer_id"][0].as_py() or "", polymer["psmiles"][0].as_py() or ""


@lru_cache(maxsize=1 << 12)
def _homopolymer_routes(psmiles: str, polymer_id: str, stock: Stock | None) -> tuple[Route, ...]:
    routes: dict[frozenset[str], Route] = {}
    with rdBase.BlockLogs():
        for route in _found(psmiles, polymer_id, stock):
            routes.setdefault(frozenset(route.monomers), route)
    return tuple(sorted(routes.values(), key=_rank))


def _found(psmiles: str, polymer_id: str, stock: Stock | None) -> Iterator[Route]:
    if not 0 < len(psmiles) <= MAX_UNIT_LENGTH:
        return iter(())
    try:
        return _Search(Chain(psmiles), polymer_id, stock).routes()
    except ValueError:
        return iter(())


def _copolymer_routes(psmiles: str, stock: Stock | None) -> list[Route]:
    composition = read_composition(psmiles)
    by_unit = [routes_of(unit, stock) for unit in composition.units]
    if not all(by_unit):
        return []
    shared = [route.reaction for route in by_unit[0] if all(route.reaction in _reactions(r) for r in by_unit)]
    chosen = [next(r for r in routes if not shared or r.reaction == shared[0]) for routes in by_unit]
    mechanisms = {_EXCLUSIVE_MECHANISMS.get(route.reaction) for route in chosen}
    if len(mechanisms) > 1 and composition.sequence != BLOCK:  # blocks can be made one after the other
        return []
    entries = {entry[0]: entry for r in chosen for entry in zip(r.monomers, r.names, r.stock, strict=True)}
    return [Route(" + ".join(_reactions(chosen)), *zip(*entries.values(), strict=True))]


def _reactions(routes: list[Route]) -> list[str]:
    return list(dict.fromkeys(route.reaction for route in routes))


def _unlisted(route: Route) -> list[str]:
    entries = zip(route.monomers, route.names, route.stock, strict=True)
    return [monomer for monomer, name, stocked in entries if not name and not stocked]


def _rank(route: Route) -> tuple[object, ...]:
    to_make = max((reactant(monomer).mol.GetNumHeavyAtoms() for monomer in _unlisted(route)), default=0)
    in_stock = sum(map(bool, route.stock))
    return not route.in_stock, to_make, -in_stock, _ORDER[route.reaction], _has_unusual_form(route)


def _has_unusual_form(route: Route) -> bool:
    """Phenols and anilines are too weak to condense with a free acid, so they take its chloride."""
    first, last = reactant(route.monomers[0]), reactant(route.monomers[-1])
    if route.reaction in ("polyimide", "polyamide-imide") and last.sites("N=C=O"):
        return True
    weak = route.reaction in ("polyester", "polyamide", "polyamide-imide") and last.sites("c[OH,NH2]")
    return bool(first.sites("C(=O)Cl")) != bool(weak)


@dataclass(frozen=True)
class _Search:
    chain: Chain
    polymer_id: str
    stock: Stock | None

    def routes(self) -> Iterator[Route]:
        """The likeliest first. Once there is a route, the far-fetched ones count only from listed monomers.

        Otherwise every polyester would also be made from the half ester of its two monomers, and every
        polymer with a biaryl bond from a dibromide that is the whole unit.
        """
        found: set[str] = set()  # the reactions that have given a route
        paired: set[str] = set()  # and those that have given one from two monomers of the backbone
        for name, roles in _FAMILIES:
            reaction = ALL_REACTIONS[name]
            last_resort = name in _COUPLINGS and bool(found - set(_COUPLINGS))
            if len(roles) == 2:
                routes = self._routes(name, roles, 1, last_resort)
                paired |= {name} if routes and not reaction.grafts else set()
                # Both monomers can have one core, as do a diamine and its diisocyanate.
                routes = routes or self._routes(name, roles, 2, bool(paired) or name in _COUPLINGS)
                for units in self._short_multiples(3, _MOST_UNITS):
                    routes += self._routes(name, roles, units, listed_only=True)
            else:
                adduct = name in paired if reaction.link or roles[0].openings else bool(paired)
                routes = self._alone(name, roles[0], last_resort or adduct)
            found |= {name} if routes else set()
            yield from routes

    def _alone(self, name: str, role: Role, listed_only: bool) -> list[Route]:
        """A monomer may hold several units, as lactide does. Past the smallest, only listed ones count."""
        found = self._routes(name, (role,), 1, listed_only)
        for units in self._short_multiples(2, _MOST_UNITS):
            found += self._routes(name, (role,), units, listed_only or bool(found) or not role.openings)
        return found

    def _short_multiples(self, least: int, most: int) -> range:
        """The numbers of units that together are still no longer than a monomer usually is."""
        return range(least, min(most, LARGEST_RING // self.chain.length(0, self.chain.period)) + 1)

    def _routes(self, name: str, roles: tuple[Role, ...], units: int, listed_only: bool) -> list[Route]:
        candidates = dict.fromkeys(self._monomers(name, roles, units, listed_only))
        return [route for monomers in candidates for route in self._best_forms(name, roles, monomers)]

    def _monomers(
        self, name: str, roles: tuple[Role, ...], units: int, listed_only: bool
    ) -> Iterator[tuple[str, ...]]:
        reaction, chain = ALL_REACTIONS[name], self.chain
        if reaction.grafts:
            for (span,) in single_cuts(chain, roles[0], None, 1) if units == 1 else ():
                yield from grafted_monomers(chain.piece(*span), *roles)
            return
        if len(roles) == 1:
            cuts = single_cuts(chain, roles[0], reaction.link, units)
        else:
            cuts = double_cuts(chain, roles[0], roles[1], units)
        effort = 0
        for spans in cuts:
            pieces = [(chain.piece(*span), role) for span, role in zip(spans, roles, strict=True)]
            must_be_listed = listed_only or effort > _MOST_EFFORT
            if must_be_listed and not all(self._is_listed(*piece) for piece in pieces):
                continue
            effort += sum(len(piece) for piece, _ in pieces)
            if all(monomers_leaving(*piece) for piece in pieces):
                yield from product(*(monomers_leaving(*piece) for piece in pieces))

    def _is_listed(self, piece: str, role: Role) -> bool:
        return any(stock and stock.leaving(piece, role) for stock in (self.stock, catalogue_stock()))

    def _best_forms(self, name: str, roles: tuple[Role, ...], monomers: tuple[str, ...]) -> list[Route]:
        """The routes from those forms of the monomers that are nearest to hand and do give the polymer."""
        sides = list(zip(monomers, roles, strict=True))
        stocked = [self.stock.forms(monomer, role) if self.stock else [] for monomer, role in sides]
        options = [_options(*side, entries) for side, entries in zip(sides, stocked, strict=True)]
        routes: list[Route] = []
        nearest = None
        for choice in sorted(product(*(side.items() for side in options)), key=_distance):
            if routes and _distance(choice) != nearest:
                break
            forms = tuple(form for form, _ in choice)
            if self._leads_here(name, forms):
                nearest = _distance(choice)
                entries = (
                    form if form in side else next(iter(side), None)
                    for form, side in zip(forms, stocked, strict=True)
                )
                routes.append(Route(name, forms, tuple(map(_catalogue_name, forms)), tuple(entries)))
        return routes

    def _leads_here(self, name: str, monomers: tuple[str, ...]) -> bool:
        made = [polymer.smiles for polymer in polymers_of(monomers, [name])]
        return len(set(monomers)) == len(monomers) and self.polymer_id in identify(made).ids.to_pylist()


def _options(monomer: str, role: Role, stocked: list[str]) -> dict[str, int]:
    """Each form of a monomer once, with the nearest place that has it."""
    places = [(form, _STOCK) for form in stocked]
    places += [(form, _CATALOGUE) for form in catalogue_stock().forms(monomer, role)]
    if _catalogue_name(monomer) or is_isolable(monomer, role):
        places.append((monomer, _UNLISTED))
    distinct: dict[str, tuple[str, int]] = {}
    for form, place in places:
        distinct.setdefault(reactant(form).smiles, (form, place))
    return dict(distinct.values())


def _distance(choice: tuple[tuple[str, int], ...]) -> int:
    return sum(place for _, place in choice)


@lru_cache(maxsize=1 << 14)
def _catalogue_name(smiles: str) -> str | None:
    entry = monomer_with_structure(reactant(smiles).smiles) or (
        monomer_with_structure(smiles) if "." in smiles else None
    )
    return entry.name if entry else None
