"""Find a fragment in endless chains.

An atom of the chain is an atom of the periodic graph together with the number of its cell. So a fragment may
run through any number of repeat units, and a way round the periodic graph is never taken for a ring. NumPy
tests all atoms of a batch at once, and one kernel then follows the bonds by backtracking.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from polylib.errors import PolyscreenError
from polylib.jit import as_int, inner_kernel
from polylib.patterns.chains import Chains
from polylib.patterns.smarts import AllOf, AnyOf, AtomTest, Between, Fragment, Not, walk

MAX_TRIES = 5_000_000  # bonds that the search for one fragment may try in one polymer

# The search takes a step for each bond of the fragment. A step leads from the atom of an earlier step either
# to a new atom or, if it closes a ring, to that of another earlier step. Step 0 only holds the first atom.
_STEP = np.dtype(
    [
        ("atom", np.int32),  # of the fragment
        ("origin", np.int32),  # the step that it leads from
        ("closes", np.int32),  # the step that it must lead to, or -1
        ("twin", np.int32),  # an earlier step that can swap with this one, as the fluorines of CF3 can, or -1
        ("kinds", np.int32),  # bit 2 * order + in_ring for each kind of bond that it allows
    ]
)
_Mask = NDArray[np.bool_]


class Search:
    def __init__(self, chains: Chains) -> None:
        self._chains = chains
        self._everywhere = np.ones(len(chains.element), np.bool_)
        self._known: dict[AtomTest, _Mask] = {}

    def polymers_with(self, fragment: Fragment) -> _Mask:
        """For each polymer, whether its chain holds the fragment."""
        found = np.zeros(self._chains.count, np.bool_)
        if allowed := self._allowed(fragment, self._everywhere):
            rarest = int(np.argmin([np.count_nonzero(mask) for mask in allowed]))
            found[self._chains.owner[self._starts(fragment, allowed, rarest, one_each=True)]] = True
        return found

    def _allowed(self, fragment: Fragment, first_among: _Mask) -> list[_Mask]:
        """For each atom of the fragment, the atoms that pass its test; nothing if a test fails on all."""
        allowed: list[_Mask] = []
        for test in fragment.atoms:
            allowed.append(self._passing(test, self._everywhere if allowed else first_among))
            if not allowed[-1].any():
                return []
        return allowed

    def _passing(self, test: AtomTest, among: _Mask) -> _Mask:
        """Those of these atoms that pass. Narrowing them first spares most searches for recursive SMARTS."""
        if among is not self._everywhere:
            return self._evaluated(test, among)
        if test not in self._known:
            self._known[test] = self._evaluated(test, among)
        return self._known[test]

    def _evaluated(self, test: AtomTest, among: _Mask) -> _Mask:
        match test:
            case Between(array, least, most):
                values = getattr(self._chains, array)
                return among & (values == least if least == most else (values >= least) & (values <= most))
            case Not(inner):
                return among & ~self._passing(inner, among)
            case AllOf(tests):
                for inner in tests:
                    among = self._passing(inner, among)
                return among
            case AnyOf(tests):
                return np.logical_or.reduce([self._passing(inner, among) for inner in tests])
            case Fragment():
                passing = np.zeros_like(among)
                if allowed := self._allowed(test, among):
                    passing[self._starts(test, allowed, 0, one_each=False)] = True
                return passing

    def _starts(self, fragment: Fragment, allowed: list[_Mask], root: int, one_each: bool) -> np.ndarray:
        """The atoms that the fragment's root can lie on: all, or the first in each polymer."""
        chains, steps, starts = self._chains, _steps(fragment, root), np.flatnonzero(allowed[root])
        graph, trail = (chains.owner, chains.offsets, chains.edges), np.empty((3, len(steps)), np.int64)
        count = _keep_fitting(starts, one_each, steps, np.stack(allowed), *graph, trail)
        if count < 0:
            raise PolyscreenError(
                f"it fits one polymer partly in so many ways that {MAX_TRIES:,} tries did not settle it. "
                "Shorten it, or name elements and bonds in place of * and ~"
            )
        return starts[:count]


@lru_cache(maxsize=1024)
def _steps(fragment: Fragment, root: int) -> np.ndarray:
    bonds_of: list[dict[int, int]] = [{} for _ in fragment.atoms]
    for bond in fragment.bonds:
        kinds = sum(1 << (2 * order + in_ring) for order, in_ring in bond.kinds)
        bonds_of[bond.first][bond.second] = bonds_of[bond.second][bond.first] = kinds

    steps, step_of = [(root, -1, -1, -1, 0)], {root: 0}
    leaves: dict[tuple[int, int, AtomTest], int] = {}
    for atom in walk(fragment, root)[1:]:
        earlier = sorted(
            (step_of[other], kinds) for other, kinds in bonds_of[atom].items() if other in step_of
        )
        (origin, kinds), twin, step_of[atom] = earlier[0], -1, len(steps)
        if len(bonds_of[atom]) == 1:
            leaf = (origin, kinds, fragment.atoms[atom])
            twin, leaves[leaf] = leaves.get(leaf, -1), len(steps)
        steps.append((atom, origin, -1, twin, kinds))
        steps += [(atom, other, step_of[atom], -1, kinds) for other, kinds in earlier[1:]]
    return np.array(steps, _STEP)


@inner_kernel
def _keep_fitting(
    starts: np.ndarray,
    one_each: bool,
    steps: np.ndarray,
    allowed: np.ndarray,
    owner: np.ndarray,
    offsets: np.ndarray,
    edges: np.ndarray,
    trail: np.ndarray,
) -> int:
    """Move the starts from which all steps can be taken to the front. Returns how many, or -1 if stopped."""
    atoms, cells, taken = trail[0], trail[1], trail[2]  # where each step has led, and along which edge
    count, polymer, tries, settled = 0, -1, 0, False
    for position in range(len(starts)):
        start = starts[position]
        if owner[start] != polymer:
            polymer, tries, settled = as_int(owner[start]), 0, False
        if settled:
            continue
        atoms[0], cells[0], depth, is_new = start, 0, 1, True
        while 0 < depth < len(steps):
            step = steps[depth]
            origin = atoms[step.origin]
            if is_new:  # twins take their edges in one order only
                taken[depth] = taken[step.twin] if step.twin >= 0 else offsets[origin] - 1
            taken[depth], is_new, tries = taken[depth] + 1, False, tries + 1
            if tries > MAX_TRIES:
                return -1
            if taken[depth] == offsets[origin + 1]:
                depth -= 1
                continue
            edge = edges[taken[depth]]
            if not (allowed[step.atom, edge.to] and step.kinds >> (2 * edge.order + (edge.ring > 0)) & 1):
                continue
            atoms[depth], cells[depth] = edge.to, cells[step.origin] + edge.cell
            first_here = 0
            while atoms[first_here] != atoms[depth] or cells[first_here] != cells[depth]:
                first_here += 1
            if first_here == (step.closes if step.closes >= 0 else depth):
                depth, is_new = depth + 1, True
        if depth:
            starts[count], count, settled = start, count + 1, one_each
    return count
