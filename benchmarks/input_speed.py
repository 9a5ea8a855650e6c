"""Processor time a row for enumerating chains, spelling sequences and reading pools.

python benchmarks/input_speed.py [BLOCKS]
"""

import resource
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from polylib.libraries.blocks import as_smiles
from polylib.libraries.chains import chains
from polylib.notations.plain import plain_notation
from polylib.storage.public.datasets import locate
from polylib.storage.reading.tables import open_table


def report(label: str, counts: Iterable[int]) -> None:
    start = time.process_time()
    rows = sum(counts)
    seconds = time.process_time() - start
    print(f"{label:<28}{rows:>12,} rows {seconds:6.1f} s {seconds / rows * 1e6:6.2f} µs a row")


def read(path: Path) -> Iterable[int]:
    yield from map(len, open_table(path).batches())


def main() -> None:
    length = int(sys.argv[1]) if len(sys.argv) > 1 else 9
    report(f"chains of {length} blocks", (1 for _ in chains(length)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"peak memory so far: {peak:.0f} MB")
    sequences = [sequence for sequence, _ in chains(7)]
    report("seven-block sequences", (1 for sequence in sequences if as_smiles(sequence)))

    pool = open_table(locate("smipoly")).read().cells
    report("SMiPoly, zip", read(locate("smipoly")))
    units = pool["polym"].to_pylist()
    report("SMiPoly, told from notations", (1 for unit in units if plain_notation(unit)))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plain = pyarrow.csv.WriteOptions(quoting_style="none")
        pyarrow.csv.write_csv(pool, folder / "plain.csv", plain)
        pyarrow.csv.write_csv(pool, folder / "quoted.csv")
        with pa.output_stream(folder / "plain.csv.zst") as stream:
            pyarrow.csv.write_csv(pool, stream, plain)
        (folder / "ragged.csv").write_text((folder / "plain.csv").read_text().replace(",polyolefin", ""))
        (folder / "pool.smi").write_text("".join(f"{text} name\n" for text in pool["polym"].to_pylist()))
        pq.write_table(pool, folder / "pool.parquet")
        for path in sorted(folder.iterdir()):
            report(f"SMiPoly, {path.name}", read(path))


if __name__ == "__main__":
    main()
