"""scikit-learn's random forest, grown without sorting at any node.

A study grows about a million trees on one sparse matrix, and scikit-learn sorts every column again at every
node of each. Here the cells above their column's minimum are sorted once; a node owns a run of that list,
scans it for the best split and divides it between its children. One deep tree also answers for every depth
limit.

The bootstrap samples, criterion, thresholds and stopping rules are scikit-learn's. Where several columns
split a node equally well both choose among them at random, but not with the same random numbers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from polylib.hashing import mix
from polylib.jit import kernel

_SAME_VALUE = 1e-7  # scikit-learn does not split between values this close

# A cell is one integer: its column, then the rank of its value from the top, then its row.
_ROW_BITS, _COLUMN_SHIFT = np.uint64(24), np.uint64(48)
_ROW = np.uint64(2**24 - 1)


@dataclass
class Forest:
    """Each of its `trees` is what `_grow` gives, in the target's unit."""

    n_estimators: int
    min_samples_leaf: int = 1
    max_depth: int | None = None
    seed: int = 0

    def fit(self, x: NDArray[np.float32], y: NDArray[np.float64]) -> Self:
        x, floors = np.ascontiguousarray(x), x.min(axis=0)
        cells = _sorted_cells(x, floors)
        # Whole-number targets add up exactly in any order, so that equally good splits tie exactly.
        step = (np.ptp(y) or 1.0) * len(y) ** 2 / 2.0**61
        whole = np.rint((y - y.min()) / step).astype(np.int64)
        limits, random = (self.min_samples_leaf, self.max_depth or len(y)), np.random.RandomState(self.seed)
        self.trees = []
        for tree_seed in random.randint(np.iinfo(np.int32).max, size=self.n_estimators):
            random.seed(tree_seed)
            weights = np.bincount(random.randint(0, len(y), len(y)), minlength=len(y))
            columns, thresholds, children, means = _grow(x, cells, floors, whole, weights, *limits, tree_seed)
            self.trees.append((columns, thresholds, children, y.min() + means * step))
        return self


def forest_predictions(
    x: NDArray[np.float32],
    y: NDArray[np.float64],
    queries: NDArray[np.float32],
    trees: int,
    min_leaf: int,
    depths: Sequence[int | None],
    seed: int,
) -> NDArray[np.float64]:
    """The forest's predictions under each depth limit: (depths, queries)."""
    limits = np.array([depth or len(y) for depth in depths])
    totals, queries = np.zeros((len(depths), len(queries))), np.ascontiguousarray(queries)
    for tree in Forest(trees, min_leaf, int(limits.max()), seed).fit(x, y).trees:
        _add_predictions(*tree, queries, limits, totals)
    return totals / trees


def _sorted_cells(x: NDArray[np.float32], floors: NDArray[np.float32]) -> NDArray[np.uint64]:
    rows, columns = np.nonzero(x > floors.astype(np.float64) + _SAME_VALUE)
    order = np.lexsort((-x[rows, columns], columns))
    rows, columns = rows[order], columns[order]
    values = x[rows, columns].astype(np.float64)
    ranks: NDArray = np.cumsum(np.diff(values, prepend=0) < -_SAME_VALUE, dtype=np.uint64)
    ranks -= ranks[np.searchsorted(columns, columns)]
    return columns.astype(np.uint64) << _COLUMN_SHIFT | ranks << _ROW_BITS | rows.astype(np.uint64)


