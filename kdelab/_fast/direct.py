"""Every term of the sum, in blocks that fit the processor's cache."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from .._blocks import BLOCK, blocks, check_work
from .._sample import Sample
from .._types import Array, Indices
from ..windows import Window, edges
from .threads import in_threads

Terms = Callable[[Array, Array], Array]

UNDERFLOW = 1e-300  # a smaller sum counts as 0
_LEAST_EXPONENT = -700  # exp is ten times slower where it underflows
_LEAST_SINGLE_EXPONENT = -60  # the same in single precision, with room for small weights
_MOST_SINGLE_AXES = 20  # beyond this, φ(0)ᵈ is itself too near that limit
# A matrix product finds ‖u − v‖² with an error of ‖u‖² ulps, so these limit ‖u‖².
_MOST_SQUARE, _MOST_SINGLE_SQUARE = 2000, 500
_LARGEST_SINGLE = 1e30  # leaves room below float32's largest number
_THREADS_PAY = 16  # blocks; a shorter job would not repay starting them
_SERIAL_PRODUCT = 500_000  # multiplications; for more, BLAS starts threads that fight with ours
_THINNEST_STRIP = 4  # rows; with fewer, reading `right` again for each strip takes most of the time


@dataclass(frozen=True, eq=False)
class Kernel:
    """A window at given bandwidths. Points and samples are arrays (..., d) that broadcast."""

    window: Window
    h: Array

    @property
    def reach(self) -> Array:
        """Along each axis, the distance beyond which a sample's term is negligible."""
        return self.window.reach * self.h

    def axis(self, index: int) -> Kernel:
        return Kernel(self.window, self.h[index : index + 1])

    def heights(self, x: Array, samples: Array) -> Array:
        """φ((x − xᵢ)/h), the product of one window for each axis."""
        if self.window.smooth:
            return exp_in_place(self._parabola(x, samples))
        axes = range(len(self.h))
        if self.window.flat:
            low, high = edges(x, self.reach)
            inside = (
                (low[..., k] <= samples[..., k]) & (samples[..., k] <= high[..., k]) for k in axes
            )
            return reduce(np.logical_and, inside) * self.window(0.0) ** len(self.h)
        factors = (self.window((x[..., k] - samples[..., k]) / self.h[k]) for k in axes)
        return reduce(np.multiply, factors)

    def log_heights(self, x: Array, samples: Array) -> Array:
        """log φ((x − xᵢ)/h), which does not underflow."""
        if self.window.smooth:
            return self._parabola(x, samples)
        if self.window.flat:
            return np.where(self.heights(x, samples), len(self.h) * self.window.log(0.0), -np.inf)
        logs = (self.window.log((x[..., k] - samples[..., k]) / h) for k, h in enumerate(self.h))
        return reduce(np.add, logs)

    def areas(self, x: Array, samples: Array) -> Array:
        """The area under each sample's bump to the left of x, in one dimension."""
        return self.window.cdf((x[..., 0] - samples[..., 0]) / self.h[0])

    def rough_sum(self, x: Array, sample: Sample, factors: Array | None = None) -> Array:
        """`direct_sum` to four digits, where single precision pays; elsewhere to all."""
        if not (self.window.smooth and 1 < len(self.h) <= _MOST_SINGLE_AXES):
            return direct_sum(self.heights, x, sample, factors)

        def heights(x: Array, samples: Array) -> Array:
            return exp_of_shares(self._parabola(x, samples, single=True))

        sums = direct_sum(heights, x, sample, factors)
        return np.where(np.abs(sums) < 10 * math.exp(_LEAST_SINGLE_EXPONENT), 0, sums)

    @cached_property
    def _peak_and_scales(self) -> tuple[float, Array]:
        """A smooth window's logarithm is a parabola, so two of its values tell all the others."""
        peak, aside = self.window.log([0.0, 1.0])
        return float(len(self.h) * peak), math.sqrt(peak - aside) / self.h

    def _parabola(self, x: Array, samples: Array, single: bool = False) -> Array:
        """log φ((x − xᵢ)/h) = peak − ‖(x − xᵢ) × scales‖², with few passes over memory."""
        peak, scales = self._peak_and_scales
        if len(scales) > 1 and x.ndim > samples.ndim and len(x) > 8:
            # −‖u − v‖² = 2u·v − ‖u‖² − ‖v‖² is one matrix product, but it cancels if u is large.
            u, v = (x[:, 0] - x[0]) * scales, (samples - x[0]) * scales
            uu, vv = np.einsum("ij,ij->i", u, u), np.einsum("ij,ij->i", v, v)
            if 2 * uu.max() < _MOST_SQUARE and vv.max() < _LARGEST_SINGLE:
                kind = "f4" if single and 2 * uu.max() < _MOST_SINGLE_SQUARE else "f8"
                left = np.vstack([2 * u.T, peak - uu, np.ones(len(u))], dtype=kind)
                return serial_product(left.T, np.vstack([v.T, np.ones(len(v)), -vv], dtype=kind))
        logs = np.array(peak)
        for axis, scale in enumerate(scales):
            u = x[..., axis] - samples[..., axis]
            u *= scale
            logs = np.subtract(logs, np.square(u, out=u), out=u)
        return logs


