"""The processor time to read a row of a pool in each file format, beside that of pandas.

    python benchmarks/reading_speed.py [JOB ...] [--scale 1]

The rows are SMiPoly's. What it costs to read a notation or a row of monomers is in pool_speed.py.
"""

from functools import partial
from pathlib import Path

import pandas as pd
from harness import job_options, print_row, print_rows, processor_seconds_of, scratch_folder

from polylib.storage.public.datasets import locate
from polylib.storage.reading.tables import open_table

ROWS, SHEET_ROWS = 200_000, 20_000


def write_ragged(frame, path):
    path.write_text(frame.to_csv(index=False).replace(",polyolefin", ""))


def write_smi(frame, path):
    frame[["polym"]].assign(name="name").to_csv(path, sep=" ", index=False, header=False)


# Each file's name, how it is written, and how pandas reads it.
FORMATS = {
    "plain.csv": (partial(pd.DataFrame.to_csv, index=False), pd.read_csv),
    "quoted.csv": (partial(pd.DataFrame.to_csv, index=False, quoting=1), pd.read_csv),
    "ragged.csv": (write_ragged, pd.read_csv),
    "pool.tsv.gz": (partial(pd.DataFrame.to_csv, index=False, sep="\t"), pd.read_table),
    "pool.smi": (write_smi, partial(pd.read_csv, sep=" ")),
    "pool.parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
    "pool.jsonl": (
        partial(pd.DataFrame.to_json, orient="records", lines=True),
        partial(pd.read_json, lines=True),
    ),
    "pool.xlsx": (partial(pd.DataFrame.to_excel, index=False), partial(pd.read_excel, engine="calamine")),
}


def read(path):
    return sum(map(len, open_table(path).batches()))


def costs(frame, scale, name):
    (write, plain), path = FORMATS[name], Path(name)
    rows = min(int(scale * (SHEET_ROWS if path.suffix == ".xlsx" else ROWS)), len(frame))
    write(frame.head(20), path)
    first = processor_seconds_of(read, path) * 1e3
    write(frame.head(rows), path)
    return f"{rows:,}", first, *(processor_seconds_of(reader, path) / rows * 1e6 for reader in (read, plain))


if __name__ == "__main__":
    options = job_options(__doc__, FORMATS)
    smipoly = open_table(locate("smipoly")).read().cells.to_pandas().sample(frac=1, random_state=0)
    print("Milliseconds for a first file of 20 rows, and then µs a row")
    print_row("", ["rows", "first 20", "polyscreen", "pandas"])
    with scratch_folder():
        print_rows(options.jobs, partial(costs, smipoly, options.scale), decimals=2)
