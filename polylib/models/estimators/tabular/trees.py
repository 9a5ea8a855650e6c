"""Decision trees as one set of arrays, which predicts without the library that grew them."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polylib.jit import kernel
from polylib.models.records import record

# A tree is (column, value, left, right) for each node. A row goes left if its cell is at most the value;
# at a leaf, left and right are -1 and the value is the tree's contribution.
Tree = tuple[Any, Any, Any, Any]
_IN_STEP = 16  # rows that go down a tree together


@record
class Trees:
    """The nodes of all trees, one tree after another. A prediction is `base` plus a leaf of each."""

    base: float
    roots: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float64]
    children: NDArray[np.int32]  # (nodes, 2), counted from the tree's root

    def predict(self, matrix: NDArray[np.float32]) -> NDArray[np.float64]:
        return self.base + _walk(self.roots, self.columns, self.values, self.children, matrix)


def from_forest(model: Any) -> Trees:
    def convert(tree: Any) -> Tree:
        values = np.where(
            tree.children_left < 0, tree.value[:, 0, 0] / len(model.estimators_), tree.threshold
        )
        return tree.feature.clip(min=0), values, tree.children_left, tree.children_right

    return _pack((convert(member.tree_) for member in model.estimators_), 0.0)


def from_xgboost(model: Any) -> Trees:
    learner = json.loads(model.get_booster().save_raw("json"))["learner"]

    def convert(tree: dict[str, list[float]]) -> Tree:
        values, left = np.array(tree["split_conditions"], np.float32), np.array(tree["left_children"])
        strictly_below = np.nextafter(values, -np.inf)
        return tree["split_indices"], np.where(left < 0, values, strictly_below), left, tree["right_children"]

    return _pack(map(convert, learner["gradient_booster"]["model"]["trees"]), float(model.intercept_[0]))


def from_lightgbm(model: Any) -> Trees:
    def convert(tree: dict[str, Any]) -> Tree:
        nodes, rows = [tree["tree_structure"]], []
        for node in nodes:
            if "leaf_value" in node:
                rows.append((0, node["leaf_value"], -1, -1))
            else:
                rows.append((node["split_feature"], node["threshold"], len(nodes), len(nodes) + 1))
                nodes += [node["left_child"], node["right_child"]]
        return tuple(zip(*rows, strict=True))

    return _pack(map(convert, model.booster_.dump_model()["tree_info"]), 0.0)


def _pack(trees: Iterable[Tree], base: float) -> Trees:
    columns, values, left, right = zip(*trees, strict=True)
    return Trees(
        base=base,
        roots=np.cumsum([0, *map(len, values)])[:-1],
        columns=np.concatenate(columns).astype(np.int32),
        values=np.concatenate(values).astype(np.float64),
        children=np.column_stack([np.concatenate(left), np.concatenate(right)]).astype(np.int32),
    )


@kernel
def _walk(
    roots: np.ndarray, columns: np.ndarray, values: np.ndarray, children: np.ndarray, matrix: np.ndarray
) -> np.ndarray:
    """A few rows go down each tree in step, so that no branch depends on a cell."""
    totals, nodes = np.zeros(len(matrix)), np.empty(_IN_STEP, np.uint64)
    for first in range(0, len(matrix), _IN_STEP):
        rows = matrix[first : first + _IN_STEP]
        for root in roots:
            nodes[:], moving = root, True
            while moving:
                moving = False
                for row in range(len(rows)):
                    node = nodes[row]
                    child = children[node, np.uint64(rows[row, np.uint64(columns[node])] > values[node])]
                    nodes[row] = np.uint64(root + child) if child >= 0 else node
                    moving |= child >= 0
            for row in range(len(rows)):
                totals[first + row] += values[nodes[row]]
    return totals
