"""The products of binned masses, totalled at each lag, on a full lattice or a sparse one."""

import numpy as np
import scipy

from .._blocks import BLOCK
from .._groups import run_starts
from .._sample import Sample
from .._types import Array, Indices

_TILE = 16  # reaches to a tile, so that its margin adds little
_TRANSFORM_OVERHEAD = 5000  # the pairs that could be listed in the time it takes to set one up


def sparse_bins(sample: Sample, step: float, lags: int) -> tuple[Indices, Array, float]:
    """A sorted sample's occupied nodes and their masses, with gaps cut down to `lags` nodes.

    The last result is the sum, over the samples, of the product of each one's two shares.
    """
    values, masses = sample.values[:, 0], sample.masses
    fresh = np.append(True, np.diff(values) > (lags + 2) * step)
    first = np.flatnonzero(fresh)  # of each stretch between wide gaps, which has its own origin
    upper = np.repeat(values[first], np.diff(first, append=len(values)))
    np.subtract(values, upper, out=upper)
    upper /= step
    cells = upper.astype(np.intp)
    upper -= cells
    upper *= masses
    straddling = float(upper @ (masses - upper))
    fresh[1:] |= cells[1:] != cells[:-1]
    starts = np.flatnonzero(fresh)
    lengths = cells[np.append(first[1:], len(values)) - 1] + lags + 3
    origins = np.cumsum(lengths) - lengths
    cells = cells[starts] + origins[np.searchsorted(first, starts, "right") - 1]
    upper = np.add.reduceat(upper, starts)
    nodes = np.column_stack([cells, cells + 1]).ravel()
    shares = np.column_stack([np.add.reduceat(masses, starts) - upper, upper]).ravel()
    starts = run_starts(nodes)
    return nodes[starts], np.add.reduceat(shares, starts), straddling


def autocorrelation(bins: Array, lags: int) -> Array:
    """Σₖ bins[k] bins[k + lag] for lag = 0, …, lags, from the power spectrum."""
    size = scipy.fft.next_fast_len(len(bins) + lags + 1, real=True)
    spectrum = np.fft.rfft(bins, size)
    return np.fft.irfft(spectrum.real**2 + spectrum.imag**2, size)[: lags + 1]


def sparse_autocorrelation(nodes: Indices, masses: Array, lags: int) -> Array:
    """The same for scattered nodes: by transform where they are dense, elsewhere pair by pair."""
    partners = np.searchsorted(nodes, nodes + lags, "right") - np.arange(len(nodes))
    starts = run_starts(nodes // (_TILE * lags))
    stops = np.append(starts[1:], len(nodes))
    cells = nodes[stops - 1] - nodes[starts] + 3 * lags
    dense = np.add.reduceat(partners, starts) > 2 * cells + _TRANSFORM_OVERHEAD
    totals = np.zeros(lags + 1)
    for start, stop in zip(starts[dense], stops[dense], strict=True):
        # Pairs that start in this tile: those of the tile and its margin, less the margin's own.
        rows = slice(start, stop - 1 + partners[stop - 1])
        bins = np.bincount(nodes[rows] - nodes[start], masses[rows]).astype(float)
        margin = bins[nodes[stop - 1] - nodes[start] + 1 :]
        totals += autocorrelation(bins, lags) - autocorrelation(margin, lags)
        partners[start:stop] = 0
    ends = np.cumsum(partners)
    for batch in np.split(np.arange(len(nodes)), run_starts(ends // BLOCK)[1:]):
        i = np.repeat(batch, partners[batch])
        before = ends[batch] - partners[batch]
        j = i + np.arange(len(i)) - np.repeat(before - before[0], partners[batch])
        totals += np.bincount(nodes[j] - nodes[i], masses[i] * masses[j], lags + 1)
    return totals
