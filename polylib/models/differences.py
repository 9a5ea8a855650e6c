"""The difference between two polymers' predictions, with an interval.

A model errs in much the same way on close analogues, so part of the error cancels. What is left is nearer to
the model's usual error than to that of either prediction. `benchmarks/optimism.py` checks the coverage.
"""

import numpy as np

from polylib.models.card import Card
from polylib.models.forecast import Predictions, Z
from polylib.models.sample import Floats

# The half-width of a difference over that of one prediction. It is √2 for dissimilar polymers, whose errors
# are independent, and falls to half of that for the closest analogues.
_SIMILARITIES, _FACTORS = (0.5, 1.0), (2**0.5, 2**-0.5)


def differences(
    card: Card, analogues: Predictions, leads: Predictions, similarity: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each analogue's value less its lead's, and the two ends of that difference's 95% interval.

    Args:
        card: Of the model that gave both.
        analogues: A row for each pair.
        leads: A row for each pair, or one for all.
        similarity: Of each analogue to its lead, as the domain measures it.
    """
    independent = Z * np.hypot(analogues.sigma, leads.sigma)
    half_width = independent / 2**0.5
    if (rmse := card.accuracy.get("rmse")) and "log_rmse" not in card.accuracy:
        half_width = np.sqrt(half_width * Z * rmse)
    half_width = np.minimum(half_width * np.interp(similarity, _SIMILARITIES, _FACTORS), independent)
    difference = analogues.value - leads.value
    return difference, difference - half_width, difference + half_width
