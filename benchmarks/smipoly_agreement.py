"""Compare the polymers made from SMiPoly's 1,083 monomers with SMiPoly's own linear ones.

python benchmarks/smipoly_agreement.py
"""

import time

import pandas as pd

from polylib.identity.polymers import identify
from polylib.libraries.monomers import Library
from polylib.libraries.reactions import ALL_REACTIONS
from polylib.storage.public.datasets import locate
from polylib.storage.reading.tables import open_table


def with_ids(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    """The linear polymers of a frame, each with its id."""
    texts = frame[column].tolist()
    chunks = (identify(texts[start : start + 20_000]).ids for start in range(0, len(texts), 20_000))
    return frame.assign(id=[found for ids in chunks for found in ids.to_pylist()]).dropna(subset="id")


def overlap(polymers: pd.DataFrame, by: str, others: pd.DataFrame) -> pd.DataFrame:
    distinct = polymers.drop_duplicates([by, "id"])
    shared = distinct["id"].isin(others["id"]).groupby(distinct[by])
    return shared.agg(polymers="size", in_both="sum", share="mean").round(3)


def main() -> None:
    table = open_table(locate("smipoly-monomers"), kind="monomer")
    monomers = table.read().cells[table.structure].to_pylist()
    start = time.process_time()
    library = Library(monomers, ALL_REACTIONS)
    prepared = time.process_time()
    candidates = list(library)
    each = (time.process_time() - prepared) / len(candidates)
    print(f"{len(monomers):,} monomers prepared in {prepared - start:.1f} s; {len(library.unused)} unused")
    print(f"{len(candidates):,} candidates at {each * 1e6:.1f} µs each")
    ours = with_ids(pd.DataFrame(candidates), "smiles")
    print(f"{len(candidates) - len(ours)} of them are rejected as polymers")

    theirs = open_table(locate("smipoly")).read().cells.to_pandas()
    theirs = with_ids(theirs[theirs["polym"].str.count(r"\*") == 2], "polym")
    theirs["class"] = theirs["polymer_class"] + theirs["mon2"].isna().map({True: ", one", False: ", two"})
    by_class = overlap(theirs, "class", ours)
    # SMiPoly lists both regiochemistries of a pair, so also count the pairs for which one of them is ours.
    matched = theirs.assign(ours=theirs["id"].isin(ours["id"]))
    sets = matched.groupby(["class", "mon1", "mon2"], dropna=False)["ours"].any()
    by_class["monomer_sets"] = sets.groupby("class").mean().round(3)
    print("\nSMiPoly's polymers, by class and number of monomers\n", by_class)
    print("\nOur polymers, by reaction\n", overlap(ours, "reaction", theirs))


if __name__ == "__main__":
    main()
