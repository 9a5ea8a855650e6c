"""A single-precision matrix product in which a row's result does not depend on its place.

BLAS sums rows in different orders, so a polymer's prediction would change with the pool that it came in.
"""

import numpy as np

from polylib.jit import vector_kernel


@vector_kernel
def products(rows: np.ndarray, columns: np.ndarray, triangular: bool) -> np.ndarray:
    """``rows @ columns.T``, where `columns` may be lower triangular. Twelve sums fill the registers."""
    out = np.empty((len(rows), len(columns)), np.float32)
    for x in range(0, len(columns), 3):
        y, z = min(x + 1, len(columns) - 1), min(x + 2, len(columns) - 1)
        length = min(z // 32 * 32 + 32, rows.shape[1]) if triangular else rows.shape[1]
        for a in range(0, len(rows), 4):
            b, c, d = min(a + 1, len(rows) - 1), min(a + 2, len(rows) - 1), min(a + 3, len(rows) - 1)
            ax = ay = az = bx = by = bz = cx = cy = cz = dx = dy = dz = np.float32(0)
            for k in range(length):
                p, q, r = columns[x, k], columns[y, k], columns[z, k]
                ax, ay, az = ax + rows[a, k] * p, ay + rows[a, k] * q, az + rows[a, k] * r
                bx, by, bz = bx + rows[b, k] * p, by + rows[b, k] * q, bz + rows[b, k] * r
                cx, cy, cz = cx + rows[c, k] * p, cy + rows[c, k] * q, cz + rows[c, k] * r
                dx, dy, dz = dx + rows[d, k] * p, dy + rows[d, k] * q, dz + rows[d, k] * r
            out[a, x], out[a, y], out[a, z] = ax, ay, az
            out[b, x], out[b, y], out[b, z] = bx, by, bz
            out[c, x], out[c, y], out[c, z] = cx, cy, cz
            out[d, x], out[d, y], out[d, z] = dx, dy, dz
    return out
