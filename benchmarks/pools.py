"""Pools to time: real ones, and awkward ones drawn at random."""

from functools import cache

import numpy as np

from polylib.storage.public.datasets import locate
from polylib.storage.reading.tables import open_table

LINKS = ["C", "O", "C(=O)N", "C(C)(C)", "c1ccc(cc1)", "c1cccc(c1)", "S(=O)(=O)", "C(F)(F)", "C(=O)O"]
STEREO = ["[C@H](C)C", "[C@@H](C)C", "C/C=C/C", "C/C=C\\C", "[C@H]1CC[C@@H](CC1)", "[C@H](Cl)O"]
CONJUGATED = ["c1ccc(cc1)", "c1ccc(s1)", "C=C", "C#C", "c1ccc(nc1)", "c1ccc(c2nsnc12)", "c1cc(F)c(cc1)"]


@cache
def _linear(dataset):
    table = open_table(locate(dataset))
    texts = table.read().cells[table.structure].drop_null().unique().to_pylist()
    return [text for text in texts if text.count("*") == 2]


def structures(dataset, count=None, seed=0):
    """The two-ended structures of a public set: all, or a random sample."""
    linear = _linear(dataset)
    return [linear[index] for index in np.random.default_rng(seed).permutation(len(linear))[:count]]


def write_pool(path, texts):
    path.write_text("smiles\n" + "\n".join(texts) + "\n")
    return path


def drawn(pieces, length, count, seed=0):
    random = np.random.default_rng(seed)
    return [f"*{''.join(random.choice(pieces, length))}*" for _ in range(count)]


def branched(count, seed=0):
    random = np.random.default_rng(seed)

    def tree(depth):
        link = random.choice(LINKS)
        return f"{link}C({tree(depth - 1)}){tree(depth - 1)}" if depth else f"{link}C"

    return [f"*CC(*){tree(3)}" for _ in range(count)]