def exp_in_place(exponents: Array) -> Array:
    """exp, with about 10⁻³⁰⁴ standing in for anything less."""
    exponents *= 0.5  # and square afterwards, for exp slows down beyond 512
    np.clip(exponents, _LEAST_EXPONENT / 2, -_LEAST_EXPONENT / 2, out=exponents)
    return np.square(np.exp(exponents, out=exponents), out=exponents)


def exp_of_shares(logs: Array) -> Array:
    """exp in place, in either precision, for terms of which those under e⁻⁶⁰ do not matter."""
    return np.exp(np.clip(logs, _LEAST_SINGLE_EXPONENT, 0, out=logs), out=logs)


def serial_product(left: Array, right: Array) -> Array:
    """left @ right, in strips that BLAS does on one thread, unless they would be too thin."""
    if _THINNEST_STRIP * right.size > _SERIAL_PRODUCT:
        return left @ right
    product = np.empty((len(left), right.shape[1]), left.dtype)
    for rows in blocks(len(left), right.size, _SERIAL_PRODUCT):
        np.matmul(left[rows], right, out=product[rows])
    return product


def _in_strips(
    block: Callable[[slice, slice], Array], add: np.ufunc, x: Array, sample: Sample
) -> Array:
    """For each strip of points, `add` up block(points, rows) over all the sample's rows."""
    check_work(len(x) * sample.values.size)
    # Threads take turns between NumPy's calls, so make those long. A matrix product likes squares.
    budget, narrowest = (2 * BLOCK, 4096) if sample.d == 1 else (4 * BLOCK, 512)
    width = min(sample.n, max(narrowest, budget // max(len(x), 1)))

    def strip(points: slice) -> Array:
        return reduce(add, (block(points, rows) for rows in blocks(sample.n, budget=width)))

    strips = list(blocks(len(x), width, budget)) or [slice(0)]
    is_long = len(x) * sample.n > _THREADS_PAY * budget
    return np.concatenate(in_threads(strip, strips) if is_long else list(map(strip, strips)))


def direct_sum(terms: Terms, x: Array, sample: Sample, factors: Array | None = None) -> Array:
    """Σᵢ wᵢ terms(x, xᵢ) at each row of x. With `factors` (N, k) in place of w, k such sums."""
    weights = sample.masses if factors is None else factors

    def block_sum(points: slice, rows: slice) -> Array:
        heights = terms(x[points, None], sample.values[rows])
        return np.asarray(heights @ weights[rows].astype(heights.dtype), dtype=float)

    sums = _in_strips(block_sum, np.add, x, sample)
    return np.where(np.abs(sums) < UNDERFLOW, 0, sums)


def direct_log_sum(kernel: Kernel, x: Array, sample: Sample, skip: Indices) -> Array:
    """log Σᵢ wᵢ φ((x − xᵢ)/h) by log-sum-exp, leaving out row skip[j] at point j, if it is ≥ 0."""

    def block_log(points: slice, rows: slice) -> Array:
        terms = kernel.log_heights(x[points, None], sample.values[rows])
        terms += np.log(sample.masses[rows])
        here = np.flatnonzero((rows.start <= skip[points]) & (skip[points] < rows.stop))
        terms[here, skip[points][here] - rows.start] = -np.inf
        largest = terms.max(axis=1)
        terms -= np.nan_to_num(largest)[:, None]
        return np.asarray(largest + np.log(exp_in_place(terms).sum(axis=1)))

    return _in_strips(block_log, np.logaddexp, x, sample)
