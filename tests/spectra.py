"""Fixtures for labels that depend on frequency."""

import numpy as np
import pandas as pd
import pytest
import synthetic

from polylib.identity.polymers import identify


@pytest.fixture(scope="session")
def spectra():
    """Model-labelled, in long form: each polymer's label relaxes towards 2 as the frequency rises."""
    frame = synthetic.table(40).merge(pd.DataFrame({"hz": [1e2, 1e4, 1e6]}), how="cross")
    noise = np.random.default_rng(0).normal(0, 0.02, len(frame))
    return frame.assign(y=2 + (frame.y - 2) * frame.hz**-0.04 + noise)


@pytest.fixture(scope="session")
def labelled(spectra):
    return synthetic.labels_of(identify(spectra.polymer), spectra.y.to_numpy(), spectra.hz.to_numpy())
