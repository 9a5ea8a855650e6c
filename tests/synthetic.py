"""Model-labelled data with a known cause, for tests that must not need the public sets."""

import numpy as np
import pandas as pd

from polylib.identity.polymers import identify
from polylib.libraries.chains import chains
from polylib.models.labels import merge_labels

EFFECTS = {"CH2": 0.0, "CO": 1.0, "CS": 2.0, "NH": 3.0, "O": 0.5, "C6H4": -1.0, "C4H2S": -2.0}


def table(count=120, seed=0, noise=0.05):
    """Five-block chains, whose label is 5 plus the mean effect of their blocks."""
    random = np.random.default_rng(seed)
    sequences = random.choice([sequence for sequence, _ in chains([5])], count, replace=False)
    exact = np.array(
        [5 + np.mean([EFFECTS[block] for block in sequence.split("-")]) for sequence in sequences]
    )
    return pd.DataFrame({"polymer": sequences, "y": exact + noise * random.normal(size=count)})


def labelled(count=120, **options):
    frame = table(count, **options)
    return merge_labels(identify(frame.polymer), frame.y.to_numpy())
