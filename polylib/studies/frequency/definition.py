"""The study of a property against frequency, on the public measurements or on a user's."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from polylib.errors import PolyscreenError
from polylib.identity.polymers import Polymers, identify
from polylib.models.labels import Labelled
from polylib.spread import Spread
from polylib.studies.fits import digest_of
from polylib.studies.frequency.agreement import CHECKS
from polylib.studies.frequency.comparison import accuracy
from polylib.studies.frequency.effects import effects
from polylib.studies.frequency.held_out import held_out
from polylib.studies.frequency.learning import learning_curves
from polylib.studies.frequency.measurements import measurements
from polylib.studies.frequency.protocol import Protocol
from polylib.studies.frequency.ranges import ranges
from polylib.studies.frequency.space import chemical_space
from polylib.studies.frequency.subject import Spectra, Subject, reduced
from polylib.studies.study import TRIAL, Analysis, Study, check_enough_polymers

_ANALYSES = (
    Analysis("data", "The measurements", measurements),
    Analysis("accuracy", "Accuracy", accuracy),
    Analysis("learning-curves", "Learning curves", learning_curves),
    Analysis("held-out", "Common polymers, held out", held_out),
    Analysis("ranges", "One model, or one for each range of frequencies?", ranges),
    Analysis("effects", "Feature effects", effects),
    Analysis("space", "The training set against a pool", chemical_space),
)
_METHOD = (
    "The method is that of Chen et al., npj Computational Materials (2020): hierarchical features and log "
    "frequency, scaled from 0 to 1, selected by LASSO and given to a Gaussian process (GPR). Here scaling "
    "and selection see only the training rows."
)
_NO_POOL = "For the comparison with a pool, give --pool FILE or run `polyscreen data --fetch smipoly`."
_REDUCED = (
    "This is the reduced setting, with few polymers and repeats. It shows that all runs; do not quote it."
)
_OTHER_DATA = "The paper cannot be reproduced without its data, so its findings are tested on other data."
_SURPLUS = 3  # this many times the wanted number of rows are read, since some are repeats or not linear


def frequency_study(
    name: str,
    target: str,
    source: str,
    labelled: Labelled,
    pool: Sequence[str | None] | None,
    protocol: Protocol,
    spread: Spread,
    against_paper: bool = False,
) -> Study:
    """`source` says in a sentence what the data are. Only the public ones are checked `against_paper`."""
    labelled = reduced(labelled, protocol)
    check_enough_polymers(len(labelled.structures), target)
    spectra = Spectra(labelled.structures, labelled.sample("hierarchical", spread))
    if np.ptp(spectra.decades) == 0:
        raise PolyscreenError(f"All values of {target} have one frequency. Leave out --frequency-column.")
    candidates = None if pool is None else _new_polymers(pool, labelled.structures, protocol)
    pool_ids = None if candidates is None else candidates.ids.to_pylist()
    return Study(
        name,
        f"Study of {target} against frequency",
        [source, _METHOD, *[_NO_POOL] * (pool is None), *[_REDUCED] * bool(protocol.polymers)],
        Subject(target, spectra, labelled.dropped, candidates, protocol),
        digest_of(asdict(protocol), spectra.digest, labelled.dropped, pool_ids),
        [analysis for analysis in _ANALYSES if pool is not None or analysis.run is not chemical_space],
        checks=CHECKS if against_paper else (),
        proviso=TRIAL if protocol.polymers else _OTHER_DATA,
    )


def _new_polymers(pool: Sequence[str | None], training: Polymers, protocol: Protocol) -> Polymers:
    """A random part of the pool: each polymer once, and none that is in training."""
    order = np.random.default_rng(protocol.seed).permutation(len(pool))[: _SURPLUS * protocol.pool]
    found, known = identify(pool[row] for row in order), {None, *training.ids.to_pylist()}
    rows = {polymer: row for row, polymer in enumerate(found.ids.to_pylist()) if polymer not in known}
    if not rows:
        raise PolyscreenError("The pool has no valid polymer that is not in the training set.")
    return found.take(np.array(list(rows.values())[: protocol.pool]))
