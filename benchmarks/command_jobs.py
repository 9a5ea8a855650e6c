"""Each command and Python function as a job, with its inputs and the yardstick for a large one."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from baselines import on_every_core, paper_matrix, time_floor
from harness import WORKERS, measure, seconds_of
from pools import LINKS, drawn, structures, write_pool
from scipy.linalg import cholesky
from threadpoolctl import threadpool_limits

import polylib
from polylib.storage.public.datasets import locate

PET = "*OCCOC(=O)c1ccc(cc1)C(=O)*"
NOTATIONS = [
    *("PVC", "PMDA-ODA", "PS.PMMA|70:30|block", "CH2-CO-NH-CS", "[R]CC([R])Cl", "*CC(Cl)* |Sg:n:1,2,3::ht|"),
    *("{[][$]CC(Cl)[$][]}", "C{-}C{+n}(Cl)", "[*:1]CC(Cl)[*:2]|1.0|<1-2:1:1"),
]
TUTORIAL = Path(__file__).resolve().parents[1] / "docs/tutorial"
PREDICTIONS = "FROM 'store/predictions/*/*.parquet'"
TEMPERATURES = (298, 348, 398)


@dataclass(frozen=True)
class Job:
    command: str = ""  # its words after `polyscreen`, as in a shell
    call: str = ""  # the same in Python
    yardstick: Callable[[], float] | None = None  # seconds; a job without one has only a small input
    after: str = ""  # the job whose command must have run
    engine: bool = False  # whether it starts one
    until: str = ""  # for a job that serves until it is stopped, the words that end the timing
    only_large: bool = False
    call_differs: bool = False  # whether Python does other work than the command on a large input
    small_command: bool = True  # or else a small input is timed in Python alone, which spares an engine
    turns: int = 1  # on a small input


@dataclass(frozen=True)
class Sizes:
    pool: int = 20
    routed: int = 1
    labelled: int = 40
    budget: int = 100
    suggested: int = 10
    shown: int = 5
    blocks: int = 4
    links: int = 0  # of the unit to explain; with none it is PET
    monomers: Path = TUTORIAL / "monomers.csv"
    leads: tuple[str, ...] = ("PVC",)


def large_sizes(scale):
    def scaled(size, least):
        return max(int(size * scale), least)

    return Sizes(
        pool=scaled(40_000, 100),
        routed=scaled(500, 5),
        labelled=scaled(1_000, 40),
        budget=scaled(10_000, 100),
        suggested=scaled(100, 10),
        shown=scaled(20_000, 5),
        blocks=8 if scale >= 1 else 5,
        links=scaled(65, 5),
        monomers=locate("smipoly-monomers"),
        leads=("polycarbonate", "Kapton", "Ultem", "PEEK")[: scaled(4, 1)],
    )


def write_inputs(sizes):
    """Into the working folder. Only Tg is measured: the other labels are made from it."""
    write_pool(Path("pool.csv"), structures("smipoly", sizes.pool, seed=7))
    write_pool(Path("routed.csv"), structures("smipoly", sizes.routed, seed=8))
    measured = pd.read_csv(locate("tg")).set_index("PSMILES")["Exp_Tg(K)"].groupby(level=0).first()
    tg = measured[structures("tg", sizes.labelled)].rename_axis("smiles").reset_index(name="y")
    tg.assign(glassy=np.where(tg.y > tg.y.median(), "yes", "no")).to_csv("labels.csv", index=False)
    lab = tg.head(len(tg) // 2).merge(pd.DataFrame({"T (K)": TEMPERATURES}), how="cross")
    second = lab.index // len(TEMPERATURES) % 2
    lab["y"] += 10 * second - 0.1 * lab["T (K)"] + np.random.default_rng(0).normal(0, 2, len(lab))
    lab.assign(lab=np.where(second, "B", "A")).to_csv("lab.csv", index=False)


@cache
def floor_each():
    return on_every_core(time_floor, structures("smipoly", 2_000))


@cache
def engine_start():
    return measure(sys.executable, "-c", "import polylib\nwith polylib.engine(): pass").seconds


def floor(count):
    """RDKit reading and writing so many polymers, on one core."""
    return lambda: count * floor_each()


def floor_of_run(store):
    """The same on every core, for the polymers of the store's run."""
    return lambda: polylib.list_runs(store=store).polymers[0] * floor_each() / WORKERS


def reading_store():
    return seconds_of(lambda: [pd.read_parquet(part) for part in Path("store").rglob("*.parquet")])


