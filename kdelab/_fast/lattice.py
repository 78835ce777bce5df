"""Move the samples onto an even lattice, where the sum is a convolution."""

import math

import numpy as np
import scipy

from .._blocks import BLOCK, blocks
from .._sample import Sample
from .._types import Array, Indices
from ..windows import Window
from .direct import Kernel

_ROUNDER = 1.5 * 2**52  # adding it to a float leaves the nearest whole number in the low bits
_FARTHEST_CELL = 2**46  # from zero: a float then places a sample to a hundredth of a cell
_MOST_SINGLE_COUNT = 2**24  # single precision counts exactly up to here, and is quicker
_FFT_NOISE = 1e-14  # of the peak
# The share of the peak down to which a lattice keeps its relative accuracy. A window that ends has
# a corner there, which binning blurs.
_NOISE_WITH_TAILS, _NOISE_WITH_ENDS = 1e-6, 0.1
_SUBCELLS = 24  # counting moves a sample by at most h/1536 for the Gaussian: 4·10⁻⁴ of the peak
_CELL_COST, _SAMPLE_COST = 8, 3  # a lattice's time for each cell and each sample, in terms
_LONG, _LONGEST = 2**16, 2**21  # cells: the longest lattice for a small job, and for the largest
BINNING_VARIANCE = 1 / 6  # what linear binning adds to a sample's position on average, in cells²


def linear_bins(sample: Sample, step: Array) -> Array:
    """Share each sample's mass among the corners of its cell, keeping its mean."""
    low, high = sample.extent
    shape = ((high - low) / step + 2).astype(int).tolist()
    bins = np.zeros(math.prod(shape))
    for rows in blocks(sample.n, cost=2):
        masses = np.array(1 / sample.n) if sample.weights is None else sample.weights[rows]
        index: Indices = np.array(0)
        corners = [(0, masses)]  # for each, its offset from `index` and its share of the mass
        for axis, size in enumerate(shape):
            position = (sample.values[rows, axis] - low[axis]) / step[axis]
            cell = position.astype(np.intp)
            position -= cell
            index = index * size + cell if axis else cell
            upper = [(offset * size + 1, share * position) for offset, share in corners]
            corners = [(offset * size, share * (1 - position)) for offset, share in corners] + upper
        for offset, share in corners:
            np.add.at(bins[offset:], index, share)
    return bins.reshape(shape)


def line_bins(sample: Sample, step: float) -> Array:
    """Linear bins from the least sample on. Very many are first counted into finer cells."""
    scale = _SUBCELLS / step
    low, high = sample.extent[0][0] * scale, sample.extent[1][0] * scale
    can_count = sample.weights is None and max(-low, high) < _FARTHEST_CELL
    if not (can_count and high - low + BLOCK / 2 < sample.n):
        return linear_bins(sample, np.array([step]))
    kind = "f4" if sample.n < _MOST_SINGLE_COUNT else "f8"
    counts = np.zeros((int(high - low) // _SUBCELLS + 2) * _SUBCELLS, kind)
    first, buffer = (low + _ROUNDER).view(np.int64), np.empty(BLOCK)
    for rows in blocks(sample.n):
        position = np.multiply(sample.values[rows, 0], scale, out=buffer[: rows.stop - rows.start])
        position += _ROUNDER  # faster than a cast
        index = position.view(np.int64)
        index -= first
        np.add.at(counts, index, counts.dtype.type(1))
    return coarsened(counts, _SUBCELLS, start=round(low) - low) / sample.n


def coarsened(bins: Array, factor: int, start: float = 0.0) -> Array:
    """Linear bins on the multiples of `factor`, from bins at start, start + 1, and so on."""
    if extra := -len(bins) % factor:
        bins = np.append(bins, np.zeros(extra))
    cells = bins.reshape(-1, factor)
    upper = ((start + np.arange(factor)) / factor).astype(bins.dtype)
    coarse = np.append(cells @ (1 - upper), 0.0)
    coarse[1:] += cells @ upper
    return coarse


def sharpened(table: Array, variance: float) -> Array:
    """Undo a small blur along the last axis (variance in cells²). Its two end entries are lost."""
    neighbours = table[..., 2:] + table[..., :-2]
    return (1 + variance) * table[..., 1:-1] - variance / 2 * neighbours


def lattice_pays(kernel: Kernel, span: float, points: int, samples: int) -> bool:
    """Whether a lattice over this span is short enough, and beats the direct sum."""
    resolution = kernel.window.resolution or math.inf
    margins = 2 * kernel.window.reach * resolution
    cells = span / kernel.h[0] * resolution + margins
    is_short = cells <= min(max(samples + points, _LONG, 4 * margins), _LONGEST)
    return bool(is_short and _CELL_COST * cells + _SAMPLE_COST * samples < points * samples)


def _taps(window: Window, resolution: int, cumulative: bool) -> Array:
    """The window at the lattice's nodes; for a cdf, its area over the cell before each node."""
    half = round(window.reach * resolution) + 1
    u = np.arange(-half, half + 1) / resolution
    taps = window.cdf(u) - window.cdf(u - 1 / resolution) if cumulative else window(u)
    # Binning blurs once and interpolating blurs again. Only a smooth window can be corrected.
    return sharpened(taps, 2 * BINNING_VARIANCE) if window.smooth else taps


def lattice_sum(kernel: Kernel, x: Array, sample: Sample, cumulative: bool) -> tuple[Array, float]:
    """A 1-D sum by binning, convolving and interpolating, and its noise level."""
    resolution = kernel.window.resolution or 1
    low, step = sample.extent[0], kernel.h[0] / resolution
    taps = _taps(kernel.window, resolution, cumulative)
    table = convolve(np.append(line_bins(sample, step), 0), taps)
    peak = float(table.max())
    table[table < _FFT_NOISE * peak] = 0  # the transform's rounding noise, some of it negative
    table[0] = table[-1] = 0
    if cumulative:
        table = np.cumsum(table)
    position = ((x[:, 0] - low) / step + len(taps) // 2).clip(0, len(table) - 1)
    cell = np.minimum(position.astype(np.intp), len(table) - 2)
    sums = table[cell] + (position - cell) * (table[cell + 1] - table[cell])
    return sums, peak * (_NOISE_WITH_TAILS if kernel.window.tail_power else _NOISE_WITH_ENDS)


def convolve(first: Array, second: Array) -> Array:
    """The full convolution, by fast Fourier transform."""
    length = len(first) + len(second) - 1
    size = scipy.fft.next_fast_len(length, real=True)
    padded = np.zeros((2, size))
    padded[0, : len(first)], padded[1, : len(second)] = first, second
    spectra = np.fft.rfft(padded)
    return np.fft.irfft(spectra[0] * spectra[1], size)[:length]
