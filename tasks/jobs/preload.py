"""Imported once by the process that local workers are forked from, so that they share its start-up."""

import gc
from contextlib import suppress

import distributed  # noqa: F401
import fsspec  # noqa: F401
import pyarrow.parquet  # noqa: F401
import scipy.special  # noqa: F401

from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.models.card import BUILTIN_FOLDER
from polylib.models.model import Model, featurize
from polylib.patterns.stability import instabilities
from polylib.tasks.jobs import estimates, identities, verdicts  # noqa: F401
from polylib.without_pandas import stop_arrow_importing_pandas

stop_arrow_importing_pandas()
# One prediction loads every kernel that a screen needs.
with suppress(PolyscreenError):  # the built-in models are outdated while `make models` fits them again
    _model = Model.from_bytes((BUILTIN_FOLDER / "bandgap.npz").read_bytes())
    _model.predict(featurize([_model], identify(["*CC*"])))
instabilities(identify(["*CC*"]))
gc.freeze()
