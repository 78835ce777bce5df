"""Sums over all pairs of samples in one dimension, from a table of their distances.

ΣᵢΣⱼ wᵢwⱼ g((xᵢ − xⱼ)/h) needs only the total weight of the pairs at each distance. One table
serves every g and a fourfold range of h, and each sum is then a short dot product.
"""

from __future__ import annotations

import math
import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._images import LINE
from .._sample import Sample
from .._types import Array, Function
from ..windows import Window, gaussian
from .autocorrelation import autocorrelation, sparse_autocorrelation, sparse_bins
from .direct import Kernel
from .estimates import density
from .lattice import BINNING_VARIANCE, coarsened, convolve, line_bins, sharpened

DENSE_LEVEL = 7  # up to 4⁷ cells, one lattice covers all the data
_SHORT_LEVEL = 4
_MOST_LAGS = 2**22  # 100 MB a table
_MANY = 500  # samples: enough for their places within cells to average out
_NARROW = 1e-6  # of a width: as good as zero, and still far above rounding errors
# `smooth_scale` looks at 4⁵ cells, which need ten samples each. Chance then moves its measure by
# about a tenth.
_PROBE_LEVEL, _PROBE_SAMPLES, _PROBE_LIMIT = 5, 10_000, 1.35


class PairList(NamedTuple):
    """Differences xᵢ − xⱼ, and the total weight wᵢwⱼ of the pairs of samples that have each."""

    differences: Array  # (M, d)
    others: Array  # (M,): the pairs with i ≠ j
    own: Array  # (M,): the pairs with i = j
    n: float  # the effective number of samples
    step: float = 0.0  # to which the differences were binned

    def total(self, g: Function, h: Array | float) -> Array:
        """ΣᵢΣⱼ wᵢwⱼ g((xᵢ − xⱼ)/h) in one dimension, for each h."""
        return g(self.differences[:, 0] / np.asarray(h)[..., None]) @ (self.others + self.own)

    def diagonal(self) -> PairList:
        """The pairs with i = j alone."""
        keep = self.own != 0
        return PairList(self.differences[keep], 0 * self.own[keep], self.own[keep], self.n)


