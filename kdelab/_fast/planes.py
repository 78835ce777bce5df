"""CV(h) in several dimensions: exactly, and roughly for every pair of widths along two axes.

For the second, one pass counts the pairs of rows into a table, by the logarithms of their distances
along the two axes. Two matrix products then give the whole plane of scores.
"""

import math
from collections.abc import Iterator
from functools import reduce

import numpy as np

from .._blocks import BLOCK, blocks
from .._sample import Sample
from .._types import Array, Indices
from ..windows import Window
from .direct import Kernel

_MOST_TERMS = 1e10  # in one call for scores: under a minute
_LEAST_ROWS = 16  # in a block, so that its squared distances are one matrix product
_FARTHEST = 64  # of the widest width: all longer distances share the last cell
_NEGLIGIBLE = 1e-50  # products of smaller heights underflow, which is slow
_PROBES = 500  # rows that show where in a cell its distances lie


def exact_scores(sample: Sample, widths: Array, window: Window) -> Array:
    """CV(h) for each row of widths."""
    if (terms := widths.size * sample.n**2) > _MOST_TERMS:
        raise ValueError(
            f"In {sample.d} dimensions each score visits every pair of rows: {terms:.0e} terms, "
            f"past the limit of {_MOST_TERMS:.0e}. Score fewer widths, or a subset of the rows."
        )
    return np.array([score_times_volume(sample, h, window) / h.prod() for h in widths])


@np.errstate(over="ignore")  # a distance may be infinitely many widths
def score_times_volume(sample: Sample, h: Array, window: Window) -> float:
    """V·CV(h), from every pair of rows."""
    sums = np.zeros(2)
    for x, y, weights in _pair_blocks(sample):
        # Not np.vdot, for which BLAS would start threads that cost more than they save.
        sums += [np.einsum("ij,ij", weights, terms) for terms in _terms(x, y, h, window)]
    return float(_combine(sample, window, *sums))


class Axis:
    """The widths that are tried along one axis, and cells in log distance as fine as they are."""

    def __init__(self, column: Array, low: float, high: float, window: Window) -> None:
        self._span, self._low = float(np.ptp(column)), low
        self._per_doubling = 8 if window.smooth else 24  # corners make a score rough
        first, last, far = self._steps(np.array([low, high, min(_FARTHEST * high, self._span)]))
        self._ends = first, max(far, first)
        self.widths = np.append(low, self._lengths(np.arange(first + 1, last + 1)))
        # Rounded distances are not spread evenly over a cell, so take their mean where we can.
        distances = np.append(0, self._lengths(np.arange(first, far) + 0.5))
        probes = np.sort(column)[:: len(column) // _PROBES + 1]
        if not np.diff(probes).all():
            gaps = np.abs(np.subtract.outer(probes, probes)).ravel()
            counts, sums = (np.bincount(self.cells(gaps), w, len(distances)) for w in (None, gaps))
            np.divide(sums, counts, out=distances, where=counts > 0)
        u = distances / self.widths[:, None]
        self.size = len(distances)
        #: φ̄ and φ, by width and cell.
        self.heights = [np.where(g > _NEGLIGIBLE, g, 0) for g in (window.convolved(u), window(u))]

    def _lengths(self, steps: Array) -> Array:
        return np.asarray(self._span * 2 ** (steps / self._per_doubling))

    def _steps(self, lengths: Array) -> Array:
        doublings = np.log2(np.maximum(lengths, self._low / 2)) - math.log2(self._span)
        return np.ceil(self._per_doubling * doublings - 1e-9)  # so that rounding breaks no tie

    def cells(self, differences: Array) -> Indices:
        steps = np.clip(self._steps(np.abs(differences)), *self._ends)
        return np.asarray(steps - self._ends[0], dtype=np.intp)


@np.errstate(over="ignore")
def plane(sample: Sample, h: Array, window: Window, axes: dict[int, Axis]) -> Array:
    """V·CV for every pair of widths along two axes, while the other widths stay as in h."""
    (a, first), (b, second) = axes.items()
    rest = np.delete(np.arange(sample.d), [a, b])
    tables = np.zeros((2 if rest.size else 1, first.size * second.size))  # for φ̄ and φ, or both
    for x, y, weights in _pair_blocks(sample):
        cells = first.cells(x[..., a] - y[:, a]) * second.size + second.cells(x[..., b] - y[:, b])
        factors = _terms(x[..., rest], y[:, rest], h[rest], window) if rest.size else [np.ones(1)]
        for table, factor in zip(tables, factors, strict=True):
            np.add.at(table, cells.ravel(), (weights * factor).ravel())
    counts = tables.reshape(-1, first.size, second.size)
    convolved = first.heights[0] @ counts[0] @ second.heights[0].T
    return _combine(sample, window, convolved, first.heights[1] @ counts[-1] @ second.heights[1].T)


def _pair_blocks(sample: Sample) -> Iterator[tuple[Array, Array, Array]]:
    """Rows (m, 1, d), rows (n, d) and weights (m, n) that cover each pair i < j with 2wᵢwⱼ."""
    for rows in blocks(sample.n, sample.n, max(BLOCK, _LEAST_ROWS * sample.n)):
        some, later = sample.rows(rows), sample.rows(slice(rows.start, None))
        weights = np.outer(2 * some.masses, later.masses)
        weights[:, : some.n] = np.triu(weights[:, : some.n], 1)
        yield some.values[:, None], later.values, weights


def _terms(x: Array, y: Array, h: Array, window: Window) -> list[Array]:
    """φ̄((x − y)/h) and φ((x − y)/h), each a product over the axes."""
    if window.smooth:  # φ̄ is √2 times as wide, and φ is a multiple of its square
        wide = Kernel(window, math.sqrt(2) * h).heights(x, y)
        return [wide / 2 ** (len(h) / 2), np.square(wide, out=wide) / window(0.0) ** len(h)]
    factors = (window.convolved((x[..., k] - y[..., k]) / width) for k, width in enumerate(h))
    return [reduce(np.multiply, factors), Kernel(window, h).heights(x, y)]


def _combine(sample: Sample, window: Window, convolved: Array, plain: Array) -> Array:
    """V·CV(h), from the sums of wᵢwⱼφ̄ and of wᵢwⱼφ over the pairs i ≠ j."""
    own = 1 / sample.effective_size
    return np.asarray(own * window.roughness**sample.d + convolved - 2 * plain / (1 - own))
