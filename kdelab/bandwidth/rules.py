"""Rules of thumb: the bandwidth that would suit normal data with the same spread (chapter 7)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .._checks import read_sample
from .._sample import Sample
from .._types import EPS, Array, Bounds, NanPolicy, Period
from ..windows import Window, read_window
from ._arguments import require_spread

ARITHMETIC = 1e-12  # of the data's range: what thousands of rounding errors can add up to
NORMAL_IQR = 1.349  # in standard deviations; Silverman rounds it down to 1.34


def silverman(
    data: ArrayLike,
    window: str | Window = "gaussian",
    *,
    weights: ArrayLike | None = None,
    bounds: Bounds = None,
    period: Period = None,
    nan_policy: NanPolicy = "raise",
) -> float | Array:
    """Silverman's rule of thumb, h = 0.9 min(s, IQR/1.34) N^(−1/5), as R's ``bw.nrd0``.

    Here s is the standard deviation, which stands alone if the IQR is zero. In d > 1 dimensions
    it is the normal-reference rule, hₖ = (4/((d + 2)N))^(1/(d+4)) sₖ. It is quick, and too wide
    for data with several modes. Bounds do not enter the formula. A circle is cut open where that
    makes s least. The formula is for the Gaussian window: for any other, h is rescaled so that it
    smooths as much.

    Examples
    --------
    >>> round(silverman([1, 2, 3, 4, 10]), 4)
    0.9736
    """
    return _silverman(read_sample(data, weights, bounds, nan_policy, period), read_window(window))


def _silverman(sample: Sample, window: Window) -> float | Array:
    sample = require_spread(sample, window)
    n = sample.effective_size  # N, if there are no weights
    if sample.d == 1:
        h = 0.9 * robust_spread(sample, normal_iqr=1.34) * n ** (-1 / 5)
        return float(window.equivalent_width(h))
    widths: Array = normal_reference(n, sample.d) * standard_deviations(sample)
    return window.equivalent_width(widths, sample.d)


def scott(
    data: ArrayLike,
    window: str | Window = "gaussian",
    *,
    weights: ArrayLike | None = None,
    bounds: Bounds = None,
    period: Period = None,
    nan_policy: NanPolicy = "raise",
) -> float | Array:
    """Scott's rule, hₖ = sₖ N^(−1/(d+4)), where sₖ is the standard deviation along axis k.

    In one dimension this is exactly the default of SciPy's ``gaussian_kde``, with or without
    weights. In more, SciPy has these bandwidths along the axes, and also tilts its bumps by the
    data's correlation matrix. What statsmodels (``bw="scott"``) and R (``bw.nrd``) call Scott's
    rule is 1.06 min(s, IQR/1.34) N^(−1/5), to three digits: 1.06/0.9 times `silverman`.

    Examples
    --------
    >>> round(scott([1, 2, 3, 4, 10]), 4)
    2.5625
    """
    return _scott(read_sample(data, weights, bounds, nan_policy, period), read_window(window))


def _scott(sample: Sample, window: Window) -> float | Array:
    sample = require_spread(sample, window)
    widths: Array = standard_deviations(sample) * sample.effective_size ** (-1 / (sample.d + 4))
    h = window.equivalent_width(widths, sample.d)
    return float(h[0]) if sample.d == 1 else h


def normal_reference(n: float, d: int = 1) -> float:
    """The Gaussian width, in standard deviations, that is best for large normal samples."""
    return float((4 / ((d + 2) * n)) ** (1 / (d + 4)))


def standard_deviation(sample: Sample) -> float:
    """The standard deviation of 1-D data, with N − 1 for N."""
    deviations = sample.values[:, 0] - sample.values[sample.n // 2, 0]
    span = float(sample.extent[1][0] - sample.extent[0][0])
    deviations /= span  # so that squares neither overflow nor underflow
    deviations -= np.average(deviations, weights=sample.weights)
    variance = np.average(np.square(deviations, out=deviations), weights=sample.weights)
    return span * math.sqrt(variance / (1 - 1 / sample.effective_size))


def standard_deviations(sample: Sample) -> Array:
    """The standard deviation of each column."""
    return np.array([standard_deviation(column) for column in sample.columns()])


def robust_spread(sample: Sample, normal_iqr: float = NORMAL_IQR) -> float:
    """min(standard deviation, IQR/1.349) of 1-D data; the first alone if the quartiles tie."""
    # The outer quantiles only give the scale on which an IQR is mere rounding error.
    outliers = min(max(0.01, 1 / (sample.effective_size - 1)), 0.25)  # at least one at each end
    low, lower, upper, high = sample.quantile([outliers, 0.25, 0.75, 1 - outliers])
    deviation, iqr = standard_deviation(sample), float(upper - lower)
    has_iqr = iqr > max(4 * EPS * abs(upper), ARITHMETIC * (high - low))
    return min(deviation, iqr / normal_iqr) if has_iqr else deviation