@kernel
def _best_split(
    cells: NDArray, contrasts: NDArray, weights: NDArray, rows: int, weight: int, min_leaf: int, salt: int
) -> int:
    """The cell after which a split lowers the node's squared error most, or -1 if none is allowed."""
    best, bar, best_lot, best_at = -1.0, -1.0, np.uint64(0), -1
    contrast = high_weight = high_rows = np.int64(0)
    previous = np.uint64(0)
    for at in range(len(cells)):
        cell = cells[at]
        same_column = -np.int64((cell ^ previous) >> _COLUMN_SHIFT == 0)  # a mask: a branch here is slower
        previous = cell
        contrast = (contrast & same_column) + contrasts[cell & _ROW]
        high_weight = (high_weight & same_column) + weights[cell & _ROW]
        high_rows = (high_rows & same_column) + 1
        square, balance = float(contrast) ** 2, float(high_weight * (weight - high_weight))
        if square <= bar * balance:
            continue
        if at + 1 < len(cells) and (cell ^ cells[at + 1]) >> _ROW_BITS == 0:
            continue
        if min(high_rows, rows - high_rows) < min_leaf:
            continue
        gain, lot = square / balance, mix(salt, cell >> _COLUMN_SHIFT)
        if gain > best or (gain == best and lot >= best_lot):
            best, bar, best_lot, best_at = gain, gain * (1 - 1e-12), lot, at
    return best_at


@kernel
def _keep_first(cells: NDArray, kept: NDArray, spare: NDArray) -> np.int64:
    """Move the cells of the kept rows to the front, both parts staying in order, and count them."""
    front = back = np.uint64(0)
    for at in range(len(cells)):
        cell = cells[at]
        cells[front] = spare[back] = cell
        keep = np.uint64(kept[cell & _ROW])
        front += keep
        back += np.uint64(1) - keep
    for at in range(np.int64(back)):
        cells[front + np.uint64(at)] = spare[at]
    return np.int64(front)


@kernel
def _grow(
    x: NDArray,
    all_cells: NDArray,
    floors: NDArray,
    y: NDArray,
    weights: NDArray,
    min_leaf: int,
    max_depth: int,
    seed: int,
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Each node's column (-1 at a leaf), threshold, lower child (the upper one follows it) and mean."""
    columns, children = np.full(2 * len(y), -1), np.zeros(2 * len(y), np.int64)
    thresholds, means = np.zeros(2 * len(y)), np.zeros(2 * len(y))
    contrasts, goes_low = np.empty_like(y), weights > 0
    cells, spare = all_cells.copy(), np.empty_like(all_cells)
    pending = [(0, 0, 1, np.flatnonzero(goes_low), cells[: _keep_first(cells, goes_low, spare)])]
    nodes = 1
    while pending:
        node, depth, path, rows, cells = pending.pop()
        total = weight = 0
        pure = True
        for row in rows:
            total += y[row] * weights[row]
            weight += weights[row]
            pure &= y[row] == y[rows[0]]
        means[node] = total / weight
        if pure or depth == max_depth or len(rows) < 2 * min_leaf:
            continue
        for row in rows:
            contrasts[row] = (y[row] * weight - total) * weights[row]
        at = _best_split(cells, contrasts, weights, len(rows), weight, min_leaf, seed ^ path)
        if at < 0:
            continue
        column = np.int64(cells[at] >> _COLUMN_SHIFT)
        more = at + 1 < len(cells) and np.int64(cells[at + 1] >> _COLUMN_SHIFT) == column
        below = x[cells[at + 1] & _ROW, column] if more else floors[column]
        threshold = x[cells[at] & _ROW, column] / 2.0 + below / 2.0
        columns[node], thresholds[node], children[node] = column, threshold, nodes
        low = x[rows, column] <= threshold
        goes_low[rows] = low
        middle = _keep_first(cells, goes_low, spare) if len(rows) > 2 * min_leaf else 0
        # Ties are settled by the path to a node, so that a shallow tree is the top of the deep one.
        pending.append((nodes, depth + 1, 3 * path, rows[low], cells[:middle]))
        pending.append((nodes + 1, depth + 1, 3 * path + 1, rows[~low], cells[middle:]))
        nodes += 2
    return columns[:nodes], thresholds[:nodes], children[:nodes], means[:nodes]


@kernel
def _add_predictions(
    columns: NDArray,
    thresholds: NDArray,
    children: NDArray,
    means: NDArray,
    queries: NDArray,
    limits: NDArray,
    totals: NDArray,
) -> None:
    for which, limit in enumerate(limits):
        for query in range(len(queries)):
            node = depth = 0
            while columns[node] >= 0 and depth < limit:
                node = children[node] + (queries[query, columns[node]] > thresholds[node])
                depth += 1
            totals[which, query] += means[node]
