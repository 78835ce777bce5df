"""The distance to the k-th nearest sample, without measuring every distance."""

import math

import numpy as np
import scipy

from .._blocks import BLOCK, blocks, check_work
from .._groups import equal_rows
from .._sample import Sample
from .._types import Array, Indices

# Rows are scaled by a power of 2, which is exact, so that the largest is near 2⁴⁴⁰. The squares of
# all distances up to `_FARTHEST` are then floats.
_LARGEST_EXPONENT, _FARTHEST = 440, 2.0**495
_NEIGHBOUR_COST, _SELECTION_COST = 100, 5  # terms, for each neighbour in a tree or row in a scan


def radii_on_line(points: Array, sample: Sample, k: int) -> Array:
    """In one dimension the k nearest are a run of the sorted samples, so a large k is free."""
    order = np.argsort(points[:, 0])  # so that the look-ups move steadily through memory
    x, values, last = points[order, 0], sample.sorted().values[:, 0], sample.n - k
    start = np.zeros(len(x), dtype=int)
    for bit in reversed(range(last.bit_length())):
        # The run starts at `trial` or later if the step there drops the farther sample.
        trial = np.minimum(start + 2**bit, last)
        start = np.where(x - values[trial - 1] > values[trial + k - 1] - x, trial, start)
    radii = np.empty(len(x))
    radii[order] = np.maximum(x - values[start], values[start + k - 1] - x)
    return radii


class Tree:
    """A k-d tree of the distinct rows, with their counts: a tree cannot split equal rows."""

    def __init__(self, values: Array) -> None:
        first, groups = equal_rows(values)
        self.counts = np.bincount(groups)
        self.least_held = np.cumsum(np.sort(self.counts))  # by any 1, 2, 3, ... rows
        self.exponent = _LARGEST_EXPONENT - math.frexp(np.abs(values).max() or math.ulp(0))[1]
        self.tree = scipy.spatial.KDTree(np.ldexp(values[first], self.exponent))

    @np.errstate(over="ignore")
    def radii(self, points: Array, k: int) -> Array:
        first, groups = equal_rows(points)
        scaled = np.ldexp(points[first], self.exponent)
        is_near = (np.abs(scaled) < _FARTHEST).all(axis=1)
        radii, near = np.empty(len(first)), np.flatnonzero(is_near)
        radii[~is_near] = np.hypot.reduce(points[first[~is_near]], axis=1)  # all rows seem at 0
        rows, d = self.tree.data.shape
        enough = int(np.searchsorted(self.least_held, k)) + 1
        # Rough costs for one point. The tree loses its lead when k or d is large.
        visited = min(4 * 2**d * enough, 2 * rows)
        by_tree, by_scan = _NEIGHBOUR_COST * enough + d * visited, (d + _SELECTION_COST) * rows
        search, cost = (self._ask_tree, by_tree) if by_tree < by_scan else (self._scan, by_scan)
        check_work(len(near) * cost)
        for part in blocks(len(near), cost, 64 * BLOCK):
            distances, index = search(scaled[near[part]], enough)
            holds_k = self.counts[index].cumsum(axis=1) >= k
            kth = np.where(holds_k, distances, np.inf).min(axis=1)
            radii[near[part]] = np.ldexp(kth, -self.exponent)
        return np.asarray(radii[groups])

    def _ask_tree(self, points: Array, count: int) -> tuple[Array, Indices]:
        """The distances to so many nearest rows, in order, and which rows they are."""
        distances, index = self.tree.query(points, range(1, count + 1))
        return np.asarray(distances), np.asarray(index)

    def _scan(self, points: Array, count: int) -> tuple[Array, Indices]:
        """The same, by measuring every distance."""
        squares = scipy.spatial.distance.cdist(points, self.tree.data, "sqeuclidean")
        each = np.arange(len(points))[:, None]
        index = squares.argpartition(count - 1)[:, :count]
        index = index[each, squares[each, index].argsort()]
        return np.sqrt(squares[each, index]), index
