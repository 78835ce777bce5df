"""The errors of chapter 4, one function for each equation. R(g) stands for ∫g²."""

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .._checks import as_numbers, read_points, read_positive, read_shape
from .._types import Array, Distribution, Floats
from ..bandwidth._search import local_minima
from ..parzen import Parzen
from ..windows import Window, read_window
from ._integrals import blurred, overlap_lost, squared_distance
from ._shapes import Truth, read_truth

_MOST_SAMPLES = 1e15  # beyond this the MISE is lost in rounding
_OCTAVES_SEARCHED = 20  # above the h at which the window is as rough as the truth
_SCAN_STEP = 1 / 8  # octaves: a dip of the MISE is several times as wide


def mean(
    truth: Distribution, x: ArrayLike, h: ArrayLike, window: str | Window = "gaussian"
) -> Floats:
    """The expected estimate, E p̂(x) = ∫φ(u) p(x − hu) du: the truth, convolved with one bump.

    This is the equation for the mean, m(x), in chapter 4. The bias is m(x) − p(x).

    Parameters
    ----------
    truth : NormalMixture or frozen continuous distribution
    x : array_like
        Where to evaluate it.
    h : array_like
        The bandwidth.
    window : str or Window
        It may be asymmetric.

    Examples
    --------
    >>> from scipy import stats
    >>> mean(stats.uniform(), [0, 0.5], h=0.2, window="box").round(6)
    array([0.5, 1. ])
    """
    points, _, widths = _read_arguments(x=x, h=h)
    return blurred(read_truth(truth), points, widths, read_window(window))[()]


def variance(
    truth: Distribution, x: ArrayLike, n: ArrayLike, h: ArrayLike, window: str | Window = "gaussian"
) -> Floats:
    """The variance of the estimate, Var p̂(x) = (∫φ(u)² p(x − hu) du / h − (E p̂(x))²) / N.

    This is the equation for the exact variance in chapter 4.

    Parameters
    ----------
    truth, x, h, window
        As for `mean`.
    n : array_like
        The number of samples N.

    Examples
    --------
    >>> from scipy import stats
    >>> round(float(variance(stats.uniform(), 0.5, n=100, h=0.2, window="box")), 6)
    0.04
    """
    p, phi = read_truth(truth), read_window(window)
    points, sizes, widths = _read_arguments(x=x, n=n, h=h)
    m = blurred(p, points, widths, phi)
    mean_square = blurred(p, points, widths, phi, power=2) / widths
    return np.maximum(mean_square - m**2, 0) / sizes


def mise(
    truth: Distribution, n: ArrayLike, h: ArrayLike, window: str | Window = "gaussian"
) -> Floats:
    """The mean integrated squared error, MISE = E ∫(p̂ − p)².

    Parameters
    ----------
    truth : NormalMixture or frozen continuous distribution
        ∫p² must be finite.
    n : array_like
        The number of samples N.
    h : array_like
        The bandwidth.
    window : str or Window
        It must be symmetric.

    Notes
    -----
    With m the `mean` and R(g) = ∫g², the equation for the exact MISE in chapter 4 is

        MISE = R(m − p) + R(φ)/(Nh) − R(m)/N.

    Examples
    --------
    >>> from scipy import stats
    >>> mise(stats.norm(), n=100, h=[0.1, 0.4455, 1]).round(5)
    array([0.02541, 0.00541, 0.02173])
    """
    _, sizes, widths = _read_arguments(n=n, h=h)
    return _mise(read_truth(truth), sizes, widths, read_window(window, symmetric=True))


def _mise(p: Truth, n: Array, h: Array, phi: Window) -> Array:
    roughness = p.roughness  # refuses a truth whose square has no integral
    # Working with what blurring takes away from R(p) keeps the digits of a tiny bias.
    once = overlap_lost(p, h, phi, times=1)  # R(p) − ∫mp
    twice = overlap_lost(p, h, phi, times=2)  # R(p) − R(m)
    squared_bias = 2 * once - twice
    integrated_variance = phi.roughness / (n * h) - (roughness - twice) / n
    return squared_bias + integrated_variance