class PairTables:
    """The binned pairs of one sample, at steps of span/4^level, made when first needed."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.span = float(np.ptp(sample.extent))
        # On the line, one short table holds every pair, and so serves all the wide windows.
        self._coarsest = _SHORT_LEVEL if sample.domain == LINE else -sys.maxsize
        self._tables: dict[tuple[int, float], PairList] = {}
        self._lattices: dict[int, Array] = {}

    def level(self, h: float, resolution: int) -> int:
        """The coarsest level with at least `resolution` cells to h."""
        level = math.ceil((math.log2(self.span) - math.log2(h / resolution)) / 2 - 1e-9)
        return max(level, self._coarsest)

    def near(self, h: float, resolution: int = 32, window: Window = gaussian) -> PairList:
        """A table that serves the window, and its convolution, at the widths from h to 1.5h."""
        reach = (1.25 if window.smooth else 2) * window.reach  # a Gaussian's far tail is no loss
        key = self.level(h, resolution), max(4 * 1.5 * resolution * reach, 4**_SHORT_LEVEL + 3)
        if key not in self._tables:
            self._tables[key] = self._binned(*key)
        return self._tables[key]

    def smooth_scale(self) -> float | None:
        """A length at which a large sample shows nothing but noise, if one is found unsorted.

        Ties, clumps and corners all make the second differences of the bins larger than those of
        N independent samples, whose squares add up to 8/(3N).
        """
        n = self.sample.effective_size
        if n < _PROBE_SAMPLES:
            return None
        bends = np.diff(np.pad(self._bins(_PROBE_LEVEL), 2), 2)
        return self.span / 4**_PROBE_LEVEL if bends @ bends < _PROBE_LIMIT * 8 / (3 * n) else None

    def _binned(self, level: int, reach_in_cells: float) -> PairList:
        sample, step = self.sample, math.ldexp(self.span, -2 * level)
        n, reach = sample.effective_size, reach_in_cells * step
        lags = int(min(reach_in_cells, self.span / step + 2))
        if lags > _MOST_LAGS:
            raise ValueError("The window's tails are too long for a selector. Give h as a number.")
        if level <= DENSE_LEVEL:
            counts, straddling = autocorrelation(self._bins(level), lags), self._straddling(step)
        else:
            nodes, shares, straddling = sparse_bins(sample.sorted(), step, lags)
            counts = sparse_autocorrelation(nodes, shares, lags)
        # A sample that is shared between two nodes pairs with itself at lag 1 as well as lag 0.
        counts[:2] -= 1 / n - 2 * straddling, straddling
        counts[1:] *= 2  # (i, j) and (j, i)
        direct = np.hstack([_rows(counts, 0, step, 2, [1, 0]), np.array([[0], [0], [1 / n]])])
        distances, others, own = np.hstack(self._with_images(direct, step, reach))
        keep = (np.abs(distances) <= reach) & ((others != 0) | (own != 0))
        return PairList(np.abs(distances[keep, None]), others[keep], own[keep], n, step)

    def _with_images(self, direct: Array, step: float, reach: float) -> list[Array]:
        """Rows (distance, others, own) for the pairs themselves, and for a sample and an image."""
        domain = self.sample.domain
        shifts = domain.shifts(reach)
        if domain.periodic and reach < self.span:  # `direct` lacks the pairs at opposite ends
            return [direct, *self._across(domain.low, domain.high, step, reach)]
        mirrored = [rows for wall in domain.walls for rows in self._across(wall, wall, step, reach)]
        parts = [(direct, shift) for shift in shifts]
        parts += [(rows, shift) for rows in mirrored for shift in shifts[shifts >= 0]]
        return [rows + np.array([[shift], [0], [0]]) for rows, shift in parts]

    def _across(self, first: float, second: float, step: float, reach: float) -> list[Array]:
        """The pairs that meet through the ends: their distance is the sum of their depths."""
        ordered, bins, start = self.sample.sorted(), [], 0.0
        for end in (first, second):
            near = slice(*np.searchsorted(ordered.values[:, 0], [end - reach, end + reach]))
            depths, masses = np.abs(ordered.values[near] - end), ordered.masses[near]
            if not depths.size:
                return []
            low = depths.min()
            bins.append(line_bins(Sample(depths, masses), step))
            start += low
            if first == second:  # a mirror, in which each sample also meets itself
                own = line_bins(Sample(depths, masses**2), step / 2)
                pairs = _rows(convolve(bins[0], bins[0]), 2 * low, step, 2, [1, 0])
                return [pairs, _rows(own, 2 * low, step, 1, [-1, 1])]
        return [_rows(convolve(*bins), start, step, 2, [2, 0])]  # each way round

    def _bins(self, level: int) -> Array:
        """Linear bins over all the data. Coarse ones can come from finer ones, with no loss."""
        sample = self.sample
        if level in self._lattices:
            return self._lattices[level]
        if level < DENSE_LEVEL and sample.n > 4**level:
            bins = coarsened(self._bins(level + 1), 4)
        else:
            bins = line_bins(sample, self.span / 4**level)
        return self._lattices.setdefault(level, bins)

    def _straddling(self, step: float) -> float:
        """The sum, over the samples, of the product of each one's two shares in `_bins`."""
        if self.sample.effective_size > _MANY:
            return BINNING_VARIANCE / self.sample.effective_size
        upper = (self.sample.values[:, 0] - self.sample.extent[0]) / step % 1
        return float(self.sample.masses**2 @ (upper * (1 - upper)))


def _rows(counts: Array, start: float, step: float, binnings: int, parts: list[int]) -> Array:
    """Rows (distance, others, own) from binned counts, less the blur that binning gave them.

    `parts` says how many times the counts go into the second row and the third.
    """
    weights = sharpened(np.concatenate([[0, 0], counts, [0, 0]]), binnings * BINNING_VARIANCE)
    distances = start + step * np.arange(-1, len(counts) + 1)
    return np.array([distances, parts[0] * weights, parts[1] * weights])


class CellAverage(Window):
    """A window averaged over each cell of a table, so that its corners make no ripple in h."""

    def __init__(self, window: Window, pairs: PairList, h: Array) -> None:
        exact = (pairs.differences == 0) & (pairs.own[:, None] > 0)
        self._window, self._cell = window, np.where(exact, _NARROW, pairs.step / h[..., None, :])

    def __call__(self, u: ArrayLike) -> Array:
        return self._average(self._window.cdf, u)

    def convolved(self, v: ArrayLike) -> Array:
        return self._average(self._window.convolved_cdf, v)

    def _average(self, integral: Function, u: ArrayLike) -> Array:
        upper = self._cell / 2 - np.asarray(u, dtype=np.float64)
        return (integral(upper) - integral(upper - self._cell)) / self._cell


def with_counted_edge(pairs: PairList, sample: Sample, window: Window, h: Array) -> PairList:
    """Move across the box's edge the weight that binning or rounding put on its wrong side."""
    kernel, x, w = Kernel(window, h), sample.values, sample.masses
    own = kernel.heights(sample.domain.images(x, kernel.reach[0]), x).sum(axis=0) * w
    counted = (h[0] * density(kernel, x, sample) - own) @ w
    missing = (counted - window(pairs.differences[:, 0] / h) @ pairs.others) / window(0.0)
    edge = np.array([kernel.reach, kernel.reach * (1 + _NARROW)])
    differences = np.concatenate([pairs.differences, edge])
    others, own = np.append(pairs.others, [missing, -missing]), np.append(pairs.own, [0, 0])
    return PairList(differences, others, own, pairs.n)
