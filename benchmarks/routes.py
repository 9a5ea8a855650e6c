"""How many polymers get a route, whether `enumerate`'s monomers come back, and how long it takes.

python benchmarks/routes.py [POLYMERS]

POLYMERS is the number to sample from each library, by default 1,000. The Tg set is used whole.
"""

import random
import sys
import time
from collections import Counter

from polylib.catalogue.monomers import all_monomers
from polylib.identity.polymers import identify
from polylib.libraries.catalogued import catalogue_library
from polylib.libraries.monomers import Candidate, Library, polymers_of
from polylib.libraries.reactions import ALL_REACTIONS, roles_of
from polylib.libraries.residues import reactant
from polylib.routes.finding import Route, has_route, routes_of
from polylib.routes.stock import Stock
from polylib.storage.public.datasets import locate
from polylib.storage.reading.tables import open_table


def sampled(items: list, most: int) -> list:
    return random.Random(0).sample(items, min(most, len(items)))


def gives_back(route: Route, made: Candidate) -> bool:
    """Whether the route has the polymer's own monomers, counting an acid's chloride or ester as the acid."""
    monomers = [monomer for monomer in (made.monomer_1, made.monomer_2) if monomer]
    own, roles = Stock(monomers), roles_of(ALL_REACTIONS[route.reaction])
    found = {
        form
        for monomer in route.monomers
        for role in roles
        if reactant(monomer).residues(role)
        for form in own.forms(monomer, role)
    }
    return found == set(monomers)


def recovery(name: str, monomers: list[str], most: int) -> None:
    library = list(Library(monomers))
    used = dict.fromkeys(monomer for made in library for monomer in made[2:] if monomer)
    polymers, stock = sampled(library, most), Stock(used)
    start = time.process_time()
    blind = [any(gives_back(route, made) for route in routes_of(made.smiles)) for made in polymers]
    each = (time.process_time() - start) / len(polymers)
    exact = [
        any(
            {made.monomer_1, made.monomer_2} - {None} == set(r.monomers)
            for r in routes_of(made.smiles, stock)
        )
        for made in polymers
    ]
    print(f"{name}: {len(polymers):,} of {len(library):,} polymers, {each * 1e3:.1f} ms each")
    for label, hits in (("without the stock list", blind), ("as listed, given the stock list", exact)):
        missed = Counter(made.reaction for made, hit in zip(polymers, hits, strict=True) if not hit)
        print(f"  monomers recovered {label}: {sum(hits) / len(hits):.2%}; missed {dict(missed)}")


def coverage() -> None:
    table = open_table(locate("tg"), "PSMILES")
    polymers = identify(table.read().cells[table.structure].to_pylist())
    ids = dict(
        zip(polymers.psmiles.drop_null().to_pylist(), polymers.ids.drop_null().to_pylist(), strict=True)
    )
    units = list(ids)
    start = time.process_time()
    routes = {unit: routes_of(unit) for unit in units}
    each = (time.process_time() - start) / len(units)
    best = [found[0] for found in routes.values() if found]
    print(f"Tg set: {len(units):,} distinct polymers, {each * 1e3:.1f} ms each")
    print(f"  with a route: {len(best) / len(units):.1%}")
    print(f"  with one from the catalogue: {sum(route.in_catalogue for route in best) / len(units):.1%}")
    print(f"  best routes: {dict(Counter(route.reaction for route in best).most_common())}")
    forward = [
        ids[unit] in identify(made.smiles for made in polymers_of(r.monomers, [r.reaction])).ids.to_pylist()
        for unit, found in routes.items()
        for r in found
    ]
    print(f"  {sum(forward):,} of {len(forward):,} routes lead forward to the same id")


def main() -> None:
    most = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000
    start = time.process_time()
    library = catalogue_library()
    print(f"The catalogue's library: {len(library):,} rows in {time.process_time() - start:.1f} s")
    print(f"  {len(identify(library['smiles'].to_pylist()).ids.unique()):,} distinct polymers")
    units = sampled(library["smiles"].to_pylist(), most)
    start = time.process_time()
    routed = sum(map(has_route, units))
    each = (time.process_time() - start) / len(units)
    print(f"  has_route: {routed:,} of {len(units):,}, {each * 1e3:.1f} ms each")
    recovery("The catalogue", [monomer.smiles for monomer in all_monomers()], most)
    table = open_table(locate("smipoly-monomers"), kind="monomer")
    recovery("SMiPoly's monomers", table.read().cells[table.structure].to_pylist(), most)
    coverage()


if __name__ == "__main__":
    main()
