"""Sheather and Jones's plug-in: estimate the curvature that the best bandwidth depends on."""

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .._checks import read_sample
from .._fast.pairs import PairTables
from .._sample import Sample
from .._types import Array, Bounds, NanPolicy, Period
from ..windows import Window, gaussian, read_window
from ._arguments import require_spread
from ._ties import Untied, unless_misled
from .rules import robust_spread

# For normal data of spread 1, times powers of N: the pilot widths for R(p″) and R(p‴), the factor
# that ties the first to h, and the oversmoothed bandwidth. All are those of R's bw.SJ.
SECOND_PILOT, THIRD_PILOT, PILOT_FACTOR, OVERSMOOTHED = 1.24, 1.23, 1.357, 1.144
STRIDE = 1.5  # of the search for a change of sign
LEAST_ROUGHNESS = 1e-30  # the estimate is positive but for rounding


def sheather_jones(
    data: ArrayLike,
    window: str | Window = "gaussian",
    *,
    weights: ArrayLike | None = None,
    bounds: Bounds = None,
    period: Period = None,
    nan_policy: NanPolicy = "raise",
) -> float:
    """Sheather and Jones's (1991) solve-the-equation bandwidth, as R's ``bw.SJ``.

    It solves h = (R(φ) / (N R̂(p″)))^(1/5), where R̂(p″) is estimated with a pilot bandwidth that
    grows with h, and of several solutions takes the largest. Ties are treated as in `lscv`. One
    dimension only.

    Examples
    --------
    >>> from kdelab import datasets
    >>> round(sheather_jones(datasets.faithful()["eruptions"]), 3)
    0.14
    """
    sample = read_sample(data, weights, bounds, nan_policy, period)
    return _sheather_jones(sample, read_window(window))


def _sheather_jones(sample: Sample, window: Window) -> float:
    sample = require_spread(sample, window)
    if sample.d > 1:
        raise ValueError(
            f"sheather_jones has no form for {sample.d} dimensions. Use auto, lscv or silverman."
        )

    def select(untied: Untied) -> float:
        return min(max(solve_the_equation(untied.tables), untied.finest), untied.widest)

    return window.equivalent_width(unless_misled(select, sample))


def _fourth_derivative(u: Array) -> Array:
    v = u * u
    return ((v - 6) * v + 3) * gaussian(u)


def _minus_sixth_derivative(u: Array) -> Array:
    v = u * u
    return (((15 - v) * v - 45) * v + 15) * gaussian(u)


def solve_the_equation(tables: PairTables) -> float:
    """The Gaussian bandwidth that solves Sheather and Jones's equation (chapter 7)."""
    n, unit = tables.sample.effective_size, robust_spread(tables.sample)
    room = tables.sample.domain.length / unit  # all widths are in this unit

    def roughness(order: int, pilot: float) -> float:
        """R̂(p″) or R̂(p‴)."""
        g = _fourth_derivative if order == 2 else _minus_sixth_derivative
        pilot = min(pilot, room)
        total = tables.near(pilot * unit).total(g, pilot * unit) * n / (n - 1)
        return max(float(total), LEAST_ROUGHNESS) / pilot ** (2 * order + 1)

    ratio = roughness(2, SECOND_PILOT * n ** (-1 / 7)) / roughness(3, THIRD_PILOT * n ** (-1 / 9))

    def excess(h: float) -> float:
        curvature = roughness(2, PILOT_FACTOR * ratio ** (1 / 7) * h ** (5 / 7))
        return math.log(gaussian.roughness / (n * curvature)) / 5 - math.log(h)

    high = min(OVERSMOOTHED * n**-0.2, room)
    while excess(high) > 0:
        if high == room:
            return room * unit  # the flat estimate
        high = min(STRIDE * high, room)
    while excess(high / STRIDE) < 0:
        high /= STRIDE
    # brentq leaves its function in a reference cycle, which must not keep the sample alive.
    h = scipy.optimize.brentq(
        lambda h, f: f(h), high / STRIDE, high, args=(excess,), xtol=np.spacing(high), rtol=1e-7
    )
    return float(unit * h)
