"""Continue a permittivity from its highest measured frequency to the optical one."""

import numpy as np

from polylib.models.calibration import Predictions, Z
from polylib.models.curves import Floats
from polylib.models.sample import Rows

OPTICAL_DECADE = 15.0
_COMPUTED_ERROR = 0.1  # an assumed 95% error of a computed n² against a measured one


def towards_optical(
    measured: Predictions, optical: Predictions, polymers: Rows, decades: Floats, last_decade: float
) -> Predictions:
    """`measured` is level above `last_decade`; `optical` has a row a polymer.

    The value falls along a straight line in log frequency. Nobody measured where the drop really lies, so the
    lower bound drops early and the upper bound late.
    """
    way = ((decades - last_decade) / (OPTICAL_DECADE - last_decade)).clip(0, 1)
    end = np.minimum(optical.value[polymers], measured.value)
    below = (
        np.hypot((optical.value - optical.lower)[polymers], _COMPUTED_ERROR * end)
        + optical.value[polymers]
        - end
    )
    above = (
        np.hypot((optical.upper - optical.value)[polymers], _COMPUTED_ERROR * end)
        + optical.value[polymers]
        - end
    )
    value = measured.value + way * (end - measured.value)
    lowest = np.minimum((end - below).clip(min=1), measured.lower + way * (end - measured.lower))
    lower = np.minimum(measured.lower + way**0.25 * (lowest - measured.lower), value)
    upper = np.maximum(measured.upper + way**4 * (end + above - measured.upper), value)
    sigma = np.where(way > 0, (upper - lower) / (2 * Z), measured.sigma)
    in_domain = (
        measured.in_domain & (optical.in_domain[polymers] | (way == 0)) & (decades <= OPTICAL_DECADE + 0.01)
    )
    return Predictions(value, sigma, lower, upper, measured.similarity, in_domain)
