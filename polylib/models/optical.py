"""Continue a permittivity from its highest measured frequency to the optical one."""

import numpy as np

from polylib.models.forecast import Objection, Predictions, Z
from polylib.models.sample import Floats, Rows

OPTICAL_DECADE = 15.0
_COMPUTED_ERROR = 0.1  # an assumed 95% error of a computed n² against a measured one
_RESONANCES = 0.15  # an assumed swing of the infrared bands about the straight line


def towards_optical(
    measured: Predictions, optical: Predictions, polymers: Rows, decades: Floats, last_decade: float
) -> Predictions:
    """Continue predictions that stay level above `last_decade` towards `optical`, which is by polymer.

    The value falls along a straight line in log frequency. Nobody measured where the drop really lies, so the
    lower bound allows all of it early and the upper bound none until late. Both also allow for resonances.
    """
    way = ((decades - last_decade) / (OPTICAL_DECADE - last_decade)).clip(0, 1)
    early, late = way**0.25, way**4
    computed = optical.value[polymers]
    end = np.minimum(computed, measured.value)
    below, above = (
        np.hypot(computed - bound[polymers], _COMPUTED_ERROR * end) + computed - end
        for bound in (optical.lower, optical.upper)
    )
    value = measured.value + way * (end - measured.value)
    resonances = _RESONANCES * value * 4 * way * (1 - way)
    lowest = np.minimum(end - below, measured.lower)
    lower = measured.lower + early * (lowest - measured.lower) + late * (end - below - lowest)
    lower = np.minimum((lower - resonances).clip(min=1), value)
    upper = np.maximum(measured.upper + late * (end + above - measured.upper) + resonances, value)
    sigma = np.where(way > 0, (upper - lower) / (2 * Z), measured.sigma)
    beyond_light = (decades > OPTICAL_DECADE + 0.01) * Objection.CONDITIONS
    objection = np.max([measured.objection, optical.objection[polymers] * (way > 0), beyond_light], axis=0)
    return Predictions(value, sigma, lower, upper, measured.similarity, objection.astype(np.int8))
