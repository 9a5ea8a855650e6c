"""Every command and its Python call on a large input, listed by distance from a yardstick.

    python benchmarks/large_inputs.py

A yardstick is the least that the job could plainly cost, measured in the same run. To each is added the
import of pandas and RDKit, and the start of the engine where the command needs one.
"""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd
from baselines import on_every_core, paper_matrix, time_floor
from harness import POLYSCREEN, WORKERS, measure, median, seconds_of
from pools import LINKS, drawn, structures, write_pool
from scipy.linalg import cholesky
from threadpoolctl import threadpool_limits

from polylib.storage.public.datasets import locate

ROWS, EGC = 100_000, 3_377
PREDICTIONS = "FROM 'store/predictions/*/*.parquet'"


def python(call):
    return measure(sys.executable, "-c", f"import pandas as pd, polylib; polylib.{call}").seconds


def command(words):
    return measure(POLYSCREEN, *words).seconds


def until_first_run(*arguments):
    """A schedule serves until it is stopped."""
    start = time.perf_counter()
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if " nominated " in line)
        seconds = time.perf_counter() - start
        process.terminate()
    return seconds


def copying(query, suffix):
    return seconds_of(duckdb.sql, f"COPY ({query}) TO 'plain.{suffix}'")


def factorizing(rows, fits, members):
    """Each fit of a Gaussian process factorizes its rows' covariance, and each member that of 63% of them."""

    def once(size):
        with threadpool_limits(1):
            return seconds_of(cholesky, np.eye(int(size)) + 1)

    return fits * (once(rows) + members * once(0.63 * rows)) / WORKERS


def cases():
    """Each name, the seconds of the command and of the Python call, and those of the yardstick."""
    texts, (unit,) = structures("smipoly", ROWS, seed=7), drawn(LINKS, 65, 1)
    write_pool(Path("pool.csv"), texts)
    start = median(POLYSCREEN, "screen", write_pool(Path("few.csv"), texts[:20]), "--store", "few")
    rdkit, pool = on_every_core(time_floor, texts[:2000]) * ROWS, "pd.read_csv('pool.csv')"

    screening = command(["screen", "pool.csv"])
    yield "screen", screening, python(f"screen({pool}, store='other')"), start + rdkit / WORKERS
    served = "import polylib; polylib.schedule('pool.csv', every='1d', now=True, store='by-python')"
    yield (
        "schedule, to its first run's end",
        until_first_run(POLYSCREEN, "schedule", "pool.csv", "--every=1d", "--now", "--store=by-command"),
        until_first_run(sys.executable, "-c", served),
        screening,
    )
    yield "identify", command(["identify", "pool.csv", "--format=csv"]), python(f"identify({pool})"), rdkit
    words = ["predict", "--input=pool.csv", "--format=csv"]
    yield "predict, six properties", command(words), python(f"predict({pool})"), rdkit
    yield "PolymerFeaturizer", None, python(f"PolymerFeaturizer().fit_transform({pool})"), rdkit
    variants = on_every_core(time_floor, [unit] * 20) * 800
    yield "explain, 200 atoms", command(["explain", unit]), python(f"explain({unit!r}).page()"), variants

    query = "FROM predictions"
    yield (
        "sql, 340,000 rows",
        None,
        python(f"sql({query!r})"),
        seconds_of(lambda: duckdb.sql(PREDICTIONS).df()),
    )
    for format, like in {"table": "csv", "csv": "csv", "json": "json"}.items():
        yield (
            f"sql --format {format}",
            command(["sql", query, "--format", format]),
            None,
            copying(PREDICTIONS, like),
        )
    for suffix in ("csv", "parquet"):
        yield (
            f"sql -o .{suffix}",
            command(["sql", query, "-o", f"out.{suffix}"]),
            None,
            copying(PREDICTIONS, suffix),
        )
    sheet = seconds_of(duckdb.sql(f"{PREDICTIONS} LIMIT 30000").df().to_excel, "plain.xlsx")
    yield "sql -o .xlsx, 30,000 rows", command(["sql", f"{query} LIMIT 30000", "-o", "out.xlsx"]), None, sheet

    reading = seconds_of(lambda: [pd.read_parquet(part) for part in Path("store").rglob("*.parquet")])
    yield "report", command(["report"]), python("report()"), reading
    yield "suggest --size 1000", command(["suggest", "--size=1000"]), python("suggest(1000)"), reading
    words = ["suggest", "--size=100", "--max-sa=3"]
    yield "suggest --size 100 --max-sa", command(words), python("suggest(100, max_sa=3)"), reading
    tidying = python("tidy(compact=True, verify=True, store='other')")
    yield "runs --compact --verify", command(["runs", "--compact", "--verify"]), tidying, reading

    khazana, egc = str(locate("khazana")), ["--target=Egc"]
    training = command(["train", khazana, *egc]), python(f"train({khazana!r}, 'Egc')")
    yield "train, 3,377 polymers", *training, start + factorizing(EGC, 1, 32) + factorizing(0.8 * EGC, 5, 8)
    evaluating = command(["evaluate", khazana, *egc]), python(f"evaluate({khazana!r}, 'Egc')")
    yield "evaluate", *evaluating, start + factorizing(0.8 * EGC, 5, 8) + factorizing(0.64 * EGC, 25, 8)
    pd.read_csv(khazana).query("property == 'Egc'").to_csv("egc.csv")
    table = "(egc := pd.read_csv('egc.csv')).smiles, egc.value"
    serial = WORKERS * (factorizing(EGC, 1, 32) + factorizing(0.8 * EGC, 5, 8))
    yield "PolymerRegressor", None, python(f"PolymerRegressor().fit({table})"), serial
    studying = command(["study", khazana, *egc, "--quick"])
    describing = seconds_of(paper_matrix, texts[:200]) * EGC / 200 / WORKERS
    yield (
        "study --quick",
        studying,
        python(f"study({khazana!r}, 'Egc', quick=True, store='other')"),
        start + describing,
    )

    monomers = str(locate("smipoly-monomers"))
    for name, option, call in (
        ("enumerate, 9 blocks", "--blocks=9", "enumerate_chains(9)"),
        ("enumerate, 1,083 monomers", f"--monomers={monomers}", f"enumerate_monomers({monomers!r})"),
    ):
        seconds = command(["enumerate", option, "-o", "library.parquet"])
        yield name, seconds, python(call), seconds_of(pd.read_parquet("library.parquet").to_csv, "plain.csv")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ |= {"POLYSCREEN_STORE": "store", "XDG_STATE_HOME": folder}
        imports = median(sys.executable, "-c", "import pandas, rdkit.Chem")
        table = pd.DataFrame(cases(), columns=["job", "command", "python", "yardstick"]).set_index("job")
    table["yardstick"] += imports
    table["distance"] = table[["command", "python"]].max(axis=1) / table["yardstick"]
    print(table.sort_values("distance", ascending=False).round(1).to_string(na_rep=""))