def copying(suffix):
    return lambda: seconds_of(duckdb.sql, f"COPY ({PREDICTIONS}) TO 'plain.{suffix}'")


def copying_library():
    return seconds_of(pd.read_parquet("library.parquet").to_csv, "plain.csv")


def writing_sheet(rows):
    return seconds_of(duckdb.sql(f"{PREDICTIONS} LIMIT {rows}").df().to_excel, "plain.xlsx")


def factorizing(rows, fits, members):
    """Each fit of a Gaussian process factorizes its rows' covariance, and each member that of 63% of them."""

    def once(size):
        with threadpool_limits(1):
            return seconds_of(cholesky, np.eye(int(size)) + 1)

    return fits * (once(rows) + members * once(0.63 * rows)) / WORKERS


def training(rows):
    return factorizing(rows, 1, 32) + factorizing(0.8 * rows, 5, 8)


def evaluating(rows):
    return factorizing(0.8 * rows, 5, 8) + factorizing(0.64 * rows, 25, 8)


def describing(rows):
    """RDKit's descriptors, which the first paper's method needs."""
    return seconds_of(paper_matrix, structures("tg", 100)) * rows / 100 / WORKERS


def structure_jobs(sizes):
    pool, rdkit, monomers = "pd.read_csv('pool.csv')", floor(sizes.pool), str(sizes.monomers)
    unit = drawn(LINKS, sizes.links, 1)[0] if sizes.links else PET
    at = {"temperature": "150 °C", "frequency": "1 kHz"}
    at_flags = shlex.join(f"--at={name}={value}" for name, value in at.items())
    library = "-o library.parquet"
    return {
        "help": Job("--help", turns=3),
        "predict-one": Job(f"predict {PET}", f"polylib.predict({PET!r})", turns=3),
        "notations": Job(f"predict {shlex.join(NOTATIONS)}"),
        "data": Job("data", "polylib.datasets()"),
        "identify": Job(
            "identify pool.csv --format csv", f"polylib.identify({pool})", rdkit, call_differs=True
        ),
        "predict": Job(
            "predict --input pool.csv --format csv",
            f"polylib.predict({pool})",
            rdkit,
            only_large=True,
            call_differs=True,
        ),
        "predict-at-wide": Job(
            f"predict --input pool.csv {at_flags} --wide --format csv",
            f"polylib.predict({pool}, at={at}, wide=True)",
            rdkit,
        ),
        "featurizer": Job("", f"polylib.PolymerFeaturizer().fit_transform({pool})", rdkit, call_differs=True),
        # A route has the polymer and two monomers.
        "route": Job("route --input routed.csv", "polylib.route('routed.csv')", floor(3 * sizes.routed)),
        "route-stock": Job(
            f"route --input routed.csv --monomers {shlex.quote(monomers)}", "", floor(3 * sizes.routed)
        ),
        # An explanation predicts some hundreds of variants of the unit.
        "explain": Job(
            f"explain {unit}", f"polylib.explain({unit!r}).page()", lambda: 800 * time_floor([unit] * 20)
        ),
        "enumerate-chains": Job(
            f"enumerate --blocks {sizes.blocks} {library}",
            f"polylib.enumerate_chains({sizes.blocks})",
            copying_library,
        ),
        "enumerate-monomers": Job(
            f"enumerate --monomers {shlex.quote(monomers)} {library}",
            f"polylib.enumerate_monomers({monomers!r})",
            copying_library,
        ),
        "enumerate-series": Job(
            f"enumerate --monomers {shlex.quote(monomers)} --reaction polycarbonate --comonomers 1 {library}",
            "",
            copying_library,
        ),
    }


def screening_jobs(sizes):
    job, monomers = partial(Job, engine=True), str(sizes.monomers)
    design, hot = f"design --recipe hot-capacitor --budget {sizes.budget}", "'hot-capacitor'"
    leads = " ".join(f"--from {lead}" for lead in sizes.leads)
    return {
        "screen": job("screen pool.csv", "polylib.screen('pool.csv')", floor_of_run("store")),
        "progress": job(call="with polylib.progress(lambda *step: None): polylib.screen('pool.csv')"),
        "screen-library": job(
            "screen --library monomers --recipe hot-capacitor --store library",
            "",
            floor_of_run("library"),
            only_large=True,
        ),
        "design": job(
            f"{design} --monomers {shlex.quote(monomers)} --comonomers 1 --store design",
            f"polylib.design({monomers!r}, {hot}, comonomers=1, budget={sizes.budget})",
            floor_of_run("design"),
        ),
        "design-from": job(
            f"{design} {leads} --store leads",
            f"polylib.design(recipe={hot}, leads={sizes.leads}, budget={sizes.budget})",
            floor_of_run("leads"),
        ),
        "schedule": job(
            "schedule pool.csv --every 1d --now --store scheduled",
            "polylib.schedule('pool.csv', every='1d', now=True, store='scheduled-in-python')",
            floor_of_run("scheduled"),
            until=" nominated ",
        ),
        "serve": job("serve", "polylib.serve()", reading_store, after="screen", until="http://"),
        "engine": Job(call="with polylib.engine(): pass"),
    }


