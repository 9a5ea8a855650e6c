"""What each built-in recipe costs, and what each kind of requirement adds to `hot-capacitor`.

    python benchmarks/recipe_costs.py [JOB ...] [--scale 1]

Each screen has a cold store, in a running engine. The small pool is twenty polymers of the catalogue's
library, and the large one is all of it.
"""

import time
import tomllib
from functools import partial
from tempfile import TemporaryDirectory

from baselines import on_every_core, time_floor
from harness import WORKERS, job_options, print_row, print_rows

import polylib
from polylib.libraries.catalogued import catalogue_library
from polylib.screening.recipe import BUILTIN_RECIPES

PLAIN = tomllib.loads(BUILTIN_RECIPES["hot-capacitor"].read_text("utf-8"))


def requiring(**requirement):
    return PLAIN | {"require": [*PLAIN["require"], requirement]}


RECIPES = {name: name for name in BUILTIN_RECIPES} | {
    "condition": requiring(property="eps", frequency="10 GHz", temperature="25 °C", min=2.5),
    "contains-lacks": requiring(contains="imide", lacks="PFAS"),
    "similar-to": requiring(similar_to="Kapton", min=0.3),
    "derived": requiring(property="merit", min=50) | {"derive": {"merit": "eps * bandgap ** 2"}},
    "own-column": requiring(property="price", max=50),
    "sa-score": requiring(property="sa_score", max=3),
    "any-route": requiring(route="any"),
    "catalogue-route": requiring(route="catalogue"),
}


def screening(pool, recipe):
    """The seconds of the whole screen, and of its stage that judges and nominates."""
    with TemporaryDirectory() as store:
        start = time.perf_counter()
        run = polylib.screen(pool, recipe, store=store).run
        return time.perf_counter() - start, run.seconds["nominate"]


def costs(pool, floor, name):
    small, _ = screening(pool.head(20), RECIPES[name])
    large, nominating = screening(pool, RECIPES[name])
    return small, large, nominating, large / floor


if __name__ == "__main__":
    options = job_options(__doc__, RECIPES)
    pool = catalogue_library().to_pandas().sample(frac=min(options.scale, 1), random_state=0)
    pool = pool[["smiles"]].assign(price=pool.index % 100)
    floor = on_every_core(time_floor, pool["smiles"][:1000]) * len(pool) / WORKERS
    print(f"Seconds for 20 polymers and for {len(pool):,}, whose RDKit floor is {floor:.2f} s")
    print_row("", ["small", "large", "to judge", "× floor"])
    with polylib.engine():
        screening(pool, PLAIN)  # the workers load their kernels
        print_rows(options.jobs, partial(costs, pool, floor), decimals=2)
