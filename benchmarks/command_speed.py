"""Every command and its Python call on a small input; awkward pools; and each choice of model.

    python benchmarks/command_speed.py [small] [pools] [models]

`small` gives each command as a multiple of importing pandas and RDKit. `pools` gives the cost of a row, less
the fixed start, beside that of RDKit reading and writing it. `models` gives each choice of model.
"""

import contextlib
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import pandas as pd
from baselines import on_every_core, time_floor
from harness import POLYSCREEN, WORKERS, measure, median, seconds_of
from pools import CONJUGATED, LINKS, STEREO, branched, drawn, structures, write_pool

import polylib
from polylib.features.sets import FEATURE_SETS
from polylib.models.estimators import ESTIMATORS
from polylib.storage.public.datasets import locate

ROWS = 40_000
LAB, TG = Path(__file__).resolve().parents[1] / "docs/tutorial/measurements.csv", "Tg (°C)"
PET = "*OCCOC(=O)c1ccc(cc1)C(=O)*"


def small():
    few = write_pool(Path("few.csv"), structures("tg", 20))
    polylib.screen()
    calls = {
        "--help": "",
        "sql|FROM nominations LIMIT 5": "sql('FROM nominations LIMIT 5')",
        f"predict|{PET}": f"predict({PET!r})",
        f"identify|{few}": f"identify('{few}')",
        "enumerate": "enumerate_chains()",
        "runs": "list_runs()",
        "models": "list_models()",
        "data": "datasets()",
        f"explain|{PET}": f"explain({PET!r})",
        "suggest": "suggest()",
        "report": "report()",
        f"screen|{few}": f"screen('{few}')",
        f"train|{LAB}|--target|{TG}|--name|lab": f"train('{LAB}', '{TG}', 'lab')",
        f"evaluate|{LAB}|--target|{TG}": f"evaluate('{LAB}', '{TG}')",
    }
    print("Seconds of importing pandas and RDKit, and as multiples of that the command and the Python call")
    for words, call in calls.items():
        lines = [(sys.executable, "-c", "import pandas, rdkit.Chem"), (POLYSCREEN, *words.split("|"))]
        lines += [(sys.executable, "-c", f"import polylib; polylib.{call}")] if call else []
        # In turns, since the machine's speed drifts.
        unit, *seconds = np.median([[measure(*line).seconds for line in lines] for _ in range(5)], axis=0)
        multiples = "".join(f"{one / unit:7.1f}" for one in seconds)
        print(f"  {words.split('|')[0]:<12}{unit:5.2f}{multiples}", flush=True)


def pools():
    real = structures("smipoly", ROWS)
    kinds = {
        "SMiPoly": real,
        "long, 300 atoms": drawn(LINKS, 90, ROWS // 10),
        "branched": branched(ROWS // 4),
        "stereo-rich": drawn(STEREO, 10, ROWS // 2),
        "conjugated": drawn(CONJUGATED, 10, ROWS // 2),
        "98% duplicates": real[: ROWS // 10] * 50,
        "90% rejects": [text if row % 10 == 0 else text.replace("*", "C") for row, text in enumerate(real)],
    }
    cases = [
        (kind, write_pool(Path(f"{n}.csv"), rows), rows, []) for n, (kind, rows) in enumerate(kinds.items())
    ]
    frame = pd.DataFrame({"name": np.arange(ROWS), "smiles": real})
    frame.to_csv("pool.tsv.gz", sep="\t", index=False)
    frame.to_parquet("pool.parquet")
    frame.to_excel("pool.xlsx", index=False)
    frame[["smiles", "name"]].to_csv("pool.smi", sep=" ", index=False, header=False)
    cases += [(suffix, Path(f"pool.{suffix}"), real, []) for suffix in ("tsv.gz", "parquet", "xlsx", "smi")]
    cases += [(recipe, cases[0][1], real, ["--recipe", recipe]) for recipe in ("capacitor", "low-k")]
    few = write_pool(Path("few.csv"), real[:20])
    starts = {word: median(POLYSCREEN, word, few) for word in ("identify", "screen")}
    starts["predict"] = median(POLYSCREEN, "predict", "--input", few)
    print("µs a row and core: RDKit; identify; predict, all properties; screen")
    for kind, pool, rows, flags in cases:
        screening = measure(POLYSCREEN, "screen", pool, *flags, "--store", mkdtemp(dir="."))
        costs = [
            measure(POLYSCREEN, "identify", pool, "--format=csv").seconds - starts["identify"],
            measure(POLYSCREEN, "predict", "--input", pool, "--format=csv").processor - starts["predict"],
            (screening.seconds - starts["screen"]) * WORKERS,
        ]
        figures = [on_every_core(time_floor, rows[:1000]), *(cost / len(rows) for cost in costs)]
        print(f"  {kind:<18}", *(f"{figure * 1e6:7.0f}" for figure in figures), flush=True)


def models():
    texts, count = structures("smipoly"), ROWS // 5
    Path("y.toml").write_text('[rank]\nproperty = "y"\nbest = "highest"\n')
    choices = [{"features": name} for name in FEATURE_SETS] + [{"estimator": name} for name in ESTIMATORS][1:]
    print("Seconds to train on 382 polymers and to evaluate; µs a candidate and core to screen")
    with polylib.engine():
        for number, options in enumerate(choices):
            pool = texts[number * count : (number + 1) * count]  # which no worker has seen
            store = mkdtemp(dir=".")
            training = seconds_of(polylib.train, locate("khazana"), "eps", "y", store=store, **options)
            evaluating = seconds_of(polylib.evaluate, locate("khazana"), "eps", **options)
            screening = seconds_of(polylib.screen, pool, "y.toml", store=store) * WORKERS / count
            print(
                f"  {' '.join(options.values()):<14}{training:6.1f}{evaluating:6.1f}{screening * 1e6:7.0f}",
                flush=True,
            )


if __name__ == "__main__":
    parts = {"small": small, "pools": pools, "models": models}
    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        for part in sys.argv[1:] or parts:
            parts[part]()
