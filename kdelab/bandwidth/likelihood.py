"""Likelihood cross-validation."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._checks import read_sample
from .._fast import Kernel, loo_log_density
from .._sample import Sample
from .._types import Array, Bounds, NanPolicy, Period
from ..windows import Window, gaussian, read_window
from ._arguments import require_spread
from ._search import Minimum, local_minima, refine
from ._ties import Untied, unless_misled
from .multivariate import LikelihoodSearch

MOST_ROWS = 5000  # in several dimensions: a few seconds
RATIO = 1.6  # between the widths that are scanned; the likelihood has few and broad maxima


def likelihood_cv(
    data: ArrayLike,
    window: str | Window = "gaussian",
    *,
    weights: ArrayLike | None = None,
    bounds: Bounds = None,
    period: Period = None,
    nan_policy: NanPolicy = "raise",
) -> float | Array:
    """The bandwidth that maximises the leave-one-out likelihood, Σᵢ log p̂₋ᵢ(xᵢ).

    It is found, to about 1%, for the Gaussian window and converted to the one asked for. A single
    outlier can make it far too wide. In one dimension, ties, bounds and a period are treated as in
    `lscv`. In several, there is one bandwidth for each axis, ties and copies are treated as in
    `auto`, and the limit is 5,000 rows.

    Examples
    --------
    >>> round(likelihood_cv([0, 1]), 3)
    1.0
    """
    sample = read_sample(data, weights, bounds, nan_policy, period)
    return _likelihood_cv(sample, read_window(window))


def _likelihood_cv(sample: Sample, window: Window) -> float | Array:
    sample = require_spread(sample, window)
    univariate = partial(unless_misled, _best_width)
    if sample.d == 1:
        return window.equivalent_width(univariate(sample))
    if sample.n > MOST_ROWS:
        raise ValueError(
            f"In {sample.d} dimensions likelihood_cv visits every pair of rows many times. Its "
            f'limit is {MOST_ROWS:,} rows, and the data have {sample.n:,}. Use h="auto".'
        )
    search = LikelihoodSearch(sample, univariate, guarded=False)
    return window.equivalent_width(search.widths(), sample.d)


def _best_width(untied: Untied) -> float:
    """The highest local maximum, which may be at the widest width; without one, the finest."""
    sample = untied.tables.sample.sorted()

    def loss(widths: Array) -> Array:
        logs = (loo_log_density(Kernel(gaussian, h), sample) for h in widths[:, None])
        return -np.array([sample.masses @ each for each in logs])

    # At a maximum h² is a mean of squared distances, so it lies between the mean for the nearest
    # samples and the square of the span. Each end gets one step more, to bracket it.
    gaps, span = np.diff(sample.values[:, 0]), np.ptp(sample.values)
    nearest = np.minimum(np.append(np.inf, gaps), np.append(gaps, np.inf)) / span
    low = max(span * math.sqrt(sample.masses @ nearest**2) / RATIO, untied.finest)
    high = min(RATIO**2 * span, sample.domain.length, untied.widest)
    if high <= low:
        return max(high, untied.finest)
    widths = np.geomspace(low, high, max(math.ceil(math.log(high / low, RATIO)), 8))
    scores = loss(widths)
    found = [refine(loss, widths[k - 1], widths[k + 1], 7) for k in local_minima(scores)[:3]]
    if scores[-1] < scores[-2]:
        found.append(Minimum(scores[-1], high))
    return min(filter(None, found), default=Minimum(0, low)).h
