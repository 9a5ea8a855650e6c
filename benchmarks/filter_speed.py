"""The processor time that structural filters and the stability flags cost, and what the flags find.

python benchmarks/filter_speed.py
"""

import time
from collections import Counter
from functools import partial

import numpy as np
import pyarrow as pa
from pools import structures

from polylib.api.enumerate import chain_batches
from polylib.features.periodic.feature_set import periodic_features
from polylib.identity.polymers import identify
from polylib.libraries.blocks import BLOCKS
from polylib.patterns.matching import matches
from polylib.patterns.similarity import features_similarity_to
from polylib.patterns.stability import SEPARATOR, instabilities

PATTERNS = ["imide", "ester", "PFAS", "c1ccccc1[$(C=O),$(S=O)]c1ccccc1"]
NYLON_6 = "*NCCCCCC(=O)*"


def distinct(texts):
    polymers = identify(texts)
    rows = {polymer_id: row for row, polymer_id in enumerate(polymers.ids.to_pylist()) if polymer_id}
    return polymers.take(np.array(list(rows.values())))


def microseconds_each(function, count):
    start = time.process_time()
    function()
    return (time.process_time() - start) / count * 1e6


def similarity(periodic):
    periodic.memo.clear()
    return features_similarity_to(periodic, NYLON_6)


def jobs(polymers):
    return {
        "all stability rules": partial(instabilities, polymers),
        **{pattern: partial(matches, polymers, pattern) for pattern in PATTERNS},
        "similarity, from features": partial(similarity, periodic_features(polymers)),
    }


def main():
    blocks = pa.concat_tables(chain_batches((4, 5, 6), BLOCKS, ()))["smiles"].to_pylist()
    pools = {"chains of 4 to 6 blocks": distinct(blocks), "the Tg set": distinct(structures("tg"))}
    for job in jobs(identify([NYLON_6, "*Oc1ccc(cc1)*"])).values():  # loads the kernels
        job()
    for name, polymers in pools.items():
        print(f"{name}: {len(polymers):,} polymers; µs each at the first call, and the least of five more")
        for label, job in jobs(polymers).items():
            first, *later = (microseconds_each(job, len(polymers)) for _ in range(6))
            print(f"  {label:34} {first:5.1f} {min(later):5.1f}")
        flagged = instabilities(polymers).drop_null().to_pylist()
        links = Counter(link for names in flagged for link in names.split(SEPARATOR))
        print(
            f"  flagged: {len(flagged):,} ({len(flagged) / len(polymers):.2%}); {dict(links.most_common())}"
        )


if __name__ == "__main__":
    main()
