"""Constants of the elements, indexed by atomic number. Fixed here so that stored models never drift."""

import numpy as np

# mass (u), van der Waals volume (Å³; Zhao, Abraham and Zissimos 2003), polarizability when saturated
# (Å³; Miller 1990, and estimates for the heavier elements), Pauling electronegativity
_KNOWN = {
    1: (1.008, 7.24, 0.387, 2.20),
    3: (6.94, 25.3, 0.1, 0.98),
    5: (10.81, 40.48, 1.4, 2.04),
    6: (12.011, 20.58, 1.061, 2.55),
    7: (14.007, 15.60, 0.964, 3.04),
    8: (15.999, 14.71, 0.637, 3.44),
    9: (18.998, 13.31, 0.296, 3.98),
    11: (22.99, 49.0, 0.2, 0.93),
    14: (28.086, 38.79, 2.8, 1.90),
    15: (30.974, 24.43, 1.538, 2.19),
    16: (32.06, 24.43, 3.0, 2.58),
    17: (35.45, 22.45, 2.315, 3.16),
    19: (39.098, 87.1, 0.9, 0.82),
    32: (72.63, 39.3, 3.4, 2.01),
    33: (74.922, 26.52, 4.0, 2.18),
    34: (78.971, 28.73, 4.2, 2.55),
    35: (79.904, 26.52, 3.013, 2.96),
    50: (118.71, 42.8, 5.2, 1.96),
    52: (127.6, 36.62, 5.8, 2.10),
    53: (126.904, 32.52, 5.415, 2.66),
}
_TABLE = np.array([_KNOWN.get(number, (2.3 * number, 35.0, 3.0, 1.7)) for number in range(119)])
MASS, VOLUME, POLARIZABILITY, ELECTRONEGATIVITY = (np.ascontiguousarray(column) for column in _TABLE.T)
