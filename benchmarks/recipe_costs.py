"""What each kind of requirement adds to a screen of the catalogue's library, on a cold store.

python benchmarks/recipe_costs.py
"""

import time
import tomllib
from tempfile import TemporaryDirectory

import polylib
from polylib.screening.recipe import BUILTIN_RECIPES

PLAIN = tomllib.loads(BUILTIN_RECIPES["hot-capacitor"].read_text("utf-8"))
MERIT = {"derive": {"merit": "eps * bandgap ** 2"}}
ADDITIONS = {
    "nothing": ({}, []),
    "contains and lacks": ({}, [{"contains": "imide", "lacks": "PFAS"}]),
    "similar_to": ({}, [{"similar_to": "Kapton", "min": 0.3}]),
    "a bound on a derived quantity": (MERIT, [{"property": "merit", "min": 50}]),
    "sa_score": ({}, [{"property": "sa_score", "max": 3}]),
    "any route": ({}, [{"route": "any"}]),
    "a route from the catalogue": ({}, [{"route": "catalogue"}]),
}


def seconds_of(recipe):
    """Of the whole screen, and of its last stage."""
    with TemporaryDirectory() as store:
        start = time.perf_counter()
        run = polylib.screen(recipe=recipe, library="monomers", store=store).run
        return time.perf_counter() - start, run.seconds["nominate"]


def main():
    with polylib.engine():
        seconds_of(PLAIN)  # the workers load their models
        for label, (tables, required) in ADDITIONS.items():
            recipe = PLAIN | tables | {"require": PLAIN["require"] + required}
            whole, nominating = min(seconds_of(recipe) for _ in range(2))
            print(f"{label:32} {whole:6.2f} s, of which {nominating:6.2f} s to judge and nominate")


if __name__ == "__main__":
    main()
