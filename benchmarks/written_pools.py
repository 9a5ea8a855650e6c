"""A pool of each kind of chemistry, and in each way that a polymer can be written.

Each function takes a count and a seed, and gives a list of texts or the columns of a table.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from pools import CONJUGATED, LINKS, STEREO, branched, drawn, structures
from rdkit import Chem

from polylib.catalogue.polymers import all_polymers
from polylib.identity.polymers import identify
from polylib.libraries.catalogued import catalogue_library
from polylib.libraries.chains import chains

FRACTIONS = [round(0.1 * step, 1) for step in range(1, 10)]


def real(count, seed):
    return structures("smipoly", count, seed)


def mostly_rejects(count, seed):
    return [text.replace("*", "C") if row % 10 else text for row, text in enumerate(real(count, seed))]


def respelled(spell):
    """Real polymers, each written by a function of the SMILES between its two ends."""

    def pool(count, seed):
        units = identify(real(count, seed)).psmiles.drop_null().to_pylist()
        return [spell(unit[1:-1]) for unit in units if unit[0] == unit[-1] == "*"]

    return pool


def in_brackets(inside):
    atoms = range(1, Chem.MolFromSmiles(f"*{inside}*", sanitize=False).GetNumAtoms() - 1)
    return f"*{inside}* |Sg:n:{','.join(map(str, atoms))}::ht|"


def molfiles(count, seed):
    texts = respelled(in_brackets)(count, seed)
    return {"molfile": [Chem.MolToMolBlock(Chem.MolFromSmiles(text)) for text in texts]}


def chosen(choices, count, seed):
    """Nothing repeats until the choices run out."""
    return np.resize(np.random.default_rng(seed).permutation(choices), count).tolist()


def polymer_names(count, seed):
    return chosen([name for polymer in all_polymers() for name in polymer.names], count, seed)


def misspelt_names(count, seed):
    """One in five is right, since a file without any polymer is refused."""
    return [f"{name}e{row}" if row % 5 else name for row, name in enumerate(polymer_names(count, seed))]


@cache
def _monomer_pairs():
    return catalogue_library().to_pandas().dropna(subset="monomer_2")


def monomer_pairs(count, seed, suffix=""):
    pairs = _monomer_pairs().sample(count, random_state=seed)
    return {column: pairs[column + suffix].tolist() for column in ("monomer_1", "monomer_2")}


def source_names(count, seed):
    return list(map("poly({}-alt-{})".format, *monomer_pairs(count, seed, "_name").values()))


def copolymer_columns(count, seed, compositions=1):
    """Random pairs of 500 units, each pair in so many compositions."""
    random = np.random.default_rng(seed)
    first, second = random.choice(real(500, seed), (2, count)).repeat(compositions, axis=1)[:, :count]
    return {"smiles_1": first, "smiles_2": second, "fraction_1": np.resize(FRACTIONS, count)}


def copolymer_cells(count, seed, compositions=1):
    rows = zip(*copolymer_columns(count, seed, compositions).values(), strict=True)
    return [f"{first}.{second}|{share}|{1 - share:.1f}" for first, second, share in rows]


# Each pool's rows at full size, which are fewer where a row costs more, and its function.
POOLS = {
    "smiles": (8_000, real),
    "long": (600, lambda count, seed: drawn(LINKS, 90, count, seed)),
    "branched": (2_000, branched),
    "stereo-rich": (4_000, lambda count, seed: drawn(STEREO, 10, count, seed)),
    "conjugated": (2_000, lambda count, seed: drawn(CONJUGATED, 10, count, seed)),
    "duplicates": (50_000, lambda count, seed: chosen(real(count // 50 + 1, seed), count, seed)),
    "rejects": (10_000, mostly_rejects),
    "blocks": (4_000, lambda count, seed: chosen([sequence for sequence, _ in chains(7)], count, seed)),
    "placeholders": (3_000, respelled("[R]{}[R]".format)),
    "bigsmiles": (3_000, respelled("{{[][$]{}[$][]}}".format)),
    "curlysmiles": (3_000, respelled("C{{-}}{}C{{+n}}".format)),
    "chemprop": (2_000, respelled("[*:1]{}[*:2]|1.0|<1-2:1:1".format)),
    "cxsmiles": (2_000, respelled(in_brackets)),
    "sdf": (1_000, molfiles),
    "names": (600, polymer_names),
    "misspelt-names": (2_000, misspelt_names),
    "source-names": (2_000, source_names),
    "monomer-pairs": (2_000, monomer_pairs),
    "monomer-names": (2_000, lambda count, seed: monomer_pairs(count, seed, "_name")),
    "copolymer-cells": (1_500, copolymer_cells),
    "copolymer-columns": (1_500, copolymer_columns),
    "copolymer-series": (4_500, lambda count, seed: copolymer_cells(count, seed, len(FRACTIONS))),
}


def write_kind(name, count, seed):
    """The file of a pool, in the working folder."""
    made = POOLS[name][1](count, seed)
    frame = pd.DataFrame(made if isinstance(made, dict) else {"polymer": made})
    if "molfile" in frame:
        (path := Path(f"{name}-{count}.sdf")).write_text("".join(frame["molfile"] + "$$$$\n"))
    else:
        frame.to_csv(path := Path(f"{name}-{count}.csv"), index=False)
    return path