def store_jobs(sizes):
    job, query = partial(Job, after="screen"), "FROM predictions"
    top = "FROM nominations LIMIT 5"
    exports = {
        f"sql-{name}": job(f"sql '{query}' {flag}", "", copying(like), only_large=True)
        for name, flag, like in [
            ("table", "--format table", "csv"),
            ("csv", "--format csv", "csv"),
            ("json", "--format json", "json"),
            ("parquet", "-o out.parquet", "parquet"),
        ]
    }
    functions = {
        f"sql-{name}": job(f'sql "SELECT avg({value}) FROM candidates"', "", floor(sizes.pool))
        for name, value in [
            ("matches", "matches(psmiles, 'imide')::INT"),
            ("similarity", "similarity_to(psmiles, 'Kapton')"),
        ]
    }
    return {
        "sql": job(f"sql '{top}'", f"polylib.sql({top!r})", turns=3),
        "sql-frame": job(
            "",
            f"polylib.sql({query!r})",
            lambda: seconds_of(lambda: duckdb.sql(PREDICTIONS).df()),
            only_large=True,
            call_differs=True,
        ),
        **exports,
        "sql-xlsx": job(
            f"sql '{query} LIMIT {sizes.shown}' -o out.xlsx", "", partial(writing_sheet, sizes.shown)
        ),
        **functions,
        "runs": job("runs", "polylib.list_runs()"),
        "models": job("models", "polylib.list_models()"),
        "report": job("report", "polylib.report()", reading_store),
        "explore": job("", "polylib.explore().view(lacks='PFAS')", reading_store, call_differs=True),
        "suggest": job(
            f"suggest --size {sizes.suggested}", f"polylib.suggest({sizes.suggested})", reading_store
        ),
        "suggest-max-sa": job(
            f"suggest --size {sizes.suggested} --max-sa 3", "", reading_store, only_large=True
        ),
        "tidy": job("runs --compact --verify", "polylib.tidy(compact=True, verify=True)", reading_store),
    }


def model_jobs(sizes):
    job, rows = partial(Job, engine=True), sizes.labelled
    fitting, own = partial(training, rows), "--store trained"
    labels = "(table := pd.read_csv('labels.csv')).smiles, table.y"
    return {
        "train": job(f"train labels.csv --target y {own}", "polylib.train('labels.csv', 'y')", fitting),
        "train-conditions": job(
            f"train lab.csv --target y --name lab --condition 'T (K)' --source lab {own}",
            "polylib.train('lab.csv', 'y', condition='T (K)', source='lab')",
            partial(training, rows // 2 * len(TEMPERATURES)),
        ),
        "train-like": job(
            f"train labels.csv --target y --name borrowing --like density {own}",
            "polylib.train('labels.csv', 'y', like='density')",
            fitting,
            small_command=False,
        ),
        "train-pass-fail": job(
            f"train labels.csv --target glassy {own}",
            "polylib.train('labels.csv', 'glassy')",
            fitting,
            small_command=False,
        ),
        "evaluate": job(
            "evaluate labels.csv --target y", "polylib.evaluate('labels.csv', 'y')", partial(evaluating, rows)
        ),
        "export": job(
            f"models --export y y.npz {own}",
            "polylib.export_model('y', 'again.npz', store='trained')",
            fitting,
            after="train",
        ),
        "import": Job(
            "models --import y.npz --store imported",
            "polylib.import_model('y.npz', store='imported-in-python')",
            lambda: seconds_of(lambda: dict(np.load("y.npz"))),
            after="export",
        ),
        "regressor": Job(
            "", f"polylib.PolymerRegressor().fit({labels})", lambda: WORKERS * fitting(), call_differs=True
        ),
        "study": job(
            "study labels.csv --target y --quick --store studied",
            "polylib.study('labels.csv', 'y', quick=True)",
            partial(describing, rows),
        ),
    }


def all_jobs(sizes):
    return structure_jobs(sizes) | screening_jobs(sizes) | store_jobs(sizes) | model_jobs(sizes)
