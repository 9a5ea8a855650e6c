"""How many polymers the stability rules flag, and for which links.

python benchmarks/stability_flags.py
"""

from collections import Counter

import numpy as np
from pools import structures

import polylib
from polylib.identity.polymers import identify
from polylib.patterns.stability import SEPARATOR, instabilities


def distinct(texts):
    polymers = identify(texts)
    rows = {polymer_id: row for row, polymer_id in enumerate(polymers.ids.to_pylist()) if polymer_id}
    return polymers.take(np.array(list(rows.values())))


if __name__ == "__main__":
    pools = {"Chains of 4 to 6 blocks": polylib.enumerate_chains()["smiles"], "The Tg set": structures("tg")}
    for name, texts in pools.items():
        polymers = distinct(texts)
        flagged = instabilities(polymers).drop_null().to_pylist()
        links = Counter(link for names in flagged for link in names.split(SEPARATOR))
        print(f"{name}: {len(flagged):,} of {len(polymers):,} ({len(flagged) / len(polymers):.2%})")
        print(f"  {dict(links.most_common())}", flush=True)