def amise(
    truth: Distribution, n: ArrayLike, h: ArrayLike, window: str | Window = "gaussian"
) -> Floats:
    """The asymptotic MISE, AMISE = R(φ)/(Nh) + h⁴ σ⁴ R(p″)/4, where σ² is the window's variance.

    This is the equation for the AMISE in chapter 4.

    Parameters
    ----------
    truth, n, h, window
        As for `mise`. A truth with a jump or a corner has no AMISE, and is refused.

    Examples
    --------
    >>> from scipy import stats
    >>> round(float(amise(stats.norm(), n=100, h=0.4455)), 5)
    0.00842
    """
    p, phi = read_truth(truth), read_window(window, symmetric=True)
    _, sizes, widths = _read_arguments(n=n, h=h)
    if math.isinf(phi.variance):
        raise ValueError(f"The {phi.name} window has no finite variance, so no AMISE. Use mise.")
    squared_bias = phi.variance**2 * p.curvature_times_h4(widths) / 4
    return squared_bias + phi.roughness / (sizes * widths)


def best_h(truth: Distribution, n: ArrayLike, window: str | Window = "gaussian") -> Floats:
    """The bandwidth with the least exact MISE. Of several local minima, the deepest wins.

    Parameters
    ----------
    truth, n, window
        As for `mise`.

    Examples
    --------
    >>> from scipy import stats
    >>> round(float(best_h(stats.norm(), n=100)), 4)
    0.4455
    """
    p, phi = read_truth(truth), read_window(window, symmetric=True)
    _, sizes, _ = _read_arguments(n=n)
    return np.reshape([_best_h(p, size, phi) for size in sizes.flat], sizes.shape)[()]


def _best_h(p: Truth, n: float, phi: Window) -> float:
    unit = phi.roughness / p.roughness

    def error(octaves: ArrayLike) -> Array:
        """The MISE at h = unit·2^octaves, as a share of R(p)."""
        return _mise(p, np.array(n), unit * np.exp2(octaves), phi) / p.roughness

    least = error(np.arange(-math.log2(n + 1), _OCTAVES_SEARCHED, 2)).min()
    if not least < 1:
        raise ValueError(f"No bandwidth is best: the {phi.name} window never beats p̂ = 0 here.")
    # Any narrower window has more variance than `least`. Any wider one has R(m) ≤ R(φ)/h, too
    # flat to come that close to p. So the deepest minimum lies between the two.
    low, high = -math.log2(n * least + 1), -2 * math.log2(1 - math.sqrt(least))
    octaves = np.arange(low - 2 * _SCAN_STEP, high + 2 * _SCAN_STEP, _SCAN_STEP)
    dips = octaves[local_minima(error(octaves))]
    minima = [
        scipy.optimize.minimize_scalar(lambda o: error(o).item(), bounds=bracket)
        for bracket in zip(dips - _SCAN_STEP, dips + _SCAN_STEP, strict=True)
    ]
    return float(unit * 2 ** min(minima, key=lambda found: found.fun).x)


def ise(est: Parzen, truth: Distribution) -> float:
    """The integrated squared error of one estimate, ISE = ∫(p̂ − p)².

    Parameters
    ----------
    est : Parzen
        In one dimension, on the line. The curve measured is `est.pdf`, with its weights and
        bounds.
    truth : NormalMixture or frozen continuous distribution
        ∫p² must be finite.

    Examples
    --------
    >>> from scipy import stats
    >>> from kdelab import Parzen
    >>> round(ise(Parzen([0.5], h=2, window="box"), stats.uniform()), 6)
    0.5
    """
    if not isinstance(est, Parzen):
        raise TypeError(f"ise(est, truth) takes a kl.Parzen first, not a {type(est).__name__}.")
    if est.d > 1:
        raise ValueError(f"ise works in one dimension, and the estimate has {est.d}.")
    if est.period is not None:
        raise ValueError(
            "ise needs densities on the line, and this estimate lives on a circle. Integrate "
            "(est.pdf(x) - truth.pdf(x))**2 over one period, with scipy.integrate.quad."
        )
    return squared_distance(est, read_truth(truth))


def _read_arguments(
    x: ArrayLike = 0, n: ArrayLike = 1, h: ArrayLike = 1
) -> tuple[Array, Array, Array]:
    """Points, sample sizes and bandwidths, as arrays that broadcast together."""
    points, shape = read_points(x, 1)
    sizes, widths = as_numbers(n, "n"), read_positive(h, "h")
    if not ((sizes >= 1) & (sizes <= _MOST_SAMPLES)).all():
        raise ValueError(f"n is the number of samples, from 1 to 10¹⁵, not {sizes}.")
    try:
        whole = np.broadcast_shapes(shape, sizes.shape, widths.shape)
    except ValueError as error:
        raise ValueError(
            f"The shapes of x {shape}, n {sizes.shape} and h {widths.shape} do not broadcast. For "
            "a table, give one as a column, such as h[:, None]."
        ) from error
    read_shape(whole)
    return points.reshape(shape), sizes, widths
